"""The lines of any page: how they are found, and which readings of them count as text."""

import math
import re
import statistics
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
import torch

from checkreader.app.grammars.field_kinds import TEXT
from checkreader.app.grammars.line_grammar import LineInterpretation
from checkreader.app.grammars.text import Lexicon
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.page_lines import Line, detect_lines, read_lines
from checkreader.app.reading.readings import FieldReading, rounded
from checkreader.app.schema.errors import InputError
from checkreader.app.schema.records import TextLine, TextWord
from checkreader.segmentation.detector import DetectedLine, Detector
from checkreader.segmentation.framing import Framing, Row
from checkreader.segmentation.page import Page, straighten
from checkreader.segmentation.reading_order import reading_order

MOST_LINES = 1500
# The views that the detector gets, in pixels.
_FIRST_SIDE, _LONGEST_SIDE, _SIDE_FOR_LARGE_TYPE = 1600, 3300, 150
_BEST_HEIGHT, _CLOSE_ENOUGH, _MOST_ENLARGING = 20, 1.5, 2
LEAST_SKEW = 0.1
_SIDE_FOR_TURNS, _LINES_FOR_TURNS, _FEWEST_CHARACTERS = 1200, 10, 60
_GUESSED, _LEGIBLE, _PLAINLY_UPRIGHT = 0.7, 0.8, 0.9  # mean surenesses of the characters
_FOR_THE_WAY_IT_CAME = 3  # as a sum of surenesses
_LOWEST_LINE = 5
_LINE = replace(TEXT, doubts_print=False)  # the recurrent network knows few marks, and would outvote them
_FRAMING = Framing(widening=0)  # what lies beside a line is another line
# Pictures and specks read as short runs of doubtful characters.
_LEAST_CONFIDENCE_PER_CHARACTER = 0.45


def upright(networks: Networks, image: np.ndarray) -> tuple[Page, int]:
    """Returns the page level and the way up in which it is most legible, and by how many quarters it is turned."""
    best = (-math.inf, Page.whole(image), 0)
    for quarters in range(4):
        page = straighten(Page.whole(image).turned(quarters), LEAST_SKEW)
        found = detect_lines(networks.detector, page, min(_SIDE_FOR_TURNS / max(image.shape), 1))
        longest = sorted(found, key=lambda line: -line.box.width / line.box.height)[:_LINES_FOR_TURNS]
        sureness = np.concatenate(
            [[], *(line.sureness for line in read_lines(networks.text, page, longest) if line.text)]
        )
        legibility = float((sureness - _GUESSED).sum()) + _FOR_THE_WAY_IT_CAME * (not quarters)
        if legibility > best[0] and not (
            quarters and (len(sureness) < _FEWEST_CHARACTERS / 6 or sureness.mean() < _LEGIBLE)
        ):
            best = legibility, page, quarters
        if len(sureness) > _FEWEST_CHARACTERS and sureness.mean() > _PLAINLY_UPRIGHT:
            break
    return best[1:]


def lines_on_page(detector: Detector, page: Page) -> list[DetectedLine]:
    """Returns them in reading order, from a view in which the usual line has a height that suits the detector."""
    side = max(page.box.width, page.box.height)
    scale = min(_FIRST_SIDE / side, 1)
    lines = detect_lines(detector, page, scale)
    usual = (
        statistics.median(line.box.height for line in lines) if lines else _BEST_HEIGHT * side / _SIDE_FOR_LARGE_TYPE
    )
    better = min(_BEST_HEIGHT / usual, _LONGEST_SIDE / side, _MOST_ENLARGING)
    if not 1 / _CLOSE_ENOUGH < better / scale < _CLOSE_ENOUGH:
        lines = detect_lines(detector, page, better)
    if len(lines) > MOST_LINES:
        raise InputError("too_large", f"The page has over {MOST_LINES} lines.")
    by_box = {line.box: line for line in lines}
    return [by_box[box] for box in reading_order(list(by_box))]


def arc_of(page: Page, line: Line) -> FieldArc:
    return FieldArc(_LINE, (Row(page, line.box, _FRAMING),), (line.scores,), by_hand=line.by_hand)


def text_line_of(field: FieldReading, polygon: np.ndarray, lexicon: Lexicon | None) -> TextLine | None:
    """Returns nothing for a speck, or for a line that the edge of the image has cut off."""
    if not field.best or np.ptp(polygon[:, 1]) < _LOWEST_LINE:
        return None
    if field.confidence <= math.pow(_LEAST_CONFIDENCE_PER_CHARACTER, len(field.best)):
        return None
    text = _with_lexicon(field, lexicon) if lexicon else field.shown(field.best)
    return TextLine(text=text, confidence=round(field.confidence, 4), polygon=rounded(polygon))


def words_of(text: str, page: Page, line: Line) -> list[TextWord]:
    """Returns the words of a line's final text, each at the place of its characters in the quick reading."""
    blocks = SequenceMatcher(None, text.lower(), line.text.lower(), False).get_matching_blocks()
    ours, theirs = zip((0, 0), *((a + step, b + step) for a, b, size in blocks for step in (0, size)), strict=True)
    words = []
    for word in re.finditer(r"\S+", text):
        first, last = np.interp([word.start() + 0.5, word.end() - 0.5], ours, theirs).astype(int)
        is_placed = last < len(line.text)
        box = line.box_of(first, last + 1) if is_placed else line.box
        words.append(TextWord(text=word[0], polygon=rounded(page.polygon(box))))
    return words


def _with_lexicon(field: FieldReading, lexicon: Lexicon) -> str:
    """A word that may well be an entry is read as that entry. Other words stay as they were read."""
    assert field.best
    _, reading, path = field.source(field.best)
    assert isinstance(reading, LineInterpretation)
    characters = reading.characters(path)
    spaces = [-1, *(frame for character, frame in characters if character == " "), len(reading.scores)]
    shown = [frame for character, frame in characters if reading.grammar.read_as.get(character, character).strip()]
    spans = [span for span in pairwise(spaces) if any(span[0] < frame < span[1] for frame in shown)]
    scores = torch.from_numpy(reading.scores)
    matches = (lexicon.match(scores[math.floor(start) + 1 : math.ceil(end)]) for start, end in spans)
    words = zip(matches, field.shown(field.best).split(), strict=True)
    return " ".join(match[1] if match else word for match, word in words)
