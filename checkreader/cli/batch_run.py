"""What the command `read` does with its options: it lists the scans, runs the batch and reports."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from checkreader.app.batch.destination import Destination, opened_results
from checkreader.app.batch.run import started_run
from checkreader.app.batch.workers.job import JobSettings
from checkreader.app.batch.workers.process import HeadStart
from checkreader.app.batch.workers.readers import WorkerSettings
from checkreader.app.inputs.folders import fronts_first, in_feed_order, scan_files
from checkreader.app.inputs.scans import File
from checkreader.app.inputs.typed import parse_money, printable
from checkreader.app.output.totals import Totals
from checkreader.app.schema.errors import CheckReaderError, UnfitError, UsageError
from checkreader.app.schema.formats import FORMATS
from checkreader.app.schema.options import Options
from checkreader.cli.shared import INTERRUPTED, SOME_FAILED, stdout_in_utf8, warn

if TYPE_CHECKING:
    from checkreader.service.store.runs import QueuedRun


@contextmanager
def opened_store(
    place: str | None, review_share: float, paths: list[Path], totals: Totals, options: Options, to: Destination
) -> Iterator["QueuedRun"]:
    from checkreader.service.store.batches import slip_for
    from checkreader.service.store.database import Database
    from checkreader.service.store.intake import Rules
    from checkreader.service.store.runs import QueuedRun

    slip = slip_for([path.resolve().name for path in paths], totals.expected_total, totals.expected_count)
    rules = Rules(review_share, options)
    with closing(Database(place)) as database:
        yield QueuedRun(database, slip, rules, to.tables)


def run_batch(
    files: list[File],
    settings: JobSettings,
    workers: WorkerSettings,
    to: Destination,
    totals: Totals,
    store: "QueuedRun | None",
    head_start: HeadStart,
) -> int:
    way_on = " Pass --resume to go on." if to.is_file else ""
    numbers = {id(file): number for number, file in enumerate(files)}
    try:
        with started_run(files, settings, workers, head_start) as run, progress(len(files)) as (advance, show):
            warn(run.model.warning(settings.options))
            with opened_results(to, run.model, settings.options, totals, show, warn) as results:
                if store:
                    store.begin(
                        results.run_id, [file.name or "" for file in files if not results.earlier.has_file(file)]
                    )
                for page in run.pages(results.earlier, snapshots=to.queue):
                    results.add(store.add(results.run_id, page) if store else page)
                    advance(numbers[id(page.scan.file)] + page.scan.progress, totals.headline())
                if store:
                    store.end(results.run_id, [file.name or "" for file in files])
                results.close()
                totals.finish()
    except KeyboardInterrupt:
        typer.echo(f"Interrupted after {totals.headline()}.{way_on}", err=True)
        return INTERRUPTED
    except BrokenPipeError:
        raise
    except OSError as error:
        typer.echo(f"Error: The results cannot be written: {error.strerror or error}.{way_on}", err=True)
        return SOME_FAILED
    except UnfitError as error:
        remedy = "To decide on them in the review pages, read with --queue, and then export the batch."
        typer.echo("\n".join([*map(printable, totals.lines()), f"Error: {error}", *[remedy] * (not store)]), err=True)
        return SOME_FAILED
    except CheckReaderError as error:
        if error.code not in ("store_unavailable", "closed", "gpu_lost"):
            raise
        typer.echo(f"Error: {error}{way_on}", err=True)
        return SOME_FAILED
    if FORMATS[to.style].kind == "spreadsheet":
        warn(to.columns.warning(totals.statuses))
    queued = [f"Queued for review as batch {results.run_id}"] if store else []
    typer.echo("\n".join(map(printable, [*totals.lines(), *queued])), err=True)
    return SOME_FAILED if totals.statuses["failed"] else 0


def list_files(paths: list[Path], to: Destination, duplex: bool, totals: Totals) -> list[File]:
    """Lists the scans, among which the run's own results may lie."""
    results = to.path.resolve() if to.path else None

    def is_results(path: Path | bytes) -> bool:
        return (
            isinstance(path, Path) and results is not None and path.name == results.name and path.resolve() == results
        )

    def pass_over(path: Path) -> None:
        totals.passed_over += not is_results(path)

    if any(map(is_results, paths)):
        raise UsageError(f"{to.path} cannot be both a scan and the output.")
    pictures = (to.images.resolve(),) if to.images else ()
    if any(path.resolve() in pictures for path in paths):
        raise UsageError(f"{to.images} cannot hold both the scans and the pictures.")
    listed = (scan_files(path, pass_over, pictures) for path in paths)
    files = [
        file for each in listed for file in (in_feed_order(each) if duplex else each) if not is_results(file.content)
    ]
    return fronts_first(files) if duplex else files


def parse_total(text: str | None) -> Decimal | None:
    try:
        return None if text is None else Decimal(parse_money(text.strip()))
    except ValueError as error:
        raise UsageError(f"The expected total {error}.") from error


@contextmanager
def progress(files: int) -> Iterator[tuple[Callable[[float, str], None], Callable[[str], None]]]:
    """Yields what moves the bar, and what writes to stdout without tearing it."""
    console = Console(stderr=True)
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal)
    row = bar.add_task("", total=files)
    stdout_in_utf8()

    def show(text: str) -> None:
        if sys.stdout.isatty() and not bar.disable:
            console.out(text, end="", highlight=False)
        else:
            print(text, end="", flush=True)

    with bar:
        yield lambda done, counts: bar.update(row, completed=done, description=counts), show
