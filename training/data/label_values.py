"""The values in a dataset's cells, as spreadsheets save them and people type them."""

import re
from collections.abc import Callable
from functools import partial

from checkreader import gtn
from checkreader.app.grammars.dates import date_grammar, dates_meant
from checkreader.app.inputs.typed import parse_answer, parse_digits, parse_micr, parse_money
from checkreader.app.schema.documents import Document, DocumentField
from checkreader.app.schema.fields import FIELDS, Holds
from checkreader.recognizer.alphabet import decode, encode
from checkreader.training.data.examples import BETWEEN_ROWS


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


def _parse_text(text: str) -> str:
    """An export puts an apostrophe before what a spreadsheet would run as a formula."""
    return re.sub("^'(?=[-=+@])", "", text)


def _parse_signed_money(text: str) -> str:
    is_credit = re.fullmatch(r"[-−](.*)|\((.*)\)", text)
    return f"-{parse_money(''.join(is_credit.groups('')))}" if is_credit else parse_money(text)


def parsers_of(document: Document) -> dict[str, Callable[[str], str]]:
    def parse(about: DocumentField, text: str) -> str:
        by_kind = {"amount": _parse_signed_money, "date": parse_date, "digits": parse_digits}
        cells = re.split(f"[{BETWEEN_ROWS}\n]", text) if about.repeats else [text]
        return BETWEEN_ROWS.join(
            by_kind.get(about.kind or "", _parse_text)(each.strip()) for each in cells if each.strip()
        )

    own = {name: partial(parse, about) for name, about in document.fields.items()}
    return {**own, "form": _parse_text, "sample": str.lower}


_BY_CONTENT: dict[Holds, Callable[[str], str]] = {
    "money": parse_money,
    "date": parse_date,
    "micr": parse_micr,
    "digits": parse_digits,
    "text": _parse_text,
    "answer": parse_answer,
}
PARSERS: dict[str, Callable[[str], str]] = {
    "amount": parse_money,
    **{"signed" if name == "signature" else name: _BY_CONTENT[about.holds] for name, about in FIELDS.items()},
    "form": _parse_text,
    "country": str.lower,
    "sample": str.lower,
}
