"""The cash letter of a run with no store. Its journal knows what was written, so a resumed run repeats no check."""

import datetime
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from checkreader.app.batch.export import write_records_as_deposit
from checkreader.app.batch.journal import Journal, sent_key
from checkreader.app.inputs.settings import Settings
from checkreader.app.output.deposit import bank_of
from checkreader.app.schema.records import Record


def write_unsent(
    path: Path,
    style: str,
    records: Sequence[Record],
    journal: Journal,
    settings: Settings,
    day: datetime.date | None,
    warn: Callable[[str], object],
) -> None:
    """Writes the checks that are in no earlier letter of the run. Raises UnfitError."""
    sent = journal.sent()
    _publish(path, len(sent), warn)  # a run may have been killed just before that
    fresh = [record for record in records if sent_key(record) not in sent and "left_out" not in record.obstacles]
    if sent and not fresh:
        warn("Every check is in a cash letter that was written before, so no new one is written.")
    elif bank_of(settings).test:
        write_records_as_deposit(path, style, fresh, settings, day)
    else:
        sent |= set(map(sent_key, fresh))
        write_records_as_deposit(_pending(path, len(sent)), style, fresh, settings, day)
        journal.note_sent(fresh)
        _publish(path, len(sent), warn, is_first=len(sent) == len(fresh))


def _pending(path: Path, checks: int) -> Path:
    """Returns where the letter lies that brings the run to so many sent checks, until the journal has them."""
    return path.with_name(f".{path.name}.{checks}.pending")


def _publish(path: Path, checks: int, warn: Callable[[str], object], is_first: bool = False) -> None:
    if not _pending(path, checks).exists():
        return
    if path.exists() and not is_first:
        names = (path.with_stem(f"{path.stem}.earlier-{number}") for number in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        warn(f"{path.name} holds only the new checks. The letter before it is kept as {kept.name}.")
    _pending(path, checks).replace(path)
