"""The grammars of amounts in figures and of plain numbers. An empty field gives the empty string."""

from collections.abc import Callable
from functools import cache

from checkreader.app.grammars.notation import SOMETHING_ELSE, Rule, any_of, drop, keep, or_something_else, write
from checkreader.app.schema.countries import COUNTRIES, OTHER_MONEY
from checkreader.gtn import Graph
from checkreader.recognizer.alphabet import CENT_DIGITS, CURRENCY_SIGNS, DENOMINATOR, DIGITS, EURO, FILLER

_STROKES = "-=*~_#" + FILLER
_COST_OF_OTHER_MONEY = 2


@cache
def amount_grammar() -> Graph:
    """Every spelling of an amount, to the form 1234.50."""
    before = (drop(_STROKES) | _marks(lambda mark: not mark[-1].islower())).repeated()
    abbreviation = _marks(lambda mark: mark[-1].islower()) + drop(".").optional()  # Rs.75 is not 0.75
    # A sign after the figures could hide their last digit, so only the one that belongs there may.
    code = _marks(lambda mark: mark == EURO or (len(mark) == 3 and mark.isalpha() and mark.isupper()))
    after = drop("/").optional() + drop(_STROKES).repeated() + code.costing(2).optional()

    point = drop({".": 0, ",": 2.5, "=": 2, "*": 1, "-": 3, FILLER: 4, ":": 4})
    small = keep(CENT_DIGITS, DIGITS)
    either = keep(DIGITS + CENT_DIGITS, DIGITS * 2)
    none = (drop("xX").times(2) | (drop("nN") + drop("oO"))) + write("00")
    numerator = keep(DIGITS).times(2) | (small + either) | none | (write("0") + small).costing(1)
    hundred = (drop("1¹").optional() + drop("0⁰").times(2)) | drop("xX").times(2)
    fraction = numerator + ((drop("/") + hundred) | drop(DENOMINATOR))

    cents = (
        (point + either.times(2) + drop({"p": 2}).optional())  # 1,234.56  $***1234*56  £50-20p
        | (drop({".": 4, ",": 5}) + keep(DIGITS) + write("0"))  # 1,274.5, which may also have lost a digit
        | small.times(2)  # raised, small or underlined
        | ((point | drop("&+")).optional() + fraction)  # 56/100, 56/xx, no/100, 00/00
        | (point.optional() + none).costing(2)
        | (drop({".": 0, ",": 2}).optional() + write("00"))  # 1234  1234.  1234.-  1,25,000/-
    )
    in_french = drop({",": 1, ".": 2}) + either.times(2) + drop("$")  # 1 480,25 $
    amount = (abbreviation.optional() + _whole_units() + write(".") + ((cents + after) | in_french)) | (
        write("0.") + ((drop(".") + either.times(2)) | fraction.costing(3)) + after  # .75
    )
    # The stroke of 25 1/2 would otherwise pass for a 1, and the amount for 25112.
    other_fraction = drop(DIGITS).times(1, 10) + drop("/") + drop("2348") + write(SOMETHING_ELSE)
    return or_something_else(before + (amount.optional() | other_fraction))


def _marks(wanted: Callable[[str], bool]) -> Rule:
    """Any one of the wanted signs, codes and abbreviations of money."""
    known = {mark for country in COUNTRIES.values() for mark in country.money.marks.split()}
    usual, other = (
        any_of((mark, []) for mark in sorted(marks) if wanted(mark))
        for marks in (known, {mark for money in OTHER_MONEY for mark in money.marks.split()} - known)
    )
    return usual | other.costing(_COST_OF_OTHER_MONEY)


def _whole_units() -> Rule:
    """1234, 1,234 or 1,25,000, and at a cost with commas in odd places or looking like points."""
    digit, leading = keep(DIGITS), keep(DIGITS[1:])
    comma = drop({",": 0, ".": 3})
    first = leading + (digit.times(0, 2) | digit.times(3, 5).costing(3))
    middle = digit.times(2, 3) | (digit | digit.times(4, 5)).costing(4)
    last = digit.times(3) | digit.times(4, 6).costing(3)
    return keep("0") | (leading + digit.times(0, 10)) | (first + (comma + middle).repeated() + comma + last)


@cache
def digits_grammar() -> Graph:
    """The digits alone: separators and filler strokes are read and dropped."""
    digit, separator = keep(DIGITS) | keep(CENT_DIGITS, DIGITS).costing(2), drop(".,:;'")
    marks = separator | drop(CURRENCY_SIGNS + _STROKES) | drop({"/": 0.3})
    leaning_one = keep("/", "1")  # but not before a stroke, as in 500/-
    return or_something_else((digit | marks | (leaning_one + (digit | separator))).repeated() + leaning_one.optional())
