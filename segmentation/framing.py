"""Cuts a row of a field out of the page, as the line that the recognizers read."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.segmentation.line import LINE_HEIGHT, crop_scale, darkness, normalize_line, quantiles, without_wide_gaps
from checkreader.segmentation.page import Page

_WIDEST_GAP = 11  # between the digits of one amount or the letters of one word, in columns of a line
# Heights of writing, in rows of a line.
_LOWEST_WRITING, _LOOSELY_CROPPED = 5, 24


@dataclass(frozen=True)
class Framing:
    """How a kind of field is cut out of the page."""

    # One for each view of a row. A later view has wider margins, and its stretch sets crowded characters apart.
    stretches: tuple[float, ...] = (1,)
    whole_width: bool = False
    widening: float = 2  # how far a side may move to get clear of ink, in heights of the crop
    widest_gap: int | None = None  # in columns of a line: more bare paper only costs time, and is cut out


@dataclass(frozen=True, eq=False)
class Row:
    """A box of writing, which is cut out only if a recognizer asks for it."""

    page: Page
    box: Box
    framing: Framing
    walls: tuple[float, float] = (-math.inf, math.inf)  # where captions end its room to the left and the right
    _views: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def frame(self) -> Box:
        if self.framing.whole_width:
            return self.box.grown(0, 0.25 * self.box.height)._replace(left=0, right=self.page.box.right)
        return _clear_of_ink(self.page, with_margins(self.box), self.framing.widening)

    def view(self, number: int) -> np.ndarray:
        if number not in self._views:
            self._views[number] = self._cut_out(number)
        return self._views[number]

    def _cut_out(self, view: int) -> np.ndarray:
        frame = self.frame.grown(0.24 * view * self.frame.height, 0.08 * view * self.frame.height)
        if not self.framing.whole_width:
            frame = frame._replace(left=max(frame.left, self.walls[0]), right=min(frame.right, self.walls[1]))
        line = normalize_line(self.page.crop(frame, crop_scale(self.frame.height)), self.framing.stretches[view])
        return without_wide_gaps(line, self.framing.widest_gap) if self.framing.widest_gap else line


class CroppedRow(Row):
    """An input that is already the crop of one field."""

    @classmethod
    def of(cls, image: np.ndarray, framing: Framing) -> "CroppedRow":
        top, bottom = _rows_with_writing(image)
        return cls(Page.whole(image), Box(0, top, image.shape[1], bottom), framing)

    @cached_property
    def frame(self) -> Box:
        return self.box

    def _cut_out(self, view: int) -> np.ndarray:
        return normalize_line(self.page.image[int(self.box.top) : int(self.box.bottom)], self.framing.stretches[view])


def with_margins(writing: Box) -> Box:
    """Returns the box with the bare paper around it that the recognizers are used to."""
    return writing.grown(0.3 * writing.height, 0.13 * writing.height)


def _rows_with_writing(crop: np.ndarray) -> tuple[int, int]:
    """Returns all rows, unless wide margins would make the writing too small."""
    inked = normalize_line(crop) > 0.4
    rules = np.flatnonzero(inked.mean(1) > 0.7)
    if len(rules) and np.ptp(rules) > LINE_HEIGHT / 2:  # a box, whose sides are no writing either
        inked[:, inked[rules[0] : rules[-1]].mean(0) > 0.9] = False
    inked[rules] = False
    if inked.any():
        top, bottom = np.quantile(np.nonzero(inked)[0], [0.005, 0.995]) + np.array([0, 1])
        if _LOWEST_WRITING <= bottom - top < _LOOSELY_CROPPED:
            margin, scale = 0.22 * (bottom - top), len(crop) / LINE_HEIGHT
            return max(math.floor((top - margin) * scale), 0), min(math.ceil((bottom + margin) * scale), len(crop))
    return 0, len(crop)


def _clear_of_ink(page: Page, box: Box, furthest: float) -> Box:
    """Moves each side outwards until it cuts no writing: a clipped amount would still parse."""
    reach = round(furthest * LINE_HEIGHT)
    scale = LINE_HEIGHT / box.height
    ink = darkness(page.crop(box.grown(reach / scale, 0), scale))
    written = ink > 0.4 * quantiles(ink[:, reach - 1 : -reach + 1], 0.985)[0]
    written &= written.mean(1, keepdims=True) < 0.55  # rules run on regardless
    clear = np.convolve(written[LINE_HEIGHT // 6 : -LINE_HEIGHT // 6].sum(0), np.ones(_WIDEST_GAP), "same") < 2
    # With no gap in reach, argmax leaves the side where it was.
    left, right = int(np.argmax(clear[reach::-1])), int(np.argmax(clear[-reach:]))
    return box._replace(left=box.left - left / scale, right=box.right + right / scale)
