"""What the inspector saw on a slip."""

from dataclasses import dataclass, field

import numpy as np

from checkreader.segmentation.box import Box
from checkreader.segmentation.page import Page

_FEWEST_COVERED_CELLS = 2


@dataclass(frozen=True)
class Inspection:
    """The default is a slip on which nothing was seen."""

    page: Page | None = None
    covered: np.ndarray | None = None  # the probability of that, for each cell of the page
    anywhere: dict[str, float] = field(default_factory=dict)  # that of each of the inspector's detections

    def chance_of(self, detection: str) -> float:
        return self.anywhere.get(detection, 0)

    def cover_in(self, box: Box) -> float:
        """Returns the probability that a part of a box on the page is covered or missing."""
        if self.page is None or self.covered is None:
            return 0
        cells = np.sort(cells_in(self.covered, box, self.page.box), axis=None)
        return float(cells[-_FEWEST_COVERED_CELLS:][0]) if cells.size else 0

    def leaves_picture(self, box: Box) -> bool:
        """Whether the middle of either end of a box on the page is outside the picture."""
        if self.page is None:
            return False
        ends = self.page.in_image((box.corners[[0, 1]] + box.corners[[3, 2]]) / 2)
        return bool(((ends < 0) | (ends > self.page.image.shape[::-1])).any())


def cells_in(cells: np.ndarray, box: Box, page: Box) -> np.ndarray:
    """Returns the cells of a page's map that a box touches."""
    per_pixel = np.divide(cells.shape[::-1], page[2:])
    (left, top), (right, bottom) = (np.maximum(corner * per_pixel, 0).astype(int) for corner in (box[:2], box[2:]))
    return cells[top : bottom + 1, left : right + 1]
