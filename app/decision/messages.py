"""Why a check is referred, in words for a clerk: the table's sentence, or one with this check's particulars."""

from decimal import Decimal

from checkreader.app.decision.keyed import keyed_differences
from checkreader.app.matching.applying import fault_of
from checkreader.app.schema.flags import CAUSES
from checkreader.app.schema.records import IssuedCheck, Record

_OTHER_SLIPS = {
    "back": "This looks like the back of a check, or a blank page.",
    "deposit_ticket": "This looks like a deposit ticket.",
    "coupon": "This looks like a coupon or a stub.",
}
_MISPAID = {
    "short_paid": "Invoice {invoice} is paid short: {meant} of {left}.",
    "overpaid": "Invoice {invoice} is overpaid: {meant} for {left}.",
    "paid_twice": "Invoice {invoice} is paid twice: other checks have paid {paid_before} of its {open}.",
}


def explained(reason: str, record: Record) -> str:
    if reason == "amount_mismatch":
        said = (
            f"the {source} {'says' if source == 'MICR line' else 'say'} {amount}"
            for source, amount in amounts_said(record).items()
        )
        return f"The amounts differ: {', '.join(said)}."
    if reason == "keyed_mismatch":
        return " ".join(keyed_differences(record))
    if reason == "wrong_endorsement" and not record.back:
        return "There is no back, so its endorsement cannot be seen."
    if reason == "retake":
        sides = {"front": record.retake, "back": record.back.retake if record.back else []}
        return " ".join(f"The {side}: {', '.join(codes).replace('_', ' ')}." for side, codes in sides.items() if codes)
    if reason == "duplicate":
        return f"The same check was read in {record.duplicate_of}."
    if reason == "serial_reused":
        return f"A check with this account and number, and another amount, was read in {record.serial_used_in}."
    if reason in ("not_issued", "issue_mismatch") and record.issued:
        return _against_the_list(record, record.issued)
    if reason == "not_a_check" and record.looks_like in _OTHER_SLIPS:
        return _OTHER_SLIPS[record.looks_like]
    if reason == "unapplied" and record.unapplied:
        return f"{record.unapplied} fits no invoice{' for certain' * bool(record.invoice_offers)}."
    if reason in _MISPAID and (invoices := [each for each in record.invoices if fault_of(each) == reason]):
        facts = (dict(each) | {"left": Decimal(each.open) - Decimal(each.paid_before)} for each in invoices)
        return " ".join(map(_MISPAID[reason].format_map, facts))
    return CAUSES[reason].sentence


def amounts_said(record: Record) -> dict[str, str]:
    """Returns the amount in each place on the check that has one."""
    figures, words, micr = record.fields.courtesy_amount, record.fields.legal_amount, record.fields.micr
    said = {"figures": figures and figures.value, "words": words and words.value, "MICR line": micr and micr.amount}
    return {source: amount for source, amount in said.items() if amount}


def _against_the_list(record: Record, issued: IssuedCheck) -> str:
    if issued.void:
        return f"Check {issued.check_number} is void on the list of issued checks."
    if record.amount.value not in (None, issued.amount):
        return f"Check {issued.check_number} was issued for {issued.amount}, and reads {record.amount.value}."
    return f"Check {issued.check_number} was issued to {issued.payee}, and the payee does not read so."
