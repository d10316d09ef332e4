"""The files of a scan folder, in a stable order."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from checkreader.app.inputs.pixels import as_input_error
from checkreader.app.inputs.scans import File, format_of
from checkreader.app.schema.errors import InputError

# What else lies in scan folders. Any other file is tried, so that no scan is passed over unnoticed.
_NOT_SCANS = {
    ".csv", ".tsv", ".txt", ".md", ".json", ".jsonl", ".html", ".xml", ".xlsx", ".log", ".ini", ".db", ".toml", ".iif",
}  # fmt: skip
SIDE = re.compile(r"(?<![a-z])(?:(front|recto)|back|rear|verso)(?![a-z])|(?<=[\d _.-])(?:(f)|b|r)$")


def scan_files(
    path: Path, passed_over: Callable[[Path], object] = lambda _: None, above: tuple[Path, ...] = ()
) -> Iterator[File]:
    """The file, or those in the folder and below it."""
    # A name that is not valid Unicode could not be written to JSON.
    name = os.fsencode(path).decode(errors="replace")
    try:
        children = sorted(child.name for child in path.iterdir()) if path.is_dir() else None
    except OSError as error:
        yield File(path, name, error=as_input_error(error))
        return
    if children is None:
        yield File(path, name, stamp_of(path))
    elif path.resolve() not in above:  # a link may lead back up
        for child in (path / child for child in children if not child.startswith(".")):
            if _is_something_else(child):
                passed_over(child)
            else:
                yield from scan_files(child, passed_over, (*above, path.resolve()))


def in_feed_order(files: Iterable[File]) -> list[File]:
    """Returns a folder's files as they were scanned: `scan 9` before `scan 10`, and a front before its back."""

    def by_number(file: File) -> list[list[str | int]]:
        path = PurePath(file.name or "")
        parts = (re.split("([0-9]+)", part) for part in (*path.parent.parts, path.stem))
        return [[int(run) if place % 2 else run for place, run in enumerate(runs)] for runs in parts]

    return fronts_first(sorted(files, key=by_number))


def fronts_first(files: Iterable[File]) -> list[File]:
    """Moves each file such as `7-back` to just after its `7-front`, wherever the alphabet has put it."""
    sided = [(file, *side_in(file.name)) for file in files]
    counts = Counter((stem, side) for _, stem, side in sided)
    pairs = {stem for stem, _ in counts if counts[stem, "front"] == counts[stem, "back"] == 1}
    backs = {stem: file for file, stem, side in sided if side == "back" and stem in pairs}
    return [
        each
        for file, stem, side in sided
        for each in ([file] if stem not in pairs or not side else [file, backs[stem]] if side == "front" else [])
    ]


def side_in(name: str | None) -> tuple[str, str | None]:
    """Returns a file's path without its suffix and the side that its name tells, and that side."""
    path = PurePath(name or "")
    if not (found := SIDE.search(stem := path.stem.lower())):
        return str(path), None
    return str(path.parent / (stem[: found.start()] + stem[found.end() :])), "front" if any(found.groups()) else "back"


def stamp_of(path: Path) -> str:
    """Empty if there is no such file. A copy may keep the size and the time of change, but not the inode's time."""
    with suppress(OSError):
        facts = path.stat()
        return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
    return ""


def _is_something_else(path: Path) -> bool:
    if path.suffix.lower() in _NOT_SCANS:
        with suppress(OSError, InputError), File(path, None).open() as file:
            return format_of(file) is None
    return False
