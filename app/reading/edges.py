"""Where the check around an anchor ends. Each side has a row of possible places, and a learned score for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from checkreader.app.reading.anchors import Anchor
from checkreader.app.reading.picture_lines import LinesInView, PlacedLine
from checkreader.recognizer.scorer import Scorer
from checkreader.segmentation.box import Box
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.line import quantiles
from checkreader.segmentation.page import Page, levelled_at

EDGE_FEATURES = 53
LEFT, TOP, RIGHT, BOTTOM = range(4)  # as in a box
# All lengths are in inches. These are the nearest and the furthest place of each side, from that side of the anchor.
_AROUND_MICR = ((0.04, 3.6), (1.7, 4.1), (0.04, 6.5), (0.04, 0.7))
_AROUND_WORDS = ((0.04, 4), (0.2, 2.8), (0.04, 7.5), (0.5, 2.8))
_STEP, _MARGIN, _DPI = 0.04, 0.03, 60
_BESIDE_ANCHOR = (0.3, 1.5)  # the columns in which the top and the bottom are looked for
_BANDS = np.array([-0.6, -0.25, -0.08, 0, 0.08, 0.25, 0.6, 2])  # from a place outwards
_INK, _RULE = 0.15, 0.6
_OTHER_PLACE, _LEAST_SECOND_TOP = 0.25, 0.12


class Places(NamedTuple):
    """The choices for one side."""

    positions: np.ndarray  # in pixels of the view
    features: np.ndarray


@dataclass(frozen=True, eq=False)
class Surroundings:
    """An anchor, in a view in which its check is level."""

    anchor: Anchor
    view: Page
    seen: LinesInView

    @classmethod
    def of(cls, anchor: Anchor, view: Page, lines: Sequence[PlacedLine]) -> "Surroundings":
        window = anchor.box.grown(anchor.inch, anchor.inch / 4)._replace(top=anchor.box.top - 1.7 * anchor.inch)
        level = levelled_at(view, window, anchor.box.corners.mean(0))
        return cls(anchor, level, LinesInView.of(lines, level))

    @property
    def first_box(self) -> Box:
        box, (left, right) = self.anchor.box, np.multiply(_BESIDE_ANCHOR, self.anchor.inch)
        return box._replace(left=box.left - left, right=box.right + right)

    def outlines(self, scorer: Scorer) -> list[tuple[Page, float]]:
        """Returns the likeliest one or two views of the anchor's check, each with the probability of its top."""
        (bottom, _), *_ = self._likeliest(scorer, self.first_box, BOTTOM)
        found = []
        for top, probability in self._likeliest(scorer, self.first_box, TOP):
            box = self.first_box._replace(top=top, bottom=bottom)
            box = box._replace(left=self._likeliest(scorer, box, LEFT)[0][0])
            box = box._replace(right=self._likeliest(scorer, box, RIGHT)[0][0])
            found.append((self.view.within(box.grown(*2 * [_MARGIN * self.anchor.inch])), probability))
        return found

    def places(self, box: Box, side: int) -> Places:
        """`box` has the other sides, as far as they are known."""
        anchor, axis, outwards = self.anchor, side % 2, 1 if side >= RIGHT else -1
        start, across = anchor.box[side], (box[1 - axis], box[3 - axis])
        to_rim = max(outwards * (self.view.box[side] - start) / anchor.inch, 0)
        reach = np.unique(np.arange(*self._reaches[side], _STEP).clip(max=to_rim))
        span = reach + abs(start - box[(side + 2) % 4]) / anchor.inch
        of_place = [
            *(np.full_like(reach, each) for each in (*(np.arange(4) == side), anchor.is_micr)),
            *(np.exp(-(((reach - usual) / 0.3) ** 2)) for usual in (0, 0.3, 2.4, 2.75, 3.1, 3.4)),
            *(np.exp(-(((span - usual) / 0.6) ** 2)) * (side == RIGHT) for usual in (6, 7.2, 8.4)),
            *(reach / 4, span / 8, np.exp(-(to_rim - reach) / 0.02), np.exp(-(to_rim - reach) / 0.4)),
        ]
        profiles, boxes = self._profiles(axis, across), self.seen.boxes
        pixels = outwards * ((self._window[axis] - start) / anchor.inch + (np.arange(profiles.shape[1]) + 0.5) / _DPI)
        beside = (boxes[:, 3 - axis] > across[0]) & (boxes[:, 1 - axis] < across[1]) & (abs(self.seen.headings) > 0.9)
        lines = np.sort(outwards * (boxes[beside, axis::2] - start) / anchor.inch, 1)
        features = [
            *of_place,
            *_of_pixels(reach, pixels[::outwards], profiles[:, ::outwards]),
            *_of_lines(reach, lines, self._marks[beside]),
        ]
        return Places(start + outwards * anchor.inch * reach, np.stack(features, 1).astype(np.float32))

    def _likeliest(self, scorer: Scorer, box: Box, side: int) -> list[tuple[float, float]]:
        """Returns the best place with the probability of those near it, and another if that is likely too."""
        positions, features = self.places(box, side)
        probabilities = scorer.score(features)[:, 0].softmax(0).numpy()
        distances = np.abs(positions[:, None] - positions) / self.anchor.inch
        smoothed = np.exp(-((distances / (2 * _STEP)) ** 2)) @ probabilities
        best = smoothed.argmax()
        other = np.where(distances[best] > 2 * _OTHER_PLACE, smoothed, 0).argmax()
        found = [
            (float(positions[each]), float((distances[each] < _OTHER_PLACE) @ probabilities)) for each in (best, other)
        ]
        return found[: 1 + bool(distances[best, other] > 2 * _OTHER_PLACE and found[1][1] > _LEAST_SECOND_TOP)]

    @property
    def _reaches(self) -> tuple[tuple[float, float], ...]:
        return _AROUND_MICR if self.anchor.is_micr else _AROUND_WORDS

    @cached_property
    def _window(self) -> Box:
        """What is looked at: a little more than the furthest places, as far as the picture reaches."""
        far = self.anchor.box + (np.array(self._reaches)[:, 1] + _BANDS[-2]) * self.anchor.inch * (-1, -1, 1, 1)
        return Box(*np.maximum(far[:2], 0), *np.minimum(far[2:], self.view.box[2:])).joined(self.anchor.box)

    @cached_property
    def _maps(self) -> tuple[np.ndarray, np.ndarray]:
        grey = self.view.crop(self._window, _DPI / self.anchor.inch)
        return grey / np.float32(max(*quantiles(grey, 0.9), 32)), darkness(grey)

    def _profiles(self, axis: int, across: tuple[float, float]) -> np.ndarray:
        """Returns the share of ink, the paper's tone and grain, and whether there is a rule, along the axis."""
        grey, dark = (each if axis else each.T for each in self._maps)
        first, last = (round((edge - self._window[1 - axis]) * _DPI / self.anchor.inch) for edge in across)
        first = min(max(first, 0), grey.shape[1] - 1)
        grey, dark = (each[:, first : max(last, first + 1) : 3] for each in (grey, dark))
        ink = np.ascontiguousarray(dark > _INK, np.uint8)
        ruled = cv2.dilate(ink, np.ones((3, 1), np.uint8)).mean(1) > _RULE
        return np.stack([ink.mean(1), np.median(grey, 1), np.median(dark, 1), ruled])

    @cached_property
    def _marks(self) -> np.ndarray:
        """Whether each line is one at all, speaks for a check, for a stub, is by hand, a MICR line or a date."""
        groups = (["line"], ["words", "order", "currency", "bank"], ["stub", "coupon"], ["by_hand"], ["micr"], ["date"])
        return np.stack([self.seen.having(*marks).max(1) for marks in groups], 1)


