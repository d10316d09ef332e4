"""A run of `read --queue`, as one batch."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import uuid4

from checkreader.app.batch.journal import ReadPage
from checkreader.app.matching.tables import Tables
from checkreader.service.store.awaited import announce, awaited_names
from checkreader.service.store.batches import Slip, add_batch, require_open, stored_batch
from checkreader.service.store.database import Database
from checkreader.service.store.intake import Rules, Upload, queue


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
            queued = queue(connection, upload, [(page.records, page.snapshot)], replace(self.rules, ends_files=False))
        # The run pairs the slips itself, so it needs all of them, and no check with its coupons in it already.
        stored = {str(record.source): record.model_copy(update={"enclosures": []}) for record in queued.records}
        return replace(page, records=[stored.get(str(record.source), record) for record in page.records])

    def end(self, run_id: str, names: Sequence[str]) -> None:
        with self.database.writing() as connection:
            if stored_batch(connection, run_id).closed_at is None:
                queue(connection, Upload(uuid4().hex, "", user_name(), run_id, self.tables, names), [], self.rules)


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "command line"
