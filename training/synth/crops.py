"""Writing as the crop of a field, drawn without the rest of the page: as sloppy as the locator's, and as cluttered."""

from dataclasses import dataclass

import cv2
import numpy as np

from checkreader.recognizer.alphabet import CENT_DIGITS
from checkreader.segmentation.box import Box
from checkreader.training.material.glyphs import smooth
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.hands import Hand, Printer, Writer, any_printer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.paper import any_paper, scanned
from checkreader.training.synth.poor_print import worn
from checkreader.training.synth.rng import Rng

_DRAWN_HEIGHT = 52


@dataclass(frozen=True)
class FieldSample:
    image: np.ndarray
    kind: str
    value: str  # empty for a blank field
    ink: Ink  # what is written, in units of the image's height

    @property
    def text(self) -> str:
        return self.ink.text


def scribble(rng: Rng, width: float, pen: float) -> Ink:
    """A signature's loops, about one unit high."""
    turns = rng.randint(8, 26)
    x = np.linspace(0, width, turns) + 0.35 * rng.noise(1, turns)[0]
    y = -0.4 + rng.noise(1, turns)[0] * np.linspace(0.7, 0.3, turns)
    return Ink.stroke(smooth(np.stack([x, y - rng.uniform(0, 0.25) * x], axis=1), rounds=3), pen)


def photograph(
    ink: Ink,
    kind: str,
    value: str,
    writer: Writer,
    library: Library,
    sign: Ink | None = None,
    tight: bool = False,
    around: Ink | None = None,
    room: tuple[float, float] = (0, 0),
) -> FieldSample:
    """`around` is more of the form, and `room` is more paper at the left and the right."""
    rng = writer.rng
    written = ink.bounds
    crop = _sloppy_crop(written, rng, tight)
    crop = crop._replace(left=crop.left - room[0], right=crop.right + room[1])
    if isinstance(writer, Hand) and rng.chance(0.12):
        ink = _second_pen(ink, rng)
    clutter = _clutter(written, crop, library, rng, boxed=not tight and rng.chance(0.42))
    clutter += (around or Ink()).unlabelled()
    if sign:
        sign = sign.moved(scale=rng.uniform(0.6, 1.35))
        sign = sign.moved(written.left - rng.uniform(0.05, 0.9) - sign.bounds.right, rng.uniform(-0.25, 0.15))
        if rng.chance(0.4):
            crop = crop._replace(left=sign.bounds.left - rng.uniform(0, 0.4))
        if crop.left < sign.bounds.left + 0.4 * sign.bounds.width:
            ink = sign + ink
        else:
            clutter += sign.unlabelled()

    scale = _DRAWN_HEIGHT / crop.height
    shape = max(round(crop.width * scale), 12), _DRAWN_HEIGHT
    ink, clutter = (part.moved(-crop.left * scale, -crop.top * scale, scale) for part in (ink, clutter))
    is_poor = not writer.by_hand and kind != "micr" and rng.chance(0.4)
    coverage = worn(ink.render(*shape), scale, rng) if is_poor else ink.render(*shape)
    page = _on_paper(coverage, clutter, isinstance(writer, Printer), rng)
    least = 14 if isinstance(writer, Hand) else 10 if writer.by_hand else 7  # pixels, in the height of a figure
    coarsest = min(least / scale * (1.6 if set(ink.text) & set(CENT_DIGITS) else 1), 1)
    reduction = (rng.uniform if writer.by_hand else rng.log_uniform)(coarsest, 1) if rng.chance(0.5) else 1
    page = cv2.resize(page, None, fx=reduction, fy=reduction, interpolation=cv2.INTER_AREA)
    image = scanned(page, rng, blur=min(reduction * scale / 32, 1.2))
    return FieldSample(image, kind, value, ink.moved(scale=1 / _DRAWN_HEIGHT))


def on_other_paper(coverage: np.ndarray, written: Box, library: Library, rng: Rng) -> np.ndarray:
    """Returns scanned ink as if it stood on a form. `written` is where its capitals lie, in pixels."""
    size, (height, width) = written.height, coverage.shape
    crop = Box(0, -written.bottom / size, width / size, (height - written.bottom) / size)
    clutter = _clutter(Box(written.left / size, -1, written.right / size, 0), crop, library, rng, rng.chance(0.2))
    return scanned(_on_paper(coverage, clutter.moved(0, written.bottom, size), False, rng), rng, rng.uniform(0.4, 1.1))


