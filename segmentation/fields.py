"""From the locator's proposals to a field graph, whose paths are the crops that may hold a field."""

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
# Each proposal is cropped with these margins (sideways, upwards), in heights of its box.
_MARGINS = ((0.3, 0.14), (0.7, 0.3))
_FURTHEST_WIDENING = 2.0
_WIDEST_GAP = 11  # between the digits of one amount, in columns of a line


@dataclass(frozen=True)
class FieldCandidate:
    polygon: np.ndarray  # in pixels of the input
    line: np.ndarray


@dataclass(frozen=True)
class FieldGraph:
    """Each path is one arc: label `i + 1` for candidate `i`, and one more label for "the page has no such field"."""

    graph: Graph
    candidates: list[FieldCandidate]


def locate_field(page: Page, maps: Tensor, region: str) -> FieldGraph:
    proposals = propose(maps, region, page.box, _MOST_PROPOSALS)
    candidates, scores = [], []
    for box, logit in proposals:
        if logit > proposals[0].logit - _PROPOSAL_BEAM:
            for sideways, upwards in _MARGINS:
                crop = _clear_of_ink(page, box.grown(sideways * box.height, upwards * box.height))
                pixels = page.crop(crop, scale=min(2 * LINE_HEIGHT / crop.height, max(LINE_HEIGHT / crop.height, 1)))
                candidates.append(FieldCandidate(page.polygon(crop), normalize_line(pixels)))
                scores.append(logit - np.log(len(_MARGINS)))
    return _field_graph(candidates, torch.stack([*scores, torch.tensor(0.0)]))


def whole_image_as_field(image: np.ndarray) -> FieldGraph:
    """For an input that is already the crop of one field."""
    candidate = FieldCandidate(Page.whole(image).box.corners, normalize_line(image))
    return _field_graph([candidate], torch.tensor([0, -np.inf]))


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
