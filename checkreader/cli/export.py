"""The command that writes what the review store holds."""

import datetime
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.fields import CROP_FIELDS
from checkreader.app.schema.formats import EXPORT_FORMATS, FORMATS, ExportFormatName, format_of
from checkreader.app.schema.options import parse_business_date
from checkreader.cli.shared import ColumnList, DatabasePlace, ImagesFolder, Overwrite, SettingsFile, clear_errors, warn

if TYPE_CHECKING:
    from checkreader.app.inputs.settings import Settings
    from checkreader.service.store.database import Database


def export(
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="Results as .xlsx, .csv or .jsonl; a deposit as .x937, .iif, .bai or .pdf; or a folder for a dataset.",
        ),
    ],
    style: Annotated[ExportFormatName | None, Option("--format", show_default="by the output's extension")] = None,
    batch: Annotated[
        str | None, Option(metavar="ID|last", help="Only this batch, or the newest.", show_default="all")
    ] = None,
    field: Annotated[str | None, Option(help="A dataset of the crops of this field, not of whole checks.")] = None,
    overwrite: Overwrite = False,
    database: DatabasePlace = None,
    columns: ColumnList = None,
    images: ImagesFolder = None,
    business_date: Annotated[
        str | None, Option(metavar="YYYY-MM-DD", help="The deposit's date.", show_default="today")
    ] = None,
    resend: Annotated[
        str | None, Option(metavar="LETTER", help="Write this cash letter again, marked as a resend.")
    ] = None,
    settings: SettingsFile = None,
) -> None:
    """Write the reviewed results as a spreadsheet or a deposit, or the confirmed values as a dataset."""
    from checkreader.app.inputs.settings import load_settings
    from checkreader.app.inputs.typed import printable
    from checkreader.app.output.columns import Columns
    from checkreader.service.store.database import Database
    from checkreader.service.store.deposits import one_batch
    from checkreader.service.store.export import write_dataset, write_results
    from checkreader.service.store.office import with_stored

    with clear_errors():
        is_dataset = not style and (output.is_dir() or not output.suffix)
        style = style or ("" if is_dataset else format_of(output, EXPORT_FORMATS))
        kind, day, office = style and FORMATS[style].kind, parse_business_date(business_date), load_settings(settings)
        if field and (field not in CROP_FIELDS or not is_dataset):
            raise UsageError(f"--field is for a dataset folder, and is one of {', '.join(CROP_FIELDS)}.")
        if resend and not (style and FORMATS[style].needs_bank):
            raise UsageError("--resend is for a cash letter. End the output's name in .x937.")
        if (taken := output / "labels.csv" if is_dataset else output).exists() and not overwrite:
            raise UsageError(f"{taken} exists. Pass --overwrite to replace it.")
        with closing(Database(database, create=False)) as store, store.reading() as connection:
            batch = one_batch(connection, batch) if batch or kind == "deposit" else None
            if kind == "deposit" and batch:
                lines = _write_deposit(store, output, style, batch, day, with_stored(connection, office), resend)
            elif is_dataset:
                samples = write_dataset(connection, output, field, batch)
                lines = [f"{samples.total()} confirmed, of which {samples['random']} were drawn at random"]
            else:
                totals = write_results(connection, output, style, batch, columns=columns, images=images)
                warn(Columns.of(columns).warning(totals.statuses) if kind == "spreadsheet" else None)
                lines = totals.lines()
    typer.echo("\n".join(map(printable, lines)), err=True)


def _write_deposit(
    store: "Database",
    output: Path,
    style: str,
    batch: str,
    day: datetime.date | None,
    office: "Settings",
    resend: str | None,
) -> list[str]:
    """Returns the lines to report."""
    from checkreader.service.store.batches import stored_batch
    from checkreader.service.store.deposits import write_for_the_books
    from checkreader.service.store.letters import export_letter, resend_letter
    from checkreader.service.store.runs import user_name
    from checkreader.service.store.summaries import tally_of

    letter, is_new = None, True
    if resend:
        letter = resend_letter(store, output, batch, resend, user_name())
    elif FORMATS[style].needs_bank:
        letter, is_new = export_letter(store, output, style, batch, day, office, user_name())
    else:
        warn(write_for_the_books(store, output, style, batch, day, office, user_name()))
    if letter and not is_new:
        warn(f"{letter.made_by} wrote this letter on {letter.made_at.astimezone():%Y-%m-%d}. Do not send it twice.")
    warn(office.caution_for_the_books if FORMATS[style].needs_books else None)
    with store.reading() as connection:
        name, totals = stored_batch(connection, batch).name, tally_of(connection, batch)
    held = [f"Cash letter {letter.id} has {len(letter.item_ids)} of them, for {letter.total}."] if letter else []
    return [*totals.lines(), *held, f"Wrote batch {batch}, {name}, to {output}."]
