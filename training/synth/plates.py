"""A check's inks, kept apart so that it can be printed again and again: on other paper, and with fields left blank."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth.canvas import Canvas, anywhere, centred, oval, placing, rim, solid
from checkreader.training.synth.checks import filled_form
from checkreader.training.synth.hands import any_printer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.paper import any_paper
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import mapped
from checkreader.training.synth.stamps import pantograph
from checkreader.training.synth.wording import made_up_word

WORD_ROWS = ("legal_amount", "second_row", "third_row")
_WIDTH = 720
_PAPERS = 800
_TRIES_FOR_A_WORDLESS_FORM = 4


@dataclass(frozen=True)
class Plates:
    printed: np.ndarray  # how much ink covers each pixel, in bytes
    written: np.ndarray
    white: np.ndarray
    panels: list[Box]  # white ones, in inches like the regions
    regions: dict[str, Box]

    @property
    def paper(self) -> Box:
        return self.regions["check"]


def draw_plates(library: Library, rng: Rng) -> Plates:
    """Returns a check with a payee, and with words unless its form has no place for them."""
    tries = _TRIES_FOR_A_WORDLESS_FORM * rng.chance(0.4)
    while True:
        form, _ = filled_form(library, rng, "composed" if tries > 0 else None)
        worded, tries = "legal_amount" in form.regions, tries - 1
        if worded == form.has_place_for_words and "payee" in form.regions and not (worded and tries > 0):
            break
    dpi = _WIDTH / form.width
    printed, written, white = (
        (255 * ink.moved(scale=dpi).render(_WIDTH, round(form.height * dpi))).astype(np.uint8)
        for ink in (form.printed, form.written, form.white_ink)
    )
    return Plates(printed, written, white, form.white_panels, form.regions)


def print_check(plates: Plates, library: Library, rng: Rng, without: Collection[str] = ()) -> Canvas:
    """Returns the sheet, with the regions named in `without` left blank."""
    dpi = _WIDTH / plates.paper.width
    paper = cv2.resize(_paper(rng.randrange(_PAPERS)), plates.printed.shape[::-1]) / np.float32(255)
    sheet = Canvas(np.ones_like(paper) if rng.chance(0.18) else paper, np.diag([dpi, dpi, 1]))
    white = min(1, 1.1 * float(sheet.pixels.max()))
    _decorate(sheet, plates, library, rng)
    figures = plates.regions.get("courtesy_amount")
    box = [figures.grown(rng.uniform(0.04, 0.4), rng.uniform(0.03, 0.1))] if figures and rng.chance(0.08) else []
    for panel in (*plates.panels, *box):
        sheet.pixels[_window(panel, dpi)] = white
    written = cv2.dilate(plates.written, np.ones((2, 2) if rng.chance(0.15) else (1, 1), np.uint8))  # a felt pen
    for name in set(without) & set(plates.regions):
        region = plates.regions[name].grown(0.03, 0.025)
        with_filler = name in WORD_ROWS and not (
            figures and region.top < figures.bottom and figures.top < region.bottom
        )
        written[_window(region._replace(right=plates.paper.right) if with_filler else region, dpi)] = 0
    sheet.pixels *= (
        1 - np.float32(rng.weighted({rng.uniform(0.5, 1): 9, rng.uniform(0.1, 0.5): 1}) / 255) * plates.printed
    )
    sheet.pixels *= 1 - np.float32(rng.uniform(0.45, 1) / 255) * written
    np.maximum(sheet.pixels, plates.white / np.float32(255), out=sheet.pixels)
    return sheet


@cache
def _paper(number: int) -> np.ndarray:
    rng = Rng("paper", number)
    return (255 * any_paper(rng, _WIDTH * 3 // 7, _WIDTH, grain=rng.log_uniform(0.5, 1.2))).astype(np.uint8)


def _window(box: Box, dpi: float) -> tuple[slice, slice]:
    left, top, right, bottom = (max(round(edge * dpi), 0) for edge in box)
    return slice(top, bottom), slice(left, right)


def _decorate(sheet: Canvas, plates: Plates, library: Library, rng: Rng) -> None:
    """Adds what printers put under the text, and what could pass for a cover, a stamp or a second slip's edge."""
    paper = plates.paper
    if rng.chance(0.13):
        sheet.pixels *= 1 - rng.uniform(0.08, 0.35) * scenery(rng, *sheet.pixels.shape)
    if rng.chance(0.1):
        pantograph(sheet, paper, library, rng)
    for _ in range(rng.weighted({0: 8, 1: 1.5, 2: 0.5})):  # tinted bands and panels
        (x, y), field = anywhere(paper, rng), rng.choice(list(plates.regions.values()))
        band = Box(0, y, paper.right, y + rng.uniform(0.1, 1))
        box = rng.choice(
            [band, Box(x, y, x + rng.uniform(0.3, 3), band.bottom), field.grown(rng.uniform(0, 0.6), 0.06)]
        )
        sheet.pixels[_window(box, sheet.dpi)] *= rng.uniform(0.68, 0.95)
    if "courtesy_amount" in plates.regions and rng.chance(0.2):
        _roomy_frame(sheet, plates.regions["courtesy_amount"], rng)
    if rng.chance(0.12):
        _banner(sheet, paper, library, rng)
    if rng.chance(0.25):
        _emblem(sheet, plates, rng)
    if rng.chance(0.25):
        inset, pen = rng.choice([0, rng.uniform(0, 0.2)]), rng.log_uniform(0.01, 0.2)
        window, covered = sheet.coverage(rim(paper.grown(-inset, -inset).corners, pen))
        height, width = covered.shape
        pattern = (rng.clouds(height, width, rng.uniform(1.5, 8)) + 0.8).clip(0, 1) if rng.chance(0.5) else 1
        if rng.chance(0.15):  # dashes
            pattern = np.add.outer(np.arange(height), np.arange(width)) // rng.randint(4, 14) % 3 > 0
        sheet.pixels[window] *= 1 - rng.uniform(0.2, 1) * covered * pattern


