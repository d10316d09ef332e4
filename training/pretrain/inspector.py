"""The inspector learns from a stock of generated checks, to which new mishaps happen at every step."""

from functools import lru_cache

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, max_pool2d, softplus

from checkreader.segmentation.inspector import DETECTIONS, LETTERS, SIZE, Inspector, strongest
from checkreader.segmentation.page_network import CELL
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.stream import Stream
from checkreader.training.synth.mishaps import Mishaps, Stock, draw_mishaps
from checkreader.training.synth.plates import draw_plates
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import draw_sheet

_BATCH, _NEW_IN_A_BATCH = 8, 4  # drawing a picture costs twice as much as learning from it
_CELLS = (SIZE[0] // CELL, SIZE[1] // CELL)
_DOTS_PER_CELL = 4
_PICTURES_PER_CHECK, _PICTURES_PER_PAGE, _IN_USE, _FIRST_CHECKS = 10, 150, 1500, 150
_WEIGHTS = {"covered": 2.5, "cancelled": 2, "second_slip": 2, "overprint": 0.7, "pantograph": 0.3}
_IMPORTANCE = torch.tensor([_WEIGHTS.get(name, 0.5) for name in DETECTIONS])
_AMOUNTS, _BESIDE_AN_AMOUNT = ("figures", "place_for_words"), np.ones((1, 9), np.uint8)  # the latter in cells
_FEWEST_CELLS = 12  # of a detection in a picture, on average: a rare detection must not count for more than that
_COVERED, _CANCELLED = DETECTIONS.index("covered"), DETECTIONS.index("cancelled")


def inspector_task(inspector: Inspector, library: Library, seed: int) -> Task:
    checks = Stream(lambda rng: draw_plates(library, rng), (seed, "plates"), memory=_IN_USE)
    pages = Stream(
        lambda rng: draw_sheet(library, rng, rng.choice(["other", "stub", "stub", "back"]), 600),
        (seed, "pages"),
        memory=200,
    )

    @lru_cache(2 * _IN_USE)
    def picture(number: int) -> tuple[np.ndarray, ...]:
        rng = Rng(seed, "mishaps", number)
        stock = Stock(
            library,
            lambda: checks.recent(_FIRST_CHECKS + number // _PICTURES_PER_CHECK, rng),
            lambda: pages.recent(1 + number // _PICTURES_PER_PAGE, rng),
        )
        sample = draw_mishaps(stock, rng)
        return sample.image, *(part.astype(np.float16) for part in _targets(sample))

    def loss(step: int) -> Tensor:
        rng, first = Rng(seed, "inspector step", step), step * _NEW_IN_A_BATCH
        earlier = (rng.randint(max(first - _IN_USE, 0), first + _BATCH) for _ in range(_BATCH - _NEW_IN_A_BATCH))
        images, *targets = zip(*map(picture, (*range(first, first + _NEW_IN_A_BATCH), *earlier)), strict=True)
        return _loss(inspector.maps(images), *(torch.from_numpy(np.stack(part)).float() for part in targets))

    return Task(inspector, loss)


def _targets(sample: Mishaps) -> tuple[np.ndarray, ...]:
    """Returns each detection's and letter's share of each cell, whether it counts, and where the amounts are."""

    def share(name: str) -> np.ndarray:
        dots = np.zeros((_CELLS[1] * _DOTS_PER_CELL, _CELLS[0] * _DOTS_PER_CELL), np.float32)
        for outline in sample.outlines.get(name, ()):
            cv2.fillPoly(dots, [np.rint(outline * dots.shape[::-1] - 0.5).astype(np.int32)], 1)
        return cv2.resize(dots, _CELLS, interpolation=cv2.INTER_AREA)

    detections = np.stack([share(name) for name in DETECTIONS])
    detections[DETECTIONS.index("second_slip")] *= 1 - share("upper_slip")
    counts = np.stack([np.full(detections.shape[1:], name not in sample.unknown, np.float32) for name in DETECTIONS])
    counts[_COVERED] *= share("unseen") <= detections[_COVERED]
    in_view = (1 - detections[_COVERED]) * counts[_COVERED]
    counts[_CANCELLED] *= (detections[_CANCELLED] * in_view).sum() >= 0.7 * detections[_CANCELLED].sum()
    amounts = np.stack([cv2.dilate(share(name), _BESIDE_AN_AMOUNT) > 0.4 for name in _AMOUNTS])
    return detections, counts, np.stack([share(letter) for letter in LETTERS]) * in_view, amounts


def _loss(maps: Tensor, detections: Tensor, counts: Tensor, letters: Tensor, amounts: Tensor) -> Tensor:
    """The sum of the losses of each cell, of each picture as a whole, of its amounts, and of the letters in stamps."""
    logits, known = maps[:, : len(DETECTIONS)], counts.amax((2, 3))
    cells = binary_cross_entropy_with_logits(logits, detections, counts, reduction="none").sum((0, 2, 3))
    cells = cells / ((detections * counts).sum((0, 2, 3)) + _FEWEST_CELLS * len(maps))
    # A cover counts by where it is, so any alarm away from one is false.
    near = max_pool2d(torch.maximum(detections, 1 - counts)[:, _COVERED], 5, 1, 2) > 0
    false_alarms = softplus(strongest(logits[:, _COVERED].masked_fill(near, -20))).mean()
    is_there = (detections.amax((2, 3)) > 0.3).float()
    pictures = binary_cross_entropy_with_logits(strongest(logits), is_there, known, reduction="none").mean(0)
    spelling = -(maps[:, len(DETECTIONS) :].log_softmax(1) * letters).sum() / (
        letters.sum() + _FEWEST_CELLS * len(maps)
    )
    at_amounts = _loss_at_amounts(logits[:, _COVERED], detections[:, _COVERED], near, amounts > 0) * known[:, _COVERED]
    return (cells + 0.5 * pictures) @ _IMPORTANCE + 0.3 * false_alarms + 2.5 * at_amounts.mean() + spelling


def _loss_at_amounts(logits: Tensor, covered: Tensor, near: Tensor, amounts: Tensor) -> Tensor:
    """Returns each picture's loss on whether its figures and its words are covered: a small cover counts in full."""
    seen = strongest(logits[:, None].masked_fill(~amounts, -20))
    is_covered, is_clear = (covered[:, None] * amounts).sum((2, 3)) > 4, ~(near[:, None] & amounts).any((2, 3))
    return (softplus(-seen) * is_covered + softplus(seen) * is_clear).mean(1)
