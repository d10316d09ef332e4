"""Which stored items are the same check or have the same serial, and which of them comes first."""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, Row, bindparam, func, select

from checkreader.app.decision.duplicates import duplicate_keys
from checkreader.app.decision.identity import Identity
from checkreader.app.schema.records import Record
from checkreader.service.store.corrections import Values
from checkreader.service.store.item_state import EarlierCopies
from checkreader.service.store.revision import corrected
from checkreader.service.store.tables import batches, marks, readings, standings

_MOST_COMPARED = 50  # under one lead, such as an account whose checks have no serial
_MARKED = (
    select(*standings.c["id", "number", "state", "held", "duplicate_of", "distinct_from", "place"], batches.c.closed_at)
    .join(batches, batches.c.id == standings.c.batch_id)
    .where(standings.c.id.in_(select(marks.c.item_id).where(marks.c.mark.in_(bindparam("marks")))))
)
_NEAREST = _MARKED.order_by(func.abs(standings.c.number - bindparam("number")), standings.c.number).limit(
    _MOST_COMPARED
)
_RECORD = select(func.coalesce(standings.c.final, readings.c.record)).join_from(standings, readings)
_RECORD = _RECORD.where(standings.c.id == bindparam("item"))


class Traces(NamedTuple):
    """What an item is known by. Two that share a proof are the same check, and two that share a lead are compared."""

    proofs: set[str]
    leads: set[str]
    identity: Identity

    @classmethod
    def of(cls, record: Record, values: Values | None = None) -> "Traces":
        final = corrected(record, values) if values else record
        identity = Identity.of(final)
        # As read and as corrected, since a second scan may be misread as the first was.
        proofs = duplicate_keys(record) + (duplicate_keys(final) if values else [])
        leads = [f"lead {key}" for key in identity.search_keys() if key != identity.amount]
        return cls(_hashed(proofs), _hashed(leads), identity)

    @property
    def marks(self) -> set[str]:
        return self.proofs | self.leads


class Subject(NamedTuple):
    """The item whose relatives are looked for."""

    id: str = ""
    number: int = 2**31 - 1  # as for one that is arriving
    distinct_from: Collection[str] = ()


class Relative(NamedTuple):
    id: str
    place: str
    is_twin: bool  # or else another check with the same serial
    is_left_out: bool
    is_held: bool
    precedes: bool  # of the two, it is the one that counts


def relatives_of(connection: Connection, traces: Traces, subject: Subject) -> list[Relative]:
    """Returns them oldest first, but for those that a person told apart from the subject."""
    proven = connection.execute(_MARKED, {"marks": list(traces.proofs)}).all()
    near = connection.execute(_NEAREST, {"marks": list(traces.leads), "number": subject.number}).all()
    proven_ids, mine, found = {row.id for row in proven}, traces.identity, []
    for _, row in sorted({row.number: row for row in (*proven, *near)}.items()):
        if row.id == subject.id or row.id in subject.distinct_from or subject.id in row.distinct_from:
            continue
        if row.id in proven_ids:
            found.append(_relative(row, subject, is_twin=True))
            continue
        other = Identity.of(final_record(connection, row.id))
        # Records of the first release have no fingerprint. Comparing two of them would reopen finished deposits.
        is_comparable = mine.picture or other.picture
        if is_comparable and ((is_twin := mine.is_same_check(other)) or mine.reuses_serial_of(other)):
            found.append(_relative(row, subject, is_twin))
    return found


def earlier_copies_of(connection: Connection, traces: Traces, subject: Subject) -> EarlierCopies:
    earlier = [each for each in relatives_of(connection, traces, subject) if each.precedes]
    if not (first := next((each for each in earlier if each.is_twin), earlier[0] if earlier else None)):
        return EarlierCopies()
    source = final_record(connection, first.id).source
    return EarlierCopies(first.id, original=source) if first.is_twin else EarlierCopies(same_serial=source)


def final_record(connection: Connection, item_id: str) -> Record:
    return Record.model_validate_json(connection.execute(_RECORD, {"item": item_id}).scalar_one())


def _relative(row: Row, subject: Subject, is_twin: bool) -> Relative:
    precedes, is_left_out = row.number < subject.number, row.state == "rejected"
    if row.closed_at is not None and is_twin:  # what counts there goes on counting, and what is held never will
        precedes = not row.duplicate_of or (precedes and not row.held)
    return Relative(row.id, row.place, is_twin, is_left_out, row.held, precedes and not is_left_out)


def _hashed(keys: list[str]) -> set[str]:
    return {hashlib.sha256(key.encode()).hexdigest()[:32] for key in keys}
