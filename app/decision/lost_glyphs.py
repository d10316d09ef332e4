"""Puts a `?` into a MICR line for each glyph that is lost. The line's fixed pitch says how many there are."""

import math
import re
from collections.abc import Sequence
from itertools import count, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from checkreader.app.grammars.micr import GLYPHS
from checkreader.app.grammars.micr_parts import UNREADABLE, is_routing_number, split_micr

_SURELY_LOST = 0.9  # under that, the glyph stands as it was read, and the line is in doubt
_HALF_A_GLYPH = 0.3  # in pitches
_ONE_STEP = (0.7, 1.35)  # of the median step
_MOST_SPACES = 2
_AMOUNT_DIGITS = (10, 13)
_DOUBT_OF_A_GAP = 0.5
# Canada and old American lines have a dash at one of these places, where the checksum would invent a digit.
_PLACES_OF_A_DASH = (4, 5)


class Cells(NamedTuple):
    """A line with a character for each step of its pitch: a glyph, a space or `?`."""

    text: str
    doubt: float  # the probability that a glyph is lost which the text does not show as lost

    @property
    def line(self) -> str:
        return " ".join(self.text.split())


def cells_of(characters: Sequence[tuple[str, float]], lost: np.ndarray) -> Cells:
    """Lays out characters by their places, which are indices of `lost`: the probability of a lost glyph there."""
    glyphs = [(glyph, place) for glyph, place in characters if glyph in GLYPHS]
    if len(glyphs) < 2 or not (pitch := _pitch_of([place for _, place in glyphs])):
        return Cells("".join(glyph for glyph, _ in glyphs), 0)

    def is_lost(place: float) -> bool:
        return bool(_around(lost, place, _HALF_A_GLYPH * pitch).max(initial=0) > _SURELY_LOST)

    def lost_beyond(place: float, step: float) -> str:
        return "".join(UNREADABLE for _ in takewhile(is_lost, count(place + step, step)))

    if not (sound := [(glyph, place) for glyph, place in glyphs if not is_lost(place)]):
        return Cells(UNREADABLE * len(glyphs), 0)
    first, last = sound[0][1], sound[-1][1]
    text = lost_beyond(first, -pitch) + sound[0][0]
    for (_, before), (glyph, after) in pairwise(sound):
        dropped = any(before < place < after for _, place in glyphs)
        places = np.linspace(before, after, max(round((after - before) / pitch), 1 + dropped) + 1)[1:-1]
        cells = "".join(UNREADABLE if is_lost(place) else " " for place in places)
        text += (UNREADABLE * len(cells) if dropped and cells.isspace() else cells) + glyph
    spaces = range(1 if text[-1].isdigit() else _MOST_SPACES + 1)  # a serial or a code may follow a last symbol
    ends = ((" " * number, lost_beyond(last + number * pitch, pitch)) for number in spaces)
    text += next((gap + end for gap, end in ends if end), "")
    unexplained = lost.copy()
    for place in np.flatnonzero(lost > _SURELY_LOST).tolist() if UNREADABLE in text else ():
        _around(unexplained, place, pitch)[:] = 0
    doubt = _around(unexplained, (first + last) / 2, (last - first) / 2 + pitch).max(initial=0)
    return Cells(_with_layout_filled(text), float(doubt))


def _pitch_of(places: list[float]) -> float:
    steps = np.sort(np.diff(places))
    median = steps[(len(steps) - 1) // 2]
    return float(steps[(steps >= _ONE_STEP[0] * median) & (steps <= _ONE_STEP[1] * median)].mean())


def _around(values: np.ndarray, place: float, reach: float) -> np.ndarray:
    return values[max(math.ceil(place - reach), 0) : max(math.floor(place + reach) + 1, 0)]


def _with_layout_filled(text: str) -> str:
    """Marks a bare gap as lost glyphs if just so many are missing from a known layout, as from a routing number."""
    amount = re.search(r"⑇([\d? ]+)⑇", text)
    if amount and len(amount[1]) in _AMOUNT_DIGITS and len(amount[1].replace(" ", "")) not in _AMOUNT_DIGITS:
        text = text.replace(amount[0], amount[0].replace(" ", UNREADABLE))
    if split_micr(text).country or text.count("⑆") > 2:
        return text
    # The likeliest first: a gap in a number, a gap in a field's symbols, and all but one space between two fields.
    patterns = (r"(?<=[\d?]) +", r"(?:(?<=⑆)|(?<=^⑈)) +", r"(?<=[⑆⑈] ) +")
    gaps = (gap for pattern in patterns for gap in re.finditer(pattern, text))
    filled = (text[: gap.start()] + UNREADABLE * len(gap[0]) + text[gap.end() :] for gap in gaps)
    return next((each for each in filled if split_micr(each).country), text)


def doubt_of_gaps(text: str, account: str | None) -> float:
    """Returns the probability that a bare gap hides digits of the account, or of a serial in a field of its own.

    Banks part an account's groups by single spaces, or at least by equal ones. So only a lone wide gap is in doubt.
    """
    gaps = re.finditer(r"(\d+)( {2,})(?=(\d+)|⑈)", text.rpartition("⑆")[2].partition("⑇")[0])
    widths = [len(gap[2]) for gap in gaps if gap[1] + (gap[3] or "") in (account or "")]
    is_in_serial = bool(re.match(r"⑈\d+ +\d+⑈.*⑆", text))
    return _DOUBT_OF_A_GAP * (is_in_serial or any(widths.count(width) == 1 for width in widths))


def settled_by_checksum(line: str) -> str:
    """Returns the line with the one lost digit of its routing number filled in, or else as it is."""
    routing = re.search(r"⑆(\d*)\?(\d*)⑆", line)
    if not routing or len(routing[1]) in _PLACES_OF_A_DASH:
        return line
    digits = [digit for digit in "0123456789" if is_routing_number(routing[1] + digit + routing[2])]
    return line[: routing.end(1)] + digits[0] + line[routing.start(2) :] if digits else line
