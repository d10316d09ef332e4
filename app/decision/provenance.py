"""A check's country and currency, from evidence alone: its MICR line, its print and the money that it names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from rapidfuzz.distance import LCSseq

from checkreader.app.grammars.micr_parts import MicrParts, bare_line, is_foreign_line, split_micr
from checkreader.app.reading.readings import CheckReading, FieldReading
from checkreader.app.schema.countries import (
    ALL_MONEY,
    COUNTRIES,
    OTHER_MONEY,
    OTHER_WORDING,
    Money,
    currency_of,
)
from checkreader.app.schema.records import MicrResult
from checkreader.app.schema.wording import Wording, letters_of

_FOREIGN = "foreign"
_AMOUNTS = ("courtesy_amount", "legal_amount")
_WELL_READ = 0.5
_LEAD = 2  # a country needs this many times the clues of all other places
_SAME_LINE = 0.7
# Shorter marks and texts come about as misread specks and borders.
_FEWEST_IN_A_MARK, _FEWEST_IN_A_TEXT = 3, 4
_FIGURES = r"[ .$*]*\d[\d,]*(?:[.,-]\d\d|[/*-]|[^ -~])"  # RM 210 is a room


@dataclass(frozen=True)
class Provenance:
    country: str | None = None
    currency: str | None = None
    foreign: bool = False

    @classmethod
    def of(cls, country: str | None) -> "Provenance":
        return cls(country, currency_of(country))


def provenance_of(check: CheckReading, micr: MicrResult, given: str | None) -> Provenance:
    """Returns where a whole check is from. A country that the user has `given` stands."""
    place = given or _place_of(check, micr)
    named = _currencies_named(check, micr, ALL_MONEY if place == _FOREIGN else _KNOWN_MONEY)
    country = None if place == _FOREIGN else place
    currency = None if len(named) > 1 else named[0] if named else currency_of(country)
    return Provenance(country, currency, place == _FOREIGN)


def _place_of(check: CheckReading, micr: MicrResult) -> str | None:
    """Returns a country's code, "foreign" or None. Other countries borrow layouts, so the amount's money must fit."""
    if _about_money(check, _OTHER_MONEY):
        return _FOREIGN
    parts = split_micr(micr.value or "")
    place = _likeliest_place(check, micr, parts)
    if place in COUNTRIES and _has_unfitting_units(check, micr, COUNTRIES[place].money):
        return _FOREIGN if parts.country else None  # without a layout, a misread sign is likelier
    return place


def _likeliest_place(check: CheckReading, micr: MicrResult, parts: MicrParts) -> str | None:
    """A valid checksum settles it. Otherwise each line that tells a place is one clue, and so is the MICR line.

    A line whose checksum fails proves no country, since others print that layout too. It only speaks against the rest.
    """
    if parts.checksum_ok:
        return parts.country
    # People have addresses abroad, so the print may show a sound layout to be foreign, but no other known country's.
    rivals = [parts.country] if parts.country and parts.checksum_ok is None else COUNTRIES
    wordings = {code: COUNTRIES[code].wording for code in rivals} | {_FOREIGN: _FOREIGN_CLUES}
    # A grammar finds its own words even in a scrawl, so the amounts as decoded are never more than clues.
    amounts = [field.text for name in _AMOUNTS if (field := check.fields[name]).confidence > _WELL_READ]
    clues = Counter({place: len(_on_the_form(check, wording, amounts)) for place, wording in wordings.items()})
    if parts.checksum_ok is None:
        clues.update([parts.country] if parts.country else _places_of_odd_line(check, micr))
    ((place, most),) = clues.most_common(1)
    against = clues.total() - most + (parts.checksum_ok is False and place != parts.country)
    if most and most >= _LEAD * against:
        return place
    return _FOREIGN if clues[_FOREIGN] else None


def _places_of_odd_line(check: CheckReading, micr: MicrResult) -> list[str]:
    """Returns what a line of no known layout points to. If it is illegible, the quick reading may still have it."""
    if not micr.value or micr.confidence < _WELL_READ:
        seen = (split_micr(line) for line in check.wording if "⑆" in line)
        return [parts.country for parts in seen if parts.country and parts.checksum_ok is not False]
    if is_foreign_line(micr.value):
        return [_FOREIGN]
    return [code for code, each in COUNTRIES.items() if re.search(each.part_of_micr, bare_line(micr.value))]


def _has_unfitting_units(check: CheckReading, micr: MicrResult, own: Money) -> bool:
    """Whether the amount is in another country's money, with no mark such as US FUNDS to explain it."""
    meant = {money.code for money in _KNOWN_MONEY if _about_money(check, _UNITS[money])}
    return bool(meant) and own.code not in meant and meant.isdisjoint(_currencies_named(check, micr, _KNOWN_MONEY))


