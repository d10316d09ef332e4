"""Whole checks as a scanner or a phone returns them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth import documents, wording
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.entries import Entries
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import any_printer, any_writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.layouts import STYLES, Layout
from checkreader.training.synth.paper import any_paper, scanned
from checkreader.training.synth.poor_print import worn
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.stubs import stub

_COMPOSED_SHARE = 0.6
# The locator has no map for these. They are in a sample's `writing` alone.
_UNLOCATED = ("third_row", "payer_address", "bank", "repeated_amount", "repeated_number")


class TextRow(NamedTuple):
    corners: np.ndarray  # four, in pixels, clockwise from the top left
    region: str | None
    by_hand: bool
    text: str


@dataclass(frozen=True)
class CheckSample:
    image: np.ndarray
    labels: dict[str, str]  # the columns of labels.csv
    regions: dict[str, np.ndarray]  # the four corners of each, in pixels
    writing: list[TextRow] = field(default_factory=list)


def draw_check(
    library: Library,
    rng: Rng,
    width: int = 1400,
    style: str | None = None,
    blank: bool = False,
    on_table: bool = False,
    with_stubs: bool = False,
    altered: bool = False,
) -> CheckSample:
    """On an `altered` check the figures have one digit more than the words say, or another one."""
    form, labels = filled_form(library, rng, style, blank, altered)
    if with_stubs:
        add_stubs(form, labels)
    return capture(form, width, labels, on_table)


def filled_form(
    library: Library, rng: Rng, style: str | None = None, blank: bool = False, altered: bool = False
) -> tuple[Form, dict[str, str]]:
    """`style` is one of `STYLES`, or "fixed" for any but the composed, or None for any."""
    style = style or ("composed" if rng.chance(_COMPOSED_SHARE) else "fixed")
    if style == "fixed":
        style = rng.weighted({"personal": 4, "business": 4.4, "indian": 2})
    return filled_in(rng.weighted(STYLES[style]), library, rng, blank, altered)


def filled_in(
    layout: Layout, library: Library, rng: Rng, blank: bool = False, altered: bool = False
) -> tuple[Form, dict[str, str]]:
    across, down = layout.inches
    form = Form(library, rng, across * rng.uniform(0.97, 1.04), down * rng.uniform(0.93, 1.07))
    entries = Entries(form, any_writer(library, rng, layout.printed), rng.choice(layout.countries), blank, altered)
    layout.draw(form, entries)
    _overprint(form)
    form.regions["check"] = Box(0, 0, form.width, form.height)
    for region, joint in (("payer_address", ", "), ("bank", " ")):
        if rows := [each.ink.text for each in form.writing if each.region == region]:
            entries.labels[region] = joint.join(rows)
    return form, entries.labels


def draw_other_page(library: Library, rng: Rng, width: int = 1400) -> CheckSample:
    form = Form(library, rng, 8, rng.log_uniform(3, 11))
    documents.other_page(form)
    return capture(form, width, {}, on_table=rng.chance(0.3))


def add_stubs(form: Form, labels: Mapping[str, str] | None = None) -> None:
    """Makes the check one third of a letter page. The stubs repeat what its `labels` say."""
    third, place = form.height, form.rng.weighted({0: 3, 1: 1, 2: 2})
    form.extend(place * third, (2 - place) * third)
    for other in {0, 1, 2} - {place}:
        stub(form, other * third, (other + 1) * third, labels or {})


def _overprint(form: Form) -> None:
    """Stamps, a teller's marks and stray notes, of which none cancels the check."""
    rng = form.rng
    if rng.chance(0.04):  # hollow letters across the middle
        letters = any_printer(form.library, rng).write(rng.choice(["TEST", "COPY", wording.made_up_word(rng)]))
        hollow = Ink(tuple(mark._replace(filled=False, pen=0.02) for mark in letters.marks))
        baseline, size = form.height * rng.uniform(0.5, 0.75), rng.uniform(0.3, 0.7)
        form.printed += form.fitted(hollow, 0.3, 0.7 * form.width, baseline, size, rng.random())
    for _ in range(rng.weighted({0: 7, 1: 2, 3: 1})):
        text = rng.choice(["FILE", "PAID", "SAMPLE", wording.made_up_name(rng), rng.digits(rng.randint(1, 4))])
        ink = any_printer(form.library, rng).write(text) if rng.chance(0.7) else scribble(rng, 3, 0.05)
        size = rng.log_uniform(0.07, 0.6)
        ink = ink.transformed(cv2.getRotationMatrix2D((0, 0), rng.choice([0, rng.uniform(-30, 30)]), size), size)
        ink = ink.moved(rng.uniform(0, form.width - 1), rng.uniform(0.2, form.height))
        box, figures = ink.bounds, form.regions.get("courtesy_amount", Box(0, 0, 0, 0))
        over = all(np.maximum(box[:2], figures[:2]) < np.minimum(box[2:], figures[2:]))
        faint = over or size > 0.25
        form.printed += ink.shaded(rng.uniform(0.08, 0.25) if faint else rng.uniform(0.3, 1))
        if not faint and box.height < 1.6 * size:  # it lies level, as any other line
            form.note(ink)


