"""A run of `read --queue`, as one batch."""

import getpass
from dataclasses import replace

from checkreader.app.batch.journal import ReadPage
from checkreader.app.matching.tables import Tables
from checkreader.service.store.batches import Slip, add_batch
from checkreader.service.store.database import Database
from checkreader.service.store.intake import Rules, Upload, queue


def queued_page(database: Database, run_id: str, slip: Slip, rules: Rules, tables: Tables, page: ReadPage) -> ReadPage:
    """Queues a page before it is in the journal. A resumed run that reads it again queues nothing twice."""
    with database.writing() as connection:
        who = _user()
        upload = Upload(
            f"run {run_id} {page.identity.hex()}", "", who, add_batch(connection, slip, who, run_id), tables
        )
        queued = queue(connection, upload, [(page.records, page.snapshot)], rules)
    # The run pairs the slips itself, so it needs all of them, and no check with its coupons in it already.
    stored = {str(record.source): record.model_copy(update={"enclosures": []}) for record in queued.records}
    return replace(page, records=[stored.get(str(record.source), record) for record in page.records])


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "command line"
