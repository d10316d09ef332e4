"""The convolutional network that both the finder and the locator are: from a reduced page to maps of it."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from checkreader.segmentation.line import darkness, quantiles

CELL = 8
RANGE_OF_VIEWS = (-1, 3)


def block(inputs: int, outputs: int, stride: int = 1, reach: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=reach, dilation=reach, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class PageNetwork(nn.Module):
    """It sees every page squeezed to `size`, as width and height, and gives `outputs` numbers for each cell."""

    def __init__(self, size: tuple[int, int], outputs: int, width: int = 64) -> None:
        super().__init__()
        self.size = size
        self.shape = {"width": width}  # the arguments of a subclass, which a model file states
        self.fine = nn.Sequential(
            nn.Conv2d(4, width // 2, 6, 4, padding=1, bias=False),
            nn.BatchNorm2d(width // 2),
            nn.ReLU(inplace=True),
            block(width // 2, width, stride=2),
            block(width, width),
        )
        self.reduce = block(width, width, stride=2)
        self.context = nn.ModuleList(block(width, width, reach=reach) for reach in (1, 2, 4, 6, 1))
        self.merge = block(width, width)
        self.classes = nn.Conv2d(width, outputs, 1)

    def forward(self, views: Tensor) -> Tensor:
        hidden = self.hidden(views)
        with torch.autocast(views.device.type, enabled=False):  # edges need more digits than bfloat16 has
            return self.classes(hidden.float())

    def hidden(self, views: Tensor) -> Tensor:
        fine = self.fine(views)
        coarse = self.reduce(fine)
        for block in self.context:
            coarse = coarse + block(coarse)
        return self.merge(fine + interpolate(coarse, scale_factor=2))

    def maps(self, pages: Sequence[np.ndarray]) -> Tensor:
        """Returns the network's maps of grey pages, on the CPU."""
        views = torch.from_numpy(np.stack([_view(page, self.size) for page in pages]))
        return self(views.to(self.classes.weight.device).permute(0, 3, 1, 2)).cpu()


def _view(page: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    grey = cv2.resize(page, size, interpolation=cv2.INTER_AREA)
    ink = darkness(grey)
    ink /= max(*quantiles(ink[::3, ::3], 0.99), 0.1)
    return np.asarray(cv2.merge([2 * np.minimum(ink, 1.5), grey / np.float32(128) - 1, *_coordinates(size)]))


@cache
def _coordinates(size: tuple[int, int]) -> Sequence[np.ndarray]:
    return np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in size))


def centres_of_cells(width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    x, y = np.meshgrid(np.arange(CELL / 2, width, CELL), np.arange(CELL / 2, height, CELL))
    return x, y


def edge_trust(distances: np.ndarray) -> np.ndarray:
    """A cell knows the edges that are near it best. Distances are in cells."""
    return 1 / (1 + np.abs(distances)) ** 2
