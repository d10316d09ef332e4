"""Progress on stderr: a bar on a terminal, and otherwise a line of the log now and then."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, track

from checkreader.training import ranks

log = logging.getLogger(__name__)

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 30


def tracked(things: Iterable[T], title: str = "", total: int | None = None) -> Iterable[T]:
    console = Console(stderr=True)
    return track(things, title, total, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def training_progress(title: str, done_before: float) -> Iterator[Callable[[float, float], None]]:
    """Yields what to call after each step, with the share that is done and the step's loss."""
    console, leads = Console(stderr=True), not ranks.rank()
    text = TextColumn("{task.description}", markup=False)
    bar = Progress(
        BarColumn(), TaskProgressColumn(), text, console=console, disable=not (console.is_terminal and leads)
    )
    row = bar.add_task(title, total=1)
    started = logged_at = time.monotonic()
    losses: list[float] = []

    def show(done: float, loss: float) -> None:
        nonlocal logged_at
        losses.append(loss)
        left = round((time.monotonic() - started) * (1 - done) / max(done - done_before, 1e-9))
        state = f"{left // 3600}:{left // 60 % 60:02d}:{left % 60:02d} left, loss {sum(losses) / len(losses):.3f}"
        bar.update(row, completed=done, description=f"{title}: {state}")
        if done >= 1 or time.monotonic() - logged_at >= _SECONDS_BETWEEN_LINES:
            if leads and not console.is_terminal:
                log.info("%s: %.0f%% done, %s", title, 100 * done, state)
            logged_at = time.monotonic()
            losses.clear()

    if bar.disable:
        yield show
    else:
        with bar:
            yield show
