"""Tells legible writing that a grammar lacks from a slip of the pen, so that it is not forced into a near value."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from functools import cached_property

from checkreader import gtn
from checkreader.app.grammars.notation import Rule, any_of
from checkreader.recognizer.alphabet import encode

# A short word with one letter changed is often another word. So is "billion", hence the first letter must stand.
_FEWEST_LETTERS_FOR_A_SLIP, _LIKENESS = 5, 0.8


class Spelling(Enum):
    KNOWN = "the grammar has it, perhaps but for slips in long words"
    OTHER_WORDS = "it has a word that the grammar lacks"
    OTHER_ORDER = "it has only the grammar's words, in an order that the grammar lacks"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: Collection[str]
    passed_over: str
    misleading: re.Pattern[str]  # finds text that the grammar takes, though it may mean another value

    def spelling_of(self, text: str, rule: Rule) -> Spelling:
        """Returns how a text in lower case stands to a rule over these words."""
        if self.misleading.search(text):
            return Spelling.OTHER_ORDER
        if self._reads(rule, text):
            return Spelling.KNOWN
        if self._reads(self._any_order, text):
            return Spelling.OTHER_ORDER
        mended = re.sub("[a-z]+", lambda word: self._meant(word[0]), text)
        return Spelling.KNOWN if mended != text and self._reads(rule, mended) else Spelling.OTHER_WORDS

    def _reads(self, rule: Rule, text: str) -> bool:
        letters = "".join(character for character in text if character not in self.passed_over)
        return gtn.viterbi_path(gtn.compose(gtn.chain(encode(letters)), rule.graph)) is not None

    @cached_property
    def _any_order(self) -> Rule:
        return any_of((word, []) for word in self.words).repeated()

    def _meant(self, word: str) -> str:
        alike = [each for each in self.words if each[0] == word[0] and len(each) >= _FEWEST_LETTERS_FOR_A_SLIP]
        return word if word in self.words else next(iter(get_close_matches(word, alike, 1, _LIKENESS)), word)
