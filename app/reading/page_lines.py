"""Every line of text on a page, found with no regard to its meaning and read once, cheaply."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from checkreader.app.reading.recognition import recognize_by_sweep
from checkreader.recognizer.alphabet import ACCENTS, ALPHABET, NOTHING, decode, encode
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.box import Box
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.detector import DetectedLine, Detector
from checkreader.segmentation.framing import with_margins
from checkreader.segmentation.line import LINE_HEIGHT, crop_scale, normalize_line
from checkreader.segmentation.page import Page

MOST_LINES_ON_A_SLIP = 200
_MOST_TEXT = 3000  # the widths of all lines together, each in its own heights
_DETECTED_WIDTH, _MOST_DETECTED_PIXELS = 900, 1_100_000
SQUEEZE_OF_PRINT = 0.8  # it reads as well narrowed, and sooner
LEAST_CERTAINTY = 0.6  # under it are specks and lone characters, which are no field
_WIDEST_LINE = 4000
_LONGEST_SCRAP, _LIKELY_READ = 3, 0.5  # in characters, and the probability of all of them
_HALF_A_CHARACTER = 0.45  # in heights of its line
_IS_CHARACTER = ~np.isin(range(len(ALPHABET)), [NOTHING, *encode(ACCENTS)])


@dataclass(frozen=True, eq=False)
class Line:
    box: Box
    certainty: float  # that it is text
    by_hand: float
    scores: Tensor  # of the text network, as (frame, class)

    @cached_property
    def frames(self) -> np.ndarray:
        """The frames at which the characters begin, if each frame is taken for its best class."""
        classes = self.scores.numpy().argmax(1)
        begins = _IS_CHARACTER[classes]
        begins[1:] &= classes[1:] != classes[:-1]
        return np.flatnonzero(begins)

    @cached_property
    def characters(self) -> np.ndarray:
        """The probability of each class at those frames, where there is some character."""
        scores = self.scores.numpy()[self.frames]
        scores[:, ~_IS_CHARACTER] = -np.inf
        odds = np.exp(scores - scores.max(1, keepdims=True))
        return np.asarray(odds / odds.sum(1, keepdims=True))

    @cached_property
    def text(self) -> str:
        return decode(self.characters.argmax(1).tolist())

    @cached_property
    def sureness(self) -> np.ndarray:
        """The probability of each character."""
        return np.asarray(self.characters.max(1))

    @property
    def is_scrap(self) -> bool:
        """Whether it is a few doubtful characters, which spell a code such as PHP by chance."""
        return len(self.text) <= _LONGEST_SCRAP and bool(self.sureness.prod() < _LIKELY_READ)

    def place_of(self, frame: float) -> float:
        """Returns how far across the page a frame lies."""
        return self._first_frame + frame * self._frame_width

    def box_of(self, start: int, end: int) -> Box:
        """Returns the box of its characters from `start` up to `end`."""
        places, reach = self.place_of(0) + self.frames * self._frame_width, _HALF_A_CHARACTER * self.box.height
        before, after = len(self.text[:start].rstrip()), len(self.text) - len(self.text[end:].lstrip())
        left, right = self.box.left, self.box.right
        if before:
            left = max(places[start] - reach, (places[before - 1] + places[start]) / 2)
        if after < len(self.text):
            right = min(places[end - 1] + reach, (places[end - 1] + places[after]) / 2)
        return self.box._replace(left=float(left), right=float(max(right, left + self.box.height / 4)))

    @cached_property
    def _frame_width(self) -> float:
        return with_margins(self.box).width / max(len(self.scores) - 3, 1)

    @cached_property
    def _first_frame(self) -> float:
        return with_margins(self.box).left - self._frame_width / 2


@torch.no_grad()
def lines_on_slip(detector: Detector, text: Sweep, page: Page) -> list[Line]:
    """Raises TooComplexError, before any line is read, for a page that is too crowded."""
    most = math.sqrt(_MOST_DETECTED_PIXELS / (page.box.width * page.box.height))
    found = detect_lines(detector, page, min(_DETECTED_WIDTH / page.box.width, most))
    if len(found) > MOST_LINES_ON_A_SLIP or sum(line.box.width / line.box.height for line in found) > _MOST_TEXT:
        raise TooComplexError
    return read_lines(text, page, [line for line in found if line.certainty > LEAST_CERTAINTY], SQUEEZE_OF_PRINT)


def detect_lines(detector: Detector, page: Page, scale: float) -> list[DetectedLine]:
    """Returns the lines that show at that scale, in pixels of the page."""
    view = page.preview if math.isclose(scale, page.preview_scale) else page.crop(page.box, scale, sharp=scale > 1)
    return [line._replace(box=line.box.scaled(1 / scale)) for line in detector.lines(view)]


@torch.no_grad()
def read_lines(text: Sweep, page: Page, found: Sequence[DetectedLine], squeeze_of_print: float = 1) -> list[Line]:
    crops = (
        page.crop(with_margins(line.box), crop_scale(line.box.height), line.box.height < LINE_HEIGHT) for line in found
    )
    stretches = (1 if line.by_hand > 0.5 else squeeze_of_print for line in found)
    lines = [normalize_line(*pair, _WIDEST_LINE) for pair in zip(crops, stretches, strict=True)]
    return [Line(*line, swept.scores) for line, swept in zip(found, recognize_by_sweep(text, lines), strict=True)]
