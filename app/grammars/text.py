"""Free text, and lists of the names or words to expect in it."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from torch import Tensor

from checkreader.app.grammars.free_text import TextGrammar
from checkreader.app.grammars.line_grammar import LOWER_CASE, LineGrammar
from checkreader.app.grammars.notation import SOMETHING_ELSE, any_of, drop, keep, word
from checkreader.app.schema.defaults import LONGEST_ENTRY, MOST_ENTRIES
from checkreader.app.schema.errors import UsageError
from checkreader.recognizer.alphabet import ALPHABET, CURRENCY_SIGNS, DIGITS, FILLER, PRINTABLE, encode

_SPELLED_WITH = "abcdefghijklmnopqrstuvwxyz&" + DIGITS
_FLOOR = 1e-4  # of one recognizer's probability for an entry, or for none


@cache
def text_grammar() -> LineGrammar:
    """Any text, in lower case and weighed by the language model. `shown` gives its letters their case."""
    shown = "".join(dict.fromkeys(PRINTABLE.lower() + CURRENCY_SIGNS))
    printed = keep(shown[1:])
    spaces = drop(" ").repeated()
    rule = spaces + (printed + (printed | (keep(" ") + spaces + printed)).repeated() + spaces).optional()
    read_as = {character: "" for character in ALPHABET[1:] if character not in shown} | LOWER_CASE | {FILLER: "-"}
    return TextGrammar(rule.compact(), read_as, width=24, beam=9)


@cache
def number_grammar() -> LineGrammar:
    """A check's printed number."""
    rule = (word("no").optional() + keep(DIGITS) + keep(DIGITS).repeated()).optional()
    return LineGrammar(rule, LOWER_CASE | dict.fromkeys(" .#:-", ""), else_cost=6, width=20, beam=8)


class Lexicon:
    """Entries match whatever their letter case, accents, spaces and punctuation. `&` and `and` are alike."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.entries = list(dict.fromkeys(filter(None, (" ".join(entry.split()) for entry in entries))))
        if len(self.entries) > MOST_ENTRIES or any(len(entry) > LONGEST_ENTRY for entry in self.entries):
            raise UsageError(f"A list may have {MOST_ENTRIES:,} entries of up to {LONGEST_ENTRY} characters.")
        numbers: dict[str, int] = {}
        for number, entry in enumerate(self.entries):
            plain = unicodedata.normalize("NFKD", entry).casefold()
            for form in (plain, plain.replace("&", "and"), plain.replace(" and ", "&")):
                numbers.setdefault("".join(filter(_SPELLED_WITH.__contains__, form)), number)
        numbers.pop("", None)
        if not numbers:
            raise UsageError("A list needs at least one entry in Latin letters or digits.")
        rule = any_of((spelling, encode(str(number))) for spelling, number in numbers.items())
        read_as = {character: "" for character in ALPHABET[1:] if character not in _SPELLED_WITH} | LOWER_CASE
        # No floor: on a clear line, one other letter makes another name.
        self._grammar = LineGrammar(rule, read_as, else_cost=4, else_cost_per_doubt=2.5, width=200, beam=18)

    def match(self, *lines: Tensor) -> tuple[str, str, float] | None:
        """Returns the entry that a line says, its characters as written and its probability, or None if it is unlisted.

        Several readings of the line are pooled by their geometric mean.
        """
        readings = list(map(self._grammar.interpret, lines))
        outputs = [SOMETHING_ELSE, *sorted({output for reading in readings for output in reading.best})]
        logs = np.log([[max(each.probability(output), _FLOOR) for output in outputs] for each in readings]).mean(0)
        unlisted, *odds = np.exp(logs - np.logaddexp.reduce(logs)).tolist()
        if unlisted > 0.5:
            return None
        chance, output = max(zip(odds, outputs[1:], strict=True))
        reading = next(each for each in readings if output in each.best)
        return self.entries[int(output)], reading.text(reading.best[output]), chance


def lexicon_of(entries: Iterable[str] | None) -> Lexicon | None:
    """Returns the lexicon of the entries, if any are given. The same list's graph is built only once."""
    if entries is None or entries == ():
        return None
    return _kept_lexicon((entries,) if isinstance(entries, str) else tuple(entries))


_kept_lexicon = lru_cache(2)(Lexicon)