def _of_pixels(reach: np.ndarray, pixels: np.ndarray, profiles: np.ndarray) -> list[np.ndarray]:
    """Returns 16 features, from the means of the profiles in the bands to each side of a place."""
    sums = (np.interp(reach + _BANDS[:, None], pixels + 0.5 / _DPI, each.cumsum() / _DPI) for each in profiles)
    ink, tone, grain, ruled = (np.diff(each, axis=0) / np.diff(_BANDS)[:, None] for each in sums)
    is_seen = reach + _BANDS[4:7, None] < pixels[-1]
    steps = [np.sqrt(np.abs(each[2::-1] - each[3:6])) * is_seen for each in (tone, grain)]
    return [*2 * np.sqrt(ink.clip(0)), *2 * steps[0], *3 * steps[1][1:], *np.sqrt(ruled[1:5].clip(0))]


def _of_lines(reach: np.ndarray, lines: np.ndarray, marks: np.ndarray) -> list[np.ndarray]:
    """Returns 19 features, from the lines that a place would cut, take in and leave out."""
    near, far = lines.T[:, None] - reach[:, None]
    is_cut, is_left_out, is_taken = (near < 0) & (far > 0), near >= 0, (far <= 0) & (lines[:, 0] > 0)
    return [
        np.log1p(is_cut.sum(1)),
        np.exp(-np.min(-far, 1, where=far <= 0, initial=9) / 0.3),
        np.exp(-np.min(near, 1, where=is_left_out, initial=9) / 0.3),
        *np.log1p(is_taken @ marks[:, 1:]).T,
        *np.log1p((is_taken & (far > -0.5)) @ marks[:, :4]).T,
        *np.log1p((is_left_out & (near < 0.8)) @ marks).T,
        np.log1p(is_left_out @ marks[:, 0]) / 2,
    ]
