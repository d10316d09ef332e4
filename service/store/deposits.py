"""A stored batch as a deposit, for the bank and the books."""

import datetime
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, exists, select

from checkreader.app.inputs.settings import Settings
from checkreader.app.inputs.typed import printable
from checkreader.app.output.deposit import Deposit, Entry, write_deposit
from checkreader.app.output.totals import is_reversed
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.formats import FORMATS
from checkreader.service.store.attachments import back_of, front_of
from checkreader.service.store.audit import note, written_before
from checkreader.service.store.awaited import require_whole
from checkreader.service.store.batches import stored_batch
from checkreader.service.store.database import Database
from checkreader.service.store.items import Item, items_where
from checkreader.service.store.tables import batches, item_states, sent_checks

LAST = "last"
_BATCHES_NAMED = 5
IN_THE_DEPOSIT = item_states.c.group.not_in(("rejected", "returns", "credits"))
IS_UNSENT = ~exists().where(sent_checks.c.item_id == item_states.c.id)


def deposit_of(connection: Connection, batch_id: str, style: str, date: datetime.date | None) -> Deposit:
    """Returns what a file of this format is to hold. One for the bank holds no check that was sent."""
    batch, its = stored_batch(connection, batch_id), item_states.c.batch_id == batch_id
    require_whole(connection, batch_id)

    def entries() -> Iterator[Entry]:
        items = items_where(connection, its, IN_THE_DEPOSIT, *[IS_UNSENT] * FORMATS[style].needs_bank)
        return (_entry_of(connection, item) for item in items)

    def returns() -> Iterator[Entry]:
        items = items_where(connection, its, item_states.c.group == "returns")
        return (_reversal_of(connection, item) for item in items if is_reversed(item.final))

    day, before = date or datetime.date.today(), written_before(connection, batch_id, style)
    return Deposit(batch_id, batch.name, day, entries, returns, written_before=before)


def write_for_the_books(
    database: Database, path: Path, style: str, batch_id: str, date: datetime.date | None, settings: Settings, who: str
) -> str:
    """Returns a sentence if the file was written before. It says so itself too."""
    with database.reading() as connection:
        write_deposit(path, style, deposit := deposit_of(connection, batch_id, style, date), settings)
    with database.writing() as connection:
        note(connection, who, "wrote_books", style, batch_id)
    return deposit.written_before


def _entry_of(connection: Connection, item: Item) -> Entry:
    front, back = partial(front_of, connection, item), partial(back_of, connection, item)
    return Entry(item.final, front, back, item.values.get("fund"), item.values.get("note"), item.splits, item.id)


def _reversal_of(connection: Connection, item: Item) -> Entry:
    """The books take a return back from the payer and the funds that got its original."""
    own, originals = _entry_of(connection, item), items_where(connection, item_states.c.id == (item.return_of or ""))
    if not (original := next(originals, None)) or Decimal(original.value or 0) != own.amount:
        return own
    return replace(
        _entry_of(connection, original), record=original.final.model_copy(update={"source": item.record.source})
    )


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
