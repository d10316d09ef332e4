"""What the other fields say: amounts in words, dates, names, MICR lines and small print."""

import datetime
import re
from collections.abc import Sequence

from checkreader.recognizer.alphabet import PRINTABLE
from checkreader.training.synth.dice import Dice

_UNITS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
_SCALES = ((10**6, "million"), (1000, "thousand"), (100, "hundred"))
_INDIAN_SCALES = ((10**7, "crore"), (10**5, "lakh"), (1000, "thousand"), (100, "hundred"))
AMOUNT_WORDS = {*_UNITS, *_TENS, "hundred", "thousand", "and", "only"}
_SPELLINGS = {
    "forty": ("forty", "forty", "fourty"),
    "ninety": ("ninety", "ninety", "ninety", "ninty"),
    "lakh": ("lakh", "lakh", "lakhs", "lack", "lacks", "lac", "lacs"),
    "crore": ("crore", "crores"),
}
_SMALL_WORDS = (
    "the", "the", "of", "and", "a", "to", "in", "is", "it", "for", "on", "with", "as", "at", "by", "be", "or", "this",
    "that", "from", "will", "all", "if", "I", "we", "you", "not", "are", "was", "an", "A", "The", "In", "It", "If",
)  # fmt: skip
_CLUSTERS = ("bh", "bl", "cl", "cr", "dh", "dr", "fl", "fr", "gr", "kh", "kr", "ph", "pl", "pr", "sw", "tr", "wh")
_CODAS = ("ch", "ck", "ff", "ll", "nd", "ng", "nk", "nt", "rd", "rk", "rt", "sh", "ss", "st", "th", "tt")
_TRADES = ("Supply", "Holdings", "Inc.", "LLC", "& Sons", "Services", "Co.", "Market", "Trust", "Ltd")
_MEMOS = ("rent", "March rent", "groceries", "donation", "thank you", "payroll", "gift", "repairs", "deposit")


