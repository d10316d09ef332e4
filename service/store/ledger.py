"""Keeps each item's state in step with what happened, within the transaction in which it happens."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from checkreader.app.decision.assess import Review, assess
from checkreader.app.decision.corrections import corrected
from checkreader.app.decision.duplicates import EarlierCopies, Traces
from checkreader.app.matching.tables import NO_TABLES
from checkreader.app.schema.fields import Values
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record
from checkreader.service.store.duplicates import Subject, earlier_copies_of, keep_keys, neighbours_of
from checkreader.service.store.events import decision_in_force, histories
from checkreader.service.store.item_state import Reading, state_of
from checkreader.service.store.returns import original_of
from checkreader.service.store.tables import batches, item_states, ledger, name_lists, readings, sent_checks
from checkreader.service.store.user_tables import tables_of

# Raise it whenever `assess`, `state_of` or the keys would change. Stores are then derived anew as they open.
EDITION = 5
_READING = select(readings, batches.c.closed_at, sent_checks.c.letter_id).join(batches)
_READING = _READING.outerjoin(sent_checks, sent_checks.c.item_id == readings.c.id).where(
    readings.c.id == bindparam("item")
)
_STATE = select(item_states).where(item_states.c.id == bindparam("item"))
_NEXT_SEQUENCE, _SEQUENCE = update(ledger).values(sequence=ledger.c.sequence + 1), select(ledger.c.sequence)


def enter(connection: Connection, place: dict[str, str | None], reading: Reading) -> Record:
    """Stores a new item, and returns its record as it is kept. As the newest, it changes no other's state."""
    copies, original_id = earlier_copies_of(connection, traces := Traces.of(reading.record), Subject())
    record = assess(reading.record, reading.options, copies=copies)
    options = replace(reading.options, payees=(), payers=()).changed()
    facts = {"record": record.model_dump_json(), "options": options, "sampled": reading.sampled}
    number = connection.execute(insert(readings), place | facts).inserted_primary_key
    assert number
    keep_keys(connection, number[0], traces)
    keys = {"number": number[0], "id": place["id"], "batch_id": place["batch_id"]}
    state = state_of(replace(reading, record=record), [], copies, original_id)
    state["return_of"] = place.get("return_of") or original_of(connection, record, number[0])
    connection.execute(insert(item_states), keys | state | {"sequence": _next_sequence(connection)})
    return record


def settle(connection: Connection, item_id: str) -> None:
    """Derives an item's state after an event, and those of the items that it bears on."""
    face, neighbours = _face(connection, item_id), neighbours_of(connection, readings.c.id == item_id)
    derive(connection, [item_id])
    if _face(connection, item_id) != face:
        derive(connection, {*neighbours, *neighbours_of(connection, readings.c.id == item_id)})


def amend(
    connection: Connection, item_id: str, change: Callable[[Record], object] = lambda _: None, **facts: Any
) -> Record:
    """Changes an item's record, as when its back has come, and returns it. `facts` are for `assess`."""
    row = connection.execute(_READING, {"item": item_id}).one()
    change(record := Record.model_validate_json(row.record))
    record = assess(record, Options.of(**row.options), **facts)
    connection.execute(update(readings).where(readings.c.id == item_id), {"record": record.model_dump_json()})
    _derive(connection, item_id, is_changed=True)
    return record


def assessed_with(connection: Connection, item_id: str, values: Values) -> Record:
    """Returns an item's record as it would be if it were confirmed with these values, its copies aside."""
    row = connection.execute(_READING, {"item": item_id}).one()
    record, tables = Record.model_validate_json(row.record), tables_of(connection, row.upload_id)
    return assess(record, _options(connection, row, values), review=Review("confirmed", values), tables=tables)


def derive(connection: Connection, item_ids: Iterable[str]) -> None:
    for item_id in item_ids:
        _derive(connection, item_id)


def note_change(connection: Connection, item_id: str) -> None:
    """Lets those who follow changes hear of an item."""
    connection.execute(update(item_states).where(item_states.c.id == item_id), {"sequence": _next_sequence(connection)})


def catch_up(connection: Connection) -> None:
    """Assesses all items anew if they follow other rules, as after an upgrade."""
    if connection.scalar(select(ledger.c.edition)) != EDITION:
        ids = connection.scalars(select(readings.c.id).order_by(readings.c.number)).all()
        for item_id in ids:
            amend(connection, item_id)
        derive(connection, ids)  # now that all have their keys, as a later copy in a closed batch comes first
        connection.execute(update(ledger).values(edition=EDITION))


def _face(connection: Connection, item_id: str) -> object:
    """Returns all that other items' states take from this one."""
    row = connection.execute(_STATE, {"item": item_id}).one()
    final = row.final or connection.execute(_READING, {"item": item_id}).one().record
    return row.state == "rejected", row.distinct_from, Traces.of(Record.model_validate_json(final))


def _derive(connection: Connection, item_id: str, is_changed: bool = False) -> None:
    """`is_changed` says that its record is, so that those who follow changes hear of it in any case."""
    row, before = (connection.execute(query, {"item": item_id}).first() for query in (_READING, _STATE))
    assert row
    record, history = Record.model_validate_json(row.record), histories(connection, [item_id])[item_id]
    decision = decision_in_force(history)
    values = decision.corrections if decision else {}
    keep_keys(connection, row.number, traces := Traces.of(corrected(record, values), record))
    if before and (row.closed_at is not None or row.letter_id):  # it neither gains nor loses a copy
        final = Record.model_validate_json(before.final) if before.final else record
        copies, original_id = EarlierCopies(final.duplicate_of, final.serial_used_in), before.duplicate_of
    else:
        subject = Subject(item_id, row.number, decision.distinct_from if decision else ())
        copies, original_id = earlier_copies_of(connection, traces, subject)
    tables = tables_of(connection, row.upload_id) if values else NO_TABLES
    state = state_of(
        Reading(record, _options(connection, row, values), row.sampled, tables), history, copies, original_id
    )
    state["return_of"] = row.return_of or original_of(connection, record, row.number)
    if before and not is_changed and state.items() <= before._asdict().items():
        return
    state["sequence"] = _next_sequence(connection)
    if before:
        connection.execute(update(item_states).where(item_states.c.id == item_id), state)
    else:
        connection.execute(insert(item_states), state | {"number": row.number, "id": item_id, "batch_id": row.batch_id})


def _options(connection: Connection, row: Row, values: Values) -> Options:
    """The lists of names are long, and are loaded only for a keyed name."""
    names = {}
    if row.name_list_id and values.keys() & {"payee", "payer"}:
        names = connection.execute(select(name_lists.c.names).where(name_lists.c.id == row.name_list_id)).scalar_one()
    return replace(
        Options.of(**row.options), payees=tuple(names.get("payee", ())), payers=tuple(names.get("payer", ()))
    )


def _next_sequence(connection: Connection) -> int:
    connection.execute(_NEXT_SEQUENCE)
    return connection.execute(_SEQUENCE).scalar_one()
