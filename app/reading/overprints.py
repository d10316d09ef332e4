"""Reads the stamps and scrawls that the inspector finds, and the signature, to see whether one cancels the check."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import ctc_loss

from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.recognition import recognize_by_sweep
from checkreader.recognizer.alphabet import NOTHING, encode
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.box import Box
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.framing import with_margins
from checkreader.segmentation.line import crop_scale, normalize_line
from checkreader.segmentation.page import Page

_WORDS = ("VOID", "Void", "void", "VOIDED", "CANCELLED", "CANCELED", "Cancelled", "NON-NEGOTIABLE", "Non-Negotiable")
_LEAST_OVERPRINT, _MOST_OVERPRINTS = 0.4, 2
_LEAST_MASS = 0.1  # the probability above that, summed over a blob's cells
_POINTS_PER_CELL = 4
_SEARCHED_WIDTH, _HALF_A_PATCH, _DARKEST_PATTERN = 300, (22, 10), 0.3
_LIKENESS, _FEWEST_REPEATS = 0.6, 4
_FAINTEST_PATTERN = 0.008  # as a deviation: bare paper matches bare paper anywhere
# The map gives an overprint's slope and height only roughly, so each is read in several ways.
_TURNS, _HEIGHTS = (0, -4, 4), (1.1, 1.5, 2)
_MOST_SCRAWLS, _LONGEST_SCRAWL = 2, 5.5  # the latter in its heights


def cancelling_fit(network: Sweep, lines: Sequence[np.ndarray]) -> float:
    """Returns the log probability of a letter, on average, of the cancelling word that fits any of the lines best."""
    return max((_fit(swept.scores) for swept in recognize_by_sweep(network, lines)), default=-math.inf)


def overprints(page: Page, overprint: np.ndarray) -> Iterator[np.ndarray]:
    """Yields the points, on the page, of each of the largest blobs in a map of probabilities."""
    if overprint.max() < _LEAST_OVERPRINT:
        return
    fine = cv2.resize(overprint, None, fx=_POINTS_PER_CELL, fy=_POINTS_PER_CELL)
    count, blobs = cv2.connectedComponents((fine > 0.45 * fine.max()).view(np.uint8))
    masses = np.bincount(blobs.ravel(), np.maximum(fine - _LEAST_OVERPRINT, 0).ravel(), count)[1:]
    for number in np.argsort(-masses)[:_MOST_OVERPRINTS]:
        if masses[number] > _LEAST_MASS * _POINTS_PER_CELL**2:
            yield (np.argwhere(blobs == number + 1)[:, ::-1] + 0.5) / fine.shape[::-1] * page.box[2:]


def is_repeated(page: Page, points: np.ndarray) -> bool:
    """Whether what lies there recurs all over the page, as a word in security paper does. Dark ink is left out."""
    scale = _SEARCHED_WIDTH / page.box.width
    ink = darkness(page.preview)
    ink[cv2.dilate(ink, np.ones((3, 3), np.uint8)) > _DARKEST_PATTERN] = 0
    ink = cv2.resize(ink, (_SEARCHED_WIDTH, round(scale * page.box.height)), interpolation=cv2.INTER_AREA)
    (x, y), (across, down) = (scale * np.median(points, 0)).astype(int), _HALF_A_PATCH
    patch = ink[max(y - down, 0) : y + down, max(x - across, 0) : x + across]
    if not patch.size or patch.std() < _FAINTEST_PATTERN:
        return False
    alike = cv2.matchTemplate(ink, patch, cv2.TM_CCOEFF_NORMED) > _LIKENESS
    places = cv2.connectedComponents(cv2.dilate(alike.view(np.uint8), np.ones((down, across), np.uint8)))[0] - 1
    return bool(places >= _FEWEST_REPEATS)


def signature_crops(signatures: Sequence[FieldArc]) -> list[np.ndarray]:
    """Returns those that are short enough to be one word. A neat VOID passes for print, so print counts too."""
    rows = [arc.rows[0] for arc in signatures[:_MOST_SCRAWLS]]
    short = (row for row in rows if row.box.width < _LONGEST_SCRAWL * row.box.height)
    return [row.page.crop(with_margins(row.box), crop_scale(row.box.height)) for row in short]


def level_views(page: Page, points: np.ndarray) -> Iterator[np.ndarray]:
    """Yields lines of the writing that covers the points."""
    variances, axes = np.linalg.eigh(np.cov(points.T))
    across, down = axes[:, 1] * math.copysign(1, axes[0, 1])
    half_height, half_length = np.sqrt(3 * variances.clip(1)).tolist()
    for turn in _TURNS:
        to_page = np.vstack(
            [cv2.getRotationMatrix2D((0, 0), turn - math.degrees(math.atan2(down, across)), 1), (0, 0, 1)]
        )
        to_page[:2, 2] = points.mean(0)
        level = Page(page.image, page.to_image @ to_page, page.box)
        for height in _HEIGHTS:
            box = Box(-half_length, 0, half_length, 0).grown(height * half_height, height * half_height)
            yield normalize_line(level.crop(box, crop_scale(box.height)))


def _fit(scores: Tensor) -> float:
    frames = scores.float().log_softmax(1)[:, None].expand(-1, len(_WORDS), -1)
    letters, lengths = torch.tensor(encode("".join(_WORDS))), torch.tensor(list(map(len, _WORDS)))
    losses = ctc_loss(frames, letters, torch.full_like(lengths, len(frames)), lengths, NOTHING, "none")
    return -(losses / lengths).min().item()
