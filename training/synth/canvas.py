"""A picture that is drawn on in a check's inches, and that keeps the outlines of what there is to see."""

from collections import defaultdict
from dataclasses import dataclass, field

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import mapped

Window = tuple[slice, slice]


@dataclass
class Canvas:
    pixels: np.ndarray  # brightness from 0 to 1
    to_pixels: np.ndarray  # the perspective map from inches
    # By the inspector's names of detections and letters, in inches.
    outlines: defaultdict[str, list[np.ndarray]] = field(default_factory=lambda: defaultdict(list))

    @property
    def dpi(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.to_pixels[:2, :2]))))

    def coverage(self, ink: Ink, blur: float = 0) -> tuple[Window, np.ndarray]:
        """Returns the pixels around the ink, and how much of each it covers. `blur` is in inches."""
        dpi, (height, width) = self.dpi, self.pixels.shape
        marks = [mark for mark in ink.marks if len(mark.points)]
        ink = Ink(
            tuple(mark._replace(points=mapped(mark.points, self.to_pixels), pen=mark.pen * dpi) for mark in marks)
        )
        reach = 2 + 2 * blur * dpi + max((mark.pen for mark in ink.marks), default=0)
        box = ink.bounds.grown(reach, reach)
        left, top = int(np.clip(box.left, 0, width - 1)), int(np.clip(box.top, 0, height - 1))
        right, bottom = int(np.clip(box.right, left + 1, width)), int(np.clip(box.bottom, top + 1, height))
        covered = ink.moved(-left, -top).render(right - left, bottom - top)
        side = 1 + 2 * round(blur * dpi)
        return (slice(top, bottom), slice(left, right)), cv2.blur(covered, (side, side))

    def darken(self, ink: Ink, strength: float, blur: float = 0) -> None:
        window, covered = self.coverage(ink, blur)
        self.pixels[window] *= 1 - strength * covered

    def paint(self, ink: Ink, paint: float | np.ndarray, opacity: float = 1, blur: float = 0) -> None:
        """`paint` is a brightness, or a picture of the canvas's size."""
        window, covered = self.coverage(ink, blur)
        under = self.pixels[window]
        under += opacity * covered * ((paint[window] if isinstance(paint, np.ndarray) else paint) - under)


def solid(outline: np.ndarray) -> Ink:
    return Ink.stroke(outline, 0, filled=True)


def rim(outline: np.ndarray, pen: float) -> Ink:
    return Ink.stroke(np.vstack([outline, outline[:1]]), pen)


def oval(across: float, down: float, squareness: float = 1) -> np.ndarray:
    """Returns an outline around the origin, with those half axes."""
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], 1)
    return np.sign(circle) * np.abs(circle) ** (1 / squareness) * (across, down)


def placing(degrees: float, x: float, y: float, scale: float = 1) -> np.ndarray:
    """Returns the map that turns about the origin, against the clock, and then moves that to `x`, `y`."""
    return np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, scale) + np.array([[0, 0, x], [0, 0, y]]), (0, 0, 1)])


def centred(ink: Ink) -> Ink:
    return ink.moved(*-ink.bounds.corners.mean(0))


def anywhere(box: Box, rng: Rng) -> tuple[float, float]:
    return rng.uniform(box.left, box.right), rng.uniform(box.top, box.bottom)
