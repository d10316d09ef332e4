"""An upright rectangle."""

from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def corners(self) -> np.ndarray:
        left, top, right, bottom = self
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)

    @classmethod
    def around(cls, points: np.ndarray) -> "Box":
        return cls(*map(float, points.min(0)), *map(float, points.max(0)))

    def overlap(self, other: "Box") -> float:
        """The area of the intersection over that of the union."""
        across = max(min(self.right, other.right) - max(self.left, other.left), 0)
        shared = across * max(min(self.bottom, other.bottom) - max(self.top, other.top), 0)
        return shared / (self.width * self.height + other.width * other.height - shared)

    def joined(self, other: "Box") -> "Box":
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def scaled(self, factor: float) -> "Box":
        return Box(*(edge * factor for edge in self))

    def grown(self, sideways: float, upwards: float) -> "Box":
        return Box(self.left - sideways, self.top - upwards, self.right + sideways, self.bottom + upwards)