def capture(form: Form, width: int, labels: dict[str, str], on_table: bool) -> CheckSample:
    rng, dpi = form.rng, width / form.width
    page = printed_sheet(form, dpi)
    sheet = Box(0, 0, page.shape[1], page.shape[0])
    if on_table:
        margins = [sheet.width * rng.uniform(0.01, 0.3), sheet.height * rng.log_uniform(0.03, 1.3)]
        frame = Box(*(-margin * rng.uniform(0.2, 1) for margin in margins), *np.add(sheet[2:], margins))
    else:
        frame = Box(*(edge + dpi * rng.uniform(-0.05, 0.08) * (-1, 1)[side > 1] for side, edge in enumerate(sheet)))
    turned = cv2.getRotationMatrix2D((sheet.width / 2, sheet.height / 2), rng.gauss(0, 1.5 if on_table else 0.5), 1)
    corners = cv2.transform(sheet.corners[None], turned)[0] + rng.noise(4, 2) * dpi * (0.07 if on_table else 0.012)
    scale = min(1, 1.25 * width / frame.width)
    corners = (corners - frame[:2]) * scale
    view = cv2.getPerspectiveTransform(sheet.corners.astype(np.float32), corners.astype(np.float32))

    shape = round(frame.height * scale), round(frame.width * scale)
    table = any_paper(rng, *shape, grain=rng.log_uniform(0.5, 6)) * rng.choice([1, rng.uniform(0.1, 1)])
    page = cv2.GaussianBlur(page, (0, 0), 0.45 / scale) if scale < 0.85 else page
    cv2.warpPerspective(page, view, shape[::-1], dst=table, borderMode=cv2.BORDER_TRANSPARENT)

    def seen(box: Box) -> np.ndarray:
        return cv2.perspectiveTransform(box.corners[None] * dpi, view)[0]

    regions = {name: seen(box) for name, box in form.regions.items() if name not in _UNLOCATED}
    writing = [TextRow(seen(each.ink.bounds), each.region, each.by_hand, each.ink.text) for each in form.writing]
    return CheckSample(scanned(table, rng, blur=min(dpi * scale / 170, 1)), labels, regions, writing)


def printed_sheet(form: Form, dpi: float, plain: bool = False, poor: bool = False) -> np.ndarray:
    """Brightness from 0 to 1. `plain` paper is white, and `poor` print is faded or copied."""
    rng, width, height = form.rng, round(form.width * dpi), round(form.height * dpi)
    page = np.ones((height, width), np.float32) if plain else any_paper(rng, height, width, grain=max(dpi / 200, 0.7))
    white = min(1, 1.1 * float(page.max()))
    for panel in form.white_panels:
        left, top, right, bottom = (max(round(edge * dpi), 0) for edge in panel)
        page[top:bottom, left:right] = white
    for ink, faintest, darkest in ((form.printed, 0.5, 0.98), (form.written, 0.45, 1)):
        coverage = ink.moved(scale=dpi).render(width, height)
        page *= 1 - rng.uniform(faintest, darkest) * (worn(coverage, 0.1 * dpi, rng) if poor else coverage)
    if form.white_ink:
        page = np.maximum(page, form.white_ink.moved(scale=dpi).render(width, height))
    return page
