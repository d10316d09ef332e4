"""The payers whom a name may stand for, and whether it can stand for one alone."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from checkreader.app.matching.names import Fit, Grade, Name, fit_of, parse_name, slips_allowed
from checkreader.app.schema.records import FieldResult

_MOST_NEAR = 30
_MOST_SLIPS_OFFERED = 4
_PLAUSIBLE = 0.05  # another reading of the name
_LIKELY = 0.5  # a reading that is likelier right than wrong is another name: Allison Good is not Allison Wood
_MOST_WITH_THE_SURNAME = 3  # among more, a stranger is too likely to share an initial with one of them


class Candidate(NamedTuple):
    fit: Fit
    id: str
    name: Name


class ByName(NamedTuple):
    near: list[Candidate]  # the best first, one for each payer
    is_sure: bool = False  # that it is the first


class NameIndex:
    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        """`names` are pairs of an id and a name."""
        self._entries: dict[str, list[tuple[str, Name]]] = defaultdict(list)  # by key, and by initial and surname
        self._with_surname: dict[str, set[str]] = defaultdict(set)
        self._words: set[str] = set()
        keys: set[str] = set()
        for payer_id, text in names:
            name = parse_name(text)
            keys |= (own := name.keys)
            self._words.update(name.words)
            for key in own | _initials(name):
                self._entries[key].append((payer_id, name))
            for person in name.people:
                self._with_surname[person.last].add(payer_id)
        self._keys = sorted(keys)

    def find(self, reading: FieldResult) -> ByName:
        if not (read := parse_name(reading.value or "")).words:
            return ByName([])
        allowed, most = slips_allowed(reading, read), min(max(len(read.letters) // 4, 2), _MOST_SLIPS_OFFERED)
        # Searching all names is slow, and a sure reading of a listed one needs none of it.
        exact = [] if allowed else self._fitting(read, read.keys, 0)
        if not (near := exact or self._fitting(read, self._keys_near(read, most), most)):
            return ByName([])
        best = near[0]
        others = (parse_name(each.value) for each in reading.alternatives if each.confidence >= _PLAUSIBLE)
        also_read = {payer_id for other in others for payer_id, _ in self._entries.get(other.letters, ())}
        margin = min(allowed, 1)
        rivals = [each for each in near[1:] if each.fit.slips <= best.fit.slips + margin and _rivals(each, best)]
        is_believable = self._is_believable(read, best, allowed if reading.confidence < _LIKELY else 0)
        return ByName(near, not rivals and also_read <= {best.id} and is_believable)

    def exactly(self, read: Name) -> list[str]:
        """Returns the payers who have this name letter for letter, or share a person with it."""
        return [each.id for each in self._fitting(read, read.keys, 0) if each.fit.grade <= Grade.PERSON]

    def _keys_near(self, read: Name, most: int) -> set[str]:
        search = partial(process.extract, scorer=Levenshtein.distance, score_cutoff=most, limit=_MOST_NEAR)
        return {near for key in read.keys for near, _, _ in search(key, self._keys)}

    def _fitting(self, read: Name, keys: set[str], most: int) -> list[Candidate]:
        entries = {entry for key in keys | _initials(read) for entry in self._entries.get(key, ())}
        fitting = sorted(Candidate(fit_of(read, name), payer_id, name) for payer_id, name in entries)
        best = {each.id: each for each in reversed(fitting) if each.fit.slips <= most}
        return sorted(best.values())

    def _is_believable(self, read: Name, best: Candidate, allowed: int) -> bool:
        slips, grade = best.fit
        if grade == Grade.INITIALS:
            surnames = {person.last for person in read.people}
            return not slips and all(
                len(self._with_surname.get(each, ())) <= _MOST_WITH_THE_SURNAME for each in surnames
            )
        # A slip that gives an initial, a number or a word of the table may be no slip: Joan is not John.
        mine, theirs = set(read.words).difference(best.name.words), set(best.name.words).difference(read.words)
        misread = (word for word in mine if any(Levenshtein.distance(word, other) <= slips for other in theirs))
        has_number = any(map(str.isdecimal, mine | theirs))
        is_a_name = has_number or any(len(word) == 1 or word in self._words for word in misread)
        return grade < Grade.NAMESAKE and slips <= allowed and not (slips and is_a_name)


def _initials(name: Name) -> set[str]:
    return {f"{person.first[0]} {person.last}" for person in name.people}


def _rivals(other: Candidate, best: Candidate) -> bool:
    """A name that is there letter for letter goes before one that says less, as John A. Smith before John Smith."""
    says_less = other.fit.grade > Grade.WHOLE and len(other.name.letters) < len(best.name.letters)
    return not (best.fit == (0, Grade.WHOLE) and (says_less or other.fit.grade == Grade.NAMESAKE))
