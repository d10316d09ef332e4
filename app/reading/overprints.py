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
from checkreader.segmentation.line import crop_scale, normalize_line
from checkreader.segmentation.page import Page

_WORDS = ("VOID", "Void", "void", "VOIDED", "CANCELLED", "CANCELED", "Cancelled", "NON-NEGOTIABLE", "Non-Negotiable")
_LEAST_OVERPRINT, _MOST_OVERPRINTS = 0.4, 2
_POINTS_PER_CELL = 4
# The map gives an overprint's slope and height only roughly, so each is read in several ways.
_TURNS, _HEIGHTS = (0, -4, 4), (1.1, 1.5, 2)
_LONGEST_SCRAWL = 7  # in its heights


def cancelling_fit(text: Sweep, lines: Sequence[np.ndarray]) -> float:
    """Returns the log probability of a letter, on average, of the cancelling word that fits any of the lines best."""
    return max((_fit(swept.scores) for swept in recognize_by_sweep(text, lines)), default=-math.inf)


def overprint_views(page: Page, overprint: np.ndarray) -> Iterator[np.ndarray]:
    """Yields level lines of the largest blobs in a map of probabilities."""
    if overprint.max() < _LEAST_OVERPRINT:
        return
    fine = cv2.resize(overprint, None, fx=_POINTS_PER_CELL, fy=_POINTS_PER_CELL)
    count, blobs = cv2.connectedComponents((fine > 0.45 * fine.max()).view(np.uint8))
    masses = np.bincount(blobs.ravel(), np.maximum(fine - _LEAST_OVERPRINT, 0).ravel(), count)[1:]
    for number in np.argsort(-masses)[:_MOST_OVERPRINTS]:
        if masses[number] > 1:
            points = (np.argwhere(blobs == number + 1)[:, ::-1] + 0.5) / fine.shape[::-1] * page.box[2:]
            yield from _level_views(page, points)


def signature_views(signatures: Sequence[FieldArc]) -> Iterator[np.ndarray]:
    """Yields lines of the handwriting that is short enough to be one word."""
    for row in (arc.rows[0] for arc in signatures if arc.by_hand > 0.5):
        if row.box.width < _LONGEST_SCRAWL * row.box.height:
            for margin, stretch in ((0.13, 1), (0.3, 1.4)):
                box = row.box.grown(0.3 * row.box.height, margin * row.box.height)
                yield normalize_line(row.page.crop(box, crop_scale(row.box.height)), stretch)


def _level_views(page: Page, points: np.ndarray) -> Iterator[np.ndarray]:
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
