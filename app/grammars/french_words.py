"""Amounts in the French of Canada, from their letters. Hyphens and spaces are passed over before this reads them."""

from checkreader.app.grammars.notation import Rule, any_of, drop, keep, without_leading_zeros, write
from checkreader.recognizer.alphabet import DENOMINATOR, DIGITS, encode

_UNDER_SEVENTEEN = (
    "zero", "un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf", "dix", "onze", "douze", "treize",
    "quatorze", "quinze", "seize",
)  # fmt: skip
_TENS = {20: "vingt", 30: "trente", 40: "quarante", 50: "cinquante", 60: "soixante"}
_HUNDRED, _THOUSAND, _MILLION = "cent cents", "mille milles mil", "million millions"
_DOLLARS, _CENTS = "dollar dollars dedollars", "cent cents sou sous"
_OPENINGS, _ENDINGS = "payez exactement lasommede", "seulement exactement"
# More words could follow these. "Cent" is left out, as it ends an amount in either language.
OPEN_FRENCH_ENDINGS = (*_UNDER_SEVENTEEN[1:], *_TENS.values(), "vingts", "et", *_THOUSAND.split())
FRENCH_WORDS = (*OPEN_FRENCH_ENDINGS, *f"zero {_MILLION} {_DOLLARS} {_CENTS} {_OPENINGS} {_ENDINGS}".split())


def french_amount() -> Rule:
    """Returns the rule from every spelling to the form 1234.50."""
    also, dollars, digit = _say("et"), _say(_DOLLARS), keep(DIGITS)
    figures = digit.times(2) | (write("0") + digit).costing(1) | (_say("xx") + write("00"))
    fraction = figures + (_say("/100 /00 /xx") | drop(DENOMINATOR))
    joint = (dollars + also.optional()) | also
    cents = (
        (joint.optional() + fraction + dollars.optional())  # et 25/100
        | (joint + (figures | _two_digits(range(100))) + _say(_CENTS))  # dollars et vingt-cinq cents
        | (joint.optional() + digit.times(2) + dollars.optional()).costing(3)  # before a printed /100 DOLLARS
        | (dollars + write("00"))
    )
    whole = _whole_number()
    # With nothing after them, "six" and "six million" are left to English, and "six cents" is likelier English too.
    amount = (whole + write(".") + cents) | (whole.then(digit.times(2, 6)) + write(".00")).costing(1)
    printed = (_say("/100") + dollars.optional()).costing(4)
    return _say(_OPENINGS).repeated() + amount + (_say(_ENDINGS) | printed).optional()


def _say(spellings: str) -> Rule:
    return any_of((spelling, []) for spelling in spellings.split())


def _spellings(number: int) -> list[str]:
    """Returns those of a number under 100. People add and drop the "et" of 21 and the "s" of 80 against the rules."""
    if number < len(_UNDER_SEVENTEEN):
        return [_UNDER_SEVENTEEN[number]]
    tens = 80 if number >= 80 else min(number // 10 * 10, 60)
    starts = ["quatrevingt", "quatrevingts"] if tens == 80 else [_TENS.get(tens, "dix")]
    if number == tens:
        return starts
    joints = ("", "et") if number % 10 == 1 else ("",)
    return [start + joint + rest for start in starts for joint in joints for rest in _spellings(number - tens)]


def _two_digits(numbers: range) -> Rule:
    return any_of((spelling, encode(f"{number:02d}")) for number in numbers for spelling in _spellings(number))


def _whole_number() -> Rule:
    two, hundred = _two_digits(range(1, 100)), _say(_HUNDRED)
    hundreds = (
        any_of((_UNDER_SEVENTEEN[number], encode(str(number))) for number in range(2, 10)) | write("1")
    ) + hundred
    three = (hundreds + write("00")) | ((hundreds | write("0")) + two)
    last = three | write("000")
    thousands = (three | write("001")) + _say(_THOUSAND)
    padded = (
        (thousands.optional() + three)
        | (thousands + write("000"))
        | (_two_digits(range(11, 20)) + hundred + (two | write("00"))).costing(2)  # douze cents
        | (two + _say(_MILLION) + (thousands | write("000")) + last).costing(2)
    )
    return without_leading_zeros(padded) | (_say("zero") + write("0"))
