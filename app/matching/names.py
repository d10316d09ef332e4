"""Names as checks and tables write them, and how well two of them fit."""

import re
from enum import IntEnum
from itertools import pairwise, takewhile
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from checkreader.app.inputs.typed import unaccented
from checkreader.app.schema.records import FieldResult

# fmt: off
_TITLES = frozenset({
    "mr", "mrs", "ms", "miss", "mx", "dr", "drs", "doctor", "rev", "reverend", "fr", "prof", "professor", "hon", "sir",
    "md", "phd", "dds", "dmd", "dvm", "esq", "cpa", "ttee", "ttees", "trustee", "trustees", "jtwros", "the",
})
_GENERATIONS = frozenset({"jr", "sr", "ii", "iii", "iv"})
_LEGAL_FORMS = {
    "inc": "inc", "incorporated": "inc", "corp": "inc", "corporation": "inc", "co": "", "company": "", "llc": "llc",
    "ltd": "ltd", "limited": "ltd", "llp": "llp", "lp": "llp", "pllc": "llc", "plc": "plc",
}
# They begin a surname of several words.
_PARTICLES = frozenset({
    "van", "von", "der", "den", "de", "del", "della", "di", "da", "dos", "du", "la", "le", "los", "las", "ten", "ter",
    "el", "al", "bin", "ibn", "st", "san", "santa",
})
_OF_FIRMS = frozenset({
    "of", "for", "sons", "bros", "brothers", "associates", "partners", "group", "holdings", "services", "service",
    "supply", "market", "trust", "estate", "fund", "foundation", "bank", "union", "church", "school", "college",
    "university", "club", "association", "society", "council", "center", "centre", "county", "city", "insurance",
})
# fmt: on
_AND = frozenset({"&", "+", "/", "and", "or"})
_LOOK_ALIKE = str.maketrans("0l15", "oiis")
_SURE = 0.9  # a reading that is this likely has no letter wrong: one other letter makes another name
_LETTERS_FOR_A_SLIP, _MOST_SLIPS = 7, 3
_LEAST_LIKENESS = 0.7


class Grade(IntEnum):
    """How two names are the same, but for the slips of reading."""

    WHOLE = 0
    PERSON = 1  # they share someone's first and last name
    INITIALS = 2
    NAMESAKE = 3  # something tells them apart, such as Jr. or another spouse


class Fit(NamedTuple):
    slips: int  # letters that are wrong, missing or extra
    grade: Grade


class Person(NamedTuple):
    first: str
    middle: tuple[str, ...]
    last: str


class Name(NamedTuple):
    words: tuple[str, ...]  # in the order of speech, without titles, and with letters that look alike made the same
    people: tuple[Person, ...]  # none for a firm
    generation: str
    legal_form: str

    @property
    def letters(self) -> str:
        return "".join(self.words)

    @property
    def keys(self) -> set[str]:
        """Spellings, one of which is near one of any name that fits this by more than initials."""
        return {self.letters, *(person.first + person.last for person in self.people)} - {""}


