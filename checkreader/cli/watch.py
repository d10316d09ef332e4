"""What `read --watch` does: it looks at the folders again and again, and reads each file that has come to rest."""

import datetime
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING

import typer

from checkreader.app.batch.destination import Destination, opened_results
from checkreader.app.batch.journal import Earlier
from checkreader.app.batch.run import started_run
from checkreader.app.batch.watching import Arrivals
from checkreader.app.batch.workers.job import JobSettings
from checkreader.app.batch.workers.process import HeadStart
from checkreader.app.batch.workers.readers import WorkerSettings
from checkreader.app.inputs.scans import File
from checkreader.app.output.totals import Totals
from checkreader.app.schema.errors import CheckReaderError, UsageError
from checkreader.app.schema.formats import FORMATS
from checkreader.cli.shared import warn

if TYPE_CHECKING:
    from checkreader.service.store.runs import QueuedRun

_SECONDS_BETWEEN_LOOKS = 1.0
_SHARE_OF_LOOKING = 0.2  # of the time, at most: a large folder on a slow share is looked at less often


def require_watchable(paths: list[Path], to: Destination, totals: Totals) -> None:
    if not (to.queue or to.is_file):
        raise UsageError("--watch has to remember what it has read. Pass --queue, or -o with a .csv or .jsonl file.")
    if FORMATS[to.style].needs_file:
        raise UsageError(f"{to.style} is written when a run ends, and --watch does not end. Use .csv or .jsonl.")
    if totals.expected_total is not None or totals.expected_count is not None:
        raise UsageError("--watch has no one deposit slip. Enter each day's on its batch's page.")
    if missing := [str(path) for path in paths if not path.is_dir()]:
        raise UsageError(f"--watch needs folders, and {missing[0]} is none.")


def watch_folders(
    paths: list[Path],
    listing: Callable[[], list[File]],
    cut_off: datetime.time | None,
    settings: JobSettings,
    workers: WorkerSettings,
    to: Destination,
    store: "QueuedRun | None",
    head_start: HeadStart,
) -> None:
    """Returns after Ctrl-C or SIGTERM."""
    folder, totals, arrivals, trouble = None, Totals(), Arrivals(in_order=settings.options.duplex), None
    if store:
        from checkreader.service.store.runs import WatchedFolder

        folder = WatchedFolder(store, repr(sorted(path.resolve() for path in paths)), cut_off)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        started_run([], settings, workers, head_start, is_watching=True) as run,
        opened_results(to, run.model, settings.options, totals, partial(typer.echo, nl=False), warn) as results,
    ):
        warn(run.model.warning(settings.options))
        typer.echo(f"Watching {', '.join(map(str, paths))}. Press Ctrl-C to stop.", err=True)
        earlier = Earlier(folder if folder is not None and not results.journal else results.keys)
        while True:
            began = monotonic()
            files = arrivals.ready(listing())
            pause = max(_SECONDS_BETWEEN_LOOKS, (monotonic() - began) / _SHARE_OF_LOOKING)
            before, trouble = trouble, next((f"{path} cannot be reached." for path in paths if not path.is_dir()), None)
            try:
                for page in arrivals.whole_pages(files, run.pages(earlier, to.queue, files)):
                    results.add(page if folder is None else folder.add(page))
            except CheckReaderError as error:
                if error.code != "store_unavailable":
                    raise
                trouble = error.message
            warn(f"{trouble} It is tried again." if trouble and trouble != before else None)
            sleep(pause)
    typer.echo(f"Stopped after {totals.headline()}.", err=True)
