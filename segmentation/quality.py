"""How good the picture of a slip is: its size, light and focus, glare on it, and where the picture's edge meets it."""

from typing import NamedTuple

import cv2
import numpy as np

from checkreader.segmentation.line import quantiles
from checkreader.segmentation.page import Page

_WIDTH = 720  # of the view that is measured, about 120 dpi
_RIM = 0.06  # of the height, where the ground may show
_PAPER_WINDOW = np.ones((15, 15), np.uint8)  # wider than any stroke
_BURNT_OUT, _DIMMER = 250, 238
_NEAR_THE_EDGE = 0.004  # of the picture's longer side


class Quality(NamedTuple):
    width: float  # in pixels of the picture
    paper: float  # its usual grey, from 0 to 255
    contrast: float  # how much darker the darkest ink is, as a share of the paper's grey
    focus: float  # how much of that the ink's edges lose from one pixel to the next
    glare: float  # the share that is burnt out to white, on paper that is not
    sides_at_edge: int  # how many of its four sides the picture's edge may have cut


def quality_of(image: np.ndarray, outline: np.ndarray | None) -> Quality:
    page = Page.whole(image) if outline is None else Page.of_slip(image, outline)
    width, rim = max(page.box.width, page.box.height), _RIM * min(page.box.width, page.box.height)
    view = page.crop(page.box.grown(-rim, -rim), _WIDTH / width)
    paper = cv2.morphologyEx(view, cv2.MORPH_CLOSE, _PAPER_WINDOW)
    ink = 1 - view / np.maximum(paper, 1).astype(np.float32)
    own = ink[1::2, 1:]
    steps = np.maximum(np.abs(own - ink[:-1:2, 1:]), np.abs(own - ink[1::2, :-1]))
    contrast, step = (float(quantiles(each, 0.998)[0]) if each.size else 0 for each in (own, steps))
    grey = float(np.median(paper[::4, ::4]))
    burnt = cv2.morphologyEx(view, cv2.MORPH_OPEN, _PAPER_WINDOW) >= _BURNT_OUT
    glare = float(burnt.mean()) * (grey < _DIMMER)
    return Quality(width, grey, contrast, step / max(contrast, 0.01), glare, _sides_at_edge(image, outline))


def _sides_at_edge(image: np.ndarray, outline: np.ndarray | None) -> int:
    if outline is None:
        return 4
    margin, middles = _NEAR_THE_EDGE * max(image.shape), (outline + np.roll(outline, 1, 0)) / 2
    return int(((middles < margin) | (middles > np.subtract(image.shape[::-1], margin))).any(1).sum())
