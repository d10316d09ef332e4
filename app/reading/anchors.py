"""Lines that show where a check is: a MICR line, and without one an amount in words or an order to pay."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from checkreader.app.reading.picture_lines import LinesInView, PlacedLine
from checkreader.segmentation.box import Box
from checkreader.segmentation.page import Page

_GLYPHS_PER_INCH, _INCHES_OF_A_PAGE = 8, 8.5
_FEWEST_GLYPHS = 11
_WIDEST_GAP, _LONGEST_LINE = 16, 70  # in heights of the line
_PITCHES = (0.6, 1.5)  # likewise
_HIGHEST_CHECK, _WIDEST_CHECK = 3.4, 8.75  # inches, the first above the MICR line
_UPRIGHT = 0.9  # as a cosine
_MOST_BY_WORDS = 4


class Anchor(NamedTuple):
    box: Box
    inch: float  # in pixels
    is_micr: bool


def anchors_in(lines: Sequence[PlacedLine], view: Page) -> list[Anchor]:
    """Returns those that are upright in the view: at most one for each check."""
    seen = LinesInView.of(lines, view)
    anchors = micr_anchors(seen)
    most, inch = len(anchors) + _MOST_BY_WORDS, min(view.box.width, 2.5 * view.box.height) / _INCHES_OF_A_PAGE
    for mark in ("words", "order"):
        for box in seen.boxes[(seen.having(mark)[:, 0] > 0) & (seen.headings > _UPRIGHT)].tolist():
            if len(anchors) < most and not any(_may_share_check(Box(*box), each) for each in anchors):
                anchors.append(Anchor(Box(*box), inch, is_micr=False))
    return anchors


def micr_anchors(seen: LinesInView) -> list[Anchor]:
    """Returns the upright MICR lines. The detector parts one at its wide gaps, so the parts on a row are joined."""
    rows: list[list[tuple[Box, PlacedLine]]] = []
    parts = (number for number in np.argsort(seen.boxes[:, 0]).tolist() if seen.lines[number].pitch)
    for number in (each for each in parts if seen.headings[each] > _UPRIGHT):
        box, line = Box(*seen.boxes[number].tolist()), seen.lines[number]
        if row := next((row for row in rows if _goes_on(row[0][0], row[-1][0], box)), None):
            row.append((box, line))
        else:
            rows.append([(box, line)])
    anchors = []
    for row in rows:
        if sum(len(line.text) for _, line in row) >= _FEWEST_GLYPHS and any(line.has("micr") for _, line in row):
            box, line = max(row, key=lambda part: len(part[1].text))
            inch = _GLYPHS_PER_INCH * box.height * float(np.clip(line.pitch, *_PITCHES))
            anchors.append(Anchor(reduce(Box.joined, (box for box, _ in row)), inch, is_micr=True))
    return anchors


def _goes_on(first: Box, last: Box, box: Box) -> bool:
    is_level = min(last.bottom, box.bottom) - max(last.top, box.top) > 0.3 * max(last.height, box.height)
    is_near = box.left - last.right < _WIDEST_GAP * last.height
    return is_level and is_near and box.right - first.left < _LONGEST_LINE * last.height


def _may_share_check(box: Box, anchor: Anchor) -> bool:
    above = (anchor.box.bottom - box.top) / anchor.inch
    is_in_height = 0 < above < _HIGHEST_CHECK if anchor.is_micr else abs(above) < _HIGHEST_CHECK / 2
    return is_in_height and box.joined(anchor.box).width < _WIDEST_CHECK * anchor.inch
