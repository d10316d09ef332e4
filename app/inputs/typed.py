"""Values as people type them and spreadsheets save them."""

import datetime
import re
import unicodedata
from contextlib import suppress

from checkreader.app.schema.countries import COUNTRIES
from checkreader.recognizer.alphabet import MICR_SYMBOLS

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), "yes") | dict.fromkeys(("no", "n", "false", "0"), "no")
_MARKS = "|".join(
    re.escape(mark) + r"\.?" * mark[-1].islower()  # the point of Rs.75 is not the amount's
    for mark in ("€", *(mark for country in COUNTRIES.values() for mark in country.money.marks.split()))
)
_CURRENCY = re.compile(rf"^(?:{_MARKS})\s*|\s*(?:{_MARKS}|/-)$", re.IGNORECASE)
# Three digits after a lone point could be thousands or a slip, so 1.234 matches neither.
_WITH_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(?:[,\s']\d{2,3})*[,\s']\d{3})(?:\.(\d{0,2}))?", re.ASCII)
_WITH_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}(?:[.\s']\d{3})+),(\d{1,2})", re.ASCII)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MICR_KEYS = {"t": "⑆", "o": "⑈", "a": "⑇", "d": "⑉", "-": "⑉"}  # what stands for each symbol on a keyboard


def days_meant(text: str, day_first: bool) -> list[datetime.date]:
    """Returns the days that a typed date may mean. The one in the country's order comes first."""
    text = re.sub(r"^((?:19|20)\d\d)(0\d|1[012])([0-3]\d)$", r"\1 \2 \3", text)
    text = re.sub(r"^(\d\d)(\d\d)(\d\d|\d{4})$", r"\1 \2 \3", text)
    match re.findall(r"[0-9]+|[^\W\d_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text.lower())):
        case [year, month, day] if len(year) == 4 and year.isdecimal():
            orders = [(month, day)]
        case [first, second, year]:
            orders = [(first, second), (second, first)][:: -1 if day_first else 1]
        case _:
            return []
    days = []
    for month, day in orders if len(year) in (2, 4) else ():
        with suppress(ValueError, OverflowError):
            number = int(month) if month.isdecimal() else _MONTHS.index(month[:3]) + 1
            days.append(datetime.date(int(year) + 2000 * (len(year) == 2), number, int(day)))
    return list(dict.fromkeys(days))


def parse_money(text: str) -> str:
    bare = re.sub(r"\s", " ", _CURRENCY.sub("", text))
    match = _WITH_POINT.fullmatch(bare) or _WITH_COMMA.fullmatch(bare)
    if not match or not re.search(r"\d", bare):
        raise ValueError(f"{text!r} is not clearly an amount; write it like 1234.50")
    return f"{int(re.sub('[^0-9]', '', match[1]) or 0)}.{(match[2] or '').ljust(2, '0')}"


def parse_digits(text: str) -> str:
    if not re.fullmatch("[0-9]+", text):
        raise ValueError(f"{text!r} is not digits alone")
    return text


def parse_number(text: str) -> str:
    """Returns the digits of an account's or a check's number, without the zeros that a spreadsheet may have dropped."""
    bare = re.sub(r"\.0$|\.00$", "", text.strip("='\"# "))
    if re.fullmatch(r"\d([.,]\d+)?e\+?\d+", bare, re.IGNORECASE):
        raise ValueError(f"a spreadsheet has rounded {text!r}; format the column as text, and enter it again")
    if not re.fullmatch(rf"[0-9\s{MICR_SYMBOLS}-]*|[0-9]{{1,3}}(?:[,.'][0-9]{{3}})+", bare):
        raise ValueError(f"{text!r} is not a number in digits")
    return significant(bare)


def significant(number: str | None) -> str:
    """Returns a number's digits from the first that is not zero."""
    return re.sub("[^0-9]", "", number or "").lstrip("0")


def folded(name: str) -> str:
    """Returns a name without its case, accents and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", unaccented(name)))


def unaccented(name: str) -> str:
    """Returns a name in lower case, without its accents and apostrophes."""
    if not name.isascii():
        name = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return name.casefold().replace("'", "").replace("’", "")


def parse_micr(text: str) -> str:
    if not re.fullmatch(rf"[0-9\s{MICR_SYMBOLS}]+", text):
        raise ValueError(f"a MICR line may hold only digits, spaces and {MICR_SYMBOLS}")
    return text


def parse_answer(text: str) -> str:
    if text.lower() not in _ANSWERS:
        raise ValueError(f"{text!r} is neither yes nor no")
    return _ANSWERS[text.lower()]


def printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
