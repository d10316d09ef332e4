"""A stored batch as a deposit, for the bank and the books."""

import datetime
from collections.abc import Iterator
from functools import partial

from sqlalchemy import Connection, select

from checkreader.app.inputs.typed import printable
from checkreader.app.output.deposit import Deposit, Entry
from checkreader.app.schema.errors import CheckReaderError, UsageError
from checkreader.service.store.attachments import back_of, front_of
from checkreader.service.store.items import items_where
from checkreader.service.store.summaries import batch_of
from checkreader.service.store.tables import batches, item_states

LAST = "last"
_BATCHES_NAMED = 5


def deposit_of(connection: Connection, batch_id: str, date: datetime.date | None) -> Deposit:
    if (batch := batch_of(connection, batch_id)).being_read:
        raise CheckReaderError("conflict", "Some of the batch's files are still being read.")

    def entries() -> Iterator[Entry]:
        in_the_deposit = item_states.c.group.not_in(("rejected", "returns", "credits"))
        for item in items_where(connection, item_states.c.batch_id == batch_id, in_the_deposit):
            yield Entry(
                item.final,
                front=partial(front_of, connection, item),
                back=partial(back_of, connection, item),
                fund=item.values.get("fund"),
                note=item.values.get("note"),
                splits=item.splits,
                id=item.id,
            )

    return Deposit(batch_id, batch.name, date or datetime.date.today(), entries)


def one_batch(connection: Connection, given: str | None) -> str:
    """Returns the id that is given, that of the newest batch for `last`, or else that of the only one."""
    if given and given != LAST:
        return given
    query = select(batches.c.id, batches.c.name).order_by(batches.c.created_at.desc()).limit(_BATCHES_NAMED)
    if not (newest := connection.execute(query).all()):
        raise UsageError("The review store has no batch. Queue some checks first.")
    if len(newest) > 1 and not given:
        lines = "".join(f"\n  {row.id}  {printable(row.name)}" for row in newest)
        raise UsageError(f"A deposit is one batch. Pass --batch {LAST}, or an id. The newest are:{lines}")
    return newest[0].id
