"""A folder into which a scanner writes: which of its files are ready, and the business day of each."""

import datetime
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from checkreader.app.batch.journal import ReadPage
from checkreader.app.inputs.folders import stamp_of
from checkreader.app.inputs.scans import File
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.records import warnings_of

SECONDS_TO_SETTLE = 2.0  # without a change, after which a file is tried
SECONDS_OF_PATIENCE = 60.0  # without a change, after which one that is cut short or locked counts as damaged
_UNDER_WAY = (".tmp", ".part", ".partial", ".filepart", ".crdownload")  # such a file is about to be renamed


@dataclass
class _Seen:
    stamp: str
    since: float
    is_done: bool = False
    is_unfinished: bool = False


class Arrivals:
    """Compares listings of the folder, since a network share tells of no changes. It keeps no file that is gone."""

    def __init__(self, in_order: bool, clock: Callable[[], float] = time.monotonic) -> None:
        """With `in_order`, no file goes before an earlier one that is still being written, as backs need."""
        self._in_order, self._clock = in_order, clock
        self._seen: dict[object, _Seen] = {}

    def ready(self, listing: Iterable[File]) -> list[File]:
        before, now, ready, is_held_up = self._seen, self._clock(), [], False
        self._seen = {}
        for file in listing:
            if not file.stamp or (file.name or "").lower().endswith(_UNDER_WAY):
                continue
            seen = before.get(file.content)
            seen = self._seen[file.content] = seen if seen and seen.stamp == file.stamp else _Seen(file.stamp, now)
            has_waited = now - seen.since >= (SECONDS_OF_PATIENCE if seen.is_unfinished else SECONDS_TO_SETTLE)
            ready += [file] * (has_waited and not (seen.is_done or is_held_up))
            is_held_up |= self._in_order and not (has_waited or seen.is_done)
        return ready

    def whole_pages(self, files: list[File], pages: Iterable[ReadPage]) -> Iterator[ReadPage]:
        """Yields the pages of these files, but none from the first that may still be being written."""
        unfinished: list[File] = []
        for page in pages:
            seen, file = self._seen[page.scan.file.content], page.scan.file
            is_cut_short = any(record.error or warnings_of(record.source) for record in page.records)
            if is_cut_short and (not seen.is_unfinished or _has_changed(file)):
                seen.is_unfinished = True
                unfinished.append(file)
            if unfinished and self._in_order:
                files = files[: files.index(file)]
                break
            if file not in unfinished[-1:]:
                yield page
        for file in files:
            self._seen[file.content].is_done = file not in unfinished


def parse_cut_off(text: str | None) -> datetime.time | None:
    for form in ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p") if text else ():
        with suppress(ValueError):
            return datetime.datetime.strptime("".join((text or "").split()).upper(), form).time()
    if text:
        raise UsageError(f"Write the cut-off like 17:00, not {text!r}.")
    return None


def business_day(now: datetime.datetime, cut_off: datetime.time | None) -> datetime.date:
    """Returns the day whose batch takes what arrives now. A weekend's goes to Monday."""
    day = now.date() + datetime.timedelta(cut_off is not None and now.time() >= cut_off)
    return day + datetime.timedelta(7 - day.weekday() if day.weekday() >= 5 else 0)


def _has_changed(file: File) -> bool:
    return isinstance(file.content, Path) and stamp_of(file.content) != file.stamp
