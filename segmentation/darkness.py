"""Ink against the paper around it. Processes that only export use this too, so it needs no kernel."""

import cv2
import numpy as np

_WIDER_THAN_A_STROKE = np.ones((13, 13), np.uint8)


def darkness(grey: np.ndarray) -> np.ndarray:
    """How much darker each pixel is than the paper around it, from 0 to 1."""
    paper = cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _WIDER_THAN_A_STROKE), (9, 9))
    return cv2.divide(cv2.subtract(paper, grey), np.maximum(paper, 32), dtype=cv2.CV_32F)
