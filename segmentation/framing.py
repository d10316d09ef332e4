"""Cuts a row of a field out of the page, as the line that the recognizers read."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from checkreader.segmentation.box import Box
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.line import LINE_HEIGHT, crop_scale, normalize_line, quantiles, without_wide_gaps
from checkreader.segmentation.page import Page
from checkreader.segmentation.pitch import at_pitch
from checkreader.segmentation.writing import normalize_writing

_LATER_VIEWS = ((1, 1), (1.25, 0.9))  # a stretch and a size
_WIDEST_GAP = 11  # between the digits of one amount or the letters of one word, in columns of a line
# Heights of writing, in rows of a line.
_LOWEST_WRITING, _LOOSELY_CROPPED = 5, 24


@dataclass(frozen=True)
class Framing:
    """How a kind of field is cut out of the page."""

    stretch: float = 1  # of a row's first view, which goes by its box
    size: float = 1  # of the later views, which go by its writing
    pitch: float | None = None  # in columns of a line, if the print has a fixed one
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
        frame = with_margins(self.box)
        frame = _clear_of_ink(self.page, frame, self.framing.widening) if self.framing.widening else frame
        return frame._replace(left=max(frame.left, self.walls[0]), right=min(frame.right, self.walls[1]))

    @property
    def cuts_no_ink(self) -> bool:
        """Whether its box holds all of the writing, with the usual margins."""
        usual = with_margins(self.box).grown(0.15 * self.box.height, 0)
        return usual.left <= self.frame.left and self.frame.right <= usual.right

    def view(self, number: int) -> np.ndarray:
        if number not in self._views:
            self._views[number] = self._cut_out(number)
        return self._views[number]

    def _cut_out(self, view: int) -> np.ndarray:
        if view:
            stretch, size = _LATER_VIEWS[view - 1]
            return normalize_writing(self.crop, stretch, size * self.framing.size)
        return without_wide_gaps(self.line, self.framing.widest_gap) if self.framing.widest_gap else self.line

    @cached_property
    def line(self) -> np.ndarray:
        """The first view, before any gap is cut out."""
        return normalize_line(self.crop, self.framing.stretch)

    @cached_property
    def crop(self) -> np.ndarray:
        return at_pitch(self._pixels(), self.framing.pitch) if self.framing.pitch else self._pixels()

    def _pixels(self) -> np.ndarray:
        return self.page.crop(self.frame, crop_scale(self.frame.height), sharp=self.frame.height < LINE_HEIGHT)


class CroppedRow(Row):
    """An input that is already the crop of one field."""

    @classmethod
    def of(cls, image: np.ndarray, framing: Framing) -> "CroppedRow":
        top, bottom = _rows_with_writing(image)
        return cls(Page.whole(image), Box(0, top, image.shape[1], bottom), framing)

    @cached_property
    def frame(self) -> Box:
        return self.box

    def _pixels(self) -> np.ndarray:
        return self.page.image[int(self.box.top) : int(self.box.bottom)]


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
