"""Keeps each item's state in step with what happened, within the transaction in which it happens."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from checkreader.app.decision.assess import Review, assess
from checkreader.app.decision.corrections import corrected
from checkreader.app.decision.duplicates import EarlierCopies, Traces
from checkreader.app.matching.applying import OtherPayments, is_payment, payments_of
from checkreader.app.matching.remitting import Payment
from checkreader.app.matching.tables import NO_TABLES, Tables
from checkreader.app.output.totals import COUNTED
from checkreader.app.schema.fields import Values
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import InvoiceRow, Record
from checkreader.service.store.duplicates import Subject, earlier_copies_of, keep_keys, neighbours_of
from checkreader.service.store.events import decision_in_force, histories
from checkreader.service.store.item_state import Reading, state_of
from checkreader.service.store.payments import PaidBefore, keep_payments, paying_alike
from checkreader.service.store.returns import original_of
from checkreader.service.store.tables import batches, item_states, ledger, name_lists, readings, sent_checks, uploads
from checkreader.service.store.user_tables import tables_of

# Raise it whenever `assess`, `state_of` or the keys would change. Stores are then derived anew as they open.
EDITION = 5
_READING = (
    select(readings, batches.c.closed_at, sent_checks.c.letter_id, uploads.c.invoices_id)
    .join_from(readings, batches)
    .join(uploads, uploads.c.id == readings.c.upload_id)
    .outerjoin(sent_checks, sent_checks.c.item_id == readings.c.id)
    .where(readings.c.id == bindparam("item"))
)
_STATE = select(item_states).where(item_states.c.id == bindparam("item"))
_NEXT_SEQUENCE, _SEQUENCE = update(ledger).values(sequence=ledger.c.sequence + 1), select(ledger.c.sequence)


def enter(connection: Connection, place: dict[str, str | None], reading: Reading) -> Record:
    """Stores a new item, and returns its record as it is kept. As the newest, only a return changes others."""
    copies, original_id = earlier_copies_of(connection, traces := Traces.of(reading.record), Subject())
    record = assess(reading.record, reading.options, copies=copies)
    options = replace(reading.options, payees=(), payers=()).changed()
    facts = {"record": record.model_dump_json(), "options": options, "sampled": reading.sampled}
    number = connection.execute(insert(readings), place | facts).inserted_primary_key
    assert number
    keep_keys(connection, number[0], traces)
    keys = {"number": number[0], "id": place["id"], "batch_id": place["batch_id"]}
    paid = PaidBefore(connection, number[0])
    _, state = state_of(replace(reading, record=record, payments=OtherPayments(paid)), [], copies, original_id)
    state["return_of"] = place.get("return_of") or original_of(connection, record, number[0])
    connection.execute(insert(item_states), keys | state | {"sequence": _next_sequence(connection)})
    if record.applied is not None or state["return_of"]:
        derive(connection, _keep_payments(connection, number[0], record, state, paid).values())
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
    if not _is_final(row):
        payments = OtherPayments(PaidBefore(connection, row.number))
        facts = {"tables": _tables(connection, row), "history": None, "payments": payments} | facts
    record = assess(record, Options.of(**row.options), **facts)
    connection.execute(update(readings).where(readings.c.id == item_id), {"record": record.model_dump_json()})
    derive(connection, [item_id], is_changed=True)
    return record


def assessed_with(
    connection: Connection, item_id: str, values: Values, applied: Sequence[InvoiceRow] | None = None
) -> Record:
    """Returns an item's record as it would be if it were confirmed with these values, its copies aside."""
    row = connection.execute(_READING, {"item": item_id}).one()
    record, tables = Record.model_validate_json(row.record), tables_of(connection, row.upload_id)
    review, payments = Review("confirmed", values, applied=applied), OtherPayments(PaidBefore(connection, row.number))
    return assess(record, _options(connection, row, values), review=review, tables=tables, payments=payments)


def payment_with(connection: Connection, item_id: str, values: Values) -> Payment | None:
    """Returns an item with these values as it is held against its invoices, if it has any."""
    row = connection.execute(_READING, {"item": item_id}).one()
    table, final = tables_of(connection, row.upload_id).invoices, assessed_with(connection, item_id, values)
    return Payment(final, table, PaidBefore(connection, row.number)) if table and is_payment(final) else None


def derive(connection: Connection, item_ids: Iterable[str], is_changed: bool = False) -> None:
    """Derives their states, and then those of the later checks that pay the same invoices."""
    later: dict[int, str] = {}
    for item_id in item_ids:
        later |= _derive(connection, item_id, is_changed)
    while later:
        later |= _derive(connection, later.pop(min(later)))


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


def _derive(connection: Connection, item_id: str, is_changed: bool = False) -> dict[int, str]:
    """Returns the later items that its payments bear on, if those have changed.

    `is_changed` says that its record is, so that those who follow changes hear of it in any case.
    """
    row, before = (connection.execute(query, {"item": item_id}).first() for query in (_READING, _STATE))
    assert row
    record, history = Record.model_validate_json(row.record), histories(connection, [item_id])[item_id]
    decision = decision_in_force(history)
    values = decision.corrections if decision else {}
    keep_keys(connection, row.number, traces := Traces.of(corrected(record, values), record))
    payments = OtherPayments(paid := PaidBefore(connection, row.number))
    if before and _is_final(row):  # it neither gains nor loses a copy, and pays what it did
        final = Record.model_validate_json(before.final) if before.final else record
        copies, original_id = EarlierCopies(final.duplicate_of, final.serial_used_in), before.duplicate_of
        payments = OtherPayments(kept=final if row.invoices_id else None)
    else:
        subject = Subject(item_id, row.number, decision.distinct_from if decision else ())
        copies, original_id = earlier_copies_of(connection, traces, subject)
    tables = tables_of(connection, row.upload_id) if values else _tables(connection, row)
    reading = Reading(record, _options(connection, row, values), row.sampled, tables, payments)
    final, state = state_of(reading, history, copies, original_id)
    state["return_of"] = row.return_of or original_of(connection, record, row.number)
    has_payments = (row.invoices_id or state["return_of"]) and not (before and _is_final(row))
    later = _keep_payments(connection, row.number, final, state, paid) if has_payments else {}
    if before and not is_changed and state.items() <= before._asdict().items():
        return later
    state["sequence"] = _next_sequence(connection)
    if before:
        connection.execute(update(item_states).where(item_states.c.id == item_id), state)
    else:
        connection.execute(insert(item_states), state | {"number": row.number, "id": item_id, "batch_id": row.batch_id})
    return later


def _keep_payments(
    connection: Connection, number: int, final: Record, state: dict[str, object], paid: PaidBefore
) -> dict[int, str]:
    """Returns the items that it bears on. A return opens the invoices of its original again."""
    if state["return_of"]:
        return paying_alike(connection, readings.c.id == state["return_of"])
    return keep_payments(connection, number, payments_of(final) if state["group"] in COUNTED else {}, paid.accounts)


def _is_final(row: Row) -> bool:
    return row.closed_at is not None or bool(row.letter_id)


def _tables(connection: Connection, row: Row) -> Tables:
    """Returns those to ask though nothing is keyed, as what is open on an invoice changes with other items."""
    return tables_of(connection, row.upload_id) if row.invoices_id and not _is_final(row) else NO_TABLES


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
