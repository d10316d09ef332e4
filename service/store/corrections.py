"""The values that a person keys."""

import datetime
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal

from checkreader.app.inputs.typed import parse_answer, parse_digits, parse_micr, parse_money
from checkreader.app.output.deposit import Part
from checkreader.app.schema.countries import COUNTRIES
from checkreader.app.schema.defaults import LONGEST_ENTRY
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.fields import KEYED_FIELDS, Holds, Values
from checkreader.app.schema.records import Record, main_reading

_MOST_AMOUNT_DIGITS = 12


def parse_amount(text: str) -> str:
    if len(amount := parse_money(text.strip())) > _MOST_AMOUNT_DIGITS + 1:
        raise ValueError(f"{text!r} is too large for a check")
    return amount


def _parse_date(text: str) -> str:
    try:
        return datetime.date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError(f"{text!r} is not a date written like 2026-03-04") from None


def _parse_country(text: str) -> str:
    if text.lower() not in COUNTRIES:
        raise ValueError(f"{text!r} is none of {', '.join(COUNTRIES)}")
    return text.lower()


def _parse_currency(text: str) -> str:
    if not (len(text) == 3 and text.isascii() and text.isalpha()):
        raise ValueError(f"{text!r} is not a code of three letters, such as EUR")
    return text.upper()


_PARSERS: dict[Holds, Callable[[str], str]] = {
    "money": parse_amount,
    "date": _parse_date,
    "micr": parse_micr,
    "digits": parse_digits,
    "text": str,
    "answer": parse_answer,
    "country": _parse_country,
    "currency": _parse_currency,
    "payer": str,
}


def parsed(record: Record, typed: Values) -> Values:
    """Returns the values in their plain spelling. Raises UsageError."""
    return {name: _parse(record, name, raw) for name, raw in typed.items()}


def parsed_where_sound(record: Record, typed: Values) -> Values:
    """Returns those that can be parsed, since a slip of the finger must not keep an item from being left out."""
    values: Values = {}
    for name, raw in typed.items():
        with suppress(UsageError):
            values[name] = _parse(record, name, raw)
    return values


def parsed_splits(typed: Sequence[Part], amount: str) -> list[Part]:
    """Returns the parts in their plain spelling. Raises UsageError unless they add up to the check's amount."""
    try:
        parts = [Part(fund=_line(part.fund), amount=parse_amount(part.amount)) for part in typed]
    except ValueError as error:
        raise UsageError(f"A part of the split: {error}.") from error
    if not all(part.fund and Decimal(part.amount) for part in parts):
        raise UsageError("Each part of a split needs a fund, and an amount above zero.")
    if parts and f"{(total := sum(Decimal(part.amount) for part in parts)):.2f}" != amount:
        raise UsageError(f"The parts of the split add up to {total:.2f}, and the check is for {amount}.")
    return parts


def editable_fields(record: Record) -> tuple[str, ...]:
    main, _ = main_reading(record)
    return tuple(name for name, about in KEYED_FIELDS.items() if about.on_check) if main == "amount" else (main,)


def _parse(record: Record, name: str, raw: str | None) -> str | None:
    if name not in (known := editable_fields(record)):
        raise UsageError(f"The item has no field {name!r}. Choose from {', '.join(known)}.")
    try:
        return _PARSERS[KEYED_FIELDS[name].holds](text) if (text := _line(raw)) else None
    except ValueError as error:
        raise UsageError(f"The {name.replace('_', ' ')}: {error}.") from error


def _line(raw: str | None) -> str:
    if len(text := " ".join((raw or "").split())) > LONGEST_ENTRY or not text.isprintable():
        raise ValueError(f"it may have {LONGEST_ENTRY} printable characters")
    return text
