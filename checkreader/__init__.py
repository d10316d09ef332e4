"""Reads bank checks, and accepts them or refers them to a person."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# Both would report to their makers. Every process of ours imports this package before it imports either.
os.environ.update(ORT_DISABLE_TELEMETRY="1", RAY_USAGE_STATS_ENABLED="0")

# Git for Windows checks a link out as a small file. The folders that the links stand for lie beside this one.
if (_PACKAGE := Path(__file__).parent).joinpath("app").is_file():
    __path__.append(str(_PACKAGE.parent))

__all__ = ["CheckReaderError", "Reader", "Record", "TextPage", "TextReading", "export"]
_HOMES = {
    "CheckReaderError": "schema.errors", "Reader": "reader", "Record": "schema.records",
    "TextPage": "schema.records", "TextReading": "schema.records", "export": "batch.export",
}  # fmt: skip

if TYPE_CHECKING:
    from checkreader.app.batch.export import export
    from checkreader.app.reader import Reader
    from checkreader.app.schema.errors import CheckReaderError
    from checkreader.app.schema.records import Record, TextPage, TextReading
else:

    def __getattr__(name: str) -> object:
        # torch takes seconds and hundreds of megabytes, and the processes that only decode or write need none of it.
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"checkreader.app.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
