"""Why a check is referred, in words for a clerk."""

from checkreader.app.decision.keyed import keyed_differences
from checkreader.app.schema.records import FIELDS, Record

_MESSAGES = {
    "too_complex": "There are too many lines of text to read, or the figures are too speckled.",
    "foreign": "This check is from a country that the reader does not know. Look at its currency.",
    "void": "The check is cancelled, or marked as no payment.",
    "obscured": "A part of the amount may be covered, torn off or outside the picture. Look at the paper check.",
    "words_missing": "The amount in words is blank or was not found, so nothing confirms the figures.",
    "overlapping": "A second slip lies under or over this one. Scan each by itself.",
    "poor_image": "The picture is too blurred, small, dark, light or streaked to trust. Scan the check again.",
    "over_limit": "The amount is above the limit printed on the check.",
    "incomplete_micr": "The MICR line is missing or cut short.",
    "no_payee": "The payee line is blank.",
    "unendorsed": "The back of the check is not endorsed.",
    "unmatched_payer": "No payer of the table was matched.",
    "unsigned": "No signature was found.",
    "unexpected_payee": "The payee is not on the list.",
    "unexpected_payer": "The payer is not on the list.",
    "bad_routing": "The routing number is not valid as printed.",
    "stale_date": "The check is too old.",
    "post_dated": "The check is dated in the future.",
    "no_amount": "No amount was found.",
    "no_value": "The field is blank or cannot be read.",
    "zero_amount": "The amount is zero.",
    "low_confidence": "The reading is not sure enough.",
    "words_unconfirmed": "The amount in words does not confirm the figures.",
}
_OTHER_SLIPS = {
    "back": "This looks like the back of a check, or a blank page.",
    "deposit_ticket": "This looks like a deposit ticket.",
    "coupon": "This looks like a coupon or a stub.",
    "other": "This does not look like a check.",
}


def raise_flag(record: Record, flag: str, refer: bool) -> None:
    """Flags a record that is decided already."""
    if flag in record.flags:
        return
    record.flags.append(flag)
    if refer:
        record.status = "referred"
        record.reasons.append(flag)
        record.messages.append(explained(flag, record))


def explained(reason: str, record: Record) -> str:
    if reason == "amount_mismatch":
        figures, words, micr = record.fields.courtesy_amount, record.fields.legal_amount, record.fields.micr
        said = {
            "the figures say": figures and figures.value,
            "the words say": words and words.value,
            "the MICR line says": micr and micr.amount,
        }
        return f"The amounts differ: {', '.join(f'{who} {value}' for who, value in said.items() if value)}."
    if reason == "keyed_mismatch":
        return " ".join(keyed_differences(record))
    if reason == "duplicate":
        return f"The same check was read in {record.duplicate_of}."
    if reason == "serial_reused":
        return f"A check with this account and number, and another amount, was read in {record.serial_used_in}."
    if reason in ("not_issued", "issue_mismatch"):
        return _against_the_list(record)
    if reason == "not_a_check":
        return _OTHER_SLIPS[record.looks_like or "other"]
    if reason.startswith("unsure_"):
        name = reason.removeprefix("unsure_")
        return f"The {FIELDS[name].title or name.replace('_', ' ')} is missing or not sure enough."
    return _MESSAGES[reason]


def _against_the_list(record: Record) -> str:
    if not (issued := record.issued):
        return "The list of issued checks has none with this number and account, as they were read."
    if issued.void:
        return f"Check {issued.check_number} is void on the list of issued checks."
    if record.amount.value not in (None, issued.amount):
        return f"Check {issued.check_number} was issued for {issued.amount}, and reads {record.amount.value}."
    return f"Check {issued.check_number} was issued to {issued.payee}, and the payee does not read so."
