"""The line detector learns from the rows of text that the generator records."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from checkreader.segmentation.box import Box
from checkreader.segmentation.detector import ABOVE, BELOW, BY_HAND, CELL, CORE, CORE_INSET, Detector, detector_view
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.stream import Stream
from checkreader.training.synth.checks import filled_form, printed_sheet
from checkreader.training.synth.form import Form, Writing
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.paper import any_paper, scanned
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.text_pages import text_page

_BATCH, _WIDTH, _HEIGHT = 10, 288, 160
_PAGE_WIDTH = 900
_CORE_HEIGHT = 0.36  # of a line's
# A wider gap, in heights of the line, ends it. The field graph can join two lines, but cannot always part one.
_WIDEST_GAP_BY_HAND, _WIDEST_GAP_IN_PRINT = 1.2, 1.7
_UNBROKEN = ("signature", "date", "date_guide")


class LinedPage(NamedTuple):
    image: np.ndarray
    lines: np.ndarray  # rows of left, top, right, bottom, and 1 if by hand


def detector_task(detector: Detector, library: Library, seed: int) -> Task:
    def draw(rng: Rng) -> LinedPage:
        return lined_page(text_page(library, rng) if rng.chance(0.45) else filled_form(library, rng)[0])

    stream = Stream(draw, (seed, "detector"), uses=30, memory=500)

    def loss(step: int) -> Tensor:
        rng = Rng(seed, "detector step", step)
        views, targets = zip(*(_excerpt(page, rng) for page in stream.batch(step, _BATCH)), strict=True)
        return _loss(detector.maps(views), torch.from_numpy(np.stack(targets)))

    return Task(detector, loss)


def lined_page(form: Form) -> LinedPage:
    """Returns the form as it is scanned and then reduced, with its edges in view."""
    rng, dpi, finer = form.rng, _PAGE_WIDTH / form.width, form.rng.uniform(1, 1.5)
    sheet, margin = printed_sheet(form, dpi * finer, rng.chance(0.3), rng.chance(0.35)), round(12 * finer)
    page = any_paper(rng, sheet.shape[0] + 2 * margin, sheet.shape[1] + 2 * margin) * rng.choice([1, rng.random()])
    page[margin:-margin, margin:-margin] = sheet
    image = scanned(page, rng, blur=min(dpi * finer / 150, 1))
    image = cv2.resize(image, None, fx=1 / finer, fy=1 / finer, interpolation=cv2.INTER_AREA)
    guide = Ink.together(each.ink for each in form.writing if each.region == "date_guide")
    rows = [each for each in form.writing if each.region != "date_guide"]
    rows += [Writing(guide, False, "date_guide")] if guide else []
    lines = [(*np.multiply(box, dpi) + margin / finer, row.by_hand) for row in rows for box in _lines_of(row)]
    return LinedPage(image, np.array(lines, np.float32).reshape(-1, 5))


def _lines_of(row: Writing) -> list[Box]:
    letters = sorted(Box.around(mark.points) for mark in row.ink.marks if mark.text.strip() and len(mark.points))
    if row.region in _UNBROKEN or not letters:
        return [row.ink.bounds]
    widest = (_WIDEST_GAP_BY_HAND if row.by_hand else _WIDEST_GAP_IN_PRINT) * max(each.height for each in letters)
    lines = letters[:1]
    for letter in letters[1:]:
        if letter.left - lines[-1].right > widest:
            lines.append(letter)
        else:
            lines[-1] = lines[-1].joined(letter)
    return lines


def _excerpt(page: LinedPage, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Returns a part of the page at another scale, slope and contrast, and its targets."""
    height, width = page.image.shape
    centre = rng.uniform(0.1, 0.9) * width, rng.uniform(0.12, 0.88) * height
    scale = rng.log_uniform(0.85, 1.3) if rng.chance(0.85) else rng.uniform(1.3, 2.4)
    view = cv2.getRotationMatrix2D(centre, rng.gauss(0, 0.8), scale)
    view[0] *= rng.log_uniform(0.85, 1.15)
    view[:, 2] += np.array([_WIDTH, _HEIGHT]) / 2 - view @ (*centre, 1)
    image = cv2.warpAffine(page.image, view, (_WIDTH, _HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    if rng.chance(0.25):
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 1))
    darkest = rng.choice([0, rng.uniform(0, 0.45)])
    tones = 255 * rng.uniform(0.6, 1) * (darkest + (1 - darkest) * np.linspace(0, 1, 256) ** rng.log_uniform(0.6, 1.8))
    return detector_view(cv2.LUT(image, tones.astype(np.uint8))), _targets(page.lines, view)


def _targets(lines: np.ndarray, view: np.ndarray) -> np.ndarray:
    """Returns the maps that the detector should give for the page's lines as `view` shows them."""
    targets = np.zeros((4, _HEIGHT // CELL, _WIDTH // CELL), np.float32)
    cells = CELL * (np.indices(targets.shape[1:], np.float32)[::-1] + 0.5)
    back = cv2.invertAffineTransform(view).astype(np.float32)
    x, y = np.tensordot(back[:, :2], cells, 1) + back[:, 2, None, None]
    scale = float(view[1, 1])
    seen = (lines[:, 0] < x.max()) & (lines[:, 2] > x.min()) & (lines[:, 1] < y.max()) & (lines[:, 3] > y.min())
    for left, top, right, bottom, by_hand in lines[seen].tolist():
        inset = min(CORE_INSET * (bottom - top), (right - left) / 4)
        across = np.minimum(x - left, right - x) - inset
        down = max(_CORE_HEIGHT * (bottom - top), 2.4 / scale) / 2 - np.abs(y - (top + bottom) / 2)
        core = np.clip(0.5 + np.minimum(across, down) * scale / CELL, 0, 1)
        own = core > targets[CORE]
        targets[CORE, own], targets[BY_HAND, own] = core[own], by_hand
        targets[ABOVE, own] = np.log(np.maximum(scale * (y[own] - top), 1))
        targets[BELOW, own] = np.log(np.maximum(scale * (bottom - y[own]), 1))
    return targets


def _loss(maps: Tensor, targets: Tensor) -> Tensor:
    core, cells = targets[:, CORE], targets[:, CORE].sum() + 100
    presence = binary_cross_entropy_with_logits(maps[:, CORE], core, 1 + core / 2, reduction="sum")
    edges = (maps[:, ABOVE : BELOW + 1] - targets[:, ABOVE : BELOW + 1]).abs().sum(1)
    hand = binary_cross_entropy_with_logits(maps[:, BY_HAND], targets[:, BY_HAND], reduction="none")
    return (presence + (core * (1.5 * edges + 0.3 * hand)).sum()) / cells
