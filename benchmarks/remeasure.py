"""Runs the commands in the console blocks of docs/figures.md, and replaces the figures under each with its output."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
SHELL = ("bash", "-o", "pipefail", "-c")
BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)


def measured(block: str, variables: dict[str, str]) -> str:
    """Returns the block's commands, each with what it prints today."""
    parts = []
    for command in re.findall(r"^\$ (.*)", block, re.MULTILINE):
        print(command, file=sys.stderr)
        done = subprocess.run([*SHELL, command], cwd=PROJECT, env=variables, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"It failed with status {done.returncode}. Its section keeps the old figures.")
        printed = done.stdout
        for name in ("DATA", "WORK"):  # padded, so that columns stay in line
            printed = printed.replace(variables[name], f"${name}".rjust(len(variables[name])))
        parts += f"$ {command}", *map(str.rstrip, printed.strip("\n").splitlines())
    return "\n".join(parts) + "\n"


def sections_of(page: Path) -> dict[str, str]:
    sections = re.split(r"(?m)^(?=## )", page.read_text("utf-8"))
    return {section.partition("\n")[0].lstrip("# "): section for section in sections}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder with the test sets and the training material")
    parser.add_argument("sections", nargs="*", help="Their headings. Default: all")
    parser.add_argument("--page", type=Path, default=PROJECT / "docs" / "figures.md")
    options = parser.parse_args()
    if unknown := set(options.sections) - sections_of(options.page).keys():
        parser.error(f"There is no section {unknown.pop()!r}.")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for heading in options.sections or sections_of(options.page):
        with tempfile.TemporaryDirectory() as work:
            variables = {**os.environ, "PATH": path, "DATA": str(options.data.resolve()), "WORK": work}
            section = BLOCK.sub(lambda block: measured(block[0], variables), sections_of(options.page)[heading])  # noqa: B023
        options.page.write_text("".join((sections_of(options.page) | {heading: section}).values()), "utf-8")


if __name__ == "__main__":
    main()
