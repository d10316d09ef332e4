"""Records as a table, JSON Lines or CSV, and pages of text."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from checkreader.app.choices import Format, TextFormat
from checkreader.app.output.columns import Columns, Link, cells_of, main_reading
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.records import Record, TextPage, warnings_of

_TABLE_ROW = "{:<9} {:>14} {:>10}  {}\n"
_FORMATS: dict[str, Format] = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".xlsx": "xlsx"}


def format_of(path: Path | None) -> Format:
    suffix = path.suffix.lower() if path else ""
    if suffix in (".xls", ".xlsm", ".ods", ".numbers", ".tsv"):
        raise UsageError(f"{suffix} files cannot be written. Use .xlsx or .csv.")
    return _FORMATS.get(suffix, "table")


def text_format_of(path: Path | None) -> TextFormat:
    suffix = path.suffix.lower() if path else ""
    return "json" if suffix == ".json" else "jsonl" if suffix == ".jsonl" else "text"


def heading(style: Format) -> str:
    return _TABLE_ROW.format("status", "value", "confidence", "file") if style == "table" else ""


def line_of(record: Record, style: Format) -> str:
    if style == "table":
        return _table_line(record)
    return csv_line(Columns().pick(cells_of(record))) if style == "csv" else f"{record.model_dump_json()}\n"


def write_pages(stream: TextIO, style: TextFormat, pages: Iterable[TextPage]) -> None:
    """As text with a form feed between pages, as one JSON array, or as a line of JSON a page."""
    opening, between, closing = {"text": ("", "\f", ""), "json": ("[", ",", "]\n"), "jsonl": ("", "", "")}[style]
    stream.write(opening)
    for number, page in enumerate(pages):
        lines = [line.text for line in page.lines] if style == "text" else [page.model_dump_json()]
        stream.write(between * (number > 0) + "".join(f"{line}\n" for line in lines))
        stream.flush()
    stream.write(closing)


def as_text(cell: object) -> object:
    """Keeps a spreadsheet from running a cell of CSV as a formula."""
    cell = cell.text if isinstance(cell, Link) else cell
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r\n")) else cell


def printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(as_text, cells))
    return line.getvalue()


def _table_line(record: Record) -> str:
    (_, reading), x9 = main_reading(record), record.source.x9
    notes = [record.error.message] if record.error else record.messages
    payer = [f"From {record.payer_name or ''} [{record.payer_id}]."] if record.payer_id else []
    notes = [*payer, *([f"A {x9.kind}."] if x9 and x9.kind != "check" else []), *notes, *warnings_of(record.source)]
    where = printable(str(record.source) + (f"  ({' '.join(notes)})" if notes else ""))
    return _TABLE_ROW.format(
        record.status, reading.value or "-", f"{reading.confidence:.3f}" if reading.value else "-", where
    )
