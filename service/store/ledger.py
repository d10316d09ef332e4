"""Keeps each item's standing in step with what happened, within the transaction in which it happens."""

import datetime
from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select, update

from checkreader.app.decision.identity import Identity
from checkreader.app.matching.tables import NO_TABLES
from checkreader.app.schema.records import Record
from checkreader.service.store.duplicates import Subject, Traces, earlier_copies_of, final_record
from checkreader.service.store.events import histories, standing_decision
from checkreader.service.store.item_state import EarlierCopies, Reading, standing_of
from checkreader.service.store.tables import batches, ledger, marks, name_lists, readings, standings
from checkreader.service.store.user_tables import tables_of

# Raise it whenever `standing_of` or the marks would come out otherwise. Stores are then derived anew as they open.
EDITION = 2
_READING = select(readings, batches.c.created_at, batches.c.closed_at).join(batches)
_READING = _READING.where(readings.c.id == bindparam("item"))
_STANDING = select(standings).where(standings.c.id == bindparam("item"))
_UNMARK = delete(marks).where(marks.c.item_id == bindparam("item"))
_NEXT_SEQUENCE, _SEQUENCE = update(ledger).values(sequence=ledger.c.sequence + 1), select(ledger.c.sequence)


def enter(
    connection: Connection, keys: dict[str, object], reading: Reading, traces: Traces, before: EarlierCopies
) -> None:
    """Gives a new item its standing. As the newest, it changes no other's."""
    _mark(connection, keys["id"], traces)
    standing = standing_of(reading, [], before)
    connection.execute(insert(standings), keys | standing | {"sequence": _next_sequence(connection)})


def settle(connection: Connection, item_id: str) -> None:
    """Derives an item's standing after an event, and those of the items that it bears on."""
    face, neighbours = _face(connection, item_id), neighbours_of(connection, readings.c.id == item_id)
    derive(connection, [item_id])
    if _face(connection, item_id) != face:
        derive(connection, {*neighbours, *neighbours_of(connection, readings.c.id == item_id)})


def neighbours_of(connection: Connection, chosen: ColumnElement[bool]) -> list[str]:
    """Returns the ids of the items that share a mark with another one that is among the chosen readings."""
    theirs = marks.alias()
    query = select(marks.c.item_id).distinct().where(marks.c.mark == theirs.c.mark, marks.c.item_id != theirs.c.item_id)
    return list(connection.scalars(query.where(theirs.c.item_id.in_(select(readings.c.id).where(chosen)))))


def derive(connection: Connection, item_ids: Iterable[str], is_changed: bool = False) -> None:
    """`is_changed` says that their records are, so that those who follow changes hear of it in any case."""
    for item_id in item_ids:
        _derive(connection, item_id, is_changed)


def catch_up(connection: Connection) -> None:
    """Derives all standings anew if they follow other rules, as after an upgrade."""
    if connection.scalar(select(ledger.c.edition)) != EDITION:
        derive(connection, connection.scalars(select(readings.c.id).order_by(readings.c.number)).all())
        connection.execute(update(ledger).values(edition=EDITION))


def _face(connection: Connection, item_id: str) -> object:
    """Returns all that other items' standings take from this one."""
    row = connection.execute(_STANDING, {"item": item_id}).one()
    return row.state == "rejected", row.distinct_from, Identity.of(final_record(connection, item_id))


def _derive(connection: Connection, item_id: str, is_changed: bool) -> None:
    row = connection.execute(_READING, {"item": item_id}).one()
    record, history = Record.model_validate_json(row.record), histories(connection, [item_id])[item_id]
    decision = standing_decision(history)
    values = decision.corrections if decision else {}
    connection.execute(_UNMARK, {"item": item_id})
    _mark(connection, item_id, traces := Traces.of(record, values))
    before = connection.execute(_STANDING, {"item": item_id}).mappings().first()
    if before and row.closed_at is not None:
        return
    lists = {}
    if row.name_list_id and values.keys() & {"payee", "payer"}:
        lists = connection.execute(select(name_lists.c.names).where(name_lists.c.id == row.name_list_id)).scalar_one()
    day = row.business_date or datetime.date.fromtimestamp(row.created_at).isoformat()
    refers = row.refers_duplicates, row.refers_reused_serials
    tables = tables_of(connection, row.upload_id) if values else NO_TABLES
    reading = Reading(record, row.sampled, *refers, datetime.date.fromisoformat(day), lists, tables)
    subject = Subject(item_id, row.number, decision.distinct_from if decision else ())
    standing = standing_of(reading, history, earlier_copies_of(connection, traces, subject))
    if before and not is_changed and all(before[name] == value for name, value in standing.items()):
        return
    standing["sequence"] = _next_sequence(connection)
    if before:
        connection.execute(update(standings).where(standings.c.id == item_id), standing)
    else:
        connection.execute(
            insert(standings), standing | {"number": row.number, "id": item_id, "batch_id": row.batch_id}
        )


def _mark(connection: Connection, item_id: object, traces: Traces) -> None:
    if traces.marks:
        connection.execute(insert(marks), [{"mark": mark, "item_id": item_id} for mark in traces.marks])


def _next_sequence(connection: Connection) -> int:
    connection.execute(_NEXT_SEQUENCE)
    return connection.execute(_SEQUENCE).scalar_one()
