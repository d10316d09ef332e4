"""`assess` gives an item its flags, reasons, status and obstacles. Runs, the store and exports all go by it."""

import datetime
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from checkreader.app.decision.corrections import corrected
from checkreader.app.decision.duplicates import EarlierCopies
from checkreader.app.decision.messages import explained
from checkreader.app.decision.obstacles import obstacles_of
from checkreader.app.decision.rules import RULES, Case, judge_flags
from checkreader.app.matching.applying import NO_PAYMENTS, OtherPayments
from checkreader.app.matching.payers import NO_HISTORY, AccountHistory
from checkreader.app.matching.tables import NO_TABLES, Tables
from checkreader.app.schema.flags import CAUSES, DOUBTS, FLAGS
from checkreader.app.schema.options import Options, parse_business_date
from checkreader.app.schema.records import InvoiceRow, Record, Source, Status, fields_read, main_reading

MOST_CONFIDENCE_IF_VETOED = 0.5


class Review(NamedTuple):
    """What people have to do with an item."""

    verdict: Literal["confirmed", "rejected"] | None = None
    keyed: Mapping[str, str | None] = {}
    is_sampled: bool = False  # drawn at random, so it waits for a verdict
    waived: Collection[str] = ()
    applied: Sequence[InvoiceRow] | None = None  # the invoices that a person keyed


_NO_REVIEW = Review()


def assess(
    record: Record,
    options: Options,
    *,
    seen: Collection[str] | None = None,
    review: Review = _NO_REVIEW,
    tables: Tables = NO_TABLES,
    history: AccountHistory | None = NO_HISTORY,
    copies: EarlierCopies | None = None,
    payments: OtherPayments = NO_PAYMENTS,
) -> Record:
    """Returns the record as it stands with these facts. It changes no argument, and looks at no clock or store.

    `seen` comes with a new reading: the flags and doubts that only the picture shows. Later calls judge again
    what their facts bear on, and keep the rest. So a record that an older release stored keeps its meaning.
    With a `history` of None, the payer stays as it was matched, unless keyed values bear on it.
    """
    final = corrected(record, review.keyed)
    issue = tables.look_up(final, record, review.keyed, history)
    tables.apply(final, review.applied, payments)
    if copies:
        final.duplicate_of, final.serial_used_in = copies.original, copies.same_serial
    case = Case(final, options, review.keyed, seen is not None, tables, issue, copies)
    before, judged = {*record.flags, *record.reasons}, judge_flags(case)
    standing = [code for code in (*before, *(seen or ())) if not _is_settled(code, case)]
    holds = {code for code in (*standing, *judged) if judged.get(code, True)}
    new = [code for code in (*FLAGS, *DOUBTS) if code in holds - before]
    final.flags = [code for code in (*record.flags, *new) if code in holds and code in FLAGS]
    final.reasons = [code for code in record.reasons if code in holds]
    final.reasons += [code for code in new if code in options.referring or code in DOUBTS]
    _veto(final, [code for code in new if CAUSES[code].vetoes not in review.keyed])
    if case.is_new:
        final.reasons += [f"unsure_{name}" for name in options.require if not _is_sure(final, name)]
    final.messages = [explained(reason, final) for reason in final.reasons]
    final.status = _status(final, review)
    final.waived = [flag for flag in final.flags if flag in review.waived]
    final.obstacles = obstacles_of(final)
    return final


def business_date_of(source: Source, options: Options) -> datetime.date:
    """Returns what an item's date is measured against: the option, or else its cash letter's date, or else today."""
    of_letter = parse_business_date(source.x9.business_date) if source.x9 else None
    return options.business_date or of_letter or datetime.date.today()


def _is_settled(code: str, case: Case) -> bool:
    """Whether keying has done away with a doubt, or with a flag that only the picture shows."""
    cause = CAUSES[code]
    if code in RULES:
        return False
    return bool(case.keyed.get(main_reading(case.record)[0])) if cause.field == "amount" else cause.field in case.keyed


def _veto(record: Record, codes: list[str]) -> None:
    """A veto stands outside the confidence, so no error rate buys it off. Allowing a flag lifts its veto."""
    fields = {CAUSES[code].vetoes for code in codes if code in record.reasons or not CAUSES[code].refers}
    if "amount" in fields:
        confidence = min(record.amount.confidence, MOST_CONFIDENCE_IF_VETOED)
        record.amount = record.amount.model_copy(update={"accepted": False, "confidence": confidence})
    vetoed = {name: result for name, result in fields_read(record.fields).items() if name in fields}
    unaccepted = {name: result.model_copy(update={"accepted": False}) for name, result in vetoed.items()}
    record.fields = record.fields.model_copy(update=unaccepted)


def _is_sure(record: Record, name: str) -> bool:
    result = fields_read(record.fields).get(name)
    return bool(result and result.value and result.accepted)


def _status(record: Record, review: Review) -> Status:
    """A duplicate waits even if it was confirmed, until a person says that it is another check."""
    if review.verdict == "rejected" or (review.verdict and "duplicate" not in record.reasons):
        return review.verdict
    if record.reasons or (review.is_sampled and not record.error):
        return "referred"
    return "failed" if record.error else "accepted"