def _sloppy_crop(written: Box, rng: Rng, tight: bool) -> Box:
    size = min(max(written.height, 0.8), 1.35)
    low, high = (-0.05, 0.25) if tight else (0.02, 0.32) if rng.chance(0.88) else (0, 0.7)
    top, bottom = (size * rng.uniform(low, high) for _ in range(2))
    left, right = (size * rng.uniform(0, 0.35 if tight else 0.8) for _ in range(2))
    return Box(written.left - left, written.top - top, written.right + right, written.bottom + bottom)


def _second_pen(ink: Ink, rng: Rng) -> Ink:
    start = rng.randrange(len(ink.marks))
    first, second = Ink(ink.marks[:start]), Ink(ink.marks[start:])
    shade = rng.uniform(0.45, 0.85)
    return first.shaded(shade) + second if rng.chance(0.5) else first + second.shaded(shade)


def _clutter(written: Box, crop: Box, library: Library, rng: Rng, boxed: bool) -> Ink:
    """The form around the writing, and whatever else crosses it."""
    between, pen = rng.uniform, rng.log_uniform(0.02, 0.09)
    clutter = Ink()
    if boxed:
        left, right = written.left - between(0.1, 1.3), written.right + between(-0.2, 2)
        clutter += Ink.box(Box(left, -1 - between(0.05, 0.9), right, between(0, 0.7)), pen)
        for y in np.arange(-2, 1, 0.2) if rng.chance(0.06) and right > written.right else ():  # a bar code
            clutter += Ink.box(Box(right + 0.2, y, right + 1.2, y + between(0.03, 0.14)), 0, filled=True)
    elif rng.chance(0.5):
        y = between(-0.12, 0.3)
        for row in (y, y + 0.15)[: rng.weighted({1: 4, 2: 1})]:
            clutter += Ink.stroke([(crop.left, row), (crop.right, row + between(-0.06, 0.06))], pen)
    clutter = clutter.shaded(between(0.25, 1))
    if rng.chance(0.15):  # the line above or below reaches into the crop
        text = rng.choice([wording.made_up_name, wording.bank_fraction, wording.notice])(rng)[:12]
        size = between(0.35, 1)
        y = written.top - between(0.05, 0.3) if rng.chance(0.5) else written.bottom + size + between(0.05, 0.3)
        clutter += any_printer(library, rng).write(text).moved(between(crop.left - 2, crop.right - 1), y, size)
    if rng.chance(0.04):
        crossing = scribble(rng, between(2, 5), pen / 2).moved(between(-2, crop.right), rng.choice([-2, 2]), 1.6)
        clutter += crossing.shaded(between(0.3, 0.9))
    if rng.chance(0.03):
        stamp = any_printer(library, rng).write(rng.choice(["PAID", "VOID", "RECEIVED", "COPY"]))
        turned = cv2.getRotationMatrix2D((0, 0), between(-30, 30), between(1, 2.5))
        clutter += stamp.transformed(turned).moved(between(-2, crop.right), between(-0.5, 1)).shaded(between(0.1, 0.45))
    for _ in range(rng.randint(1, 8) if rng.chance(0.08) else 0):
        speck = between(crop.left, crop.right), between(crop.top, crop.bottom)
        clutter += Ink.stroke([speck], between(0.02, 0.05)).shaded(between(0.3, 1))
    return clutter.unlabelled()


def _on_paper(coverage: np.ndarray, clutter: Ink, printed: bool, rng: Rng) -> np.ndarray:
    height, width = coverage.shape
    if not printed and rng.chance(0.75):  # pen pressure, and a ballpoint that skips
        coverage *= np.clip(0.9 + rng.uniform(0.05, 0.25) * rng.clouds(height, width, rng.uniform(2, 14)), 0.2, 1)
    strength = rng.uniform(0.65, 1) if rng.chance(0.65) else rng.uniform(0.3, 0.7)
    if printed and rng.chance(0.04):  # white on grey
        panel = rng.uniform(0.1, 0.55)
        return panel + (0.97 - panel) * coverage
    paper = any_paper(rng, height, width)
    # Faint ink on a strong pattern would be unreadable to a person too.
    strength = max(strength, min(2.5 * float(np.ptp(paper) / paper.max()), 0.85))
    page = paper * (1 - strength * coverage)
    return page * (1 - min(1.3 * strength, 0.95) * clutter.render(width, height)) if clutter else page
