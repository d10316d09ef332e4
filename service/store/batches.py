"""A batch's life: it is started, edited, closed, reopened and deleted. A batch is the checks of one deposit."""

import time
from decimal import Decimal
from typing import Annotated
from uuid import uuid4

from pydantic import AfterValidator, BaseModel, Field, ValidationError
from sqlalchemy import Connection, Row, delete, exists, insert, or_, select, update

from checkreader.app.inputs.typed import printable
from checkreader.app.schema.errors import CheckReaderError, UsageError
from checkreader.app.schema.records import Ticket
from checkreader.service.store.audit import forget_names, note
from checkreader.service.store.awaited import awaited_names, listed, require_whole, stop_waiting
from checkreader.service.store.corrections import parse_amount
from checkreader.service.store.database import Database
from checkreader.service.store.duplicates import neighbours_of
from checkreader.service.store.items import not_found
from checkreader.service.store.ledger import derive
from checkreader.service.store.payments import paying_alike
from checkreader.service.store.tables import batches, inbox, item_states, readings, uploads
from checkreader.service.store.user_tables import delete_unused

_LONGEST_NAME = 200
_SECONDS_A_DAY = 86_400
_IS_BEING_READ = exists().where(uploads.c.batch_id == batches.c.id, inbox.c.upload_id == uploads.c.id)


class Slip(BaseModel):
    """A batch's name, and the deposit slip's figures to balance against."""

    name: Annotated[str, Field(max_length=_LONGEST_NAME), AfterValidator(printable)] = ""
    expected_total: Annotated[str, Field(max_length=30), AfterValidator(parse_amount)] | None = None
    expected_count: Annotated[int, Field(ge=0, le=10**9)] | None = None


class SlipEdit(Slip):
    """What is left out stays as it is."""

    version: int | None = Field(None, description="The batch's version that the editor saw. Without it, the last wins")


def slip_for(names: list[str], total: Decimal | None = None, count: int | None = None) -> Slip:
    """Returns a slip that is named after what was read."""
    name = printable(names[0] + f" and {len(names) - 1} more" * (len(names) > 1))[-_LONGEST_NAME:]
    try:
        return Slip(name=name, expected_total=None if total is None else str(total), expected_count=count)
    except ValidationError as error:
        raise UsageError("The expected total or count is too large for a deposit.") from error


def add_batch(connection: Connection, slip: Slip, who: str, batch_id: str | None = None) -> str:
    """Starts a batch and returns its id. One that has this id already stays as it is."""
    batch_id, now = batch_id or uuid4().hex, time.time()
    if not connection.scalar(select(batches.c.id).where(batches.c.id == batch_id)):
        new = {"id": batch_id, "created_by": who, "created_at": now, "changed_at": now, "backs": 0}
        connection.execute(insert(batches).values(new | slip.model_dump()))
    return batch_id


def stored_batch(connection: Connection, batch_id: str) -> Row:
    if not (row := connection.execute(select(batches).where(batches.c.id == batch_id)).first()):
        raise not_found("batch")
    return row


def maker_of(connection: Connection, batch_or_item: str) -> str | None:
    of_item = select(readings.c.batch_id).where(readings.c.id == batch_or_item)
    return connection.scalar(
        select(batches.c.created_by).where(or_(batches.c.id == batch_or_item, batches.c.id.in_(of_item)))
    )


def require_open(connection: Connection, batch_id: str) -> None:
    if (row := stored_batch(connection, batch_id)).closed_at is not None:
        raise CheckReaderError("closed", f"{row.closed_by} closed this batch. Reopen it to change it.")


def touch_open_batch(connection: Connection, batch_id: str, **values: object) -> None:
    """Notes a change, from which its retention time starts anew. Raises if it is closed."""
    require_open(connection, batch_id)
    _change(connection, batch_id, **values)