def _roomy_frame(sheet: Canvas, figures: Box, rng: Rng) -> None:
    """Prints a box that the figures do not fill. Unlike a note's edge, it goes all round them."""
    margins = rng.log_uniform(0.04, 0.8), rng.uniform(0.03, 0.14), rng.log_uniform(0.04, 0.9), rng.uniform(0.03, 0.14)
    box = Box(*np.add(figures, np.multiply(margins, (-1, -1, 1, 1))))
    sheet.darken(rim(box.corners, rng.uniform(0.006, 0.02)), rng.uniform(0.3, 1))


def _banner(sheet: Canvas, paper: Box, library: Library, rng: Rng) -> None:
    """Prints a dark band with a notice along the top edge."""
    inset, height = rng.choice([0, rng.uniform(0, 0.1)]), rng.uniform(0.1, 0.22)
    sheet.darken(solid(Box(inset, inset, paper.right - inset, inset + height).corners), rng.uniform(0.5, 1))
    notice = centred(any_printer(library, rng).write(" ".join(made_up_word(rng) for _ in range(5)).upper()))
    sheet.paint(notice.moved(paper.width / 2, inset + height / 2, 0.4 * height), 1)


def scenery(rng: Rng, height: int, width: int) -> np.ndarray:
    """Returns shapes of all sizes that hide one another, as things in a photograph do."""
    shapes: np.ndarray = np.full((height // 2, width // 2), rng.random(), np.float32)
    for size in sorted((rng.log_uniform(2, 90) for _ in range(rng.randint(8, 70))), reverse=True):
        outline = oval(size, size * rng.log_uniform(0.1, 1))[:: rng.choice([1, 3, 8])]
        outline = outline * (1 + rng.uniform(0, 0.25) * rng.noise(len(outline), 1))
        place = placing(rng.uniform(0, 180), rng.uniform(0, width / 2), rng.uniform(0, height / 2))
        cv2.fillPoly(shapes, [mapped(outline, place).astype(np.int32)], rng.random())
    shapes = cv2.GaussianBlur(shapes, (0, 0), rng.log_uniform(0.4, 3))
    shapes *= 1 + rng.uniform(0, 0.3) * rng.clouds(len(shapes), shapes.shape[1], rng.log_uniform(1, 12))
    return cv2.resize(shapes.clip(0, 1), (width, height))


def _emblem(sheet: Canvas, plates: Plates, rng: Rng) -> None:
    """Prints a bold logo, a portrait or a hologram where the form has room."""
    size = rng.uniform(0.1, rng.choice([0.45, 0.45, 0.8]))
    x, y = anywhere(plates.paper.grown(-size - 0.1, -size - 0.1), rng)
    room = Box(x - size, y - size, x + size, y + size)
    if any(room.overlap(box) for name, box in plates.regions.items() if name != "check"):
        return
    shape = rng.choice([oval(size, size * rng.uniform(0.6, 1), rng.choice([1, 3, 20])), size * rng.noise(12, 2) / 2])
    sheet.darken(solid(shape + np.array([x, y])), rng.uniform(0.3, 1))
    for _ in range(rng.randint(1, 4)):
        detail = Ink.stroke(size * rng.noise(rng.randint(3, 9), 2) / 3, rng.uniform(0.01, 0.05), filled=rng.chance(0.3))
        sheet.paint(centred(detail).moved(x, y), rng.choice([1, rng.random()]))
