"""The grammar of amounts in words, in the English of every country and in French.

A lexicon turns English letters into words first.
"""

import re
from collections.abc import Iterable
from functools import cache

from checkreader import gtn
from checkreader.app.grammars.french_words import FRENCH_WORDS, OPEN_FRENCH_ENDINGS, french_amount
from checkreader.app.grammars.line_grammar import LOWER_CASE, LineGrammar
from checkreader.app.grammars.notation import Rule, any_of, drop, keep, without_leading_zeros, word, write
from checkreader.app.grammars.unknown_spellings import Vocabulary
from checkreader.app.schema.countries import COUNTRIES, OTHER_MONEY
from checkreader.recognizer.alphabet import ALPHABET, CURRENCY_SIGNS, DENOMINATOR, DIGITS, FILLER, encode


def _each_once(lists: Iterable[str]) -> list[str]:
    """The spellings of letters alone in such lists, in lower case."""
    return sorted({spelling for spellings in lists for spelling in spellings.lower().split() if spelling.isalpha()})


_UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = ("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_KNOWN = [country.money for country in COUNTRIES.values()]
_HUNDREDTHS = _each_once([*(money.hundredths for money in _KNOWN), "c hundredths"])
# Each word's spellings, without spaces. Rarer slips are left to the floor under every letter.
_SPELLINGS = {
    **{name: name for name in (*_UNITS, *_TEENS, *_TENS, "a", "zero")},
    "forty": "forty fourty",
    "ninety": "ninety ninty ninghty",
    "nineteen": "nineteen ninteen",
    "hundred": "hundred hundreds",
    "thousand": "thousand thousands",
    "million": "million millions",
    "lakh": "lakh lakhs lac lacs lack lacks",
    "crore": "crore crores",
    "and": "and & +",
    "dollars": " ".join(_each_once(money.units for money in _KNOWN)) + " dollar(s)",
    "cents": " ".join(spelling for spelling in _HUNDREDTHS if len(spelling) > 1),
    "p": " ".join(spelling for spelling in _HUNDREDTHS if len(spelling) == 1),
    "rupees": " ".join(_each_once(money.units for money in _KNOWN if money.units_first)),
    "usd": " ".join(_each_once(money.marks for money in _KNOWN)),
    "euros": " ".join(money.units for money in OTHER_MONEY),
    "fils": " ".join(money.hundredths for money in OTHER_MONEY),
    "eur": " ".join(_each_once(money.marks for money in OTHER_MONEY)),
    "none": "no xx oo",
    "pay": "pay exactly thesum thesumof sumof amount payonly paythisamount",
    "only": "only even exactly",
}
_LABELS = {name: len(ALPHABET) + number for number, name in enumerate([*_SPELLINGS, "and_then"])}
_SIGNS = DIGITS + "/." + DENOMINATOR
_PASSED_OVER = dict.fromkeys(" -*,~_=:'\"#|" + FILLER + CURRENCY_SIGNS, "")
# Two digits before "dollars" that may be cents or not: "12,50 dollars", "one hundred 25 dollars".
_PERHAPS_CENTS = re.compile(r"(?:\d[ ,*=:-]+\d|(?:hundred|thousand) ?(?:and ?)?[1-9])\d[ *-]*(?:dol|eur|pou|rup)")
_COST_OF_FRENCH = 4
_COST_OF_OTHER_MONEY = 4
# A code is as short as "one" or "six", and a scrawled number that is taken for one is lost from the amount.
_COST_OF_A_CODE = 5


@cache
def words_grammar() -> LineGrammar:
    """Every spelling of an amount, to the form 1234.50."""
    spellings = [(spelling, [_LABELS[name]]) for name, forms in _SPELLINGS.items() for spelling in forms.split()]
    lexicon = any_of([*spellings, *((sign, encode(sign)) for sign in _SIGNS)]).repeated()
    english = lexicon.then(_marking_and().then(_amount().optional().compact()).compact())
    words = {*(spelling for spelling, _ in spellings), *_SIGNS, *FRENCH_WORDS}
    return LineGrammar(
        (english | french_amount().costing(_COST_OF_FRENCH)).compact(),
        LOWER_CASE | _PASSED_OVER,
        floor=1e-3,
        else_cost=12,
        else_cost_per_doubt=2,
        vocabulary=Vocabulary(sorted(words), "".join(_PASSED_OVER), _PERHAPS_CENTS),
        width=80,
        beam=16,
    )


def _marking_and() -> Rule:
    """Passes words on. An "and" that cannot continue the number, as one after "hundred" can, may become "and_then"."""
    closing = {_LABELS[name] for name in (*_UNITS, *_TEENS, *_TENS, "dollars")}
    labels = [*_LABELS.values(), *encode(_SIGNS)]
    arcs = [(state, int(label in closing), label, label) for state in (0, 1) for label in labels]
    return Rule(gtn.Graph.from_arcs([*arcs, (1, 0, _LABELS["and"], _LABELS["and_then"])], [0, 1]))


def _say(names: str | tuple[str, ...], written_as: str = "") -> Rule:
    """Any one of the words, written as its counterpart or not at all."""
    labels = [_LABELS[name] for name in ([names] if isinstance(names, str) else names)]
    outputs = encode(written_as) or [gtn.EPSILON] * len(labels)
    return Rule(gtn.Graph.from_arcs([(0, 1, *pair) for pair in zip(labels, outputs, strict=True)], [1]))


def _amount() -> Rule:
    digit, also, other_units = keep(DIGITS), _say("and"), _say("euros").costing(_COST_OF_OTHER_MONEY)
    dollars, hundredths = _say("dollars") | other_units, _say("cents") | _say("fils").costing(_COST_OF_OTHER_MONEY)
    none = _say("none") + write("00")
    figures = digit.times(2) | (write("0") + digit).costing(1) | none
    hundredth = (drop("/") + (word("100") | word("00") | _say("none"))) | drop(DENOMINATOR)
    fraction = figures + hundredth + (dollars | _say("cents")).optional()
    counted = ((figures | _two_digits() | (_say("zero") + write("00"))) + hundredths) | (figures + _say("p"))
    joint = (dollars + also.optional()) | also
    cents = (
        (joint.optional() + fraction)  # and 56/100
        | (joint + counted)  # dollars and fifty-six cents, and no cents, pounds 20p
        | (joint + hundredths + _two_digits()).costing(2)  # and paise fifty
        | (dollars.optional() + _say("and_then") + _from_ten()).costing(4)  # thirty-eight and forty-seven
        | (joint.optional() + figures + _say("dollars").optional()).costing(3)  # before a printed /100 DOLLARS
        | (dollars.optional() + also.costing(5).optional() + write("00"))
    )
    in_figures = (((keep(DIGITS[1:]) + digit.times(0, 8)) | keep("0").costing(3)) + write(".")).costing(3) + (
        (joint + (fraction | counted)) | (drop(".") + digit.times(2) + dollars.optional()) | (dollars + write("00"))
    )  # 1,234 DOLLARS AND 56 CENTS
    under_one = write("0.") + _say("only").optional() + (fraction.costing(6) | counted.costing(2))
    amount = (_whole_number() + write(".") + cents) | in_figures | under_one
    ending = _say("only") | drop("./").costing(2) | (drop("/") + word("100")).costing(4)  # Canada's printed /100
    code = (_say("usd") | _say("eur").costing(2)).costing(_COST_OF_A_CODE)
    opening = _say(("pay", "rupees")) | other_units | code
    return opening.repeated() + amount + ending.repeated() + _say("dollars").costing(2).optional()


def _from_ten() -> Rule:
    return (write("1") + _say(_TEENS, DIGITS)) | (_say(_TENS, DIGITS[2:]) + (_say(_UNITS, DIGITS[1:]) | write("0")))


def _two_digits() -> Rule:
    return _from_ten() | (write("0") + _say(_UNITS, DIGITS[1:]))


def _whole_number() -> Rule:
    """Each group is written at its full width, and the zeros that lead are dropped afterwards."""
    two, also, one = _two_digits(), _say("and").costing(1).optional(), _say("a", "1").costing(2)
    after_hundred = _say("hundred") + ((also + two) | write("00"))
    three = ((_say(_UNITS, DIGITS[1:]) | one) + after_hundred) | (write("0") + two)
    last = (also + three) | write("000")
    thousands = ((three | (write("00") + one)) + _say("thousand")) + last
    lakhs, under_a_lakh = two + _say("lakh"), ((also + two + _say("thousand")) | write("00")) + last
    padded = (
        three
        | thousands
        | (_from_ten() + after_hundred)  # twelve hundred
        | (_say(_UNITS, DIGITS[1:]) + _from_ten()).costing(4)  # one thirty five
        | (three + _say("million") + (thousands | (write("000") + last))).costing(2)
        | ((lakhs | (three + _say("crore") + (lakhs | write("00")))) + under_a_lakh)
    )
    return without_leading_zeros(padded) | _say("zero", "0")


def stops_short(text: str) -> bool:
    """Whether more words could follow: nothing such as cents, "only" or a filler line ends them."""
    return text.lower().replace(" ", "").endswith(_open_endings())


@cache
def _open_endings() -> tuple[str, ...]:
    last = (*_UNITS, *_TEENS, *_TENS, "hundred", "thousand", "million", "lakh", "crore", "and")
    forms = [*(form for name in last for form in _SPELLINGS[name].split()), *OPEN_FRENCH_ENDINGS]
    return tuple(form + mark for form in forms for mark in ("", "-", ",", "."))
