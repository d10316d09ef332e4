"""The table of fields. The record, the columns, the options and the pages all follow it."""

from typing import Literal, NamedTuple

Holds = Literal["money", "date", "micr", "digits", "text", "answer", "country", "currency", "payer"]


class About(NamedTuple):
    holds: Holds
    label: str
    on_check: bool = True
    as_crop: bool = False
    has_list: bool = False  # users may give the names to expect
    guards: bool = True  # the amount, its currency or the search for duplicates depends on it, so it is always read
    on_desk: bool = True  # it has an input of its own, and does not follow from another or only bear it out


# What the reader reads. A new one goes last, as its column does.
FIELDS = {
    "courtesy_amount": About("money", "Amount in figures", as_crop=True, on_desk=False),
    "legal_amount": About("money", "Amount in words", as_crop=True, on_desk=False),
    "date": About("date", "Date", as_crop=True),
    "micr": About("micr", "MICR line", as_crop=True),
    "check_number": About("digits", "Check number"),
    "payee": About("text", "Payee", has_list=True, guards=False),
    "payer": About("text", "Payer", has_list=True, guards=False),
    "memo": About("text", "Memo", guards=False),
    "signature": About("answer", "Signature"),
    "digits": About("digits", "Digits", on_check=False, as_crop=True),
    "text": About("text", "Text", on_check=False, as_crop=True, has_list=True),
    "payer_address": About("text", "Payer's address", guards=False),
    "bank": About("text", "Bank", guards=False),
}
# All that a person may key.
KEYED_FIELDS = {
    "amount": About("money", "Amount"),
    **FIELDS,
    "country": About("country", "Country"),
    "currency": About("currency", "Currency"),
    "payer_id": About("payer", "Who paid"),
    "payer_name": About("text", "Payer's name", on_desk=False),
    "fund": About("text", "Fund"),
    "note": About("text", "Note"),
}
CHECK_FIELDS = tuple(name for name, about in FIELDS.items() if about.on_check)
CROP_FIELDS = tuple(name for name, about in FIELDS.items() if about.as_crop)

Values = dict[str, str | None]  # as a person keyed them; None says that the field is blank


def name_in_a_sentence(name: str) -> str:
    return label if (label := KEYED_FIELDS[name].label)[:2].isupper() else label.lower()
