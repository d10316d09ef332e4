"""Type as tills, needle printers, copiers and faxes leave it."""

from collections.abc import Callable

import cv2
import numpy as np

from checkreader.training.material.library import Library
from checkreader.training.synth.hands import Printer, any_printer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.rng import Rng

Wear = Callable[[np.ndarray, float, Rng], np.ndarray]  # of the ink's coverage, given a capital's height in pixels


class Till(Printer):
    """A printer with few dots to a letter, which may be narrow or of double width, and may strike its zeros through."""

    def __init__(self, library: Library, rng: Rng) -> None:
        is_dotted = bool(library.dot_fonts) and rng.chance(0.72)
        font = rng.choice(library.dot_fonts if is_dotted else library.print_fonts)
        super().__init__(font, library.any_font, rng, plain=True)
        pitch = rng.weighted({rng.uniform(0.46, 0.72): 6, rng.uniform(0.7, 1): 3, rng.uniform(1, 1.5): 1})
        self.stretch = pitch / font["0"][0]().advance
        self.tracking = rng.weighted({0: 3, rng.uniform(-0.02, 0.14): 2})
        self.rim = rng.weighted({0: 3, rng.uniform(0.01, 0.07): 1.5})
        self.strikes_zeros = not is_dotted and rng.chance(0.4)

    def upright(self, text: str) -> Ink:
        ink = super().upright(text)
        for box in (Ink((mark,)).bounds for mark in ink.marks if mark.text == "0" and self.strikes_zeros):
            ink += Ink.stroke(box.grown(-0.2 * box.width, -0.15).corners[[3, 1]], self.pen)
        return ink


def office_printer(library: Library, rng: Rng) -> Printer:
    return Till(library, rng) if rng.chance(0.3) else any_printer(library, rng)


def worn(coverage: np.ndarray, size: float, rng: Rng) -> np.ndarray:
    return rng.weighted({_copied: 5, _thermal: 4, _ribbon: 1.5})(coverage, size, rng).clip(0, 1)


def _copied(coverage: np.ndarray, size: float, rng: Rng) -> np.ndarray:
    """Strokes spread or break in black and white. A fax has coarse rows too."""
    height, width = coverage.shape
    blurred = cv2.GaussianBlur(coverage, (0, 0), size * rng.uniform(0.02, 0.06))
    soft: np.ndarray = blurred / max(float(blurred.max()), 0.1)
    soft += rng.uniform(0.02, 0.16) * rng.clouds(height, width, max(size * rng.uniform(0.05, 0.15), 1))
    soft += rng.uniform(0, 0.08) * rng.clouds(height, width, 2 * size)
    rows, columns = rng.weighted({(size, size): 3, (rng.uniform(8, 14), 20): 1, (rng.uniform(11, 20),) * 2: 2})
    coarse = cv2.resize(soft, None, fx=min(columns / size, 1), fy=min(rows / size, 1), interpolation=cv2.INTER_AREA)
    black = (coarse > rng.uniform(0.27, 0.58)).astype(np.float32)
    return cv2.resize(black, (width, height), interpolation=cv2.INTER_NEAREST)


def _thermal(coverage: np.ndarray, size: float, rng: Rng) -> np.ndarray:
    """Some of the head's dots are weak or dead all down the roll, and the paper fades in patches."""
    height, width = coverage.shape
    columns = 1 - (rng.uniform(0.1, 0.6) * rng.clouds(1, width, max(size * rng.uniform(0.05, 0.14), 1))).clip(0, 1)
    patches = 1 - (rng.uniform(0, 0.35) * rng.clouds(height, width, size * rng.log_uniform(0.4, 5))).clip(0, 0.7)
    grain = 1 - (rng.uniform(0, 0.35) * rng.clouds(height, width, max(size * 0.07, 1))).clip(0, 1)
    return np.asarray(coverage * columns * patches * grain)


def _ribbon(coverage: np.ndarray, size: float, rng: Rng) -> np.ndarray:
    """The needles strike in rows, some harder than others."""
    rows = np.arange(len(coverage), dtype=np.float32)[:, None]
    gaps = rng.uniform(0.2, 0.8) * (0.5 + 0.5 * np.cos(2 * np.pi * rows * rng.uniform(6, 10) / size))
    needles = (rng.uniform(0, 0.4) * rng.clouds(len(coverage), 1, max(size / 7, 1))).clip(0, 0.8)
    return np.asarray(coverage * (1 - gaps) * (1 - needles))
