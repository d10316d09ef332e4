"""Which stored items are the same check or have the same serial, and which of them comes first."""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, func, insert, select

from checkreader.app.decision.duplicates import MOST_UNDER_A_KEY, EarlierCopies, Relation, Traces
from checkreader.app.schema.records import Record, Source
from checkreader.service.store.tables import batches, duplicate_keys, item_states, readings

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
    .add_columns(readings.c.record, batches.c.closed_at)
    .join_from(item_states, readings)
    .join(batches)
    .where(item_states.c.number.in_(select(_RANKED.c.number).where(_RANKED.c.rank <= MOST_UNDER_A_KEY)))
    .order_by(item_states.c.number)
)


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
    precedes: bool  # of the two, it is the one that counts


def relatives_of(connection: Connection, traces: Traces, subject: Subject) -> list[Relative]:
    """Returns them oldest first, but for those that a person told apart from the subject."""
    sought, found = [_hashed(key) for _, key in traces.duplicate_keys()], []
    for row in connection.execute(_NEAREST, {"sought": sought, "number": subject.number}):
        if row.id in subject.distinct_from or subject.id in row.distinct_from:
            continue
        read = Record.model_validate_json(row.record)
        other = Traces.of(Record.model_validate_json(row.final), read) if row.final else Traces.of(read)
        if relation := traces.relation_to(other):
            found.append(_relative(row, read.source, subject, relation))
    return found


def earlier_copies_of(connection: Connection, traces: Traces, subject: Subject) -> tuple[EarlierCopies, str | None]:
    """Returns them, and the id of the original."""
    earlier = [each for each in relatives_of(connection, traces, subject) if each.precedes]
    original_id = next((each.id for each in earlier if each.relation == "twin"), None)
    return EarlierCopies.among((each.relation, each.source) for each in earlier), original_id


def keep_keys(connection: Connection, number: int, traces: Traces) -> None:
    connection.execute(delete(duplicate_keys).where(duplicate_keys.c.number == number))
    if rows := [{"own": _hashed(a), "sought": _hashed(b), "number": number} for a, b in traces.duplicate_keys()]:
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
    return Relative(row.id, row.place, source, relation, is_left_out, row.held, precedes and not is_left_out)


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]
