"""A check being drawn: the printed form, what is filled in, and where each field ended up."""

from copy import copy
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.glyphs import smooth
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.hands import Printer, any_printer
from checkreader.training.synth.ink import Ink, Mark
from checkreader.training.synth.rng import Rng

_E13B_HEIGHT = 0.117


class Writing(NamedTuple):
    """One row of text, whoever wrote it."""

    ink: Ink
    by_hand: bool = False
    region: str | None = None  # the field that it is a row of


@dataclass
class Form:
    """All lengths are in inches from the top left corner."""

    library: Library
    rng: Rng
    width: float
    height: float
    printed: Ink = field(default_factory=Ink)
    written: Ink = field(default_factory=Ink)
    white_ink: Ink = field(default_factory=Ink)
    white_panels: list[Box] = field(default_factory=list)
    regions: dict[str, Box] = field(default_factory=dict)
    writing: list[Writing] = field(default_factory=list)
    has_place_for_words: bool = False

    def __post_init__(self) -> None:
        self.type = any_printer(self.library, self.rng)
        self.rule_pen = self.rng.log_uniform(0.004, 0.016)
        self.rule_shade = self.rng.uniform(0.4, 1) if self.rng.chance(0.9) else 0.08
        self.dashed_frames = self.rng.chance(0.06)

    def extend(self, above: float, below: float) -> None:
        """Adds paper. What is drawn stays where it is on the paper, and so moves away from the origin."""
        self.height += above + below
        self.printed, self.written, self.white_ink = (
            ink.moved(y=above) for ink in (self.printed, self.written, self.white_ink)
        )

        def lowered(box: Box) -> Box:
            return box._replace(top=box.top + above, bottom=box.bottom + above)

        self.white_panels = list(map(lowered, self.white_panels))
        self.regions = {name: lowered(box) for name, box in self.regions.items()}
        self.writing = [each._replace(ink=each.ink.moved(y=above)) for each in self.writing]

    def scrap(self) -> "Form":
        """An empty form with this one's type and rules, to draw a block on before it has a place."""
        scrap = copy(self)
        scrap.printed = scrap.written = scrap.white_ink = Ink()
        scrap.white_panels, scrap.regions, scrap.writing = [], {}, []
        return scrap

    def paste(self, scrap: "Form", x: float, y: float, scale: float = 1) -> None:
        """Draws what is on `scrap`, with its origin at `x`, `y`."""
        inks = (scrap.printed, scrap.written, scrap.white_ink)
        # A row of text shares its marks with the ink that shows it, so each is moved once.
        every = Ink.together(inks)
        moved = dict(zip(map(id, every.marks), every.moved(x, y, scale).marks, strict=True))

        def placed(ink: Ink) -> Ink:
            return Ink(tuple(moved[id(mark)] for mark in ink.marks))

        self.printed += placed(scrap.printed)
        self.written += placed(scrap.written)
        self.white_ink += placed(scrap.white_ink)
        self.white_panels += [Box.around(box.corners * scale + (x, y)) for box in scrap.white_panels]
        for each in scrap.writing:
            self.note(placed(each.ink), each.region, each.by_hand)

    def near(self, value: float, spread: float) -> float:
        return value + self.rng.uniform(-spread, spread)

    def text(self, text: str, x: float, y: float, size: float, align: float = 0, region: str | None = None) -> Box:
        """Prints on baseline `y`. `align` is 0 for text that starts at `x`, 1 for text that ends there."""
        ink = self.type.write(text)
        ink = ink.moved(x - align * size * ink.bounds.right, y, size)
        self.printed += ink
        self.note(ink, region)
        return ink.bounds

    def lines(
        self, texts: list[str], x: float, y: float, size: float, align: float = 0, region: str | None = None
    ) -> Box:
        boxes = [self.text(text, x, y + 1.6 * size * row, size, align, region) for row, text in enumerate(texts)]
        return Box.around(np.concatenate([box.corners for box in boxes]))

    def rule(self, left: float, right: float, y: float, tick: float = 0) -> None:
        self.printed += Ink.stroke([(left, y), (right, y), (right, y - tick)], self.rule_pen).shaded(self.rule_shade)

    def frame(self, box: Box) -> None:
        ink = Ink.box(box, self.rule_pen)
        if self.dashed_frames:
            sides = pairwise(ink.marks[0].points)
            points = np.concatenate([np.linspace(a, b, 2 + 2 * int(np.hypot(*(b - a)) / 0.08)) for a, b in sides])
            ink = Ink((Mark("", points, tuple(range(2, len(points) + 1, 2)), self.rule_pen),))
        self.printed += ink.shaded(self.rule_shade)

    def panel(self, box: Box, shade: float) -> None:
        self.printed += Ink.box(box, 0, filled=True).shaded(shade)

    def fitted(self, ink: Ink, left: float, right: float, y: float, size: float, align: float) -> Ink:
        """Ink of the given size on baseline `y`, made narrower and smaller until it fits."""
        bounds = ink.bounds
        squeeze = min((right - left) / (size * bounds.width + 1e-6), 1)
        across, down = size * squeeze, size * squeeze**0.6
        x = left + align * (right - left - across * bounds.width) - across * bounds.left
        return ink.transformed(np.array([[across, 0, x], [0, down, y]]), pen_scale=down)

    def fill(self, region: str | None, ink: Ink, white: bool = False, by_hand: bool = False) -> None:
        if white:
            self.white_ink += ink
        else:
            self.written += ink
        self.note(ink, region, by_hand)

    def note(self, ink: Ink, region: str | None = None, by_hand: bool = False) -> None:
        """Records a row of text that has been drawn. The line detector learns that all other ink is no text."""
        if not ink.bounds.width:
            return
        self.writing.append(Writing(ink, by_hand, region))
        if region:
            before = [self.regions[region].corners] if region in self.regions else []
            self.regions[region] = Box.around(np.concatenate([*before, ink.bounds.corners]))

    def micr(self, text: str, left: float) -> None:
        # Drawn specimens often have ordinary type in place of E-13B.
        font = self.library.micr_fonts[0]
        printer = Printer(font if self.rng.chance(0.9) else self.type.font, font, self.rng, plain=True)
        y = self.height - self.rng.uniform(0.15, 0.3)
        text = "".join(" " * self.rng.choice([2, 2, 3, 5, 12]) if glyph == " " else glyph for glyph in text)
        ink = self.fitted(printer.write(text), left, self.width - 0.3, y, _E13B_HEIGHT, 0)
        self.printed += ink
        self.note(ink, "micr")

    def border(self) -> None:
        rng, inset = self.rng, self.rng.uniform(0, 0.12)
        edge = Box(0, 0, self.width, self.height).grown(-inset, -inset)
        if rng.chance(0.3):
            edge = edge._replace(bottom=self.height - 0.6)
        self.printed += Ink.box(edge, rng.log_uniform(0.005, 0.07)).shaded(rng.uniform(0.25, 1))
        if rng.chance(0.4):
            self.frame(edge.grown(-0.05, -0.05))

    def logo(self, x: float, y: float, size: float) -> None:
        for _ in range(self.rng.randint(1, 4)):
            points = np.clip(self.rng.noise(self.rng.randint(4, 9), 2) / 3, -0.5, 0.5) * size + (x, y)
            shape = Ink.stroke(smooth(points, self.rng.randint(0, 2)), 0.02, filled=self.rng.chance(0.6))
            self.printed += shape.shaded(self.rng.uniform(0.3, 1))

    def party(self, name: str, x: float, y: float, size: float, align: float = 0, region: str | None = None) -> None:
        """A name over its address, perhaps beside a logo."""
        if not align and self.rng.chance(0.35):
            self.logo(x + 0.2, y + 0.05, 0.45)
            x += 0.5
        self.text(name.upper() if self.rng.chance(0.6) else name, x, y, size, align, region)
        address, small = wording.address_lines(self.rng), size * self.rng.uniform(0.6, 0.9)
        for row, text in enumerate(address):  # the third is a phone number
            part = "payer_address" if region == "payer" and row < 2 else None
            self.text(text, x, y + 1.5 * size + 1.6 * small * row, small, align, part)
