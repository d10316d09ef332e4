"""Which stored items are the same check or have the same serial, and which of them comes first."""

import datetime
import time
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, exists, func, insert, select

from checkreader.app.decision.duplicates import MOST_UNDER_A_KEY, EarlierCopies, Relation, Traces
from checkreader.app.decision.identity import hash_of
from checkreader.app.schema.records import Record, Source
from checkreader.service.store.tables import batches, duplicate_keys, item_states, readings, sent_checks, sent_keys

_DISTANCE = func.abs(duplicate_keys.c.number - bindparam("number")), duplicate_keys.c.number
_RANKED = (
    select(
        duplicate_keys.c.number,
        func.dense_rank().over(partition_by=duplicate_keys.c.own, order_by=_DISTANCE).label("rank"),
    )
    .where(duplicate_keys.c.own.in_(bindparam("sought")), duplicate_keys.c.number != bindparam("number"))
    .subquery()
)
_NEAREST = (
    select(*item_states.c["id", "number", "state", "held", "duplicate_of", "distinct_from", "place", "final"])
    .add_columns(readings.c.record, batches.c.closed_at, sent_checks.c.letter_id)
    .join_from(item_states, readings)
    .join(batches)
    .outerjoin(sent_checks, sent_checks.c.item_id == item_states.c.id)
    .where(item_states.c.number.in_(select(_RANKED.c.number).where(_RANKED.c.rank <= MOST_UNDER_A_KEY)))
    .order_by(item_states.c.number)
)
_SENT_AND_DELETED = (
    select(sent_checks)
    .where(sent_checks.c.item_id.in_(select(sent_keys.c.item_id).where(sent_keys.c.own.in_(bindparam("sought")))))
    .where(~exists().where(readings.c.id == sent_checks.c.item_id))
    .order_by(sent_checks.c.sent_at)
)
_TRACES = TypeAdapter(Traces)


class Subject(NamedTuple):
    """The item whose relatives are looked for."""

    id: str = ""
    number: int = 2**31 - 1  # as for one that is arriving
    distinct_from: Collection[str] = ()


class Relative(NamedTuple):
    id: str
    place: str
    source: Source
    relation: Relation
    is_left_out: bool
    is_held: bool
    is_sent: bool
    precedes: bool  # of the two, it is the one that counts


def relatives_of(connection: Connection, traces: Traces, subject: Subject) -> list[Relative]:
    """Returns them oldest first, but for those that a person told apart from the subject."""
    found = list(_sent_and_deleted(connection, traces))
    for row, read, other in candidates(connection, traces, subject.number):
        if subject.id not in row.distinct_from and (relation := traces.relation_to(other)):
            found.append(_relative(row, read.source, subject, relation))
    return [each for each in found if each.id not in subject.distinct_from]


def candidates(connection: Connection, traces: Traces, number: int) -> Iterator[tuple[Row, Record, Traces]]:
    """Yields the stored items that share a key, each with its record as it was read."""
    for row in connection.execute(_NEAREST, {"sought": _sought(traces), "number": number}).all():
        read = Record.model_validate_json(row.record)
        yield row, read, Traces.of(Record.model_validate_json(row.final), read) if row.final else Traces.of(read)


def keep_as_sent(connection: Connection, item_id: str, traces: Traces, letter_id: str) -> None:
    hashes = _TRACES.dump_json(traces.hashed()).decode()
    connection.execute(
        insert(sent_checks), {"item_id": item_id, "letter_id": letter_id, "sent_at": time.time(), "traces": hashes}
    )
    if rows := [{"own": own, "item_id": item_id} for own in {hash_of(own) for own, _ in traces.duplicate_keys()}]:
        connection.execute(insert(sent_keys), rows)


def _sent_and_deleted(connection: Connection, traces: Traces) -> Iterator[Relative]:
    for row in connection.execute(_SENT_AND_DELETED, {"sought": _sought(traces)}):
        if relation := traces.hashed().relation_to(_TRACES.validate_json(row.traces)):
            place = f"the cash letter {row.letter_id} of {datetime.date.fromtimestamp(row.sent_at)}"
            yield Relative(row.item_id, place, Source(path=place), relation, False, False, is_sent=True, precedes=True)


def _sought(traces: Traces) -> list[str]:
    return [hash_of(key) for _, key in traces.duplicate_keys()]


def earlier_copies_of(connection: Connection, traces: Traces, subject: Subject) -> tuple[EarlierCopies, str | None]:
    """Returns them, and the id of the original."""
    earlier = [each for each in relatives_of(connection, traces, subject) if each.precedes]
    original_id = next((each.id for each in earlier if each.relation == "twin"), None)
    return EarlierCopies.among((each.relation, each.source) for each in earlier), original_id


def keep_keys(connection: Connection, number: int, traces: Traces) -> None:
    connection.execute(delete(duplicate_keys).where(duplicate_keys.c.number == number))
    if rows := [{"own": hash_of(a), "sought": hash_of(b), "number": number} for a, b in traces.duplicate_keys()]:
        connection.execute(insert(duplicate_keys), rows)


def neighbours_of(connection: Connection, chosen: ColumnElement[bool]) -> list[str]:
    """Returns the ids of the items that are compared with another one that is among the chosen readings."""
    ours, theirs = duplicate_keys.alias(), duplicate_keys
    numbers = select(theirs.c.number).where(theirs.c.own == ours.c.sought, theirs.c.number != ours.c.number)
    numbers = numbers.where(ours.c.number.in_(select(readings.c.number).where(chosen)))
    return list(connection.scalars(select(item_states.c.id).where(item_states.c.number.in_(numbers))))


def _relative(row: Row, source: Source, subject: Subject, relation: Relation) -> Relative:
    precedes, is_left_out = row.number < subject.number, row.state == "rejected"
    if (
        row.closed_at is not None and relation == "twin"
    ):  # what counts there goes on counting, and what is held never will
        precedes = not row.duplicate_of or (precedes and not row.held)
    is_sent = row.letter_id is not None
    precedes = (precedes and not is_left_out) or (is_sent and relation == "twin")
    return Relative(row.id, row.place, source, relation, is_left_out, row.held, is_sent, precedes)
