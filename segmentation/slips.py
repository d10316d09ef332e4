"""An upright, flat view of each slip of paper in a picture. The finder looks from afar, then from close up."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from checkreader.segmentation.box import Box
from checkreader.segmentation.finder import Detection, Finder, detections
from checkreader.segmentation.page import Page

# A slip whose corners are all this near the picture's, in shares of its width and height, is the picture.
_FILLS_THE_PICTURE = (0.045, 0.09)
_CLOSE_UP_MARGINS = (0.08, 0.16)
_MARGINS = (0.012, 0.03)
# A slip is looked at again while its corners move by more than this share of its width.
_SETTLED, _MOST_CLOSE_UPS = 0.03, 3
_SURE_FROM_AFAR = 0.8
_FEWEST_PIXELS = 4000  # a check at 15 dpi: close-ups of bare ground would otherwise close in on a speck
_SAME_SLIP = 0.5  # of the smaller one's area
_CROWD = 5
_SMALLEST_MISSED, _MOST_SHARED = 0.5, 0.15  # of the usual area, and of its own
_UNIT = Box(0, 0, 1, 1).corners


@dataclass(frozen=True)
class Slip:
    page: Page
    kinds: dict[str, float]  # empty if the finder saw nothing
    upside_down: float = 0.5  # the chance that the view is, after all


@dataclass(frozen=True)
class Finding:
    whole: Slip  # the picture itself, taken for one slip
    parts: list[Slip]  # in rows from its top left; none if one slip fills it


@torch.no_grad()
def find_slips(finder: Finder, images: Sequence[np.ndarray]) -> list[Finding]:
    wholes = [Page.whole(image).turned(len(image) > image.shape[1]) for image in images]
    return [_finding(finder, whole, seen) for whole, seen in zip(wholes, _look(finder, wholes), strict=True)]


def _look(finder: Finder, pages: Sequence[Page]) -> list[list[Detection]]:
    return list(map(detections, finder.maps([page.preview for page in pages])))


def _finding(finder: Finder, whole: Page, seen: list[Detection]) -> Finding:
    if not seen:
        return Finding(Slip(whole, {}), [])
    if (np.abs(seen[0].corners[:, None] - _UNIT) < _FILLS_THE_PICTURE).all(2).any(0).all():
        return Finding(_upright(whole, seen[0]), [])
    found: list[tuple[np.ndarray, Detection]] = []
    for detection in seen:
        for corners, close in _from_close_up(finder, whole.image, _in_image(whole, detection), detection):
            if not any(_are_one(corners, other) for other, _ in found):
                found.append((corners, close))
    for tile in _tiles(whole) if sum(close.kinds["check"] > 0.5 for _, close in found) >= _CROWD else ():
        found += _missed_checks(finder, tile, [corners for corners, _ in found])
    ordered = (found[number] for number in in_rows([corners for corners, _ in found]))
    views = (_upright(_view(whole.image, corners, _MARGINS), close) for corners, close in ordered)
    return Finding(Slip(whole, seen[0].kinds), list(views))


def _tiles(whole: Page) -> list[Page]:
    """Returns nine overlapping quarters. Among many small slips, one look at the whole picture misses some."""
    quarter = whole.box.scaled(0.5)
    shifts = (np.multiply(step, quarter[2:]) / 2 for step in np.ndindex(3, 3))
    return [whole.within(Box.around(quarter.corners + shift)) for shift in shifts]


def _missed_checks(finder: Finder, tile: Page, known: list[np.ndarray]) -> list[tuple[np.ndarray, Detection]]:
    """Returns the tile's checks that lie clear of the known slips. The gap between two may pass for a third."""
    usual = float(np.median([cv2.contourArea(each.astype(np.float32)) for each in known]))
    missed: list[tuple[np.ndarray, Detection]] = []
    for detection in _look(finder, [tile])[0]:
        rough = _in_image(tile, detection)
        if rough is None or any(_are_one(rough, other) for other in known):
            continue
        for corners, close in _from_close_up(finder, tile.image, rough, detection):
            area = cv2.contourArea(corners.astype(np.float32))
            shared = sum(shared_share(corners, other) for other in (*known, *(each for each, _ in missed)))
            if close.kinds["check"] > 0.5 and area > _SMALLEST_MISSED * usual and shared < _MOST_SHARED:
                missed.append((corners, close))
    return missed


def _from_close_up(
    finder: Finder, image: np.ndarray, corners: np.ndarray | None, before: Detection, tries: int = _MOST_CLOSE_UPS
) -> list[tuple[np.ndarray, Detection]]:
    """What seemed one slip may prove to be none, or two."""
    if corners is None:
        return []
    page, found = _view(image, corners, _CLOSE_UP_MARGINS), []
    for detection in _look(finder, [page])[0]:
        new = _in_image(page, detection)
        if new is not None and _are_one(new, corners):
            settled = tries == 1 or np.abs(new - corners).max() < _SETTLED * page.box.width
            found += [(new, detection)] if settled else _from_close_up(finder, image, new, detection, tries - 1)
    if not found and before.certainty * before.kinds["check"] > _SURE_FROM_AFAR:  # better referred than lost
        return [(corners, Detection(before.corners, before.certainty, before.kinds, upside_down=0.5))]
    return found


def _in_image(page: Page, detection: Detection) -> np.ndarray | None:
    """The corners, beginning with the long side that is nearer the view's top. None if they make no slip."""
    seen = detection.corners * (page.box.width, page.box.height)
    outline = seen.astype(np.float32)
    if not cv2.isContourConvex(outline) or cv2.contourArea(outline, True) < _FEWEST_PIXELS:
        return None
    sides = np.roll(seen, -1, 0) - seen
    lengths = np.linalg.norm(sides, axis=1)
    first = int(lengths[1::2].sum() > lengths[::2].sum())
    return page.in_image(np.roll(seen, -first - 2 * (sides[first, 0] < 0), 0))


def _view(image: np.ndarray, corners: np.ndarray, margins: tuple[float, float]) -> Page:
    page = Page.of_slip(image, corners)
    return page.within(page.box.grown(margins[0] * page.box.width, margins[1] * page.box.height))


def _upright(page: Page, detection: Detection) -> Slip:
    turn = detection.upside_down > 0.5
    return Slip(page.turned(2 * turn), detection.kinds, abs(turn - detection.upside_down))


def _are_one(first: np.ndarray, second: np.ndarray) -> bool:
    return shared_share(first, second) > _SAME_SLIP


def shared_share(first: np.ndarray, second: np.ndarray) -> float:
    """Returns how much of the smaller of two outlines lies within the other."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    return cv2.intersectConvexConvex(first, second)[0] / max(min(map(cv2.contourArea, (first, second))), 1)


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """Returns the area of two outlines' intersection over that of their union."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    shared = cv2.intersectConvexConvex(first, second)[0]
    return shared / max(cv2.contourArea(first) + cv2.contourArea(second) - shared, 1)


def in_rows(outlines: Sequence[np.ndarray]) -> list[int]:
    """Returns the order of outlines in rows from the top left."""
    middles = [corners.mean(0) for corners in outlines]
    left, ordered = sorted(range(len(outlines)), key=lambda number: middles[number][1]), []
    while left:
        first = Box.around(outlines[left[0]])
        count = sum(middles[number][1] < first.bottom - 0.15 * first.height for number in left) or 1
        ordered += sorted(left[:count], key=lambda number: middles[number][0])
        left = left[count:]
    return ordered
