"""Whether what is read on a back bears the phrase that a bank asks for."""

import re

from rapidfuzz.distance import Levenshtein

from checkreader.app.inputs.typed import folded
from checkreader.app.schema.wording import letters_of

_LETTERS_TO_A_SLIP = 4


def bears(text: str, phrase: str) -> bool:
    """Each word must be there, in order. One letter in four may be misread, but no digit."""
    rest = letters_of(folded(text))
    for word in re.findall(r"[^\W_]+", folded(phrase)):
        slips = 0 if any(map(str.isdecimal, word)) else (len(word) + 1) // _LETTERS_TO_A_SLIP
        if (end := _end_of(letters_of(word), rest, slips)) is None:
            return False
        rest = rest[end:]
    return True


def _end_of(word: str, letters: str, slips: int) -> int | None:
    """Returns the first place at which the word may end."""
    for end in range(len(letters) + 1):
        starts = range(max(end - len(word) - slips, 0), max(end - len(word) + slips + 1, 0))
        if any(Levenshtein.distance(word, letters[start:end]) <= slips for start in starts):
            return end
    return None
