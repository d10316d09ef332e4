"""Records as a table, JSON Lines or CSV, each written as it comes."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TextIO

from checkreader.app.records import FieldResult, Record

Format = Literal["table", "jsonl", "csv"]
_COLUMNS = ("file", "page", "status", "value", "confidence", "text", "reasons", "error")
_TABLE_ROW = "{:<9} {:>14} {:>10}  {}"


def format_of(path: Path | None) -> Format:
    suffix = path.suffix.lower() if path else ""
    return "csv" if suffix == ".csv" else "jsonl" if suffix in (".jsonl", ".json") else "table"


def record_writer(stream: TextIO, style: Format) -> Callable[[Record], object]:
    """Writes the heading, and returns what writes a record."""
    if style == "jsonl":
        return lambda record: print(record.model_dump_json(), file=stream)
    if style == "csv":
        writer = csv.writer(stream)
        writer.writerow(_COLUMNS)
        return lambda record: writer.writerow(_csv_row(record))
    print(_TABLE_ROW.format("status", "value", "confidence", "file"), file=stream)
    return lambda record: print(_table_row(record), file=stream)


def _reading(record: Record) -> FieldResult:
    return record.fields.courtesy_amount or record.fields.digits or FieldResult()


def _csv_row(record: Record) -> list[object]:
    reading, error = _reading(record), record.error
    return [
        _as_text(record.source.path),
        record.source.page,
        record.status,
        reading.value,
        reading.confidence,
        _as_text(reading.text),
        " ".join(record.reasons),
        f"{error.code}: {error.message}" if error else "",
    ]


def _as_text(text: str | None) -> str | None:
    """Keeps a spreadsheet from running the cell as a formula."""
    return f"'{text}" if text and text[0] in "=+-@\t\r\n" else text


def _table_row(record: Record) -> str:
    reading, source = _reading(record), record.source
    note = record.error.message if record.error else ", ".join(record.reasons).replace("_", " ")
    where = f"{source.path}{f', page {source.page}' if source.page > 1 else ''}{f'  ({note})' if note else ''}"
    # A file's name must not steer the terminal.
    where = "".join(character if character.isprintable() else "?" for character in where)
    return _TABLE_ROW.format(
        record.status, reading.value or "-", f"{reading.confidence:.3f}" if reading.value else "-", where
    )
