"""Double feeds. Of two checks fed at once, the finder may outline both, the pair as one, or only the upper."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from checkreader.app.reading.inspection import cells_in
from checkreader.app.reading.networks import Networks
from checkreader.segmentation.box import Box
from checkreader.segmentation.inspector import DETECTIONS, SURROUNDINGS, strongest
from checkreader.segmentation.line import darkness
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import shared_share

_OUTWARDS = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])  # from the sides of a box, in their order
_STEPS = np.arange(1, 13)[:, None, None] / 12
_LEAST_SURROUNDINGS = 1.05  # times the slip's area
_NEXT_TO_A_SLIP = (0.1, 0.25)  # of its width and height
_GLANCE_WIDTH, _INK, _LEAST_INKED = 400, 0.2, 0.001  # the last is a share of the slip's area
_LEAST_CERTAINTY, _FEWEST_LINES = 0.7, 2
_DOUBT_WITH_PRINT, _DOUBT_WITHOUT_PRINT = 2.6, 3.6  # as logits: a stub looks much like a second slip
_NOT_THERE = -20  # as a logit


def second_slip_around(networks: Networks, page: Page, outlines: Sequence[np.ndarray]) -> Tensor:
    """Returns the logit that a slip sticks out from under this one, and is none of the `outlines`."""
    around, own = _surroundings(page), page.polygon(page.box)
    if around.width * around.height < _LEAST_SURROUNDINGS * page.box.width * page.box.height:
        return torch.tensor(-torch.inf)
    known = [own, *(each for each in outlines if not shared_share(own, each))]
    view = page.within(around)
    glance = view.crop(view.box, min(_GLANCE_WIDTH / view.box.width, 1))
    inked = _without(known, view, darkness(glance), 0) > _INK
    if inked.mean() * around.width * around.height < _LEAST_INKED * page.box.width * page.box.height:
        return torch.tensor(-torch.inf)
    logits = networks.inspector.maps([view.preview])[0, DETECTIONS.index("second_slip")].numpy()
    logits = _without(known, view, logits, _NOT_THERE)
    near = Box.around(page.box.grown(*np.multiply(_NEXT_TO_A_SLIP, page.box[2:])).corners - around[:2])
    logit = strongest(torch.from_numpy(cells_in(logits, near, view.box)))
    has_print = _DOUBT_WITH_PRINT < logit < _DOUBT_WITHOUT_PRINT and _has_print(networks, view, logits)
    return logit - (_DOUBT_WITH_PRINT if has_print else _DOUBT_WITHOUT_PRINT)


def _has_print(networks: Networks, view: Page, logits: np.ndarray) -> bool:
    """A shadow or the grain of a table has none."""
    lines = (line for line in networks.detector.lines(view.preview) if line.certainty > _LEAST_CERTAINTY)
    cells = (cells_in(logits, line.box.scaled(1 / view.preview_scale), view.box) for line in lines)
    return sum(bool(each.size and np.median(each) > -1) for each in cells) >= _FEWEST_LINES


def _without(outlines: Sequence[np.ndarray], view: Page, cells: np.ndarray, value: float) -> np.ndarray:
    """Returns a map of the view with that value within the outlines and on their edges."""
    to_cells = np.diag([*np.divide(cells.shape[::-1], view.box[2:]), 1]) @ np.linalg.inv(view.to_image)
    cells = cells.copy()
    for outline in outlines:
        corners = [np.rint(cv2.perspectiveTransform(outline[None], to_cells)[0] - 0.5).clip(-1e4, 1e4).astype(np.int32)]
        cv2.polylines(cv2.fillPoly(cells, corners, value), corners, True, value, thickness=1 + len(cells) // 60)
    return cells


def _surroundings(page: Page) -> Box:
    """Returns the page's box with wide margins, as far as the picture reaches."""
    size = np.array(page.box[2:], np.float64)
    reach = _OUTWARDS * SURROUNDINGS * size
    seen = page.in_image(((1 + _OUTWARDS) * size / 2 + _STEPS * reach).reshape(-1, 2))
    in_picture = ((seen >= 0) & (seen <= page.image.shape[::-1])).all(1).reshape(-1, 4).mean(0)
    return Box(*(page.box + reach.sum(1) * in_picture))