def number_words(number: int, country: str, hyphen: str = " ") -> str:
    for size, name in _INDIAN_SCALES if country == "in" else _SCALES:
        if number >= size:
            rest = f" {number_words(number % size, country, hyphen)}" if number % size else ""
            return f"{number_words(number // size, country, hyphen)} {name}{rest}"
    if number < 20:
        return _UNITS[number]
    return _TENS[number // 10] + (hyphen + _UNITS[number % 10] if number % 10 else "")


def legal_text(cents: int, country: str, dice: Dice) -> str:
    whole, fraction = divmod(cents, 100)
    hyphen = " " if country == "in" else dice.choice(" -")
    words = number_words(whole, country, hyphen)
    if country != "in" and 1100 <= whole < 10000 and whole // 100 % 10 and dice.chance(0.2):
        words = f"{number_words(whole // 100, country, hyphen)} hundred"
        words += f" {number_words(whole % 100, country, hyphen)}" if whole % 100 else ""
    if dice.chance(0.15):
        words = re.sub("hundred (?=[a-z-]+( [a-z]+)?$)(?!thousand)", "hundred and ", words)
    words = re.sub("[a-z]+", lambda word: dice.choice(_SPELLINGS.get(word[0], [word[0]])), words)
    if country == "in":
        paise = f" and {number_words(fraction, country)} paise" if fraction else ""
        words += dice.weighted({"": 4, " rupees": 1}) + paise + dice.choice(["", " only"])
    else:
        endings = {
            f" and {fraction:02d}/100": 9,
            f" {dice.choice('&&+')} {fraction:02d}/100": 2,
            f" {fraction:02d}/100": 1,
            f" dollars and {fraction:02d}/100": 2,
            f" and {fraction:02d}/100 dollars": 1,
            f" dollars and {fraction} cents": 1,
            f" dollars and {number_words(fraction, country, hyphen)} cents": 1,
        }
        round_endings = ("", " only", " even", " dollars", " exactly", " and no/100", " and xx/100", " and no cents")
        words += dice.weighted(endings | dict.fromkeys(() if fraction else round_endings, 1.5))

    def mixed(text: str) -> str:
        return " ".join(word.capitalize() if dice.chance(0.5) else word for word in text.split())

    return dice.weighted({str.capitalize: 3, str.title: 2, mixed: 3, str.upper: 1.5, str.lower: 1})(words)


def imprint_text(cents: int, dice: Dice) -> str:
    """An amount in words as check-writers and payroll programs print it."""
    whole, fraction = divmod(cents, 100)
    words, stars = number_words(whole, "us", dice.choice(" -")), "*" * dice.randint(1, 5)
    figures, lead = (
        f"{whole:{dice.choice([',', ''])}}",
        dice.choice(["", "", "pay exactly ", "exactly ", "the sum of "]),
    )
    return dice.weighted(
        {
            f"{lead}{stars}{figures} dollars and {fraction:02d} cents": 2,
            f"{lead}{figures} dols {fraction:02d} cts": 1,
            f"{lead}{words} dollars {fraction:02d} cents": 1,
            f"{lead}{stars}{words} dollars and {fraction:02d} cents{stars}": 2,
            f"{lead}{words} and {fraction:02d}/100 {dice.choice(['us dollars', 'dollars'])}": 2,
            f"{stars}{words.replace(' ', '*')}*and {fraction:02d}/100{stars}": 1,
        }
    ).upper()


def any_date(dice: Dice) -> datetime.date:
    return datetime.date(1997, 1, 1) + datetime.timedelta(dice.randrange(44 * 365))


def date_text(date: datetime.date, country: str, dice: Dice) -> str:
    first, second = (date.day, date.month) if country == "in" else (date.month, date.day)
    mark, month = dice.weighted({"/": 5, "-": 2.5, ".": 1, " / ": 0.7, " - ": 0.4}), _MONTHS[date.month - 1]
    month = dice.weighted({month: 3, month[:3]: 2, month[:3].upper(): 0.5, month.upper(): 0.5})
    month += "." if month != _MONTHS[date.month - 1] and len(month) == 3 and dice.chance(0.5) else ""
    ordinal = {1: "st", 2: "nd", 3: "rd"}.get(date.day % 10 if date.day // 10 != 1 else 0, "th")
    year = dice.weighted({f"{date.year}": 7, f"'{date:%y}": 1, f"20 {date:%y}": 1})
    return dice.weighted(
        {
            f"{first}{mark}{second}{mark}{date:%y}": 3,
            f"{first}{mark}{second}{mark}{date.year}": 1.5,
            f"{first:02d}{mark}{second:02d}{mark}{date.year}": 3,
            f"{first:02d}{mark}{second:02d}{mark}{date:%y}": 1,
            f"{month} {date.day}{dice.weighted({',': 4, '': 1, ordinal + ',': 1, ordinal: 0.7})} {year}": 3.5,
            f"{date.day} {month} {year}": 1,
            f"{date.day:02d}{dice.choice(['', '-']).join(['', month[:3].upper(), ''])}{date:%y}": 0.3,
            date.isoformat(): 0.5,
        }
    )


def made_up_word(dice: Dice) -> str:
    onsets = [*"bcdfghjklmnprstvwyz", "br", "ch", "sh", "st", "th", "qu", ""]
    onsets += dice.sample(_CLUSTERS, 6)
    vowels = [*"aaaeeiiou", dice.choice(["ai", "ea", "ee", "ie", "oo", "ou", "y"])]
    syllables = (dice.choice(onsets) + dice.choice(vowels) for _ in range(dice.randint(1, 3)))
    ending = dice.choice(["", "", "n", "r", "s", "y", dice.choice("bdgklmptxz"), dice.choice(_CODAS)])
    return ("".join(syllables) + ending).capitalize()


def made_up_name(dice: Dice) -> str:
    words = [made_up_word(dice) for _ in range(dice.weighted({1: 1, 2: 5, 3: 2}))]
    if dice.chance(0.2):
        words.insert(dice.randint(0, 1), made_up_word(dice)[0] + ".")
    return " ".join(words + ([dice.choice(_TRADES)] if dice.chance(0.35) else []))


def memo_text(dice: Dice) -> str:
    return dice.choice([dice.choice(_MEMOS), made_up_name(dice), f"Inv {dice.digits(5)}", f"#{dice.digits(4)}"])


def phone_number(dice: Dice) -> str:
    return dice.choice(["({}) {}-{}", "{}-{}-{}"]).format(dice.digits(3), "555", "01" + dice.digits(2))


def address_lines(dice: Dice) -> list[str]:
    street = f"{dice.randint(1, 9999)} {made_up_word(dice)} {dice.choice(['St', 'Avenue', 'Road', 'Drive'])}"
    town = f"{made_up_word(dice)}, {made_up_word(dice)[:2].upper()} {dice.digits(5)}"
    return [street, town, phone_number(dice)][: dice.randint(1, 3)]


def bank_fraction(dice: Dice) -> str:
    return f"{dice.digits(2)}-{dice.digits(dice.randint(2, 4))}/{dice.digits(4)}"


def notice(dice: Dice) -> str:
    limit = f"{dice.choice([500, 1000, 2500, 10000]):,}{dice.choice(['', '.00'])}"
    return dice.choice(
        [
            f"NOT VALID OVER ${limit}",
            f"Two signatures required over ${limit}",
            f"VOID AFTER {dice.choice([60, 90, 180])} DAYS",
            "Security features included",
            "Payable at par at all branches",
            "VALID FOR THREE MONTHS ONLY",
        ]
    )


def micr_text(serial: str, country: str, dice: Dice) -> str:
    account = dice.digits(dice.randint(6, 11))
    if country == "in":
        return f"⑈{serial}⑈ {dice.digits(9)}⑆ {dice.digits(6) + '⑈ ' if dice.chance(0.8) else ''}{dice.digits(2)}"
    if country == "ca":
        return f"⑈{serial}⑈ ⑆{dice.digits(5)}⑉{dice.digits(3)}⑆ {account[:3]}{dice.choice(['', '⑉'])}{account[3:]}⑈"
    routing = f"{dice.choice([*range(1, 13), *range(21, 33)]):02d}{dice.digits(6)}"
    routing += str(-sum(int(digit) * weight for digit, weight in zip(routing, (3, 7, 1) * 3, strict=False)) % 10)
    layouts = ["⑆{0}⑆ {1}⑈ {2}", "⑈{2}⑈ ⑆{0}⑆ {1}⑈", "⑆{0}⑆ {2} {1}⑈", "⑆{0}⑆ {2}⑉{1}⑈"]
    return dice.choice(layouts).format(routing, account, serial.zfill(4))


def prose(vocabulary: Sequence[str], dice: Dice, words: int) -> str:
    """A stretch of a letter, a bill or a table."""

    def word() -> str:
        plain = dice.weighted({dice.choice(vocabulary): 6, dice.choice(_SMALL_WORDS): 3, made_up_word(dice).lower(): 1})
        return dice.weighted(
            {
                lambda: plain + dice.weighted({"": 14, ",": 2, ".": 2, dice.choice([*":;?!", "'s"]): 1}): 16,
                lambda: plain.capitalize(): 2.5,
                lambda: dice.choice(["({})", '"{}"', "[{}]", "'{}'", "{}-" + dice.choice(vocabulary)]).format(plain): 1,
                lambda: dice.choice(["{}", "{}", "${}.{}", "{}%", "#{}", "{},{}0", "{}:{}"]).format(*numbers()): 2,
                lambda: date_text(any_date(dice), "us", dice): 0.2,
                lambda: "".join(dice.choices(PRINTABLE[1:], k=dice.randint(1, 5))): 1.2,
                lambda: dice.choice(["{}@{}.com", "www.{}.org/{}"]).format(
                    plain.lower(), dice.choice(_SMALL_WORDS)
                ): 0.2,
            }
        )()

    def numbers() -> tuple[str, str]:
        return dice.digits(dice.randint(1, 5)), dice.digits(2)

    text = " ".join(word() for _ in range(words))
    return text.upper() if dice.chance(0.15) else text
