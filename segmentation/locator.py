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
_MOST_PARTS_OF_A_ROW, _LEAST_LOGIT_OF_A_PART = 5, -1.0
_OUTWARDS = np.array([[-1], [-1], [1], [1]])
_AROUND_A_BLOB = np.ones((3, 5), np.uint8)


class Proposal(NamedTuple):
    box: Box
    logit: Tensor


class Locator(PageNetwork):
    """For each cell of the reduced check and each region: is the cell inside, and how far are the four edges?"""

    def __init__(self, width: int = 64) -> None:
        super().__init__((VIEW_WIDTH, VIEW_HEIGHT), 5 * len(REGIONS), width)
        self.classes.state_dict()["bias"][::5] = -4  # most cells hold nothing

    def forward(self, views: Tensor) -> Tensor:
        """As (page, region, logit and four edges, row, column)."""
        return super().forward(views).unflatten(1, (len(REGIONS), 5))


def cell_centres() -> tuple[np.ndarray, np.ndarray]:
    return centres_of_cells(VIEW_WIDTH, VIEW_HEIGHT)


def evidence_of_fields(maps: Tensor) -> float:
    """How many of the five fields that nearly every check has are to be seen."""
    usual = [REGIONS.index(name) for name in ("courtesy_amount", "legal_amount", "date", "micr", "payee")]
    return maps[usual, 0].amax((1, 2)).sigmoid().sum().item()


def propose(maps: Tensor, region: str, page: Box, most: int) -> list[Proposal]:
    """The likeliest boxes for a region from one page's maps, in pixels of that page."""
    logits, distances = maps[REGIONS.index(region), 0], maps.detach().numpy()[REGIONS.index(region), 1:]
    probability = logits.detach().sigmoid().numpy()
    proposals: list[Proposal] = []
    unclaimed = probability.copy()
    while len(proposals) < most and unclaimed.max() > _LEAST_PROBABILITY:
        peak = divmod(int(unclaimed.argmax()), unclaimed.shape[1])
        _, blobs = cv2.connectedComponents((unclaimed > 0.4 * unclaimed[peak]).view(np.uint8))
        blob = blobs == blobs[peak]
        left, top, right, bottom = _voted_edges(blob, probability, distances).tolist()
        across, down = page.width / VIEW_WIDTH, page.height / VIEW_HEIGHT
        box = Box(left * across, top * down, right * across, bottom * down)
        unclaimed[cv2.dilate(blob.view(np.uint8), _AROUND_A_BLOB) > 0] = 0
        if box.width >= 2 and box.height >= 2:
            proposals.append(Proposal(box, logits[peak]))
    return proposals


def propose_rows(maps: Tensor, region: str, page: Box, most: int) -> list[Proposal]:
    """Returns the likeliest boxes for a region that has gaps, so that the proposals on one row are parts of it."""
    rows: list[Proposal] = []
    for part in propose(maps, region, page, _MOST_PARTS_OF_A_ROW):
        number = next((number for number, row in enumerate(rows) if _on_one_row(row.box, part.box)), None)
        if number is None:
            rows.append(part)
        elif part.logit > _LEAST_LOGIT_OF_A_PART:
            row = rows[number].box
            box = row._replace(left=min(row.left, part.box.left), right=max(row.right, part.box.right))
            rows[number] = rows[number]._replace(box=box)
    return rows[:most]


def _on_one_row(first: Box, second: Box) -> bool:
    return min(first.bottom, second.bottom) - max(first.top, second.top) > 0.5 * min(first.height, second.height)


def _voted_edges(blob: np.ndarray, probability: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Left, top, right and bottom, in pixels of the view, as the blob's cells see them."""
    rows, columns = np.nonzero(blob)
    seen = np.sinh(distances[:, rows, columns].clip(-5, 5))
    edges = CELL * (np.array([columns, rows, columns, rows]) + 0.5 + seen * _OUTWARDS)
    votes = edge_trust(seen) * probability[rows, columns] ** 2
    # A cell in the middle of a long line would take the nearest gap between words for its end.
    votes[0] *= columns < columns.min() + _COLUMNS_AT_AN_END
    votes[2] *= columns > columns.max() - _COLUMNS_AT_AN_END
    return (edges * votes).sum(1) / votes.sum(1)
