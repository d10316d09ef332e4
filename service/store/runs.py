"""A run of `read --queue` as one batch, and a watched folder as a batch a day."""

import datetime
import getpass
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from uuid import uuid4

from sqlalchemy import Connection, delete, insert, select

from checkreader.app.batch.journal import ReadPage
from checkreader.app.batch.watching import business_day
from checkreader.app.decision.identity import hash_of
from checkreader.app.inputs.typed import printable
from checkreader.app.matching.tables import Tables
from checkreader.service.store.awaited import announce, awaited_names
from checkreader.service.store.batches import Slip, add_batch, require_open, slip_for, stored_batch
from checkreader.service.store.database import Database
from checkreader.service.store.decisions import Author, Decision, decide
from checkreader.service.store.intake import Rules, Upload, queue, queued_before
from checkreader.service.store.items import items_where
from checkreader.service.store.tables import batches, item_states, watched


@dataclass(frozen=True)
class QueuedRun:
    database: Database
    slip: Slip
    rules: Rules
    tables: Tables

    def begin(self, run_id: str, names: Sequence[str]) -> None:
        """Announces the files that the run has yet to read, so that a batch whose run was killed is not exported."""
        with self.database.writing() as connection:
            known = set(awaited_names(connection, add_batch(connection, self.slip, user_name(), run_id)))
            if new := [name for name in names if name not in known]:
                require_open(connection, run_id)
                announce(connection, run_id, new)

    def add(self, run_id: str, page: ReadPage) -> ReadPage:
        """Queues a page before it is in the journal. A resumed run that reads it again queues nothing twice."""
        whole = [page.scan.file.name or ""] if page.scan.progress >= 1 else []
        upload = Upload(f"run {run_id} {page.identity.hex()}", "", user_name(), run_id, self.tables, whole)
        with self.database.writing() as connection:
            return _queued(connection, upload, page, replace(self.rules, ends_files=False))

    def end(self, run_id: str, names: Sequence[str]) -> None:
        with self.database.writing() as connection:
            if stored_batch(connection, run_id).closed_at is None:
                queue(connection, Upload(uuid4().hex, "", user_name(), run_id, self.tables, names), [], self.rules)


@dataclass(frozen=True)
class WatchedFolder:
    run: QueuedRun
    place: str  # what tells it from other folders
    cut_off: datetime.time | None

    def __contains__(self, key: object) -> bool:
        """Whether a page with this key was queued."""
        assert isinstance(key, bytes)
        with self.run.database.reading() as connection:
            return connection.scalar(select(watched.c.key).where(watched.c.key == key.hex())) is not None

    def add(self, page: ReadPage) -> ReadPage:
        """Queues a page in the open batch of its business day, and notes in the same step that it was read."""
        day, who = business_day(datetime.datetime.now(), self.cut_off), user_name()
        with self.run.database.writing() as connection:
            upload = Upload(f"watch {page.identity.hex()}", "", who, "", self.run.tables)
            if not queued_before(connection, upload):
                upload = replace(upload, batch=self._open_batch(connection, day, who))
            keys = {key.hex() for key in page.keys}
            connection.execute(delete(watched).where(watched.c.key.in_(keys)))
            connection.execute(insert(watched), [{"key": key} for key in keys])
            return _queued(connection, upload, page, replace(self.run.rules, ends_files=page.scan.progress >= 1))

    def _open_batch(self, connection: Connection, day: datetime.date, who: str) -> str:
        for number in count(1):
            slip = slip_for([f"{self.run.slip.name} {day}" + f" ({number})" * (number > 1)])
            batch_id = add_batch(connection, slip, who, hash_of(f"{self.place} {day} {number}"))
            if stored_batch(connection, batch_id).closed_at is None:
                break
        return batch_id


def _queued(connection: Connection, upload: Upload, page: ReadPage, rules: Rules) -> ReadPage:
    """Returns the page with its records as the store has them."""
    if not page.records[0].error:
        _leave_out_failures(connection, page, upload.who)
    queued = queue(connection, upload, [(page.records, page.snapshot)], rules)
    # The run pairs the slips itself, so it needs all of them, and no check with its coupons in it already.
    stored = {str(record.source): record for record in queued.records}
    records = [
        stored.get(str(record.source), record).model_copy(update={"enclosures": [], "remittance": record.remittance})
        for record in page.records
    ]
    return replace(page, records=records)


def _leave_out_failures(connection: Connection, page: ReadPage, who: str) -> None:
    """A page that failed before, as when it was half written, must not keep its deposit back now that it is read."""
    is_open = item_states.c.batch_id.in_(
        select(batches.c.id).where(batches.c.closed_at.is_(None), batches.c.created_by == who)
    )
    same = item_states.c.state == "failed", item_states.c.place == printable(str(page.scan.source))
    for item in list(items_where(connection, *same, is_open)):
        decision = {"version": item.version, "verdict": "rejected", "reason": "Its file was read whole later"}
        decide(connection, item.id, Decision.model_validate(decision), Author(who))


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "command line"
