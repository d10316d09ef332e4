"""The pages of a TIFF as the first release numbered them. It took thumbnails for pages."""

from contextlib import suppress
from pathlib import Path

from checkreader.app.inputs.scans import File, format_of
from checkreader.app.inputs.tiff import Tiff


class _Directories(Tiff):
    def page_numbers(self) -> dict[int, int | None]:
        pages, numbers = iter(enumerate(self._pages, 1)), dict[int, int | None]()
        following = next(pages, None)
        for number, directory in enumerate(self._directories(), 1):
            # A damaged directory is None, and counts as a page.
            is_page = following is not None and (following[1] and following[1].offset) == (
                directory and directory.offset
            )
            numbers[number] = following[0] if following and is_page else None
            following = next(pages, None) if is_page else following
        return numbers


def todays_numbers(path: Path, stamp: str) -> dict[int, int | None]:
    """Returns each number that has changed, with None for a thumbnail. A file of another size is another file."""
    with suppress(Exception), File(path, None).open() as file:  # decoders raise almost any type on damaged data
        if format_of(file) == "TIFF" and stamp.split()[0] == str(path.stat().st_size):
            return {old: new for old, new in _Directories(file).page_numbers().items() if old != new}
    return {}