def parse_name(text: str) -> Name:
    """Takes apart such as "Mr. & Mrs. John A. Smith, Jr.", "Smith, John and Mary" or "Acme Supply, L.L.C."."""
    plain = re.sub(
        r"\b(l)\.(l)\.([cp])\b|(?<=, )(m|ph)\.(d)\b", lambda found: found[0].replace(".", ""), unaccented(text)
    )
    tokens = re.findall(r"[^\W_]+|[&+/,]", plain)
    generation = next((token for token in tokens[1:] if token in _GENERATIONS), "")
    forms = [_LEGAL_FORMS[token] for token in tokens[1:] if token in _LEGAL_FORMS]
    is_firm = bool(forms) or not _OF_FIRMS.isdisjoint(tokens) or any(map(str.isdecimal, tokens))
    tokens = [
        each for each in tokens if not (each in _TITLES or each == generation or (forms and each in _LEGAL_FORMS))
    ]
    particles = len(list(takewhile(_PARTICLES.__contains__, tokens)))
    comma = tokens.index(",") if "," in tokens[1 : particles + 3] else 0
    # After an initial, a comma is a misread point.
    if comma and not is_firm and "&" not in tokens[:comma] and min(map(len, tokens[:comma])) > 1:
        tokens = tokens[comma + 1 :] + tokens[:comma]
    parts: list[list[str]] = [[]]
    for before, token in pairwise(["", *tokens]):
        if before in _PARTICLES and len(parts[-1]) > 1 and token not in _AND and token != ",":
            parts[-1][-1] += token.translate(_LOOK_ALIKE)
        elif token in _AND:
            parts.append([])
        elif token != ",":
            parts[-1].append(token if token.isdecimal() else token.translate(_LOOK_ALIKE))
    people = () if is_firm else _people([part for part in parts if part])
    return Name(tuple(word for part in parts for word in part), people, generation, "".join(forms[-1:]))


def fit_of(read: Name, listed: Name) -> Fit:
    """Returns the way with the fewest slips in which the one is the other."""
    fits = [Fit(Levenshtein.distance(read.letters, listed.letters), Grade.WHOLE)]
    pairs = [[_fit_of_people(mine, theirs) for theirs in listed.people] for mine in read.people]
    if shared := [fit for row in pairs for fit in row if fit]:
        each_has_another = min(len(read.people), len(listed.people)) > 1 and not all(
            any(fit and fit.slips < 2 and fit.grade < Grade.NAMESAKE for fit in row) for row in pairs
        )
        fits.append(Fit(min(shared).slips, Grade.NAMESAKE) if each_has_another else min(shared))
    forms = {read.legal_form, listed.legal_form} - {""}
    return Fit(min(fits).slips, Grade.NAMESAKE) if read.generation != listed.generation or len(forms) > 1 else min(fits)


def slips_allowed(reading: FieldResult, name: Name) -> int:
    """Returns how many letters of a name may be misread."""
    return 0 if reading.confidence >= _SURE else min(len(name.letters) // _LETTERS_FOR_A_SLIP, _MOST_SLIPS)


def resemble(first: Name, second: Name) -> bool:
    """Whether they are alike enough to bear out other evidence, such as an account."""
    slips, shorter = fit_of(first, second).slips, min(map(len, (*first.keys, *second.keys)), default=0)
    return bool(first.words and second.words) and slips <= (1 - _LEAST_LIKENESS) * shorter


def _people(parts: list[list[str]]) -> tuple[Person, ...]:
    """In "John A. & Mary Smith" the last part's surname is also that of the first."""
    if not parts or len(parts[-1]) < 2 or any(len(part) > 4 for part in parts):
        return ()
    whole = (part if len(part) > 1 and len(part[-1]) > 1 else [*part, parts[-1][-1]] for part in parts[:-1])
    return tuple(Person(part[0], tuple(part[1:-1]), part[-1]) for part in (*whole, parts[-1]))


def _fit_of_people(read: Person, listed: Person) -> Fit | None:
    by_initial = min(len(read.first), len(listed.first)) == 1
    if by_initial and read.first[0] != listed.first[0]:
        return None
    slips = Levenshtein.distance(read.last, listed.last)
    slips += 0 if by_initial else Levenshtein.distance(read.first, listed.first)
    middles = list(zip(read.middle, listed.middle, strict=False))
    if not all(mine == theirs or mine[0] == theirs or mine == theirs[0] for mine, theirs in middles):
        return Fit(slips, Grade.NAMESAKE)
    if by_initial and len(read.middle) > len(listed.middle):  # J. D. Cain may well not be Jordan Cain
        return Fit(slips, Grade.NAMESAKE)
    return Fit(slips, Grade.INITIALS if by_initial and not middles else Grade.PERSON)
