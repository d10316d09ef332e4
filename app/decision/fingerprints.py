"""What a record keeps of its check's picture, to know it again: exactly, and as another scan would show it."""

import hashlib

import cv2
import numpy as np

from checkreader.app.schema.records import Fingerprint

_WIDTH, _HEIGHT = 320, 144
_WIDER_THAN_A_STROKE = np.ones((9, 9), np.uint8)
_RIM = 8  # pixels, where scans differ in what they show of borders and the ground
_FAINT_INK, _FULL_INK = 0.08, 0.3
_WAVES = (8, 16)  # down and across; coarse, since two scans are never framed alike
_MOST_OTHER_BITS = 32


def fingerprints(page: np.ndarray, outlines: list[np.ndarray | None]) -> list[Fingerprint | None]:
    """Returns one for each slip on the page that has an outline."""
    if all(outline is None for outline in outlines):
        return [None] * len(outlines)
    pixels = _hash_of_pixels(page)
    return [
        None if outline is None else Fingerprint(pixels=f"{pixels}.{number}", ink=_hash_of_ink(page, outline))
        for number, outline in enumerate(outlines, 1)
    ]


def is_of_page(fingerprint: Fingerprint, page: np.ndarray) -> bool:
    return fingerprint.pixels.partition(".")[0] == _hash_of_pixels(page)


def look_alike(first: Fingerprint, second: Fingerprint) -> bool:
    """Whether the ink lies alike. So it may on two checks of one book, so this alone proves nothing."""
    return (int(first.ink, 16) ^ int(second.ink, 16)).bit_count() <= _MOST_OTHER_BITS


def _hash_of_pixels(page: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(page).data).hexdigest()[:24]


def _hash_of_ink(page: np.ndarray, outline: np.ndarray) -> str:
    """Returns the signs of the ink's longest waves, as perceptual hashes do."""
    finer = 3  # a warp only samples, and would miss thin strokes
    corners = finer * np.array([(0, 0), (_WIDTH, 0), (_WIDTH, _HEIGHT), (0, _HEIGHT)], np.float32)
    view = cv2.getPerspectiveTransform(outline.astype(np.float32), corners)
    slip = cv2.warpPerspective(page, view, (finer * _WIDTH, finer * _HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    small = cv2.resize(slip, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_AREA)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, _WIDER_THAN_A_STROKE).astype(np.float32).clip(1)
    ink = (1 - small / paper).clip(_FAINT_INK, _FULL_INK)[_RIM:-_RIM, _RIM:-_RIM]
    waves = cv2.dct(np.ascontiguousarray(ink))[: _WAVES[0], : _WAVES[1]]
    return np.packbits(waves > 0).tobytes().hex()
