"""Reads bank checks, and accepts them or refers them to a person."""

from importlib import import_module
from typing import TYPE_CHECKING

from checkreader.app.errors import CheckReaderError
from checkreader.app.records import Record, TextPage, TextReading

__all__ = ["CheckReaderError", "Reader", "Record", "TextPage", "TextReading", "export"]
_HOMES = {"Reader": "checkreader.app.reader", "export": "checkreader.app.batch.export"}

if TYPE_CHECKING:
    from checkreader.app.batch.export import export
    from checkreader.app.reader import Reader
else:

    def __getattr__(name: str) -> object:
        # torch takes seconds and hundreds of megabytes, and the processes that only decode or write need none of it.
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
