"""Dates: their grammar, and the order of day and month."""

import datetime
from contextlib import suppress
from functools import cache

from checkreader.app.grammars.line_grammar import LOWER_CASE, LineGrammar
from checkreader.app.grammars.notation import Rule, any_of, drop, keep, word, write
from checkreader.app.schema.countries import COUNTRIES
from checkreader.recognizer.alphabet import DIGITS, FILLER, encode

MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip
_GUIDES = ("ddmmyyyy", "mmddyyyy", "yyyymmdd", "ddmmyy", "mmddyy")
# For a check of no known country.
_MONTH_FIRST, _MONTH_FIRST_IF_FOREIGN = 0.6, 0.1
_FIRST_OF_LAST_CENTURY = 70


@cache
def date_grammar() -> LineGrammar:
    """To the form `n 03 04 2026`. The letter says what is first: y, m or d, or with n a day or a month."""
    digit, space = keep(DIGITS), drop(" ").optional()
    mark = (space + drop({"/": 0, "-": 0, ".": 0, ",": 2, "|": 2, "\\": 3}) + space) | drop({" ": 2})
    loose = drop(" ,.-/'").repeated()
    boxed = drop({" ": 0.5, "|": 1, "/": 4}).optional()
    then = write(" ")

    def up_to(most: int, between: Rule) -> Rule:
        tens, units = divmod(most, 10)
        rule = (keep("0") + between + keep(DIGITS[1:])) | (keep(str(tens)) + between + keep(DIGITS[: units + 1]))
        return rule | (keep(DIGITS[1:tens]) + between + digit)

    def number(most: int) -> Rule:
        return up_to(most, write("")) | (write("0") + keep(DIGITS[1:]))

    def long_year(between: Rule) -> Rule:
        return ((keep("2") + between + keep("0")) | (keep("1") + between + keep("9")).costing(3)) + (
            between + digit
        ).times(2)

    year = long_year(drop({" ": 1}).optional()) | digit.times(2)
    day = number(31) + (space + (word("st") | word("nd") | word("rd") | word("th"))).optional()
    names = {name[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 9)} | {"sept": 9}
    month = any_of((name, encode(f"{number:02d}")) for name, number in names.items())
    pair = up_to(31, boxed) + boxed + then
    date = (
        (write("n ") + (number(31) + mark + then).times(2) + drop("'").optional() + year)  # 3/4/26
        | (write("m ") + month + loose + then + day + loose + then + year)  # March 4th, 2026
        | (write("d ") + day + loose + then + month + loose + then + year)  # 4 Mar 2026, 04MAR26
        | (write("y ") + long_year(write("")) + (mark + then + number(31)).times(2))  # 2026-03-04
        | (write("y ") + long_year(write("")) + loose + then + month + loose + then + day)  # 2026 MAR 4
        | (write("n ") + pair.times(2) + (long_year(boxed) | (digit + boxed + digit).costing(2.5)))  # in boxes
        | (write("y ") + long_year(boxed) + (boxed + then + up_to(31, boxed)).times(2)).costing(1)
    )
    edge = drop({" ": 0, ".": 1, ",": 1, ":": 1, "-": 2, "|": 2}).repeated()
    rule = edge + (word("date") + edge).optional() + (date + edge + word("date").optional()).optional()
    return LineGrammar(
        rule.compact(), LOWER_CASE | {"_": "", FILLER: "-"}, floor=1e-4, else_cost=8, else_cost_per_doubt=1.5
    )


@cache
def guide_grammar() -> LineGrammar:
    """The letters under a date's boxes."""
    rule = any_of((guide, encode(guide)) for guide in _GUIDES)
    return LineGrammar(rule, LOWER_CASE | dict.fromkeys(" /-", ""), floor=1e-2, else_cost=12)


def dates_meant(output: str, country: str | None, guide: str | None = None, foreign: bool = False) -> dict[str, float]:
    """The days that an output of the grammar may mean, each with its probability. One like 31 April means none."""
    order, *parts = output.split()
    first, second, third = parts
    custom = COUNTRIES[country].month_first if country else _MONTH_FIRST_IF_FOREIGN if foreign else _MONTH_FIRST
    month_first = {"mm": 1, "dd": 0}.get((guide or "")[:2], custom)
    readings: dict[str, list[tuple[str, str, str, float]]] = {
        "y": [(first, second, third, 1)],
        "m": [(third, first, second, 1)],
        "d": [(third, second, first, 1)],
        "n": [(third, first, second, month_first), (third, second, first, 1 - month_first)],
    }
    dates: dict[str, float] = {}
    for year, month, day, probability in readings[order]:
        century = 0 if len(year) == 4 else 1900 if int(year) >= _FIRST_OF_LAST_CENTURY else 2000
        with suppress(ValueError):
            date = datetime.date(century + int(year), int(month), int(day)).isoformat()
            dates[date] = dates.get(date, 0) + probability
    if len(dates) == 1:  # against the custom, it may as well be a misreading
        return {date: 1 if probability else 0.3 for date, probability in dates.items()}
    return {date: probability for date, probability in dates.items() if probability}
