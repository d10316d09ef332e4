"""What the store keeps of an item's assessment, to list, search and total it by."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from checkreader.app.decision.assess import Review, assess
from checkreader.app.decision.duplicates import EarlierCopies
from checkreader.app.inputs.typed import folded, printable
from checkreader.app.matching.accounts import accounts_of
from checkreader.app.matching.applying import NO_PAYMENTS, OtherPayments
from checkreader.app.matching.payers import legible_payer
from checkreader.app.matching.tables import NO_TABLES, Tables
from checkreader.app.output.balance import Entry
from checkreader.app.output.totals import COUNTED, row_of
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record, main_reading
from checkreader.service.store.events import Change, decision_in_force

State = Literal["accepted", "waiting", "confirmed", "rejected", "failed"]


@dataclass(frozen=True)
class Reading:
    """A record, and what it was queued with."""

    record: Record
    options: Options
    sampled: bool
    tables: Tables = NO_TABLES
    payments: OtherPayments = NO_PAYMENTS


def state_of(
    reading: Reading, history: Sequence[Change], copies: EarlierCopies, original_id: str | None
) -> tuple[Record, dict[str, object]]:
    """Returns the item's record as it stands, and its row of `item_states` but for its keys."""
    read, decision = reading.record, decision_in_force(history)
    verdict, values = (decision.action, decision.corrections) if decision else (None, {})
    assert verdict != "undone"
    review = Review(verdict, values, reading.sampled, *((decision.despite, decision.applied) if decision else ()))
    final = assess(
        read,
        reading.options,
        review=review,
        tables=reading.tables,
        history=None,
        copies=copies,
        payments=reading.payments,
    )
    state, row = "waiting" if final.status == "referred" else final.status, row_of(final)
    name, as_read = main_reading(read)
    fields = final.fields
    parts = (
        [(part.fund, part.amount) for part in decision.splits]
        if decision and decision.splits
        else [(values.get("fund"), row.total)]
    )
    funds = [[fund, int(100 * Decimal(amount))] for fund, amount in parts if fund]
    read_texts = (field.value for field in (fields.payer, fields.payee, fields.memo, fields.text) if field)
    texts = [
        *read_texts,
        final.payer_name,
        final.second_payer,
        final.payer_id,
        values.get("note"),
        *(fund for fund, _ in parts),
        *(each.invoice for each in final.invoices),
    ]
    account = next(iter(accounts_of(final)), None)
    measures = reading.sampled and read.status == "accepted" and decision
    return final, {
        "version": len(history) + 1,
        "state": state,
        "duplicate_of": original_id,
        "held": state == "waiting" and "duplicate" in final.reasons,
        "distinct_from": decision.distinct_from if decision else [],
        "is_money": state != "failed" and name.endswith("amount"),
        "currency": row.currency,
        "group": row.group,
        "cents": None if row.without_amount else int(100 * row.total),
        "payer": final.payer_name or (fields.payer.value if fields.payer else None),
        "lacks_payer": row.group in COUNTED and "unmatched_payer" in final.flags,
        "is_unapplied": row.group in COUNTED and "unapplied" in final.flags,
        "names": folded(" ".join(filter(None, [*texts, fields.micr.account if fields.micr else None]))),
        "date": fields.date.value if fields.date else None,
        "account": account and str(account),
        "name_read": legible_payer(final),
        "funds": funds if funds and row.group in COUNTED else None,
        "check_number": (fields.check_number.value or "").lstrip("0") or None if fields.check_number else None,
        "place": printable(str(read.source)),
        "doubt": _doubt(state, final, is_blind=reading.sampled and not decision),
        "other_amounts": [] if name in values else [[str(a), p] for a, p in Entry.of(final, True).others],
        "model": read.model,
        "misread": verdict == "rejected" or values.get(name) != as_read.value if measures else None,
        "final": None if final == read else final.model_dump_json(),
    }


def _doubt(state: str, final: Record, is_blind: bool) -> float:
    """Returns how much the item is worth a hint. None may go against a person, or give away a blind check's amount."""
    if state == "confirmed" or is_blind:
        return 0
    return 1 - final.amount.confidence + (state != "accepted")
