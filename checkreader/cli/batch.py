"""The command that reads scan folders. Its workers import torch, and it does not."""

from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer
from typer import Option

from checkreader.app.schema.defaults import REVIEW_SHARE, SHIPPED_MODEL
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.formats import FORMATS, FormatName, format_of
from checkreader.app.schema.options import USAGES, Options
from checkreader.app.system.first_run import get_ready_to_read
from checkreader.cli.shared import (
    ColumnList,
    DatabasePlace,
    DeviceName,
    ImagesFolder,
    InvoicesFile,
    IssuedFile,
    ModelPath,
    Overwrite,
    PageSeconds,
    Paths,
    PayerTableFile,
    Results,
    ReviewShare,
    SettingsFile,
    Workers,
    clear_errors,
    takes_options,
    warn,
)


@takes_options(*USAGES)
def read(
    paths: Paths,
    style: Annotated[FormatName | None, Option("--format", show_default="by the output's extension, or table")] = None,
    output: Results = None,
    overwrite: Overwrite = False,
    resume: Annotated[bool, Option("--resume", help="Add to the output what it lacks.")] = False,
    watch: Annotated[bool, Option("--watch", help="Go on reading the files that arrive, until Ctrl-C.")] = False,
    cut_off: Annotated[
        str | None,
        Option(
            metavar="HH:MM", help="With --watch and --queue, when the next day's batch begins.", show_default="midnight"
        ),
    ] = None,
    expect_total: Annotated[str | None, Option(metavar="AMOUNT", help="The deposit slip's total.")] = None,
    expect_count: Annotated[int | None, Option(min=0, help="The deposit slip's number of checks.")] = None,
    *,
    options: Options,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
    workers: Workers = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Read on this Ray cluster.")] = None,
    timeout: PageSeconds = 60,
    queue: Annotated[bool, Option("--queue/--no-queue", help="Put the items in the review queue.")] = False,
    database: DatabasePlace = None,
    review_share: ReviewShare = REVIEW_SHARE,
    payer_table: PayerTableFile = None,
    issued: IssuedFile = None,
    invoices: InvoicesFile = None,
    columns: ColumnList = None,
    images: ImagesFolder = None,
    settings: SettingsFile = None,
) -> None:
    """Read each check, and accept it or refer it."""
    from checkreader.app.batch.workers.process import HeadStart

    with clear_errors(), ExitStack() as stack:
        # The first reader imports torch while this process imports the rest, and reads the tables.
        head_start = stack.enter_context(closing(HeadStart(None if ray else get_ready_to_read)))
        from checkreader.app.batch.destination import Destination
        from checkreader.app.batch.export import require_checks
        from checkreader.app.batch.watching import parse_cut_off
        from checkreader.app.batch.workers.job import JobSettings
        from checkreader.app.batch.workers.readers import WorkerSettings
        from checkreader.app.inputs.settings import load_settings
        from checkreader.app.matching.tables import Tables
        from checkreader.app.output.columns import Columns
        from checkreader.app.output.totals import Totals
        from checkreader.cli.batch_run import list_files, opened_store, parse_total, run_batch
        from checkreader.cli.watch import require_watchable, watch_folders

        document, style = options.definition, style or format_of(output)
        for what, is_given in {"--queue": queue, "--columns": columns, style: FORMATS[style].kind == "deposit"}.items():
            require_checks(bool(document and is_given), what)
        goes_on = resume or (watch and bool(output) and not overwrite)
        to = Destination(
            *(output, style, overwrite, goes_on, queue),
            columns=Columns.of_document(document.fields) if document else Columns.of(columns, images=bool(images)),
            images=images,
            settings=load_settings(settings),
        )
        totals = Totals(
            parse_total(expect_total), expect_count, of_amounts=not document and options.main_field.endswith("amount")
        )
        listing = partial(list_files, paths, to, options.duplex)
        files, time = listing(totals), parse_cut_off(cut_off)
        if watch:
            require_watchable(paths, to, totals)
        elif not (files or resume):
            raise UsageError("There are no scans in " + ", ".join(map(str, paths)) + ".")
        to = replace(to, tables=Tables.read(payer_table, issued, invoices, warn))
        queueing = opened_store(database, review_share, paths, totals, options, to)
        store = stack.enter_context(queueing) if queue else None
        job, pool = JobSettings(model, device, options), WorkerSettings(workers, ray, timeout)
        if watch:
            watch_folders(paths, lambda: listing(Totals()), time, job, pool, to, store, head_start)
            return
        status = run_batch(files, job, pool, to, totals, store, head_start)
    raise typer.Exit(status)
