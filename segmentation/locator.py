"""The learned locator: where on a page the check and each of its fields may be."""

from typing import NamedTuple

import cv2
import numpy as np
from torch import Tensor

from checkreader.segmentation.box import Box
from checkreader.segmentation.page_network import CELL, PageNetwork, centres_of_cells, edge_trust

REGIONS = (
    "check", "courtesy_amount", "legal_amount", "date", "micr", "payee", "payer", "memo", "check_number", "signature",
    "second_row", "date_guide",
)  # fmt: skip
VIEW_WIDTH, VIEW_HEIGHT = 448, 208
_LEAST_PROBABILITY = 0.04
_COLUMNS_AT_AN_END = 2


class Proposal(NamedTuple):
    box: Box
    logit: Tensor


class Locator(PageNetwork):
    """For each cell of the reduced check and each region: is the cell inside, and how far are the four edges?"""

    def __init__(self) -> None:
        super().__init__((VIEW_WIDTH, VIEW_HEIGHT), 5 * len(REGIONS))
        self.classes.state_dict()["bias"][::5] = -4  # most cells hold nothing

    def forward(self, views: Tensor) -> Tensor:
        """As (page, region, logit and four edges, row, column)."""
        return super().forward(views).unflatten(1, (len(REGIONS), 5))


def cell_centres() -> tuple[np.ndarray, np.ndarray]:
    return centres_of_cells(VIEW_WIDTH, VIEW_HEIGHT)


def shows_check(maps: Tensor) -> bool:
    """Whether a check takes up a good part of the page."""
    return maps[REGIONS.index("check"), 0].sigmoid().mean().item() > 0.3


def evidence_of_fields(maps: Tensor) -> float:
    """How many of the five fields that nearly every check has are to be seen."""
    usual = [REGIONS.index(name) for name in ("courtesy_amount", "legal_amount", "date", "micr", "payee")]
    return maps[usual, 0].amax((1, 2)).sigmoid().sum().item()


def propose(maps: Tensor, region: str, page: Box, most: int) -> list[Proposal]:
    """The likeliest boxes for a region from one page's maps, in pixels of that page."""
    logits = maps[REGIONS.index(region), 0]
    probability = logits.detach().sigmoid().numpy()
    distances = np.sinh(maps[REGIONS.index(region), 1:].detach().clamp(-5, 5).numpy())
    x, y = cell_centres()
    edges = np.stack([x, y, x, y]) + CELL * distances * np.array([-1, -1, 1, 1])[:, None, None]
    scale = np.array([page.width / VIEW_WIDTH, page.height / VIEW_HEIGHT] * 2)

    proposals: list[Proposal] = []
    unclaimed = probability.copy()
    while len(proposals) < most and unclaimed.max() > _LEAST_PROBABILITY:
        peak = np.unravel_index(unclaimed.argmax(), unclaimed.shape)
        _, blobs = cv2.connectedComponents((unclaimed > 0.4 * unclaimed[peak]).astype(np.uint8))
        blob = blobs == blobs[peak]
        votes = edge_trust(distances[:, blob]) * probability[blob] ** 2
        # A cell in the middle of a long line would take the nearest gap between words for its end.
        votes[0] *= x[blob] < x[blob].min() + _COLUMNS_AT_AN_END * CELL
        votes[2] *= x[blob] > x[blob].max() - _COLUMNS_AT_AN_END * CELL
        box = Box(*((edges[:, blob] * votes).sum(1) / votes.sum(1) * scale).tolist())
        unclaimed[cv2.dilate(blob.astype(np.uint8), np.ones((3, 5), np.uint8)) > 0] = 0
        if box.width >= 2 and box.height >= 2:
            proposals.append(Proposal(box, logits[peak]))
    return proposals
