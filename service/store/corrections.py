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
from checkreader.app.schema.fields import KEYED_FIELDS, Holds, Values, name_in_a_sentence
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


def parsed_splits(typed: Sequence[Part], values: Values) -> list[Part]:
    """Returns the parts in their plain spelling. Raises UsageError unless they add up to the check's amount."""
    parts = [_parsed_part(part) for part in typed]
    if parts and not values.get("amount"):
        raise UsageError("Only a whole check can be split among funds.")
    if parts and values.get("fund"):
        raise UsageError("A split check has no fund of its own. Empty the fund, or the parts of the split.")
    if not all(part.fund and Decimal(part.amount) for part in parts):
        raise UsageError("Each part of a split needs a fund, and an amount above zero.")
    if parts and f"{(total := sum(Decimal(part.amount) for part in parts)):.2f}" != values["amount"]:
        raise UsageError(f"The parts of the split add up to {total:.2f}, and the check is for {values['amount']}.")
    return parts


def with_the_rest(typed: Sequence[Part], amount: str) -> list[Part]:
    """Returns the parts but for empty rows, with what is left of the amount in the one that has none."""
    given = [part for part in typed if f"{part.fund or ''}{part.amount}".strip()]
    if len(blank := [part for part in given if not part.amount.strip()]) > 1:
        raise UsageError("Give each fund its amount. One may be blank, for the rest.")
    rest = (
        Decimal(amount) - sum(Decimal(_parsed_part(part).amount) for part in given if part not in blank) if blank else 0
    )
    filled = (
        Part(fund=part.fund, amount=str(rest)) if part in blank else part
        for part in given
        if rest >= 0 or part not in blank
    )
    return list(filled)


def _parsed_part(part: Part) -> Part:
    try:
        return Part(fund=_line(part.fund), amount=parse_amount(part.amount))
    except ValueError as error:
        raise UsageError(f"A part of the split: {error}.") from error


def editable_fields(record: Record) -> tuple[str, ...]:
    main, _ = main_reading(record)
    return tuple(name for name, about in KEYED_FIELDS.items() if about.on_check) if main == "amount" else (main,)


def _parse(record: Record, name: str, raw: str | None) -> str | None:
    if name not in (known := editable_fields(record)):
        raise UsageError(f"The item has no field {name!r}. Choose from {', '.join(known)}.")
    try:
        return _PARSERS[KEYED_FIELDS[name].holds](text) if (text := _line(raw)) else None
    except ValueError as error:
        raise UsageError(f"The {name_in_a_sentence(name)}: {error}.") from error


def _line(raw: str | None) -> str:
    if len(text := " ".join((raw or "").split())) > LONGEST_ENTRY or not text.isprintable():
        raise ValueError(f"it may have {LONGEST_ENTRY} printable characters")
    return text
