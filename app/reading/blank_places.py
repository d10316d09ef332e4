"""Where words could have stood, on a check that has none."""

import cv2
import numpy as np
import torch
from torch import Tensor

from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.inspector import strongest
from checkreader.segmentation.page import Page

_INK, _FAINT_INK, _THICKER_THAN_A_RULE = 0.15, 0.08, 4  # the last in pixels of the preview
_BESIDE_WRITING, _LEAST_INKED = (13, 3), 0.004  # cells across and down; a share of their pixels
_BODY, _SHORTEST_RULE = (0.25, 0.7), 0.45  # shares of the height, and of the width: a signature's line is shorter
_RULED = 3.0  # as a logit


def blank_place(page: Page, place_for_words: Tensor) -> Tensor:
    """Returns the logit that the form is ruled, or has a place for words away from its writing.

    The inspector alone would not do: where there are no words, it takes the payee for them.
    """
    ink = darkness(page.preview)
    if _has_long_rule(ink):
        return torch.tensor(_RULED)
    strokes = cv2.erode(ink, np.ones((_THICKER_THAN_A_RULE, 1), np.uint8)) > _INK
    inked = cv2.resize(strokes.astype(np.float32), tuple(place_for_words.shape[::-1]), interpolation=cv2.INTER_AREA)
    is_written = torch.from_numpy(cv2.blur(inked, _BESIDE_WRITING) > _LEAST_INKED)
    return strongest(place_for_words.masked_fill(is_written, -torch.inf))


def _has_long_rule(ink: np.ndarray) -> bool:
    height, width = ink.shape
    body = (ink[round(_BODY[0] * height) : round(_BODY[1] * height) + 1] > _FAINT_INK).view(np.uint8)
    thickened = cv2.dilate(body, np.ones((3, 1), np.uint8))  # a rule is never quite level
    run = np.ones((1, max(round(_SHORTEST_RULE * width), 1)), np.uint8)
    return bool(cv2.erode(thickened, run, borderValue=(0,)).any())
