"""The formats that are written row by row: a table for the terminal, JSON Lines and CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from checkreader.app.decision.messages import explained
from checkreader.app.inputs.typed import printable
from checkreader.app.output.columns import Columns, Link
from checkreader.app.output.totals import Totals
from checkreader.app.schema.flags import PAYMENT_FLAGS
from checkreader.app.schema.records import Record, fields_read, main_reading, warnings_of

_TABLE_ROW = "{:<9} {:>14} {:>10}  {}\n"


class Target(NamedTuple):
    to: Path | Callable[[str], object]  # a file, or what shows text
    columns: Columns
    totals: Totals
    for_excel: bool = False  # a CSV file starts with a byte order mark, or Excel would garble accents


class Result(NamedTuple):
    """One item, in the shapes that the formats take."""

    record: Record
    whole: BaseModel
    rows: Iterable[Sequence[object]]


Write = Callable[[Result], object]


@contextmanager
def table_writer(target: Target) -> Iterator[Write]:
    with _opened(target) as show:
        show(_TABLE_ROW.format("status", "value", "confidence", "file"))
        yield lambda result: show(_table_line(result.record))


@contextmanager
def jsonl_writer(target: Target) -> Iterator[Write]:
    with _opened(target) as show:
        yield lambda result: show(f"{result.whole.model_dump_json()}\n")


@contextmanager
def csv_writer(target: Target) -> Iterator[Write]:
    with _opened(target) as show:
        show("\ufeff" * target.for_excel + csv_line(target.columns.headings))
        yield lambda result: show("".join(map(csv_line, result.rows)))


@contextmanager
def _opened(target: Target) -> Iterator[Callable[[str], object]]:
    if isinstance(target.to, Path):
        with target.to.open("w", 1, "utf-8", newline="") as file:
            yield file.write
    else:
        yield target.to


def as_text(cell: object) -> object:
    """Keeps a spreadsheet from running a cell of CSV as a formula."""
    cell = cell.text if isinstance(cell, Link) else cell
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r\n")) else cell


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(as_text, cells))
    return line.getvalue()


def _table_line(record: Record) -> str:
    (_, reading), x9 = main_reading(record), record.source.x9
    notes = [record.error.message] if record.error else record.messages
    payer = [f"From {record.payer_name or ''} [{record.payer_id}]."] if record.payer_id else []
    payer += [f"Pays {', '.join(row.invoice or '' for row in record.applied)}."] if record.applied else []
    payer += [explained(flag, record) for flag in record.flags if flag in PAYMENT_FLAGS and flag not in record.reasons]
    values = fields_read(record.fields).items() if record.document else ()
    notes = [
        *(f"{name}: {each.value or '-'}." for name, each in values),
        *payer,
        *([f"A {x9.kind}."] if x9 and x9.kind != "check" else []),
        *notes,
        *warnings_of(record.source),
    ]
    where = printable(str(record.source) + (f"  ({' '.join(notes)})" if notes else ""))
    return _TABLE_ROW.format(
        record.status, reading.value or "-", f"{reading.confidence:.3f}" if reading.value else "-", where
    )
