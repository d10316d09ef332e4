"""The commands of the service and its review store."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from checkreader.app.schema.defaults import REQUEST_SECONDS, REVIEW_SHARE, SHIPPED_MODEL
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.fields import CROP_FIELDS
from checkreader.app.schema.formats import EXPORT_FORMATS, FORMATS, ExportFormatName, format_of
from checkreader.app.schema.options import parse_business_date
from checkreader.cli.shared import (
    ColumnList,
    DatabasePlace,
    DeviceName,
    ImagesFolder,
    IssuedFile,
    ModelPath,
    Overwrite,
    PageSeconds,
    PayerTableFile,
    ReviewShare,
    SettingsFile,
    Workers,
    clear_errors,
    warn,
)


def serve(
    host: Annotated[str, Option(envvar="CHECKREADER_HOST")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, envvar="CHECKREADER_PORT")] = 8000,
    allow_anonymous: Annotated[
        bool, Option("--allow-anonymous", help="Listen beyond loopback without CHECKREADER_API_KEY.")
    ] = False,
    database: DatabasePlace = None,
    review_share: ReviewShare = REVIEW_SHARE,
    retention_days: Annotated[
        float | None,
        Option(
            min=0,
            envvar="CHECKREADER_RETENTION_DAYS",
            help="Delete a finished batch this long after its last change.",
            show_default="never",
        ),
    ] = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
    workers: Workers = None,
    timeout: PageSeconds = 60,
    request_timeout: Annotated[
        float, Option(min=0.001, max=1e6, help="The seconds that a request may take to arrive, and to be read.")
    ] = REQUEST_SECONDS,
    payer_table: PayerTableFile = None,
    issued: IssuedFile = None,
    settings: SettingsFile = None,
) -> None:
    """Run the REST API and the review pages."""
    from checkreader.app.batch.workers.job import JobSettings
    from checkreader.app.batch.workers.readers import WorkerSettings
    from checkreader.app.inputs.settings import load_settings
    from checkreader.app.matching.tables import Tables
    from checkreader.service.runtime.credentials import Credentials
    from checkreader.service.runtime.settings import Limits, ServerSettings
    from checkreader.service.server import run_server

    with clear_errors():
        reading, pool = JobSettings(model, device), WorkerSettings(workers, seconds=timeout)
        credentials, limits = Credentials.load(allow_anonymous), Limits(request_seconds=request_timeout)
        served = ServerSettings(
            reading, pool, credentials, limits, review_share, retention_days, load_settings(settings)
        )
        run_server(host, port, database, served, Tables.read(payer_table, issued, warn))


def export(
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="Results as .xlsx, .csv or .jsonl; a deposit as .x937, .iif or .pdf; or a folder for a dataset.",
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
    settings: SettingsFile = None,
) -> None:
    """Write the reviewed results as a spreadsheet or a deposit, or the confirmed values as a dataset."""
    from checkreader.app.inputs.settings import load_settings
    from checkreader.app.inputs.typed import printable
    from checkreader.app.output.columns import Columns
    from checkreader.app.output.deposit import write_deposit
    from checkreader.service.store.database import Database
    from checkreader.service.store.deposits import deposit_of, one_batch
    from checkreader.service.store.export import write_dataset, write_results
    from checkreader.service.store.summaries import tally_of

    with clear_errors():
        is_dataset = not style and (output.is_dir() or not output.suffix)
        style = style or ("" if is_dataset else format_of(output, EXPORT_FORMATS))
        kind, day, office = style and FORMATS[style].kind, parse_business_date(business_date), load_settings(settings)
        if field and (field not in CROP_FIELDS or not is_dataset):
            raise UsageError(f"--field is for a dataset folder, and is one of {', '.join(CROP_FIELDS)}.")
        if (taken := output / "labels.csv" if is_dataset else output).exists() and not overwrite:
            raise UsageError(f"{taken} exists. Pass --overwrite to replace it.")
        with closing(Database(database, create=False)) as store, store.reading() as connection:
            batch = one_batch(connection, batch) if batch or kind == "deposit" else None
            if kind == "deposit" and batch:
                deposit = deposit_of(connection, batch, day)
                write_deposit(output, style, deposit, office)
                lines = [*tally_of(connection, batch).lines(), f"Wrote batch {batch}, {deposit.name}, to {output}."]
                if style == "iif" and not {"deposit_account", "income_account"} <= office.books.model_fields_set:
                    accounts = f"{office.books.deposit_account!r} and {office.books.income_account!r}"
                    warn(f"It names the accounts {accounts}. Give yours under [books] in --settings.")
            elif is_dataset:
                samples = write_dataset(connection, output, field, batch)
                lines = [f"{samples.total()} confirmed, of which {samples['random']} were drawn at random"]
            else:
                totals = write_results(connection, output, style, batch, columns=columns, images=images)
                warn(Columns.of(columns).warning(totals.statuses) if kind == "spreadsheet" else None)
                lines = totals.lines()
    typer.echo("\n".join(map(printable, lines)), err=True)


def hash_password() -> None:
    """Ask for a reviewer's password, or read it from stdin, and print its hash for CHECKREADER_REVIEWERS."""
    from checkreader.service.runtime import credentials

    with clear_errors():
        if sys.stdin.isatty():
            password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
        elif not (password := sys.stdin.readline().rstrip("\r\n")):
            raise UsageError("The password is empty.")
    typer.echo(credentials.hashed(password))
