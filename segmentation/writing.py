"""Normalizes a line by its writing and not by its box: to one size, one slant and one pitch."""

from typing import NamedTuple

import cv2
import numpy as np

from checkreader.segmentation.line import LINE_HEIGHT, MAX_LINE_WIDTH, ink_of, normalize_line, resize, without_wide_gaps

# In rows and columns of a line: the ink's standard deviation about its middle, and the step from stroke to stroke.
_SPREAD, _PITCH = 6.7, 11.5
_LEAST_SIZE, _MOST_SIZE, _LEAST_STRETCH, _MOST_STRETCH, _MOST_SLANT = 0.45, 2.5, 0.6, 1.6, 0.8
_FAINTEST_STROKE, _LEAST_INK = 0.35, 12
SIZE_OF_FIGURES = 1.15  # they have no tall letters to leave room for
_RULE = np.ones((1, 45), np.uint8)
_WIDEST_GAP, _MARGIN = 40, 6


class Writing(NamedTuple):
    middle: float  # the row about which the ink lies
    size: float  # the factor that brings its spread to the usual one
    slant: float  # columns to the right for each row up
    stretch: float  # the factor that then brings its pitch to the usual one


def measure_writing(line: np.ndarray) -> Writing:
    ink = np.clip(line - _FAINTEST_STROKE, 0, 0.4) / 0.4
    rules = cv2.morphologyEx(cv2.dilate(ink, np.ones((2, 1), np.uint8)), cv2.MORPH_OPEN, _RULE)
    ink = np.clip(ink - 2 * rules, 0, 1)
    # Only upright edges count, so that neither a filler stroke nor a broad pen moves the measures.
    edges = np.abs(np.diff(ink, axis=1))
    profile, rows = edges.sum(1), np.arange(len(line))
    if profile.sum() < _LEAST_INK:
        return Writing(len(line) / 2, 1, 0, 1)
    weights = profile**1.5  # the tails of the lines above and below count for little
    middle = float(np.average(rows, weights=weights))
    spread = 1.12 * float(np.sqrt(np.average((rows - middle) ** 2, weights=weights)))
    size = min(max(_SPREAD / max(spread, 1), _LEAST_SIZE), _MOST_SIZE)

    soft = cv2.GaussianBlur(ink, (0, 0), 1)
    across, down = cv2.Sobel(soft, cv2.CV_32F, 1, 0), cv2.Sobel(soft, cv2.CV_32F, 0, 1)
    upright = np.abs(across) > 0.6 * np.abs(down)
    slant = float((across * down)[upright].sum() / max(np.square(across[upright]).sum(), 1e-3))

    strokes = np.average(profile, weights=weights) / 2
    written = cv2.dilate((edges.max(0) > 0.2).astype(np.uint8)[None], np.ones((1, round(2 * spread) + 1), np.uint8))
    stretch = (_PITCH * strokes / (size * max(written.sum(), 1))) ** 0.7
    return Writing(
        middle + 0.5,
        size,
        min(max(1.2 * slant, -_MOST_SLANT), _MOST_SLANT),
        min(max(float(stretch), _LEAST_STRETCH), _MOST_STRETCH),
    )


def normalize_writing(crop: np.ndarray, stretch: float = 1, size: float = 1) -> np.ndarray:
    """Returns a grey crop as an upright line without wide gaps. `stretch` and `size` give other views of it."""
    writing, coarse = measure_writing(normalize_line(crop)), LINE_HEIGHT / len(crop)
    down = size * writing.size * coarse
    across = min(down * stretch * writing.stretch, MAX_LINE_WIDTH / crop.shape[1])
    shape = max(round(crop.shape[1] * across), 8), max(round(len(crop) * down), 8)
    line = ink_of(resize(crop, *shape))
    slant, middle = writing.slant * across / down, writing.middle * size * writing.size
    room = round(abs(slant) * LINE_HEIGHT / 2) + _MARGIN
    upright = np.array([[1, slant, room - slant * middle], [0, 1, LINE_HEIGHT / 2 - middle]])
    return without_wide_gaps(cv2.warpAffine(line, upright, (shape[0] + 2 * room, LINE_HEIGHT)), _WIDEST_GAP)
