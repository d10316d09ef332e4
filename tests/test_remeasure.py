import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
PAGE = "# Figures\n\n## One\n\n```console\n$ {}\nold\n```\n\n## Two\n\n```console\n$ echo two\nold\n```\n"


def remeasured(folder, command, *sections):
    (page := folder / "figures.md").write_text(PAGE.format(command))
    script = Path(__file__).parents[1] / "benchmarks" / "remeasure.py"
    status = subprocess.run([sys.executable, script, folder, *sections, "--page", page], capture_output=True).returncode
    return status, page.read_text()


def test_only_the_figures_of_the_named_sections_change(tmp_path):
    assert remeasured(tmp_path, "echo new", "One") == (0, PAGE.format("echo new").replace("old", "new", 1))


def test_a_command_that_fails_leaves_the_page_as_it_was(tmp_path):
    assert remeasured(tmp_path, "false | cat") == (1, PAGE.format("false | cat"))
