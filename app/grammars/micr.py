"""The MICR line. Any sequence of the 14 glyphs is read; the known layouts only split the result."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from statistics import median

from checkreader.app.grammars.line_grammar import LineGrammar
from checkreader.app.grammars.notation import drop, keep
from checkreader.recognizer.alphabet import ALPHABET, DIGITS, MICR_SYMBOLS

GLYPHS = DIGITS + MICR_SYMBOLS
_GAP_IN_PITCHES = 1.55


@cache
def micr_grammar() -> LineGrammar:
    stray = drop(dict.fromkeys((character for character in ALPHABET[1:] if character not in GLYPHS), 4))
    return LineGrammar((keep(GLYPHS) | stray).repeated(), {" ": ""}, else_cost=9, width=8, beam=8)


def with_gaps(characters: Sequence[tuple[str, float]]) -> str:
    """Returns the text of glyphs, with a space wherever their places along the line leave a gap."""
    glyphs = [(glyph, place) for glyph, place in characters if glyph in GLYPHS]
    steps = [after - before for (_, before), (_, after) in pairwise(glyphs)]
    gap = _GAP_IN_PITCHES * median(steps) if steps else 0
    return "".join(" " * (step > gap) + glyph for (glyph, _), step in zip(glyphs, [0, *steps], strict=False))
