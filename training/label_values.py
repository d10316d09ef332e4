"""The values in a dataset's cells, as spreadsheets save them and people type them."""

import re
from collections.abc import Callable

from checkreader import gtn
from checkreader.app.dates import date_grammar, dates_meant
from checkreader.app.typed import parse_money
from checkreader.recognizer.alphabet import MICR_SYMBOLS, decode, encode

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), "yes") | dict.fromkeys(("no", "n", "false", "0"), "no")


def _parse_digits(text: str) -> str:
    if not re.fullmatch("[0-9]+", text):
        raise ValueError(f"{text!r} is not digits alone")
    return text


def parse_date(text: str) -> str:
    """A spreadsheet orders day and month by its own locale and not by the check's country, so 3/4/26 is ambiguous."""
    day = re.sub(r"[ t]0?0:00(:00)?$", "", " ".join(text.lower().split()))
    spelled = gtn.chain(encode(day)) if day.isascii() and day.isprintable() and not day.isdigit() else gtn.chain([])
    path = gtn.viterbi_path(gtn.compose(spelled, date_grammar().rule.graph))
    dates = list(dates_meant(decode(path.outputs), None)) if path and path.outputs else []
    if len(dates) != 1:
        cause = f"could be {' or '.join(dates)}" if dates else "is not a date"
        raise ValueError(f"{text!r} {cause}; write it like 2026-03-04")
    return dates[0]


def _parse_micr(text: str) -> str:
    if not re.fullmatch(rf"[0-9\s{MICR_SYMBOLS}]+", text):
        raise ValueError(f"a MICR line may hold only digits, spaces and {MICR_SYMBOLS}")
    return text


def _parse_answer(text: str) -> str:
    if text.lower() not in _ANSWERS:
        raise ValueError(f"{text!r} is neither yes nor no")
    return _ANSWERS[text.lower()]


PARSERS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("amount", "courtesy_amount", "legal_amount"), parse_money),
    **dict.fromkeys(("digits", "check_number"), _parse_digits),
    **dict.fromkeys(("payee", "payer", "memo", "text", "form"), str),
    "date": parse_date,
    "micr": _parse_micr,
    "signed": _parse_answer,
    "country": str.lower,
    "sample": str.lower,
}