def edit_slip(connection: Connection, batch_id: str, edit: SlipEdit, who: str) -> None:
    row, sent = stored_batch(connection, batch_id), edit.model_dump(exclude_unset=True, exclude={"version"})
    if not (changed := {name: value for name, value in sent.items() if getattr(row, name) != value}):
        return  # as on a retry
    if edit.version not in (None, row.version):
        raise CheckReaderError("conflict", f"{row.edited_by or 'Someone'} changed the slip since you saw it.")
    if changed.keys() - {"name"}:
        require_open(connection, batch_id)
    _change(connection, batch_id, version=row.version + 1, edited_by=who, **changed)


def take_ticket(connection: Connection, batch_id: str, ticket: Ticket) -> None:
    """Fills in the slip's figures, unless it has any."""
    row = stored_batch(connection, batch_id)
    if row.expected_total is None and row.expected_count is None:
        _change(connection, batch_id, expected_total=ticket.total, expected_count=ticket.count, version=row.version + 1)


def close_batch(connection: Connection, batch_id: str, who: str) -> None:
    if (row := stored_batch(connection, batch_id)).closed_at is not None:
        return
    require_whole(connection, batch_id)
    note(connection, who, "closed", row.name, batch_id)
    _change(connection, batch_id, closed_by=who, closed_at=time.time())
    derive(connection, _touched_by(connection, batch_id))


def reopen_batch(connection: Connection, batch_id: str, who: str) -> None:
    if (row := stored_batch(connection, batch_id)).closed_at is None:
        return
    note(connection, who, "reopened", row.name, batch_id)
    _change(connection, batch_id, closed_by=None, closed_at=None)
    # While it was closed, its own items may have gained or lost twins.
    changed = or_(item_states.c.final.is_not(None), item_states.c.duplicate_of.is_not(None))
    own = connection.scalars(select(item_states.c.id).where(item_states.c.batch_id == batch_id, changed)).all()
    derive(connection, {*own, *_touched_by(connection, batch_id)})


def give_up_files(connection: Connection, batch_id: str, who: str) -> None:
    if names := awaited_names(connection, stored_batch(connection, batch_id).id):
        note(connection, who, "gave_up_files", listed(names), batch_id)
        stop_waiting(connection, batch_id)


def delete_batch(database: Database, batch_id: str, who: str) -> None:
    """Deletes a batch with its images, letters and history. Duplicates of its unsent checks then count."""
    with database.writing() as connection:
        note(connection, who, "deleted", stored_batch(connection, batch_id).name, batch_id)
        own = connection.scalars(select(readings.c.id).where(readings.c.batch_id == batch_id)).all()
        twins = _touched_by(connection, batch_id).difference(own)
        connection.execute(delete(batches).where(batches.c.id == batch_id))
        derive(connection, twins)
        delete_unused(connection)
    database.forget_deleted()


def delete_old_batches(database: Database, days: float) -> int:
    """Deletes old batches but for those that still wait. Their checks were deposited, so duplicates stay held."""
    waits = exists().where(item_states.c.batch_id == batches.c.id, item_states.c.state == "waiting")
    is_old = batches.c.changed_at < time.time() - days * _SECONDS_A_DAY
    old, deleted = select(batches.c.id).where(is_old, ~waits, ~_IS_BEING_READ).limit(1), 0
    while True:
        with database.writing() as connection:  # one at a time, so that reviewers need not wait
            if not (batch_id := connection.scalar(old)):
                delete_unused(connection)
                break
            forget_names(connection, batch_id)
            note(connection, "retention", "retired", "", batch_id)
            connection.execute(delete(batches).where(batches.c.id == batch_id))
        deleted += 1
    database.forget_deleted()
    return deleted


def _touched_by(connection: Connection, batch_id: str) -> set[str]:
    """Returns the items that may be copies of the batch's checks, or pay the same invoices."""
    its = readings.c.batch_id == batch_id
    return {*neighbours_of(connection, its), *paying_alike(connection, its).values()}


def _change(connection: Connection, batch_id: str, **values: object) -> None:
    connection.execute(update(batches).where(batches.c.id == batch_id).values(changed_at=time.time(), **values))
