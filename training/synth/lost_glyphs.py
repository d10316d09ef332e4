"""MICR lines, figures, dates and numbers that have lost glyphs, and lines whose marks and wear hide none."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth.canvas import oval, placing, rim, solid
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.figure_crops import digits_field, figures_field
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.paper import scanned
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scan_crops import scanned_number
from checkreader.training.synth.scenes import mapped
from checkreader.training.synth.text_crops import boxed_date_field, date_field, micr_field, number_field

_WIDEST_GLYPH = 0.86  # in heights
# The share of a glyph's ink that a mishap takes. Between the two, the glyph may be called either.
_HARMLESS, _LOST = 0.08, 0.3
_FAINTEST_TRACE = 0.03  # with less, a lost glyph looks like any gap


class SoundLine(NamedTuple):
    image: np.ndarray
    ink: np.ndarray  # which pixels the glyphs cover
    glyphs: list[Box]


class DamagedLine(NamedTuple):
    image: np.ndarray
    lost: np.ndarray  # for each column: 1 in a lost glyph, 0 where nothing is lost, and NaN where it may be either


class Spot(NamedTuple):
    """The part of a line around a mishap."""

    pixels: np.ndarray  # brightness from 0 to 1
    target: Box  # the glyphs that it is aimed at
    rng: Rng

    @property
    def paper(self) -> float:
        return float(np.quantile(self.pixels[::2, ::2], 0.7))

    def coverage(self, ink: Ink, blur: float = 0) -> np.ndarray:
        covered = ink.render(*self.pixels.shape[::-1])
        return cv2.GaussianBlur(covered, (0, 0), blur * self.target.height) if blur else covered

    def outline(self, squareness: float, raggedness: float = 0) -> np.ndarray:
        """Returns a shape over the target, which now and then misses a part of it."""
        rng, size = self.rng, self.target.height
        across, down = self.target.width / 2 + size * rng.uniform(0, 0.35), size * rng.uniform(0.5, 0.95)
        x, y = self.target.corners.mean(0) + size * rng.weighted({0.07: 3, 0.35: 1}) * rng.noise(1, 2)[0]
        shape = oval(across, down, squareness) * (1 + raggedness * rng.clouds(40, 1, rng.uniform(2, 6)))
        return mapped(shape, placing(rng.choice([0, rng.gauss(0, 12)]), x, y))

    def patch(self) -> np.ndarray:
        blur = self.rng.choice([0, self.rng.uniform(0.02, 0.2)])
        return self.coverage(solid(self.outline(self.rng.choice([1, 2, 30, 30]))), blur)

    def blend(self, paint: float | np.ndarray, covered: np.ndarray) -> None:
        self.pixels[:] += covered * (paint - self.pixels)


Mishap = Callable[[Spot], np.ndarray]  # changes the pixels, and returns how much of each it has spoiled


def sound_line(library: Library, rng: Rng) -> SoundLine:
    sample = micr_field(library, rng, margin=rng.weighted({0: 1, rng.uniform(0.05, 0.3): 3}))
    height, width = sample.image.shape
    ink = sample.ink.moved(scale=height).render(width, height) > 0.4
    return SoundLine(sample.image, ink, _glyphs_in(ink))


def sound_field(library: Library, rng: Rng) -> SoundLine:
    if library.scans.numbers and rng.chance(0.15):  # where its digits are is not known, so it stays sound
        image = scanned_number(library, rng).image
        return SoundLine(image, np.zeros(image.shape, np.bool_), [])
    draw = rng.weighted({figures_field: 6, digits_field: 2, date_field: 3, boxed_date_field: 3, number_field: 4})
    sample = draw(library, rng)
    height, width = sample.image.shape
    written = Ink(tuple(mark for mark in sample.ink.moved(scale=height).marks if mark.text.isalnum()))
    ink, picture = written.render(width, height) > 0.25, Box(0, 0, width, height)
    boxes = (Ink((mark,)).bounds.grown(mark.pen / 2, 0) for mark in written.marks if len(mark.points))
    clipped = (box._replace(left=max(box.left, 0), right=min(box.right + 1, width)) for box in boxes)
    glyphs = [box for box in clipped if box.overlap(picture) and ink[:, int(box.left) : int(box.right)].any()]
    return SoundLine(sample.image, ink, sorted(glyphs))


def damaged_line(line: SoundLine, rng: Rng) -> DamagedLine:
    pixels, spoiled = line.image / np.float32(255), np.zeros(line.image.shape, np.float32)
    pixels = _starved(pixels, rng) if rng.chance(0.2) else pixels
    pixels *= rng.choice([1, 1, rng.uniform(0.7, 1)])  # on white paper, glare would not show
    mishaps = [rng.weighted(_HARMLESS_MARKS) for _ in range(rng.randint(0, 3))]
    mishaps += [rng.weighted(_MISHAPS) for _ in range(rng.randint(0, 1 + len(line.glyphs) // 6))]
    for mishap in mishaps if line.glyphs else ():
        first = rng.randrange(len(line.glyphs))
        glyphs = line.glyphs[first : first + rng.weighted({1: 5, 2: 3, 3: 0.7})]
        size = max(4, *(glyph.height for glyph in line.glyphs))
        middle = (glyphs[0].top + glyphs[0].bottom) / 2
        left, right = glyphs[0].left, min(glyphs[-1].right, glyphs[0].left + 3.2 * size)
        start = max(int(left - 3 * size), 0)
        window = np.s_[:, start : int(right + 3 * size)]
        target = Box(left - start, middle - size / 2, right - start, middle + size / 2)
        spoiled[window] = np.maximum(spoiled[window], mishap(Spot(pixels[window], target, rng)))
    is_rescanned = rng.chance(0.45)
    image = scanned(pixels, rng, len(pixels) / 50) if is_rescanned else (255 * pixels.clip(0, 1)).astype(np.uint8)
    image = _compressed(image, rng) if rng.chance(0.15) else image
    return DamagedLine(image, _lost_columns(line, image, spoiled))


def _starved(pixels: np.ndarray, rng: Rng) -> np.ndarray:
    """Returns the line as printed with too little toner: thin strokes grow faint all along it, and thick ones stay."""
    ink, paper = np.quantile(pixels[::2, ::2], [0.03, 0.6]).tolist()
    if paper - ink < 0.4:
        return pixels
    soft = cv2.GaussianBlur((paper - pixels) / (paper - ink), (0, 0), len(pixels) * rng.uniform(0.012, 0.026))
    return paper - (paper - ink) * soft.clip(0, 1) ** rng.uniform(1.3, 2.6)


def _compressed(image: np.ndarray, rng: Rng) -> np.ndarray:
    """Returns it as a coarse JPEG, whose ripples in a gap are no trace of a glyph."""
    scale = min(rng.uniform(20, 40) / len(image), 1)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(12, 50)])
    return cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)), image.shape[::-1])


def _glyphs_in(ink: np.ndarray) -> list[Box]:
    """Returns their boxes. A scanned line states none, and a symbol has up to three parts."""
    runs = np.flatnonzero(np.diff(ink.any(0), prepend=False, append=False)).reshape(-1, 2).tolist()
    size = max((np.ptp(np.flatnonzero(ink[:, left:right].any(1))) for left, right in runs), default=0)
    spans: list[list[int]] = []
    for left, right in runs:
        if spans and right - spans[-1][0] <= _WIDEST_GLYPH * size:
            spans[-1][1] = right
        else:
            spans.append([left, right])
    rows = (np.flatnonzero(ink[:, left:right].any(1)) for left, right in spans)
    return [Box(left, own[0], right, own[-1] + 1) for (left, right), own in zip(spans, rows, strict=True)]


def _lost_columns(line: SoundLine, image: np.ndarray, spoiled: np.ndarray) -> np.ndarray:
    lost = np.where(cv2.dilate(spoiled.max(0)[None], np.ones((1, 5)))[0] > _HARMLESS, np.nan, 0).astype(np.float32)
    soft = cv2.blur(image, (3, 3)) / np.float32(255)
    paper = np.median(soft[::3, ::3])
    for glyph in line.glyphs:
        columns = slice(int(glyph.left), int(glyph.right))
        share = spoiled[:, columns][line.ink[:, columns]].mean()
        if share < _HARMLESS:
            lost[columns] = 0
        elif share > _LOST and np.abs(soft[:, columns] - paper).max() > _FAINTEST_TRACE:
            lost[columns] = 1 if glyph.width < 2 * glyph.height else np.nan  # glyphs that touch cannot be told apart
        else:
            lost[columns] = np.nan
    return lost


def _smear(spot: Spot) -> np.ndarray:
    rng, size, covered = spot.rng, spot.target.height, spot.patch()
    if rng.chance(0.6):
        reach = rng.log_uniform(0.08, 0.5)
        smeared = cv2.GaussianBlur(spot.pixels, (0, 0), reach * size)
    else:  # the ink is dragged one way
        reach, path = rng.uniform(0.1, 0.4), np.zeros((2 * int(size) + 1,) * 2, np.float32)
        angle = rng.choice([0, rng.uniform(0, np.pi)])
        step = 2 * reach * size * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(path, *(np.rint(int(size) + side * step).astype(int).tolist() for side in (-1, 1)), 1)  # type: ignore[call-overload]
        smeared = cv2.filter2D(spot.pixels, -1, path / path.sum())
    if rng.chance(0.3):
        smeared = (spot.paper - (spot.paper - smeared) * rng.uniform(1.2, 2.5)).clip(0, 1)
    spot.blend(smeared, covered)
    return covered * (1 if reach > 0.11 else 0.25)


def _fade(spot: Spot) -> np.ndarray:
    rng, covered = spot.rng, spot.patch()
    left = rng.log_uniform(0.03, 0.4)
    if rng.chance(0.3):  # toner that has flaked off
        flakes = rng.clouds(len(covered), covered.shape[1], max(spot.target.height * rng.uniform(0.08, 0.3), 1))
        covered = covered * (3 * flakes + rng.uniform(1, 4)).clip(0, 1)
    side = int(0.5 * spot.target.height) | 1
    bare = cv2.morphologyEx(spot.pixels, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    spot.blend(rng.choice([bare, spot.paper, spot.paper, 1.0]), (1 - left) * covered)  # type: ignore[arg-type]
    return covered * (1 if left < 0.3 else 0.25)


def _hole(spot: Spot) -> np.ndarray:
    rng, size = spot.rng, spot.target.height
    radius = max(spot.target.width / 2, 0.45 * size) * rng.uniform(0.95, 1.5)
    outline = oval(radius, radius) + spot.target.corners.mean(0) + size * rng.choice([0.05, 0.3]) * rng.noise(1, 2)
    outline = outline if rng.chance(0.6) else spot.outline(1, rng.choice([0, 0.15]))
    covered = spot.coverage(solid(outline))
    spot.blend(rng.weighted({1: 4, spot.paper: 1, rng.uniform(0, 0.2): 2, rng.random(): 2}), covered)
    if rng.chance(0.65):
        shadow = outline if rng.chance(0.6) else np.roll(outline, rng.randrange(40), 0)[:22]
        edge = rim(outline, size * rng.uniform(0.02, 0.1)) if shadow is outline else Ink.stroke(shadow, 0.07 * size)
        spot.pixels[:] *= 1 - rng.uniform(0.12, 0.8) * spot.coverage(edge)
    return covered


def _blot(spot: Spot) -> np.ndarray:
    rng = spot.rng
    outline = spot.outline(rng.choice([1, 1, 1, 3, 30]), rng.choice([0, rng.uniform(0.05, 0.25)]))
    outline = outline.mean(0) + (outline - outline.mean(0)) * rng.choice([1, rng.uniform(0.6, 1)])
    covered = spot.coverage(solid(outline), rng.choice([0, 0, rng.uniform(0.02, 0.1)]))
    spot.blend(rng.uniform(0, 0.4) * spot.paper, rng.choice([1, rng.uniform(0.88, 1)]) * covered)
    return covered


def _glare(spot: Spot) -> np.ndarray:
    rng, outline = spot.rng, spot.outline(1)
    outline = outline.mean(0) + (outline - outline.mean(0)) * (rng.uniform(1, 1.4), rng.uniform(1, 3))
    covered = (rng.uniform(1, 1.6) * spot.coverage(solid(outline), rng.uniform(0.05, 0.35))).clip(0, 1)
    spot.blend(1, covered)
    return covered**4


def _correction_fluid(spot: Spot) -> np.ndarray:
    rng, outline = spot.rng, spot.outline(spot.rng.choice([1.5, 30]), spot.rng.choice([0, 0.12]))
    if rng.chance(0.6):
        shadow = solid(outline + 0.06 * spot.target.height * rng.noise(1, 2))
        spot.pixels[:] *= 1 - rng.uniform(0.1, 0.5) * spot.coverage(shadow, 0.04)
    spot.blend(rng.choice([1, rng.uniform(0.6, 1)]), covered := spot.coverage(solid(outline)))
    return covered


def _staple(spot: Spot) -> np.ndarray:
    rng, size = spot.rng, spot.target.height
    x, y = spot.target.corners.mean(0)
    bar = Ink.stroke([(-rng.uniform(0.6, 2), 0), (rng.uniform(0.6, 2), 0)], rng.uniform(0.25, 0.5))
    bar = bar.transformed(placing(rng.uniform(0, 180), x, y, size)[:2], size)
    spot.blend(rng.uniform(0, 0.6) * spot.paper, covered := spot.coverage(bar))
    return 0.7 * covered


def _struck_out(spot: Spot) -> np.ndarray:
    rng, box = spot.rng, spot.target.grown(0.1 * spot.target.height, 0.1 * spot.target.height)
    count = int(rng.uniform(12, 24) * (0.4 + box.width / box.height))
    points = [(rng.uniform(box.left, box.right), rng.uniform(box.top, box.bottom)) for _ in range(count)]
    covered = spot.coverage(Ink.stroke(points, box.height * rng.uniform(0.05, 0.12)))
    spot.blend(rng.uniform(0, 0.3) * spot.paper, covered)
    return covered


def _dropped_columns(spot: Spot) -> np.ndarray:
    rng, box = spot.rng, spot.target
    left, right = (end + box.height * rng.gauss(0, 0.2) for end in (box.left, box.right))
    covered = spot.coverage(Ink.box(Box(left, -1, right, len(spot.pixels) + 1), 0, filled=True))
    spot.blend(rng.choice([0, 1, rng.random()]), covered)
    return covered


def _signature(spot: Spot) -> np.ndarray:
    rng, size = spot.rng, spot.target.height
    if rng.chance(0.5):
        stroke = scribble(rng, rng.uniform(1, 2), rng.uniform(0.02, 0.045)).moved(-0.7, rng.uniform(-0.6, 0), 2.5)
    else:
        loop = oval(rng.uniform(0.3, 1.5), rng.uniform(0.8, 2)) - (0, rng.uniform(0.3, 1.5))
        stroke = rim(mapped(loop, placing(rng.gauss(0, 25), 0, 0)), rng.uniform(0.04, 0.13))
    covered = spot.coverage(stroke.moved(rng.uniform(0, spot.pixels.shape[1]), spot.target.corners[:, 1].mean(), size))
    spot.pixels[:] *= 1 - rng.uniform(0.4, 1) * covered
    return np.zeros_like(covered)


def _stain(spot: Spot) -> np.ndarray:
    """Tints the paper, as a highlighter, a shadow or a drop of tea does."""
    covered = spot.patch()
    spot.pixels[:] *= 1 - spot.rng.uniform(0.04, 0.3) * covered
    return np.zeros_like(covered)


def _weak_print(spot: Spot) -> np.ndarray:
    covered = spot.patch()
    spot.blend(spot.paper, spot.rng.uniform(0.1, 0.4) * covered)
    return np.zeros_like(covered)


def _crease(spot: Spot) -> np.ndarray:
    """Draws a fold or a scanner's streak, down the line or along it."""
    rng, size = spot.rng, spot.target.height
    line = Ink.stroke([(-9, 0), (9, 0)], rng.uniform(0.03, 0.08))
    x, y = spot.target.corners.mean(0) + 0.4 * size * rng.noise(1, 2)[0]
    covered = spot.coverage(line.transformed(placing(rng.choice([0, 90]) + rng.gauss(0, 3), x, y, size)[:2], size))
    spot.blend(rng.choice([spot.paper, rng.uniform(0, spot.paper)]), covered)
    return np.zeros_like(covered)


_MISHAPS: dict[Mishap, float] = {
    _smear: 5, _fade: 5, _hole: 4, _blot: 4, _glare: 1.5, _correction_fluid: 1.5, _staple: 0.7, _struck_out: 0.6,
    _dropped_columns: 0.7,
}  # fmt: skip
_HARMLESS_MARKS: dict[Mishap, float] = {_signature: 4, _stain: 1, _weak_print: 1, _crease: 2}
