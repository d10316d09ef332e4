"""The flags that follow from a record's values, the tables and the other items. The rest show only in the picture."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from checkreader.app.decision.date_flags import date_flags
from checkreader.app.decision.duplicates import EarlierCopies
from checkreader.app.decision.endorsements import bears
from checkreader.app.decision.keyed import keyed_differences
from checkreader.app.decision.micr_faults import is_whole_line
from checkreader.app.inputs.typed import folded
from checkreader.app.matching.applying import fault_of
from checkreader.app.matching.tables import Tables, is_matched
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import FieldResult, Record, is_whole_check

SURE_ENOUGH_TO_FLAG = 0.5  # a doubtful date or MICR line raises no flag


class Case(NamedTuple):
    record: Record  # with the keyed values in it
    options: Options
    keyed: Mapping[str, str | None]
    is_new: bool  # it has just been read
    tables: Tables
    issue: str | None  # the flag that the list of issued checks calls for
    copies: EarlierCopies | None

    def changed(self, name: str) -> FieldResult | None:
        """Returns the field if it has just been read or is keyed."""
        is_read = self.is_new and _was_read(self.record)
        return getattr(self.record.fields, name) if is_read or name in self.keyed else None


def _was_read(record: Record) -> bool:
    """A slip that was not read for a check has blank fields, which show nothing."""
    return not (signature := record.fields.signature) or signature.value is not None


def _unsigned(case: Case) -> bool | None:
    return not signature.value if (signature := case.changed("signature")) else None


def _unexpected(name: str, case: Case) -> bool | None:
    if not ((result := case.changed(name)) and (names := getattr(case.options, f"{name}s"))):
        return None
    return folded(result.value or "") not in map(folded, names) if name in case.keyed else not dict(result)["listed"]


def _bad_routing(case: Case) -> bool | None:
    return micr.checksum_ok is False if case.changed("micr") and (micr := case.record.fields.micr) else None


def _misdated(flag: str, case: Case) -> bool | None:
    if not ((date := case.changed("date")) and (today := case.options.business_date)):
        return None
    if not date.value or date.confidence < SURE_ENOUGH_TO_FLAG:
        return False
    return flag in date_flags(today.fromisoformat(date.value), today, case.record.country)


def _over_limit(case: Case) -> bool | None:
    amount, limit = case.record.amount.value, case.record.amount_limit
    return Decimal(amount) > Decimal(limit) if amount and limit else None


def _incomplete_micr(case: Case) -> bool | None:
    number = case.record.fields.check_number
    return (
        not is_whole_line(case.keyed["micr"] or "", number.value if number else None) if "micr" in case.keyed else None
    )


def _keyed_mismatch(case: Case) -> bool | None:
    return bool(keyed_differences(case.record)) if case.is_new or case.keyed.keys() & {"amount", "micr"} else None


def _number_mismatch(case: Case) -> bool | None:
    """Either may leave out the first digits of the other."""
    if not (case.changed("micr") or case.changed("check_number")):
        return None
    number, micr = case.record.fields.check_number, case.record.fields.micr
    if not (number and number.value and number.accepted and micr and micr.serial and micr.accepted):
        return False
    shorter, longer = sorted((number.value.lstrip("0"), micr.serial.lstrip("0")), key=len)
    return not longer.endswith(shorter)


def _wrong_endorsement(case: Case) -> bool | None:
    if not ((phrase := case.options.endorsement) and is_whole_check(case.record)):
        return None
    return not bears((case.record.back and case.record.back.text) or "", phrase)


def _against_the_list(flag: str, case: Case) -> bool | None:
    return case.issue == flag if case.tables.issued and is_matched(case.record) else None


def _unmatched_payer(case: Case) -> bool | None:
    is_judged = case.record.payer_matched_by == "invoice" or (case.tables.payer_table and is_matched(case.record))
    return not case.record.payer_id if is_judged else None


def _mispaid(flag: str, case: Case) -> bool:
    return flag in map(fault_of, case.record.invoices)


# Each says whether its flag holds, or None if it has nothing new to go by.
RULES: dict[str, Callable[[Case], bool | None]] = {
    "unsigned": _unsigned,
    "unexpected_payee": partial(_unexpected, "payee"),
    "unexpected_payer": partial(_unexpected, "payer"),
    "bad_routing": _bad_routing,
    "post_dated": partial(_misdated, "post_dated"),
    "stale_date": partial(_misdated, "stale_date"),
    "foreign": lambda case: False if case.keyed.get("country") else None,
    "over_limit": _over_limit,
    "incomplete_micr": _incomplete_micr,
    "no_payee": lambda case: not case.keyed["payee"] if "payee" in case.keyed else None,
    "keyed_mismatch": _keyed_mismatch,
    "number_mismatch": _number_mismatch,
    "wrong_endorsement": _wrong_endorsement,
    "unendorsed": lambda case: bool(case.record.back and case.record.back.endorsed is False),
    "unmatched_payer": _unmatched_payer,
    "not_issued": partial(_against_the_list, "not_issued"),
    "issue_mismatch": partial(_against_the_list, "issue_mismatch"),
    "duplicate": lambda case: bool(case.copies.original) if case.copies else None,
    "serial_reused": lambda case: bool(case.copies.same_serial) if case.copies else None,
    "unapplied": lambda case: Decimal(case.record.unapplied or 0) > 0,
    **{flag: partial(_mispaid, flag) for flag in ("short_paid", "overpaid", "paid_twice")},
}


def judge_flags(case: Case) -> dict[str, bool]:
    """Returns whether each flag holds, of those that a rule can judge."""
    return {flag: holds for flag, rule in RULES.items() if (holds := rule(case)) is not None}
