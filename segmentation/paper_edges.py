"""Outlines from plain geometry: of paper that is brighter than what it lies on, and of ink on paper that is not."""

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.page import Page

_OVER_WRITING = np.ones((9, 9), np.uint8)
_SHARES_OF_THE_PICTURE = (0.08, 0.9)
_STRAIGHT_SIDES, _LEAST_FILLED = 0.02, 0.93  # of the perimeter; of the four corners' area
_SHAPES = (1.4, 3.6)  # of a check, in perspective
_INK, _RIM = 0.2, 6  # the latter in pixels of the preview, where scanners leave shadows
_BETWEEN_LETTERS, _SMALLEST_WRITING, _LEAST_INK = np.ones((7, 7), np.uint8), 250, 40  # likewise
# In widths of a letter page: a personal check, the highest check, and the bare paper around ink.
_SMALLEST_SLIP, _HIGHEST_SLIP, _MARGIN = (0.706, 0.324), 0.45, 0.02


def paper_in(picture: Page) -> Page | None:
    """Returns a flat view of the largest sheet, if it may be a check."""
    half = cv2.pyrDown(picture.preview)
    _, bright = cv2.threshold(cv2.morphologyEx(half, cv2.MORPH_CLOSE, _OVER_WRITING), 0, 1, cv2.THRESH_OTSU)
    contours, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    sheet = max(contours, key=cv2.contourArea)
    hull = cv2.convexHull(sheet)
    corners = cv2.approxPolyDP(hull, _STRAIGHT_SIDES * cv2.arcLength(hull, True), True)[:, 0]
    area = cv2.contourArea(corners)
    is_sheet = len(corners) == 4 and _LEAST_FILLED * area < cv2.contourArea(sheet) < area / _LEAST_FILLED
    if not (is_sheet and _SHARES_OF_THE_PICTURE[0] < area / half.size < _SHARES_OF_THE_PICTURE[1]):
        return None
    corners = corners if cv2.contourArea(corners, True) > 0 else corners[::-1]
    sides = np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1)
    shape = sides[::2].sum() / sides[1::2].sum()
    if not _SHAPES[0] < max(shape, 1 / shape) < _SHAPES[1]:
        return None
    corners = np.roll(2 * corners + 0.5, -int(shape < 1), 0) / picture.preview_scale
    page = Page.of_slip(picture.image, picture.in_image(corners))
    return page.within(page.box.grown(*2 * [0.005 * page.box.width]))


def around_ink(picture: Page) -> Page | None:
    """Returns a view in a check's size that holds all of the ink on a letter page, if one can."""
    points = writing_on(picture)
    if len(points) < _LEAST_INK:
        return None
    unit = min(picture.box[2:])
    ink = Box.around(points).grown(_MARGIN * unit, _MARGIN * unit)
    fits = [side < _HIGHEST_SLIP * unit for side in (ink.height, ink.width)]
    if not any(fits):
        return None
    is_upright = fits[1] and (not fits[0] or picture.box.width > picture.box.height)
    size = np.multiply(_SMALLEST_SLIP[:: -1 if is_upright else 1], unit)
    size = np.maximum(size, (ink.width, ink.height))
    # A back is endorsed at one end, so its paper goes on towards the middle of the page.
    first = np.clip((picture.box[2:] - size) / 2, ink[2:] - size, ink[:2])
    return picture.within(Box(*first, *(first + size))).turned(is_upright)


def writing_on(picture: Page) -> np.ndarray:
    """Returns the points of the picture that have ink, but for specks and its rim."""
    ink = (darkness(picture.preview) > _INK).view(np.uint8)
    ink[:_RIM] = ink[-_RIM:] = ink[:, :_RIM] = ink[:, -_RIM:] = 0
    _, blobs, extents, _ = cv2.connectedComponentsWithStats(cv2.dilate(ink, _BETWEEN_LETTERS))
    rows, columns = np.nonzero(ink)
    kept = extents[:, cv2.CC_STAT_AREA].take(blobs[rows, columns].astype(np.intp)) > _SMALLEST_WRITING
    return (np.stack([columns, rows], 1)[kept] + 0.5) / picture.preview_scale
