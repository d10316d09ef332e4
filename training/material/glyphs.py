"""One form for pen strokes, scanned digits and type, so that the generator treats them alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True)
class Glyph:
    """Paths in units of a capital's height, with the baseline at y = 0 and y pointing down."""

    points: np.ndarray
    ends: tuple[int, ...]
    advance: float
    filled: bool = False  # outlines to fill, as opposed to strokes for a pen to follow

    @classmethod
    def from_paths(cls, paths: Sequence[np.ndarray], advance: float, filled: bool = False) -> "Glyph":
        points = np.concatenate(paths).astype(np.float32) if paths else np.zeros((0, 2), np.float32)
        return cls(points, tuple(np.cumsum([len(path) for path in paths]).tolist()), advance, filled)


# A script is one writer or font: its samples of each character or word, converted when first drawn.
Sample = Callable[[], Glyph]
Script = dict[str, list[Sample]]

_EXTENTS = {
    "acemnorsuvwxz": (-0.55, 0.0),
    "gpqy": (-0.55, 0.45),
    "f": (-1.0, 0.2),
    "i": (-0.8, 0.0),
    "j": (-0.8, 0.45),
    "t": (-0.9, 0.0),
    ".": (-0.1, 0.0),
    ",": (-0.12, 0.25),
    ":": (-0.6, 0.0),
    ";": (-0.6, 0.25),
    "'\"`^": (-1.05, -0.7),
    "-~": (-0.5, -0.4),
    "_": (0.0, 0.08),
    "=": (-0.65, -0.3),
    "+<>*": (-0.8, -0.2),
    "$/\\|()[]{}": (-1.1, 0.1),
}
_EXTENT = {character: extent for characters, extent in _EXTENTS.items() for character in characters}
_FLAT = set("-~_=.")


def seat_strokes(strokes: Sequence[np.ndarray], text: str) -> Glyph:
    """Scales strokes that come without a baseline to where `text` stands on a line."""
    extents = [_EXTENT.get(character, (-1.0, 0.0)) for character in text]
    top, bottom = min(extent[0] for extent in extents), max(extent[1] for extent in extents)
    glyph = Glyph.from_paths(strokes, 0)
    low, size = glyph.points.min(0), np.maximum(np.ptp(glyph.points, axis=0), 1e-3)
    widest = (0.12 if text == "." else 0.6) if text in _FLAT else 1.3 * len(text)
    points = (glyph.points - low - size / 2) * min((bottom - top) / size[1], widest / size[0])
    # Spacing ignores the glyph's own lean, as a writer does.
    centred = points - points.mean(0)
    lean = float(np.clip(centred[:, 0] @ centred[:, 1] / (centred[:, 1] @ centred[:, 1] + 1e-6), -0.5, 0.3))
    upright = points[:, 0] - lean * points[:, 1]
    points += np.array([-upright.min(), (top + bottom) / 2], np.float32)
    return Glyph(points, glyph.ends, float(np.ptp(upright)))


def trace_outlines(ink: np.ndarray) -> list[np.ndarray]:
    """The closed paths around the ink of a large bitmap."""
    contours, _ = cv2.findContours((ink > 127).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return [cv2.approxPolyDP(contour, 0.7, True)[:, 0].astype(np.float32) for contour in contours]


def smooth(path: np.ndarray, rounds: int = 1) -> np.ndarray:
    """Rounds a path's corners by cutting them (Chaikin), keeping its two ends."""
    for _ in range(rounds if len(path) > 2 else 0):
        cut = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]], axis=1)
        path = np.concatenate([path[:1], cut.reshape(-1, 2), path[-1:]])
    return path
