"""The learned detector of text lines. It knows nothing of fields, so what it has learned holds on any form."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, pixel_shuffle

from checkreader.gtn.kernels import kernel
from checkreader.segmentation.box import Box
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.line import quantiles
from checkreader.segmentation.page_network import block

# The channels of the maps. Only the core of a line counts as text, so that lines that touch stay apart.
CORE, ABOVE, BELOW, BY_HAND = range(4)
CELL = 2
RANGE_OF_VIEWS = (-3, 3)  # but for white writing on a dark page
CORE_INSET = 0.15  # at each end of a line, in its heights
_COARSEST_CELL = 16
_LEAST_CORE, _LEAST_CERTAINTY = 0.4, 0.45
_FEWEST_CELLS = 3


class DetectedLine(NamedTuple):
    box: Box
    certainty: float
    by_hand: float


class Detector(nn.Module):
    """A network that maps the cores of text lines, how far up and down each reaches, and which are handwritten."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(2, 16, stride=2), block(16, 24, stride=2), block(24, 24))
        self.middle = nn.Sequential(block(24, 48, stride=2), block(48, 48))
        self.reduce = block(48, 64, stride=2)
        self.context = nn.ModuleList(block(64, 64, reach=reach) for reach in (1, 2, 3))
        self.to_middle, self.merge_middle = nn.Conv2d(64, 48, 1), block(48, 48)
        self.to_fine, self.merge_fine = nn.Conv2d(48, 24, 1), block(24, 32)
        self.classes = nn.Conv2d(32, 4 * 4, 1)
        self.classes.state_dict()["bias"].view(4, 4).copy_(torch.tensor([[-3.0], [2], [2], [0]]))

    def forward(self, views: Tensor) -> Tensor:
        fine = self.fine(views)
        middle = self.middle(fine)
        coarse = self.reduce(middle)
        for layer in self.context:
            coarse = coarse + layer(coarse)
        middle = self.merge_middle(middle + interpolate(self.to_middle(coarse), scale_factor=2))
        fine = self.merge_fine(fine + interpolate(self.to_fine(middle), scale_factor=2))
        return self.classes(fine).float()

    def maps(self, views: Sequence[np.ndarray]) -> Tensor:
        """Returns (view, channel, row, column), on the CPU, for views of one size."""
        batch = torch.from_numpy(np.stack(views) if len(views) > 1 else views[0][None]).to(self.classes.weight.device)
        return pixel_shuffle(self(batch.permute(0, 3, 1, 2)), 2).cpu()

    @torch.no_grad()
    def lines(self, page: np.ndarray) -> list[DetectedLine]:
        """Returns the lines of a straight grey page, whose letters are some 5 to 60 pixels high."""
        below, right = (-side % (2 * _COARSEST_CELL) for side in page.shape)  # few shapes keep the kernel cache warm
        view = detector_view(cv2.copyMakeBorder(page, 0, below, 0, right, cv2.BORDER_REPLICATE))
        return lines_in(self.maps([view])[0, :, : -(-page.shape[0] // CELL), : -(-page.shape[1] // CELL)])


def detector_view(page: np.ndarray) -> np.ndarray:
    """Returns the ink, in which faint writing shows, and the grey levels, in which white writing does."""
    ink = darkness(page)
    (stroke,), (paper,) = quantiles(ink[::3, ::3], 0.99), quantiles(page[::5, ::5], 0.7)
    view = _side_by_side(ink.ravel(), np.float32(2 / max(stroke, 0.15)), page.ravel(), np.float32(3 / max(paper, 64)))
    return np.asarray(view.reshape(*page.shape, 2))


@kernel
def _side_by_side(ink: np.ndarray, gain_of_ink: float, grey: np.ndarray, gain_of_grey: float) -> np.ndarray:
    view, most = np.empty(2 * len(ink), np.float32), np.float32(3)
    for pixel in range(len(ink)):
        view[2 * pixel] = min(gain_of_ink * ink[pixel], most)
        view[2 * pixel + 1] = gain_of_grey * np.float32(grey[pixel]) - most
    return view


def lines_in(maps: Tensor) -> list[DetectedLine]:
    core = maps[CORE].sigmoid().numpy()
    is_core = core > _LEAST_CORE
    count, blobs, extents, _ = cv2.connectedComponentsWithStats(is_core.view(np.uint8), connectivity=4)
    rows, columns = np.divmod(np.flatnonzero(is_core), core.shape[1])
    owners, cells = blobs[rows, columns].astype(np.intp), maps.numpy()[:, rows, columns]
    areas = np.maximum(extents[:, cv2.CC_STAT_AREA], 1)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(owners, values, count) / areas

    def edge(channel: int, outwards: int) -> np.ndarray:
        """Its cells disagree where a line slopes, and the box has to hold all of it."""
        votes = CELL * (rows + 0.5) + outwards * np.exp(cells[channel].clip(-1, 6))
        return mean(votes) + outwards * np.sqrt(mean((votes - mean(votes)[owners]) ** 2)) / 2

    top, bottom = edge(ABOVE, -1), edge(BELOW, 1)
    left = CELL * extents[:, cv2.CC_STAT_LEFT] - CORE_INSET * (bottom - top)
    right = left + CELL * extents[:, cv2.CC_STAT_WIDTH] + 2 * CORE_INSET * (bottom - top)
    certainty, by_hand = mean(core[rows, columns]), mean(1 / (1 + np.exp(-cells[BY_HAND].clip(-20, 20))))
    table = np.stack([left, top, right, bottom, certainty, by_hand], 1)
    kept = (certainty > _LEAST_CERTAINTY) & (areas >= _FEWEST_CELLS)
    return [DetectedLine(Box(*row[:4]), *row[4:]) for row in table[kept].tolist()]
