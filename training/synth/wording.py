"""What the other fields say: amounts in words, dates, names, MICR lines and small print."""

import datetime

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
    words = number_words(whole, country, dice.choice(" -"))
    if country == "in":
        paise = f" and {number_words(fraction, country)} paise" if fraction else ""
        words += paise + dice.choice(["", " only", " rupees only"])
    else:
        endings = [f" and {fraction:02d}/100"] * 4 + [f" & {fraction:02d}/100", f" dollars and {fraction} cents"]
        words += dice.choice(endings + ([] if fraction else ["", " only", " and no/100", " and xx/100"]))
    return dice.choice([str.capitalize, str.capitalize, str.title, str.upper, str.lower])(words)


def any_date(dice: Dice) -> datetime.date:
    return datetime.date(2000, 1, 1) + datetime.timedelta(dice.randrange(35 * 365))


def date_text(date: datetime.date, country: str, dice: Dice) -> str:
    first, second = (date.day, date.month) if country == "in" else (date.month, date.day)
    mark, month = dice.weighted({"/": 5, "-": 2, ".": 1, " / ": 0.7}), _MONTHS[date.month - 1]
    return dice.weighted(
        {
            f"{first}{mark}{second}{mark}{date:%y}": 4,
            f"{first:02d}{mark}{second:02d}{mark}{date.year}": 4,
            f"{month} {date.day}, {date.year}": 2,
            f"{month[:3]}. {date.day}, {date.year}": 1,
            f"{date.day} {month[:3]} {date.year}": 1,
            f"{date.day:02d}{month[:3].upper()}{date:%y}": 0.3,
            date.isoformat(): 0.5,
        }
    )


def made_up_word(dice: Dice) -> str:
    onsets = [*"bcdfghjklmnprstvwyz", "br", "ch", "sh", "st", "th", "qu", ""]
    syllables = (dice.choice(onsets) + dice.choice("aaeeiou") for _ in range(dice.randint(1, 3)))
    return ("".join(syllables) + dice.choice(["", "n", "r", "s", "ll", "y", "x", "th"])).capitalize()


def made_up_name(dice: Dice) -> str:
    words = [made_up_word(dice) for _ in range(dice.weighted({1: 1, 2: 5, 3: 2}))]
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
        return f"⑈{serial}⑈ {dice.digits(9)}⑆ {dice.digits(6)}⑈ {dice.digits(2)}"
    if country == "ca":
        return f"⑈{serial}⑈ ⑆{dice.digits(5)}⑉{dice.digits(3)}⑆ {account}⑈"
    routing = f"{dice.choice([*range(1, 13), *range(21, 33)]):02d}{dice.digits(6)}"
    routing += str(-sum(int(digit) * weight for digit, weight in zip(routing, (3, 7, 1) * 3, strict=False)) % 10)
    layouts = ["⑆{0}⑆ {1}⑈ {2}", "⑈{2}⑈ ⑆{0}⑆ {1}⑈", "⑆{0}⑆ {2} {1}⑈", "⑆{0}⑆ {2}⑉{1}⑈"]
    return dice.choice(layouts).format(routing, account, serial.zfill(4))
