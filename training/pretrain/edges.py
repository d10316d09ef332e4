"""The scores of edges are learned from where the generator put the check around each anchor that the reader finds."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import dropout
from torch.nn.utils.rnn import pad_sequence

from checkreader.app.reading.edges import BOTTOM, LEFT, RIGHT, TOP, Surroundings
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.outlines import anchors_on, read_picture
from checkreader.segmentation.box import Box
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import Finding, Slip
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.synth.pages import PageSample, TrueSlip, draw_page
from checkreader.training.synth.rng import Rng

_PAGES, _BATCH = 1200, 12
_LAYOUTS = ("voucher", "on_letter", "statement", "flatbed", "counterfoil", "double_feed")
_TOLERANCE = 0.07  # inches


class TaughtSide(NamedTuple):
    features: Tensor  # of each place
    target: Tensor  # the probability that each should get


def edges_task(networks: Networks, library: Library, seed: int) -> Task:
    @cache
    def sides_on(number: int) -> list[TaughtSide]:
        page = draw_page(library, Rng((seed, "pages"), number))
        return taught_sides(networks, page) if page.layout in _LAYOUTS or number % 4 == 0 else []

    def loss(step: int) -> Tensor:
        rng, pages = Rng(seed, "edges step", step), min(step + 3, _PAGES)
        sides = [side for _ in range(_BATCH) for side in sides_on(rng.randrange(pages))]
        if not sides:
            return 0 * networks.edges.direct.bias.sum()
        features, targets = (pad_sequence(list(part), batch_first=True) for part in zip(*sides, strict=True))
        logits = networks.edges(dropout(features, 0.05, networks.edges.training))[..., 0]
        return -(logits.masked_fill(~features.any(2), -1e4).log_softmax(1) * targets).sum(1).mean()

    return Task(networks.edges, loss)


@torch.no_grad()
def taught_sides(networks: Networks, page: PageSample) -> list[TaughtSide]:
    if not (checks := [slip for slip in page.slips if slip.kind == "check"]):
        return []
    with torch.autocast(networks.device.type, enabled=False):
        picture = read_picture(networks, Finding(Slip(Page.whole(page.image), {}), []))
    sides = []
    for around in anchors_on(picture):
        middle = around.view.in_image(around.anchor.box.corners).mean(0).tolist()
        under = (
            each for each in checks[::-1] if cv2.pointPolygonTest(each.corners.astype(np.float32), middle, False) > 0
        )
        if check := next(under, None):
            sides += _sides_of(around, check)
    return sides


def _sides_of(around: Surroundings, check: TrueSlip) -> list[TaughtSide]:
    """A place is as good as it is near the paper's edge, unless it cuts ink off."""
    paper, ink = (Box.around(around.view.in_view(corners)) for corners in (check.corners, check.ink))
    sides = []
    for side, known in ((BOTTOM, around.first_box), (TOP, around.first_box), (LEFT, paper), (RIGHT, paper)):
        positions, features = around.places(known, side)
        distances = np.abs(positions - paper[side]) / around.anchor.inch
        cut = ((ink[side] - positions) * (1 if side >= RIGHT else -1)).clip(0) / around.anchor.inch
        target = torch.from_numpy(-((distances / _TOLERANCE) ** 2) / 2 - cut / 0.02).softmax(0).float()
        sides.append(TaughtSide(torch.from_numpy(features), target))
    return sides
