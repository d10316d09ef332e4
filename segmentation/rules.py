"""The rule that a field is written on. White tape on white paper shows only in that it hides a part of that rule."""

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.page import Page

_HEIGHT = 24  # of the writing, in pixels of the view
_INK = 0.12
_SHORTEST_RULE, _LEAST_UNDER_WRITING = 3, 0.6  # in heights of the writing, and a share of its width
_BEFORE_WRITING = 1.2  # in its heights: how far the rule may begin before it


def bare_before_rule(page: Page, writing: Box, margin: float) -> float:
    """Returns the length of bare paper that ends where both the writing and its rule begin, in heights of the writing.

    It is 0 if there is no rule, or if that begins well before the writing. Paper left of `margin` does not count.
    """
    scale = _HEIGHT / writing.height
    strip = Box(min(margin, writing.left), writing.top, writing.right, writing.bottom + 0.6 * writing.height)
    ink = (darkness(page.crop(strip, scale)) > _INK).view(np.uint8)
    lower = cv2.dilate(ink[_HEIGHT // 2 :], np.ones((3, 1), np.uint8))  # a rule is never quite level
    run = np.ones((1, _SHORTEST_RULE * _HEIGHT + 1), np.uint8)
    is_ruled = cv2.morphologyEx(lower, cv2.MORPH_OPEN, run, borderValue=(0,)).max(0) > 0
    start = min(round((writing.left - strip.left) * scale), len(is_ruled) - 1)
    if is_ruled[start:].mean() < _LEAST_UNDER_WRITING:
        return 0
    is_inked = ink[_HEIGHT // 6 :].sum(0) > 0
    first = start + int(is_ruled[start:].argmax())
    while first and is_inked[first - 1]:
        first -= 1
    if start - first > _BEFORE_WRITING * _HEIGHT:
        return 0
    earlier = np.flatnonzero(is_inked[: max(min(first, start) - 2, 0)])
    return float(min(first, start) - (earlier[-1] if len(earlier) else 0)) / _HEIGHT
