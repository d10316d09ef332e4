"""Reads bank checks, and accepts them or refers them to a person."""

from checkreader.app.errors import CheckReaderError
from checkreader.app.reader import Reader
from checkreader.app.records import Record, TextPage

__all__ = ["CheckReaderError", "Reader", "Record", "TextPage"]
