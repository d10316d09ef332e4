"""The convolutional network that both the finder and the locator are: from a reduced page to maps of it."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from checkreader.gtn.kernels import kernel
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.line import quantiles, resize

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
        views = np.empty((len(pages), *self.size[::-1], 4), np.float32)
        for page, view in zip(pages, views, strict=True):
            ink = darkness(grey := _squeezed(page, *self.size))
            _fill(view, ink, max(*quantiles(ink[::3, ::3], 0.99), 0.1), grey)
        return self(torch.from_numpy(views).to(self.classes.weight.device).permute(0, 3, 1, 2)).cpu()


def _squeezed(page: np.ndarray, width: int, height: int) -> np.ndarray:
    if width < page.shape[1] and height < page.shape[0]:
        return resize(page, width, height)
    return cv2.resize(page, (width, height), interpolation=cv2.INTER_AREA)


@kernel
def _fill(view: np.ndarray, ink: np.ndarray, stroke: float, grey: np.ndarray) -> None:
    """Its channels are the ink, the grey level, and the place across and down."""
    height, width = grey.shape
    gain, step = np.float32(2 / stroke), np.float32(2 / (width - 1))
    for y in range(height):
        for x in range(width):
            view[y, x, 0], view[y, x, 1] = min(gain * ink[y, x], np.float32(3)), grey[y, x] / np.float32(128) - 1
            view[y, x, 2], view[y, x, 3] = x * step - 1, 2 * y / (height - 1) - 1


def centres_of_cells(width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    x, y = np.meshgrid(np.arange(CELL / 2, width, CELL), np.arange(CELL / 2, height, CELL))
    return x, y


def edge_trust(distances: np.ndarray) -> np.ndarray:
    """A cell knows the edges that are near it best. Distances are in cells."""
    return 1 / (1 + np.abs(distances)) ** 2
