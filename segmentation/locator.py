"""The learned locator: where on a page the check and each of its fields may be."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from checkreader.segmentation.box import Box
from checkreader.segmentation.line import darkness

REGIONS = (
    "check", "courtesy_amount", "legal_amount", "date", "micr", "payee", "payer", "memo", "check_number", "signature",
    "second_row", "date_guide",
)  # fmt: skip
VIEW_WIDTH, VIEW_HEIGHT = 448, 208
CELL = 8
_LEAST_PROBABILITY = 0.04
_COLUMNS_AT_AN_END = 2


class Proposal(NamedTuple):
    box: Box
    logit: Tensor


def _block(inputs: int, outputs: int, stride: int = 1, reach: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=reach, dilation=reach, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Locator(nn.Module):
    """For each cell of the reduced page and each region: is the cell inside, and how far are the four edges?"""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            nn.Conv2d(4, 32, 6, 4, padding=1, bias=False),
            nn.BatchNorm2d(32),
            nn.ReLU(inplace=True),
            _block(32, 64, stride=2),
            _block(64, 64),
        )
        self.reduce = _block(64, 64, stride=2)
        self.context = nn.ModuleList(_block(64, 64, reach=reach) for reach in (1, 2, 4, 6, 1))
        self.merge = _block(64, 64)
        self.classes = nn.Conv2d(64, 5 * len(REGIONS), 1)
        self.classes.state_dict()["bias"][::5] = -4  # most cells hold nothing

    def forward(self, views: Tensor) -> Tensor:
        fine = self.fine(views)
        coarse = self.reduce(fine)
        for block in self.context:
            coarse = coarse + block(coarse)
        merged = self.merge(fine + interpolate(coarse, scale_factor=2))
        with torch.autocast(views.device.type, enabled=False):  # edges need more digits than bfloat16 has
            return self.classes(merged.float()).unflatten(1, (len(REGIONS), 5))

    def maps(self, pages: Sequence[np.ndarray]) -> Tensor:
        """As (page, region, logit and four edges, row, column), on the CPU."""
        views = torch.from_numpy(np.stack([_view(page) for page in pages]))
        return self(views.to(self.classes.weight.device).permute(0, 3, 1, 2)).cpu()


_ACROSS, _DOWN = np.meshgrid(*(np.linspace(-1, 1, size, dtype=np.float32) for size in (VIEW_WIDTH, VIEW_HEIGHT)))


def _view(page: np.ndarray) -> np.ndarray:
    grey = cv2.resize(page, (VIEW_WIDTH, VIEW_HEIGHT), interpolation=cv2.INTER_AREA)
    ink = darkness(grey)
    ink /= max(float(np.quantile(ink[::3, ::3], 0.99)), 0.1)
    return np.asarray(cv2.merge([2 * np.minimum(ink, 1.5), grey / np.float32(128) - 1, _ACROSS, _DOWN]))


def cell_centres() -> tuple[np.ndarray, np.ndarray]:
    x, y = np.meshgrid(np.arange(CELL / 2, VIEW_WIDTH, CELL), np.arange(CELL / 2, VIEW_HEIGHT, CELL))
    return x, y


def edge_trust(distances: np.ndarray) -> np.ndarray:
    """A cell knows the edges that are near it best. Distances are in cells."""
    return 1 / (1 + np.abs(distances)) ** 2


def shows_check(maps: Tensor) -> bool:
    """Whether a check takes up a good part of the page."""
    return maps[REGIONS.index("check"), 0].sigmoid().mean().item() > 0.3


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
