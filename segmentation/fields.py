"""From the locator's proposals to a field graph, whose paths are the crops that may hold a field."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from checkreader.gtn import Graph
from checkreader.segmentation.box import Box
from checkreader.segmentation.line import LINE_HEIGHT, darkness, normalize_line
from checkreader.segmentation.locator import propose
from checkreader.segmentation.page import Page

_MOST_PROPOSALS = 2
_PROPOSAL_BEAM = 4.0
_STRETCH = 1.25
_FURTHEST_WIDENING = 2.0
_WIDEST_GAP = 11  # between the digits of one amount, in columns of a line
# Heights of writing, in rows of a line.
_LOWEST_WRITING, _LOOSELY_CROPPED = 5, 24


@dataclass(frozen=True)
class FieldCandidate:
    polygon: np.ndarray  # in pixels of the input
    line: np.ndarray
    second_look: np.ndarray  # the line again, stretched so that small and crowded figures stand apart


@dataclass(frozen=True)
class FieldGraph:
    """Each path is one arc: label `i + 1` for candidate `i`, and one more label for "the page has no such field"."""

    graph: Graph
    candidates: list[FieldCandidate]


def locate_field(page: Page, maps: Tensor, region: str) -> FieldGraph:
    proposals = propose(maps, region, page.box, _MOST_PROPOSALS)
    proposals = [proposal for proposal in proposals if proposal.logit > proposals[0].logit - _PROPOSAL_BEAM]
    scores = torch.stack([*(logit for _, logit in proposals), torch.tensor(0.0)])
    return _field_graph([_candidate(page, box) for box, _ in proposals], scores)


def whole_image_as_field(image: np.ndarray) -> FieldGraph:
    """For an input that is already the crop of one field."""
    top, bottom = _rows_with_writing(image)
    lines = normalize_line(image[top:bottom]), normalize_line(image[top:bottom], _STRETCH)
    candidate = FieldCandidate(Box(0, top, image.shape[1], bottom).corners, *lines)
    return _field_graph([candidate], torch.tensor([0, -np.inf]))


def _rows_with_writing(crop: np.ndarray) -> tuple[int, int]:
    """All rows, unless wide margins would make the writing too small. Columns stay: a clipped amount still parses."""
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


def _candidate(page: Page, box: Box) -> FieldCandidate:
    tight = _clear_of_ink(page, box.grown(0.3 * box.height, 0.13 * box.height))
    loose = tight.grown(0.3 * box.height, 0.1 * box.height)
    scale = min(2 * LINE_HEIGHT / tight.height, max(LINE_HEIGHT / tight.height, 1))
    lines = normalize_line(page.crop(tight, scale)), normalize_line(page.crop(loose, scale), _STRETCH)
    return FieldCandidate(page.polygon(tight), *lines)


def _field_graph(candidates: list[FieldCandidate], scores: Tensor) -> FieldGraph:
    arcs = [(0, 1, number) for number in range(1, len(scores) + 1)]
    return FieldGraph(Graph.from_arcs(arcs, [1], scores.log_softmax(0)), candidates)


def _clear_of_ink(page: Page, box: Box) -> Box:
    """Moves each side outwards until it cuts no writing: a clipped amount would still parse."""
    reach = round(_FURTHEST_WIDENING * LINE_HEIGHT)
    scale = LINE_HEIGHT / box.height
    ink = darkness(page.crop(box.grown(reach / scale, 0), scale))
    written = ink > 0.4 * np.quantile(ink[:, reach - 1 : -reach + 1], 0.985)
    written &= written.mean(1, keepdims=True) < 0.55  # rules run on regardless
    clear = np.convolve(written[LINE_HEIGHT // 6 : -LINE_HEIGHT // 6].sum(0), np.ones(_WIDEST_GAP), "same") < 2
    # With no gap in reach, argmax leaves the side where it was.
    left, right = int(np.argmax(clear[reach::-1])), int(np.argmax(clear[-reach:]))
    return box._replace(left=box.left - left / scale, right=box.right + right / scale)
