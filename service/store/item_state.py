"""How an item stands, as one function of its reading, its history and its earlier copies. Nothing else decides that."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from checkreader.app.batch.balance import Entry
from checkreader.app.batch.totals import COUNTED, row_of
from checkreader.app.decision.duplicates import flag_duplicate, flag_reused_serial
from checkreader.app.inputs.typed import folded
from checkreader.app.matching.tables import NO_TABLES, Tables
from checkreader.app.output.columns import main_reading
from checkreader.app.output.tables import printable
from checkreader.app.schema.records import Record, Source
from checkreader.service.store.events import Change, standing_decision
from checkreader.service.store.revision import Lists, drop, revised

State = Literal["accepted", "waiting", "confirmed", "rejected", "failed"]
_REPEATS = frozenset({"duplicate", "serial_reused"})


@dataclass(frozen=True)
class Reading:
    """A record, and the terms on which it was queued."""

    record: Record
    sampled: bool
    refers_duplicates: bool
    refers_reused_serials: bool
    business_date: datetime.date
    lists: Lists
    tables: Tables = NO_TABLES


class EarlierCopies(NamedTuple):
    """The item that one repeats, or else the one whose serial it has."""

    original_id: str | None = None
    original: Source | None = None
    same_serial: Source | None = None


def flag_repeats(record: Record, reading: Reading, before: EarlierCopies) -> None:
    if before.original:
        flag_duplicate(record, before.original, reading.refers_duplicates)
    if before.same_serial:
        flag_reused_serial(record, before.same_serial, reading.refers_reused_serials)


def standing_of(reading: Reading, history: Sequence[Change], before: EarlierCopies) -> dict[str, object]:
    """Returns the item's row of `standings`, but for its keys."""
    read, decision = reading.record, standing_decision(history)
    verdict, values = (decision.action, decision.corrections) if decision else (None, {})
    held = bool(before.original) and reading.refers_duplicates and verdict != "rejected"
    final = _final_record(reading, decision, before)
    state = _state(final.status, None if held else verdict, reading.sampled)
    counted_as = final.model_copy(update={"status": "referred"}) if state == "waiting" else final
    row = row_of(counted_as, state if state in ("confirmed", "rejected") else None)
    name, as_read = main_reading(read)
    fields = final.fields
    names = [field.value for field in (fields.payer, fields.payee, fields.text) if field and field.value]
    measures = reading.sampled and read.status == "accepted" and decision
    return {
        "version": len(history) + 1,
        "state": state,
        "duplicate_of": before.original_id,
        "held": held,
        "distinct_from": decision.distinct_from if decision else [],
        "is_money": state != "failed" and name.endswith("amount"),
        "currency": row.currency,
        "group": row.group,
        "cents": None if row.without_amount else int(100 * row.total),
        "payer": final.payer_name or (fields.payer.value if fields.payer else None),
        "lacks_payer": row.group in COUNTED and "unmatched_payer" in final.flags,
        "names": folded(" ".join(filter(None, [*names, final.payer_name]))),
        "check_number": (fields.check_number.value or "").lstrip("0") or None if fields.check_number else None,
        "place": printable(str(read.source)),
        "doubt": _doubt(state, final, is_blind=reading.sampled and not decision),
        "other_amounts": [] if name in values else [[str(a), p] for a, p in Entry.of(final, True).others],
        "model": read.model,
        "misread": verdict == "rejected" or values.get(name) != as_read.value if measures else None,
        "final": None if final == read else final.model_dump_json(),
    }


def _final_record(reading: Reading, decision: Change | None, before: EarlierCopies) -> Record:
    read = reading.record
    if not (decision or any(before) or read.duplicate_of or read.serial_used_in):
        return read
    values = decision.corrections if decision else {}
    final = revised(read, values, reading.business_date, reading.lists, reading.tables)
    # The record names the earlier copies that were known on arrival, which may have been left out or corrected since.
    drop(final, _REPEATS)
    final.duplicate_of = final.serial_used_in = None
    if read.reasons and _REPEATS.issuperset(read.reasons):
        final.status = "accepted"
    flag_repeats(final, reading, before)
    return final


def _state(status: str, verdict: str | None, sampled: bool) -> str:
    return verdict or ("waiting" if status == "referred" or sampled else status)


def _doubt(state: str, final: Record, is_blind: bool) -> float:
    """Returns how much the item is worth a hint. None may go against a person, or give away a blind check's amount."""
    if state == "confirmed" or is_blind:
        return 0
    return 1 - final.amount.confidence + (state != "accepted")
