"""The folder in which a server keeps the files of requests under way."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX, _LOCK = "checkreader-uploads-", "lock"


@contextmanager
def new_spool() -> Iterator[Path]:
    """Yields a folder that is locked for as long as this process lives, and clears those of servers that died."""
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as folder, FileLock(Path(folder, _LOCK)):
        tidy(Path(folder))
        yield Path(folder)


def tidy(spool: Path) -> None:
    """Deletes other servers' abandoned folders, and shows the system's cleaners that this one is in use."""
    spool.mkdir(0o700, exist_ok=True)
    spool.touch()
    for folder in spool.parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # such as a lock that is held, or another user's folder
            if folder != spool and not folder.is_symlink() and _is_abandoned(folder):
                shutil.rmtree(folder)


def _is_abandoned(folder: Path) -> bool:
    if not (folder / _LOCK).exists():  # its server is just starting
        return False
    with FileLock(folder / _LOCK, blocking=False):
        return True
