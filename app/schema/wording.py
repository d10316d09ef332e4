"""Phrases and patterns, found in a quick reading of lines that may have a wrong letter or lack their spaces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

_LOOK_ALIKE = str.maketrans("0l1|5", "oiiis")
# A shorter phrase with one letter changed is often another word, or a part of one.
_FEWEST_LETTERS_FOR_A_SLIP = 10


@dataclass(frozen=True)
class Wording:
    phrases: tuple[str, ...] = ()  # in any letter case; a long one may lack its spaces or have a wrong letter
    patterns: tuple[str, ...] = ()  # regular expressions, for a line as it is written

    def __or__(self, other: "Wording") -> "Wording":
        return Wording(self.phrases + other.phrases, self.patterns + other.patterns)

    def lines_among(self, lines: Sequence[str]) -> list[str]:
        """Returns the lines that have any of it."""
        letters = _all_letters(tuple(lines))
        phrases = [wanted for wanted, first, second in self._halves if first in letters or second in letters]
        return [
            line
            for line in (lines if phrases or self.patterns else ())
            if self._any_pattern.search(line) or any(_has_phrase(line, wanted) for wanted in phrases)
        ]

    @cached_property
    def _halves(self) -> list[tuple[str, str, str]]:
        """Each phrase's letters, and two parts of which a slip leaves one whole. Those are far quicker to look for."""
        return [
            (each, each, each)
            if len(each) < _FEWEST_LETTERS_FOR_A_SLIP
            else (each, each[: len(each) // 2], each[len(each) // 2 :])
            for each in map(letters_of, self.phrases)
        ]

    @cached_property
    def _any_pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(self.patterns) or "(?!)")


@lru_cache(1024)
def letters_of(text: str) -> str:
    """Returns the letters and digits alone, with those that look alike made the same."""
    return re.sub(r"[^a-z\d]", "", text.lower().translate(_LOOK_ALIKE))


def _has_phrase(line: str, wanted: str) -> bool:
    """Whether a long phrase is anywhere in the line with at most one slip, or a short one is there as whole words."""
    if len(wanted) < _FEWEST_LETTERS_FOR_A_SLIP:
        return bool(_as_words(wanted).search(_with_breaks(line)))
    return bool(_with_a_slip(wanted).search(letters_of(line)))


@lru_cache(8)
def _all_letters(lines: tuple[str, ...]) -> str:
    return " ".join(map(letters_of, lines))


@lru_cache(1024)
def _with_breaks(line: str) -> str:
    """Returns the line with a space before each capital that follows a small letter, as in BankofAustralia."""
    return re.sub("(?<=[a-z])(?=[A-Z][a-z]{2})", " ", line).lower()


@cache
def _as_words(wanted: str) -> re.Pattern[str]:
    forms = {"o": "[o0]", "i": "[il1|]", "s": "[s5]"}
    return re.compile(f"(?<![a-z]){'[ .-]*'.join(forms.get(letter, letter) for letter in wanted)}(?![a-z])")


@cache
def _with_a_slip(wanted: str) -> re.Pattern[str]:
    """Returns a pattern for the phrase with an inner letter wrong, missing or extra. Its ends must be right."""
    inner = range(1, len(wanted) - 1)
    slips = (f"{wanted[:place]}(?:.?|.{wanted[place]}){wanted[place + 1 :]}" for place in inner)
    return re.compile("|".join(slips))