def _currencies_named(check: CheckReading, micr: MicrResult, possible: Sequence[Money]) -> list[str]:
    line = bare_line(micr.value or "") if micr.confidence >= _WELL_READ else ""
    return [
        money.code
        for money in possible
        if money.code and (_on_the_form(check, _NAMINGS[money]) or (money.micr and re.fullmatch(money.micr, line)))
    ]


def _on_the_form(check: CheckReading, wording: Wording, more: Sequence[str] = ()) -> list[str]:
    """Returns the lines with that wording but the payee's and the memo's, which may speak of any place or money."""
    found = wording.lines_among([*check.wording, *more])
    return [line for line in found if not any(_is_of(line, check.fields[name]) for name in ("payee", "memo"))]


def _is_of(line: str, field: FieldReading) -> bool:
    return _holds(line, arc.quick_text if (arc := field.unread_arc) else field.text)


def _about_money(check: CheckReading, wording: Wording) -> bool:
    """Whether an amount's own line has that wording, or a bare caption. A payer may be called Euro Motors."""
    return any(
        _CAPTION.fullmatch(letters_of(line)) or any(_holds(line, check.fields[name].text) for name in _AMOUNTS)
        for line in _on_the_form(check, wording)
    )


def _holds(line: str, text: str) -> bool:
    """Whether the line is a field's text with a caption at most, or one row of it, though read a little otherwise."""
    seen, meant = letters_of(line), letters_of(text)
    same = LCSseq.similarity(seen, meant)
    enough = max(min(len(meant), len(seen)), len(meant) / 3, len(seen) / 2)
    return len(meant) >= _FEWEST_IN_A_TEXT and same >= _SAME_LINE * enough


def _naming(money: Money) -> Wording:
    """Returns what names this money and no other: a phrase, or a mark that stands alone or with an amount."""
    long = [mark for mark in money.marks.split() if len(mark) >= _FEWEST_IN_A_MARK]
    marks, codes = ("|".join(map(re.escape, each)) for each in (money.marks.split(), long))
    beside = marks if money in OTHER_MONEY else codes  # several known countries write $, and others Rs
    patterns = [rf"(?<![A-Za-z])(?:{beside}){_FIGURES}|\d[.,]\d\d ?(?:{beside})(?![A-Za-z])"] if beside else []
    patterns += [rf"^[ *]*(?:{codes})(?:[ .$*]*$| [A-Za-z]+ .*(?i:only|/100))"] if codes else []
    patterns += [rf"(?<![A-Za-z]){re.escape(mark)}(?![A-Za-z])" for mark in long if mark.endswith("$")]
    return Wording(money.names, tuple(patterns))


_KNOWN_MONEY = [country.money for country in COUNTRIES.values()]
_UNITS = {money: Wording(tuple(money.units.split())) for money in ALL_MONEY}
_NAMINGS = {money: _naming(money) for money in ALL_MONEY}
_OTHER_MONEY = reduce(or_, (_UNITS[money] | _NAMINGS[money] for money in OTHER_MONEY))
_FOREIGN_CLUES = OTHER_WORDING | _OTHER_MONEY
_MONEY_WORDS = {
    letters_of(word) for money in ALL_MONEY for word in (*money.units.split(), *money.marks.split(), *money.names)
}
_CAPTION = re.compile(f"(?:(?:{'|'.join(sorted(_MONEY_WORDS - {''}))})s?){{1,4}}")
