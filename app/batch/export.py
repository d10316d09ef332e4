"""Records as a spreadsheet or as a deposit, with the pictures from their files."""

import datetime
import hashlib
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from checkreader.app.decision.obstacles import obstacles_of
from checkreader.app.inputs import Pages
from checkreader.app.inputs.settings import Settings, SettingsGiven, load_settings
from checkreader.app.output.columns import Columns, rows_of
from checkreader.app.output.deposit import Deposit, Entry, write_deposit
from checkreader.app.output.pictures import ImageFolder, ScanPictures
from checkreader.app.output.rows import Result, Target
from checkreader.app.output.totals import Totals, is_reversed
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.formats import EXPORT_FORMATS, FORMATS, format_of, load
from checkreader.app.schema.options import parse_business_date
from checkreader.app.schema.records import Record, fields_read
from checkreader.app.system.files import atomically


def export(
    records: Iterable[Record],
    output: str | os.PathLike[str],
    *,
    format: str | None = None,
    columns: str | Iterable[str] | None = None,
    images: str | os.PathLike[str] | None = None,
    business_date: datetime.date | str | None = None,
    settings: SettingsGiven = None,
) -> None:
    """Writes the records as `format` or else the suffix says: .csv, .xlsx, .jsonl, .iif, .pdf, .bai or .x937.

    The file is written whole or not at all, and replaces one that is there. Pictures come from the records' files.
    """
    records, path, loaded = list(records), Path(output), load_settings(settings)
    defaults = loaded.defaults("export")
    if format and format not in EXPORT_FORMATS:
        raise UsageError(f"There is no format {format!r}. Choose from {', '.join(EXPORT_FORMATS)}.")
    if FORMATS[style := format or format_of(path, EXPORT_FORMATS)].kind == "deposit":
        require_checks(any(record.document for record in records), style)
        day = parse_business_date(business_date or defaults.get("business_date"))
        return write_records_as_deposit(path, style, records, loaded, day)
    images, totals = images or defaults.get("images"), Totals(finished=True)
    chosen = Columns.of(columns or defaults.get("columns"), images=bool(images))
    if documents := [record for record in records if record.document]:
        own = (name for each in documents for row in (fields_read(each.fields), *each.rows) for name in row)
        chosen = Columns.of_document(dict.fromkeys(own))
    folder = ImageFolder(Path(images), path.parent) if images else None
    with atomically(path) as whole, record_writer(whole, style, chosen, folder, totals) as write:
        for record in records:
            totals.add(record)
            write(record)
    if FORMATS[style].kind == "spreadsheet" and (warning := chosen.warning(totals.statuses)):
        warnings.warn(warning, stacklevel=2)
    return None


def require_checks(are_documents: bool, what: str) -> None:
    if are_documents:
        raise UsageError(f"{what} is for checks, and not for other documents.")


@contextmanager
def record_writer(
    to: Path | Callable[[str], object], style: str, columns: Columns, images: ImageFolder | None, totals: Totals
) -> Iterator[Callable[[Record], object]]:
    """Yields what writes a record to a file, or as text to a function."""
    with closing(Pages()) as pages, load(FORMATS[style].writer)(Target(to, columns, totals)) as write:
        pictures = ScanPictures(pages)

        def add(record: Record) -> None:
            image = images.add(record, partial(pictures.front, record)) if images else None
            rows = (columns.pick(cells | {"image": image}) for each in [record] for cells in rows_of(each))
            write(Result(record, record.model_copy(update={"image": image.text}) if image else record, rows))

        yield add


def write_records_as_deposit(
    path: Path, style: str, records: Sequence[Record], settings: Settings, day: datetime.date | None
) -> None:
    """A caller may have changed a record's status or values, so its obstacles are found anew. Raises UnfitError."""
    with closing(Pages()) as pages:
        pictures = ScanPictures(pages)
        records = [record.model_copy(update={"obstacles": obstacles_of(record)}) for record in records]
        items = [Entry(each, partial(pictures.front, each), partial(pictures.back, each)) for each in records]
        entries = [entry for entry in items if "left_out" not in entry.record.obstacles]
        returns = [entry for entry in items if is_reversed(entry.record)]
        digest = hashlib.sha256(repr([(entry.record.fingerprint, entry.amount) for entry in entries]).encode())
        deposit = Deposit(digest.hexdigest(), path.stem, day or datetime.date.today(), lambda: entries, lambda: returns)
        write_deposit(path, style, deposit, settings)
