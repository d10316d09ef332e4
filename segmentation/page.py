"""Page geometry: a straight view of a check, and the way back to the pixels it came from."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from checkreader.gtn.kernels import kernel
from checkreader.segmentation.box import Box
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.line import quantiles

_PREVIEW_SIDE, _WINDOW_WIDTH = 900, 500
_LARGEST_SKEW = 20
_LEAST_SKEW = 0.4
_SKEW_SAMPLES = 2500
_SHAPES_OF_CHECKS = (2.0, 2.7)  # width over height


@dataclass(frozen=True)
class Page:
    """A view of part of an image. `to_image` is the perspective map from the view's pixels to the image's."""

    image: np.ndarray
    to_image: np.ndarray
    box: Box

    @classmethod
    def whole(cls, image: np.ndarray) -> "Page":
        return cls(image, np.eye(3), Box(0, 0, image.shape[1], image.shape[0]))

    @classmethod
    def of_slip(cls, image: np.ndarray, corners: np.ndarray) -> "Page":
        """A flat view of what lies between four corners, which go clockwise from its top left."""
        top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1).tolist()
        width = max(top, bottom)
        # A slanted camera hides the true shape, but all checks have nearly the same.
        box = Box(0, 0, width, width / float(np.clip((top + bottom) / (left + right), *_SHAPES_OF_CHECKS)))
        return cls(image, cv2.getPerspectiveTransform(box.corners.astype(np.float32), corners.astype(np.float32)), box)

    def in_image(self, points: np.ndarray) -> np.ndarray:
        return cv2.perspectiveTransform(points[None], self.to_image)[0]

    def in_view(self, points: np.ndarray) -> np.ndarray:
        """Returns where points of the image lie in the view."""
        return cv2.perspectiveTransform(points[None].astype(np.float64), np.linalg.inv(self.to_image))[0]

    @cached_property
    def outline(self) -> np.ndarray:
        return self.polygon(self.box)

    def polygon(self, box: Box) -> np.ndarray:
        """The box in the image's pixels, as far as the image reaches."""
        return self.in_image(box.corners).clip(0, self.image.shape[::-1])

    def turned(self, quarters: int) -> "Page":
        if not quarters:
            return self
        clockwise = np.array([[0, 1, 0], [-1, 0, self.box.height], [0, 0, 1]])
        return Page(self.image, self.to_image @ clockwise, Box(0, 0, self.box.height, self.box.width)).turned(
            quarters - 1
        )

    def within(self, box: Box) -> "Page":
        shift = np.array([[1, 0, box.left], [0, 1, box.top], [0, 0, 1]])
        return Page(self.image, self.to_image @ shift, Box(0, 0, box.width, box.height))

    def crop(self, box: Box, scale: float = 1, sharp: bool = False) -> np.ndarray:
        """The box's pixels. Whatever lies beyond the image repeats its edge. `sharp` takes longer."""
        size = max(round(box.width * scale), 1), max(round(box.height * scale), 1)
        (a, b, c), (d, e, f), (g, h, i) = self._terms
        corners = [(x, y, g * x + h * y + i) for x in box[::2] for y in box[1::2]]
        across = [(a * x + b * y + c) / depth if depth else 0 for x, y, depth in corners]
        down = [(d * x + e * y + f) / depth if depth else 0 for x, y, depth in corners]
        height, width = self.image.shape
        left, top = int(min(max(min(across) - 2, 0), width - 1)), int(min(max(min(down) - 2, 0), height - 1))
        source = self.image[top : max(int(max(down) + 2), top + 1), left : max(int(max(across) + 2), left + 1)]
        # Warping does not average, so most of a reduction is done first.
        if (step := max(min(round(1 / scale), *source.shape), 1)) > 1:
            source = cv2.resize(source, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
        to_view = np.array([[1 / scale, 0, box.left + 0.5 / scale], [0, 1 / scale, box.top + 0.5 / scale], [0, 0, 1]])
        to_source = np.array([[1 / step, 0, -left / step - 0.5], [0, 1 / step, -top / step - 0.5], [0, 0, 1]])
        flags = (cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
        view = to_source @ self.to_image @ to_view
        if g == h == 0:  # as for any flatbed scan
            return cv2.warpAffine(source, view[:2] / view[2, 2], size, None, flags, cv2.BORDER_REPLICATE)
        return cv2.warpPerspective(source, view, size, None, flags, cv2.BORDER_REPLICATE)

    @cached_property
    def _terms(self) -> list[list[float]]:
        """`to_image` in plain numbers, which are quicker than arrays for four corners."""
        return list(self.to_image.tolist())

    @cached_property
    def preview_scale(self) -> float:
        return min(_PREVIEW_SIDE / max(self.box.width, self.box.height), 1)

    @cached_property
    def preview(self) -> np.ndarray:
        return self.crop(self.box, self.preview_scale)


def straighten(page: Page, least: float = _LEAST_SKEW) -> Page:
    """Turns the view until the rules and lines of text are level, unless that is less than `least` degrees."""
    degrees = _skew(page.preview)
    return page if abs(degrees) < least else _rotated(page, page.box.corners.mean(0), degrees)


def levelled_at(page: Page, window: Box, centre: np.ndarray) -> Page:
    """Turns the view about a point until what lies in the window is level."""
    degrees = _skew(page.crop(window, min(_WINDOW_WIDTH / window.width, 1)))
    return _rotated(page, centre, degrees) if _LEAST_SKEW / 2 < abs(degrees) < _LARGEST_SKEW / 2 else page


def _rotated(page: Page, centre: np.ndarray, degrees: float) -> Page:
    turn = cv2.getRotationMatrix2D(centre.tolist(), -degrees, 1)
    return Page(page.image, page.to_image @ np.vstack([turn, (0, 0, 1)]), page.box)


def _skew(preview: np.ndarray) -> float:
    """The angle at which the ink falls into the fewest rows."""
    ink = darkness(preview)
    inked = np.flatnonzero(ink > max(0.4 * quantiles(ink[::4, ::4], 0.995)[0], 0.08))
    if len(inked) < 100:
        return 0
    y, x = np.divmod(np.random.default_rng(0).choice(inked, _SKEW_SAMPLES), ink.shape[1])
    rough = _most_level(x, y, np.arange(-_LARGEST_SKEW, _LARGEST_SKEW + 1.0), 6, *ink.shape)
    return _most_level(x, y, rough + np.linspace(-1, 1, 17), 2, *ink.shape)


@kernel
def _most_level(x: np.ndarray, y: np.ndarray, angles: np.ndarray, row_height: int, height: int, width: int) -> float:
    crowding = np.zeros(len(angles))
    for number, angle in enumerate(angles):
        cosine, sine = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        in_row = np.zeros((height + 2 * width) // row_height + 1, np.int64)
        for point in range(len(x)):
            in_row[int((y[point] * cosine - x[point] * sine + width) / row_height)] += 1
        crowding[number] = np.square(in_row).sum()
    return angles[crowding.argmax()]
