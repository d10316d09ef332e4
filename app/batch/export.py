"""Records as a spreadsheet or as a deposit, with the pictures from their files."""

import datetime
import hashlib
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from checkreader.app.batch.totals import COUNTED, Totals, row_of
from checkreader.app.choices import Format
from checkreader.app.inputs import Pages
from checkreader.app.inputs.settings import Settings, SettingsGiven, load_settings
from checkreader.app.output.columns import Columns, cells_of
from checkreader.app.output.deposit import Deposit, Entry
from checkreader.app.output.deposit_files import DepositFormat, deposit_format_of, write_deposit
from checkreader.app.output.pictures import ImageFolder, ScanPictures
from checkreader.app.output.tables import csv_line, format_of, heading, line_of
from checkreader.app.output.workbook import workbook_writer
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.options import ReadOptions
from checkreader.app.schema.records import Record
from checkreader.app.system.files import atomically


def export(
    records: Iterable[Record],
    output: str | os.PathLike[str],
    *,
    columns: str | Iterable[str] | None = None,
    images: str | os.PathLike[str] | None = None,
    business_date: datetime.date | str | None = None,
    settings: SettingsGiven = None,
) -> None:
    """Writes the records as the suffix says: .csv, .xlsx, .jsonl, .iif, .pdf, or .x937 for a cash letter.

    The file is written whole or not at all, and replaces one that is there. Pictures come from the records' files.
    """
    records, path, loaded = list(records), Path(output), load_settings(settings)
    defaults = loaded.defaults("export")
    if style := deposit_format_of(path):
        day = ReadOptions.of(business_date=business_date or defaults.get("business_date")).business_date
        return write_records_as_deposit(path, style, records, loaded, day)
    if (plain := format_of(path)) == "table":
        raise UsageError(f"{path.name} is of no known kind. Use .csv, .xlsx, .jsonl, .iif, .pdf or .x937.")
    images, totals = images or defaults.get("images"), Totals(finished=True)
    chosen = Columns.of(columns or defaults.get("columns"), images=bool(images))
    folder = ImageFolder(Path(images), path.parent) if images else None
    with atomically(path) as whole, record_writer(whole, plain, chosen, folder, totals) as write:
        for record in records:
            totals.add(record)
            write(record)
    if plain in ("csv", "xlsx") and (warning := chosen.warning(totals.statuses)):
        warnings.warn(warning, stacklevel=2)
    return None


@contextmanager
def record_writer(
    to: Path | Callable[[str], object], style: Format, columns: Columns, images: ImageFolder | None, totals: Totals
) -> Iterator[Callable[[Record], object]]:
    """Yields what writes a record to a file, or as text to a function."""
    with ExitStack() as stack:
        pictures = ScanPictures(stack.enter_context(closing(Pages())))

        def cells(record: Record) -> list[object]:
            image = images.add(record, partial(pictures.front, record)) if images else None
            return columns.pick(cells_of(record) | {"image": image})

        if isinstance(to, Path) and style == "xlsx":
            add_row = stack.enter_context(workbook_writer(to, columns, totals))
            yield lambda record: add_row(cells(record))
            return
        show = stack.enter_context(to.open("w", 1, "utf-8", newline="")).write if isinstance(to, Path) else to

        def write(record: Record) -> None:
            if style == "csv":
                show(csv_line(cells(record)))
            else:
                image = images.add(record, partial(pictures.front, record)) if images else None
                show(line_of(record.model_copy(update={"image": image.text}) if image else record, style))

        show(csv_line(columns.headings) if style == "csv" else heading(style))
        yield write


def write_records_as_deposit(
    path: Path, style: DepositFormat, records: Sequence[Record], settings: Settings, day: str | None
) -> None:
    """A record that is referred or failed is undecided. Raises UnfitError."""
    with closing(Pages()) as pages:
        pictures = ScanPictures(pages)
        entries = [
            Entry(
                record,
                group in COUNTED,
                record.status == "accepted",
                partial(pictures.front, record),
                partial(pictures.back, record),
                keyed=[name for name, field in record.fields if field and field.confidence == 1],
            )
            for record in records
            if (group := row_of(record).group) not in ("returns", "credits")
        ]
        facts = repr([(entry.record.fingerprint, entry.amount) for entry in entries])
        date = datetime.date.fromisoformat(day) if day else datetime.date.today()
        deposit = Deposit(hashlib.sha256(facts.encode()).hexdigest(), path.stem, date, lambda: entries)
        write_deposit(path, style, deposit, settings)
