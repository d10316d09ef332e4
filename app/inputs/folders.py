"""The files of a scan folder, in a stable order."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from checkreader.app.errors import InputError
from checkreader.app.inputs.pixels import as_input_error
from checkreader.app.inputs.scans import File, format_of

# What else lies in scan folders. Any other file is tried, so that no scan is passed over unnoticed.
_NOT_SCANS = {".csv", ".tsv", ".txt", ".md", ".json", ".jsonl", ".html", ".xml", ".xlsx", ".log", ".ini", ".db"}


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
