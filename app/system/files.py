"""Writing files safely: never half of one, and none outside its folder."""

import shutil
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which replaces `path` only if the block ends well.

    Its name is its own, so two writers never share it, and a kill leaves nothing that passes for the file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def unpack(archive: Path, folder: Path) -> None:
    """Writes the plain files of a tar archive that lie inside `folder`. Python 3.11.2 has no filter to do that."""
    with tarfile.open(archive) as tar:
        for member in tar:
            path = (folder / member.name).resolve()
            if member.isfile() and path.is_relative_to(folder.resolve()) and (content := tar.extractfile(member)):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
