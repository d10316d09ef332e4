"""Records as a table, JSON Lines or CSV, each written as it comes."""

import csv
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, TextIO

from checkreader.app.options import CHECK_FIELDS
from checkreader.app.records import Amount, Record, TextPage, fields_read

Format = Literal["table", "jsonl", "csv"]
TextFormat = Literal["text", "json", "jsonl"]
_COLUMNS = ("file", "page", "status", "value", "confidence", "reasons", "flags", "message", "country")
_MICR_PARTS = ("routing", "account", "serial")
_TABLE_ROW = "{:<9} {:>14} {:>10}  {}"


def format_of(path: Path | None) -> Format:
    suffix = path.suffix.lower() if path else ""
    return "csv" if suffix == ".csv" else "jsonl" if suffix in (".jsonl", ".json") else "table"


def text_format_of(path: Path | None) -> TextFormat:
    suffix = path.suffix.lower() if path else ""
    return "json" if suffix == ".json" else "jsonl" if suffix == ".jsonl" else "text"


def record_writer(stream: TextIO, style: Format) -> Callable[[Record], object]:
    """Writes the heading, and returns what writes a record."""
    if style == "jsonl":
        return lambda record: print(record.model_dump_json(), file=stream)
    if style == "csv":
        writer = csv.writer(stream)
        writer.writerow([*_COLUMNS, *CHECK_FIELDS, *_MICR_PARTS, "error"])
        return lambda record: writer.writerow(map(as_text, _csv_row(record)))
    print(_TABLE_ROW.format("status", "value", "confidence", "file"), file=stream)
    return lambda record: print(_table_row(record), file=stream)


def write_pages(stream: TextIO, style: TextFormat, pages: Iterable[TextPage]) -> None:
    """As text with a form feed between pages, as one JSON array, or as a line of JSON a page."""
    opening, between, closing = {"text": ("", "\f", ""), "json": ("[", ",", "]\n"), "jsonl": ("", "", "")}[style]
    stream.write(opening)
    for number, page in enumerate(pages):
        lines = [line.text for line in page.lines] if style == "text" else [page.model_dump_json()]
        stream.write(between * (number > 0) + "".join(f"{line}\n" for line in lines))
        stream.flush()
    stream.write(closing)


def _reading(record: Record) -> Amount:
    """The amount of a check, or the one field of a crop."""
    fields = list(fields_read(record.fields).values())
    return fields[0] if len(fields) == 1 else record.amount


def _csv_row(record: Record) -> list[object]:
    reading, error, fields = _reading(record), record.error, fields_read(record.fields)
    return [
        record.source.path,
        record.source.page,
        record.status,
        reading.value,
        reading.confidence,
        " ".join(record.reasons),
        " ".join(record.flags),
        " ".join(record.messages),
        record.country,
        *(fields[name].value if name in fields else None for name in CHECK_FIELDS),
        *(getattr(record.fields.micr, part, None) for part in _MICR_PARTS),
        f"{error.code}: {error.message}" if error else "",
    ]


def as_text(cell: object) -> object:
    """Keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r\n")) else cell


def _table_row(record: Record) -> str:
    reading, source = _reading(record), record.source
    note = record.error.message if record.error else " ".join(record.messages)
    where = f"{source.path}{f', page {source.page}' if source.page > 1 else ''}{f'  ({note})' if note else ''}"
    # A file's name must not steer the terminal.
    where = "".join(character if character.isprintable() else "?" for character in where)
    return _TABLE_ROW.format(
        record.status, reading.value or "-", f"{reading.confidence:.3f}" if reading.value else "-", where
    )
