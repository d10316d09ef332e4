"""Reads bank checks, and accepts them or refers them to a person."""

from typing import TYPE_CHECKING

from checkreader.app.errors import CheckReaderError
from checkreader.app.records import Record, TextPage

__all__ = ["CheckReaderError", "Reader", "Record", "TextPage"]

if TYPE_CHECKING:
    from checkreader.app.reader import Reader
else:

    def __getattr__(name: str) -> object:
        # torch takes seconds and hundreds of megabytes, and the processes that only decode or write need none of it.
        if name != "Reader":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from checkreader.app.reader import Reader

        return Reader
