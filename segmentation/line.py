"""Brings the crop of a field to the form that the recognizers read."""

import cv2
import numpy as np

from checkreader.gtn.kernels import kernel
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.shrinking import shrunk

LINE_HEIGHT = 40
MAX_LINE_WIDTH = 1600
DARKEST_INK = 1.25
MICR_STRETCH = 0.65  # E-13B is so wide that it reads as well narrowed, and sooner
# Below this contrast a crop is taken for bare paper, whose grain must not be stretched into ink.
_FAINTEST_INK = 0.12
_FAINTEST_WRITING = 0.25
_ENOUGH_FOR_QUANTILES = 2000


def resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    shrinking = height < image.shape[0]
    if shrinking and width < image.shape[1] and image.dtype == np.uint8:
        return shrunk(np.ascontiguousarray(image), width, height)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def crop_scale(height: float) -> float:
    """Returns the scale at which to cut out a line that high. Enlarging is left to `resize`, which is faster at it."""
    return min(2 * LINE_HEIGHT / height, 1)


def normalize_line(crop: np.ndarray, stretch: float = 1, widest: int = MAX_LINE_WIDTH) -> np.ndarray:
    """A grey crop as a line of fixed height, with paper at 0 and ink near 1. Grey levels survive."""
    width = round(stretch * crop.shape[1] * LINE_HEIGHT / crop.shape[0])
    return ink_of(resize(crop, min(max(width, 8), widest), LINE_HEIGHT))


def ink_of(grey: np.ndarray) -> np.ndarray:
    """Returns writing of about a line's size with paper at 0 and ink near 1."""
    dark, middle, light = quantiles(grey, 0.02, 0.5, 0.98)
    if light - middle > 2.5 * (middle - dark) + 25:  # white figures on a dark panel
        grey = 255 - grey
    ink = darkness(grey)
    grain, stroke = quantiles(ink, 0.4, 0.985)
    ink -= grain
    ink /= max(stroke - grain, _FAINTEST_INK)
    return ink.clip(0, DARKEST_INK, ink)


def without_wide_gaps(line: np.ndarray, widest: int) -> np.ndarray:
    """Returns the line with each stretch of bare paper cut down to that many columns."""
    return line[:, columns_outside_wide_gaps(line, widest)]


def columns_outside_wide_gaps(line: np.ndarray, widest: int) -> np.ndarray:
    """Returns which columns `without_wide_gaps` keeps. A blank line keeps all."""
    inked = (line.max(0) > _FAINTEST_WRITING).astype(np.uint8)
    return cv2.dilate(inked[None], np.ones((1, widest), np.uint8))[0] >= inked.max()


def quantiles(image: np.ndarray, *shares: float) -> list[float]:
    """Many times faster than numpy's, which sorts and interpolates."""
    if image.dtype == np.uint8:
        return list(_levels_at(image.ravel(), np.array(shares)).tolist())
    ordered = np.sort(image.ravel()[:: min(image.size // _ENOUGH_FOR_QUANTILES, 4) | 1])
    return [float(ordered[int(share * ordered.size)]) for share in shares]


@kernel
def _levels_at(grey: np.ndarray, shares: np.ndarray) -> np.ndarray:
    counts = np.zeros((4, 256), np.int32)  # neighbours are alike, and would wait for each other at one counter
    for pixel in range(len(grey)):
        counts[pixel & 3, grey[pixel]] += 1
    levels, below = np.zeros(len(shares)), 0
    for level in range(256):
        below += counts[0, level] + counts[1, level] + counts[2, level] + counts[3, level]
        for number in range(len(shares)):
            levels[number] += below <= int(shares[number] * len(grey))
    return levels
