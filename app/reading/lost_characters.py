"""Finds the characters of figures, dates and numbers that are there and cannot be read."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, DATE, DIGITS
from checkreader.app.grammars.micr_parts import UNREADABLE
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.page_lines import Line
from checkreader.app.reading.readings import CheckReading, FieldReading
from checkreader.segmentation.box import Box
from checkreader.segmentation.framing import CroppedRow
from checkreader.segmentation.legibility import Legibility
from checkreader.segmentation.line import crop_scale

_LOOKED_OVER = (COURTESY_AMOUNT.name, DIGITS.name, DATE.name, "check_number")
_LOST = 3  # as a logit. Lost characters are far rarer on checks than in training
# In heights of the field: the room for a lost character at each end, and the width of one.
_BESIDE, _A_CHARACTER = 0.6, 0.55


def with_lost_characters(legibility: Legibility, check: CheckReading) -> CheckReading:
    fields = ((name, check.fields[name]) for name in _LOOKED_OVER if name in check.fields and not check.document)
    lost = {name: text for name, field in fields if field.best and (text := _text_with_losses(legibility, field))}
    return replace(check, lost=lost) if lost else check


def _text_with_losses(legibility: Legibility, field: FieldReading) -> str | None:
    """Returns the first reading's likeliest characters with a `?` for each that is lost, or None if none is."""
    arc = field.source(field.best or "")[0]
    box, crop = _surroundings(arc.candidate)
    if not (spans := _lost_spans(legibility.score(crop), box)) or not (first := next(iter(arc.answers.values()))):
        return None
    line, frame = Line(box, 1, 0, first.scores.scores), arc.candidate.frames[0]
    places = frame.left + (line.frames - 0.5) * frame.width / max(len(line.scores) - 3, 1)
    kept = [pair for pair in zip(places, line.text, strict=True) if not any(a <= pair[0] <= b for a, b in spans)]
    marks = [(left, UNREADABLE * max(round((right - left) / (_A_CHARACTER * box.height)), 1)) for left, right in spans]
    return " ".join("".join(text for _, text in sorted(kept + marks)).split())


def _surroundings(arc: FieldArc) -> tuple[Box, np.ndarray]:
    row, frame = arc.rows[0], arc.frames[0]
    if isinstance(row, CroppedRow):
        return frame, row.crop
    box = frame.grown(_BESIDE * frame.height, 0)
    return box, row.page.crop(box, crop_scale(box.height))


def _lost_spans(logits: np.ndarray, box: Box) -> list[tuple[float, float]]:
    """Returns where, across the page, each stretch of lost characters begins and ends."""
    if logits.max() < _LOST:
        return []
    runs = (list(run) for may_be, run in groupby(range(len(logits)), lambda place: logits[place] > 0) if may_be)
    step = box.width / len(logits)
    return [(box.left + step * run[0], box.left + step * (run[-1] + 1)) for run in runs if logits[run].max() >= _LOST]
