"""UNIPEN pen strokes, from the arrays that `unipen_import` writes."""

import zlib
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from checkreader.training.material.glyphs import Glyph, Script, seat_strokes, smooth


def is_held_out(name: str) -> bool:
    """Keeps one writer or font family in ten out of training, the same ones on every machine."""
    return zlib.crc32(name.encode()) % 10 == 0


def unipen_scripts(path: Path, held_out: bool) -> list[Script]:
    """One script per writer, of characters or of whole words, depending on the file."""
    arrays = dict(np.load(path))
    points = arrays["dxy"].cumsum(0, dtype=np.int32)
    stroke_starts = np.concatenate([[0], arrays["stroke_len"].cumsum()])
    first_strokes = np.concatenate([[0], arrays["n_strokes"].cumsum()])
    labels, writers = arrays["label"].tolist(), arrays["writer"].tolist()

    @cache
    def glyph(index: int) -> Glyph:
        starts = stroke_starts[first_strokes[index] : first_strokes[index + 1] + 1]
        ink = points[starts[0] : starts[-1]].astype(np.float32)
        tolerance = 0.012 * float(np.ptp(ink[:, 1]))
        strokes = [stroke for stroke in np.split(ink, starts[1:-1] - starts[0]) if len(stroke)]
        return seat_strokes([_without_jitter(stroke, tolerance) for stroke in strokes], labels[index])

    usable = (arrays["quality"] != "BAD") & ~arrays.get("suspect", np.False_) & (arrays["n_strokes"] > 0)
    scripts: dict[str, Script] = defaultdict(dict)
    for index in np.flatnonzero(usable).tolist():
        label = labels[index]
        if is_held_out(writers[index]) == held_out and (len(label) == 1 or label.isalpha()) and label.isascii():
            scripts[writers[index]].setdefault(label, []).append(partial(glyph, index))
    return list(scripts.values())


def _without_jitter(stroke: np.ndarray, tolerance: float) -> np.ndarray:
    return smooth(cv2.approxPolyDP(stroke, tolerance, False)[:, 0])
