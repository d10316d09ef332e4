"""Looks each slip over for mishaps, and around it for a second slip."""

from dataclasses import replace

import numpy as np
import torch

from checkreader.app.reading.inspection import Inspection, cells_in
from checkreader.app.reading.locating import Located
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.readings import CheckReading
from checkreader.segmentation.box import Box
from checkreader.segmentation.inspector import SIGHTS, SURROUNDINGS, strongest
from checkreader.segmentation.page import Page

_STEPS_OUTWARDS = 12
_LEAST_SURROUNDINGS = 1.08  # times the slip's area
_NEXT_TO_A_SLIP = (0.06, 0.15)  # of its width and height


@torch.no_grad()
def inspect(networks: Networks, located: Located, check: CheckReading) -> CheckReading:
    """Returns the check with what the inspector sees on it. Print on the signature line is no signature."""
    if not check.fields:
        return check
    page = located.page
    logits = networks.inspector.maps([page.preview])[0, : len(SIGHTS)]
    anywhere = dict(zip(SIGHTS, strongest(logits).sigmoid().tolist(), strict=True))
    anywhere["second_slip"] = max(anywhere["second_slip"], _second_slip_around(networks, page))
    inspection = Inspection(page, dict(zip(SIGHTS, logits.sigmoid().numpy(), strict=True)), anywhere)
    return replace(check, inspection=inspection, signed=min(check.signed, 1 - anywhere["printed_signature"]))


def _second_slip_around(networks: Networks, page: Page) -> float:
    """Of two checks fed at once, the finder may outline only the upper."""
    around = _surroundings(page)
    if around.width * around.height < _LEAST_SURROUNDINGS * page.box.width * page.box.height:
        return 0
    view = page.within(around)
    logits = networks.inspector.maps([view.preview])[0, SIGHTS.index("second_slip")].numpy()
    near = page.box.grown(*np.multiply(_NEXT_TO_A_SLIP, page.box[2:]))
    near = Box.around(near.corners - around[:2])
    return strongest(torch.from_numpy(cells_in(logits, near, view.box))).sigmoid().item()


def _surroundings(page: Page) -> Box:
    """Returns the page's box with wide margins, as far as the picture reaches."""
    corners, edges = page.box.corners, np.array(page.box)
    reach = np.tile(np.multiply(SURROUNDINGS, page.box[2:]), 2) * (-1, -1, 1, 1)
    steps = np.linspace(0, 1, _STEPS_OUTWARDS + 1)[1:]
    for side in range(4):
        points = np.tile((corners[side - 1] + corners[side]) / 2, (_STEPS_OUTWARDS, 1))
        points[:, side % 2] += steps * reach[side]
        seen = page.in_image(points)
        edges[side] += reach[side] * ((seen >= 0) & (seen <= page.image.shape[::-1])).all(1).mean()
    return Box(*edges)
