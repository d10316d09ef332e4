"""What the slip model is told of a double feed. Of two checks fed at once, an outline may hold one or both."""

import math
import re
from collections.abc import Sequence

import cv2
import numpy as np
import torch

from checkreader.app.reading.anchors import micr_anchors
from checkreader.app.reading.inspection import cells_in
from checkreader.app.reading.locating import Located
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.outlines import Picture
from checkreader.app.reading.picture_lines import LinesInView
from checkreader.segmentation.box import Box
from checkreader.segmentation.inspector import DETECTIONS, SURROUNDINGS, strongest
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import shared_share

_OUTWARDS = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])  # from the sides of a box, in their order
_STEPS = np.arange(1, 13)[:, None, None] / 12
_LEAST_SURROUNDINGS = 1.08  # times the slip's area
# In shares of a slip's width and height: right beside it, and as far as a second one reaches.
_NEXT_TO_A_SLIP, _REACH = (0.1, 0.25), (0.6, 0.9)
_NOT_THERE = -8  # as a logit
_SECOND_SLIP = DETECTIONS.index("second_slip")


def overlap_evidence(
    networks: Networks, picture: Picture, located: Located, others: Sequence[np.ndarray]
) -> np.ndarray:
    """`others` are the outlines of the slips that lie clear of this one. Nothing on them counts."""
    page, box = located.page, located.page.box
    inside, around = strongest(located.mishaps[_SECOND_SLIP]).item(), _seen_around(networks, page, others)
    lines = [line for line in picture.lines if not any(shared_share(line.corners, each) > 0.5 for each in others)]
    seen, reach = LinesInView.of(lines, page), box.grown(*np.multiply(_REACH, box[2:]))
    is_held, is_in_reach = seen.shares_in(box) > 0.5, seen.shares_in(reach) > 0.5
    is_near = is_in_reach & ~is_held
    micr = [each for each in micr_anchors(seen) if each.box.overlap(reach)]
    below = max(((box.bottom - each.box.bottom) / each.inch for each in micr if each.box.overlap(box)), default=0.25)
    numbers = [set(re.findall(r"[1-9][\d,./]{2,}\d", line.text)) for line in lines]
    own, near = (set().union(*(numbers[each] for each in np.flatnonzero(which))) for which in (is_held, is_near))
    shared = [
        (shared_share(page.outline, part.page.outline), part.kinds.get("check", 0)) for part in picture.finding.parts
    ]
    spread = math.log(page.image.size / max(cv2.contourArea(page.outline.astype(np.float32)), 1))
    features = [
        *(np.clip(logit / 4, -2, 2) for logit in (inside, around)),
        *(np.clip(logit / 2, 0, 2) for logit in (inside, around)),
        2 * (len(micr) > 1),
        not micr,
        min(max(below - 0.4, 0), 1),
        *np.log1p((seen.count(is_in_reach, "words", "order", "micr", "date", "bank") - 1).clip(0)),
        *np.log1p(seen.count(is_near, "line", "by_hand", "micr", "words", "order", "currency", "bank", "signature")),
        *np.log1p(seen.count(is_near, "stub", "coupon", "sum", "prose")),
        *np.log1p(seen.count(is_held, "stub", "coupon")),
        *np.log1p(seen.count(~is_in_reach, "legible")),
        math.log1p(len(own & near)),  # a stub repeats its check's numbers
        max((check for share, check in shared if 0.1 < share < 0.7), default=0),
        min(spread, 2),
        spread > 0.9,
        *(np.clip(5 * way * math.log(box.width / box.height / usual), 0, 2) for way, usual in ((1, 2.5), (-1, 2.1))),
        torch.sigmoid(strongest(located.mishaps[DETECTIONS.index("poor")])).item(),
        *np.log1p(_of_neighbours(seen, box, is_near)),
    ]
    return np.array(features, np.float32)


def _of_neighbours(seen: LinesInView, box: Box, is_near: np.ndarray) -> list[float]:
    """Returns counts of the lines beside a slip. A counterfoil has whole, short captions, and a lower check scraps."""
    middles, shares = (seen.boxes[:, 1] + seen.boxes[:, 3]) / 2, seen.shares_in(box)
    is_caption = np.array([bool(re.fullmatch(r"[A-Za-z .:]{2,12}", line.text)) for line in seen.lines], np.bool_)
    places = (middles < box.top, middles > box.bottom, (box.top < middles) & (middles < box.bottom))
    return [
        *seen.count(is_near, "date", "legible", "mail", "number"),
        *((is_near & each).sum() for each in (*places, is_caption)),
        ((shares > 0.1) & (shares < 0.9)).sum(),
    ]


def _seen_around(networks: Networks, page: Page, others: Sequence[np.ndarray]) -> float:
    """Returns the inspector's logit that a slip sticks out from under this one."""
    around = _surroundings(page)
    if around.width * around.height < _LEAST_SURROUNDINGS * page.box.width * page.box.height:
        return _NOT_THERE
    view = page.within(around)
    logits = networks.inspector.maps([view.preview])[0, _SECOND_SLIP].numpy().copy()
    for outline in (page.outline, *others):
        cells = view.in_view(outline) * logits.shape[::-1] / view.box[2:] - 0.5
        corners = [np.rint(cells).clip(-1e4, 1e4).astype(np.int32)]
        cv2.polylines(cv2.fillPoly(logits, corners, (_NOT_THERE,)), corners, True, (_NOT_THERE,))
    near = Box.around(page.box.grown(*np.multiply(_NEXT_TO_A_SLIP, page.box[2:])).corners - around[:2])
    return strongest(torch.from_numpy(cells_in(logits, near, view.box))).item()


def _surroundings(page: Page) -> Box:
    """Returns the page's box with wide margins, as far as the picture reaches."""
    size = np.array(page.box[2:], np.float64)
    reach = _OUTWARDS * SURROUNDINGS * size
    seen = page.in_image(((1 + _OUTWARDS) * size / 2 + _STEPS * reach).reshape(-1, 2))
    in_picture = ((seen >= 0) & (seen <= page.image.shape[::-1])).all(1).reshape(-1, 4).mean(0)
    return Box(*(page.box + reach.sum(1) * in_picture))
