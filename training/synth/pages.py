"""Whole pictures as users hand them in, with the truth about each slip: vouchers, statements, mail and lone slips."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth import imaging, scenes, wording
from checkreader.training.synth.copier import photocopy, stamp_and_number
from checkreader.training.synth.form import Form
from checkreader.training.synth.mail import ledger, stub_heading
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import Scene, Sheet, mapped, placed
from checkreader.training.synth.slips import (
    DPI,
    KnownSheet,
    any_slip,
    check_sheet,
    mail_sheet,
    printed,
    slip_of,
    with_counterfoil,
    with_surround,
)
from checkreader.training.synth.stubs import stub

_LETTER = Box(0, 0, 8.5, 11)
_NOTICES = ("Detach before depositing", "Please detach and retain this statement", "Tear here", "Remittance advice")
_Placed = list[tuple[Sheet, np.ndarray]]


class TrueSlip(NamedTuple):
    kind: str
    corners: np.ndarray  # of its paper, in pixels, from its own top left
    ink: np.ndarray  # the corners of all that is written on it
    labels: dict[str, str]


@dataclass(frozen=True)
class PageSample:
    image: np.ndarray
    slips: list[TrueSlip]
    layout: str


def draw_page(library: Library, rng: Rng, layout: str | None = None) -> PageSample:
    """`layout` is one of `LAYOUTS`."""
    layout = layout or rng.weighted({name: share for name, (_, share, _) in LAYOUTS.items()})
    draw, _, copied = LAYOUTS[layout]
    scene = draw(library, rng)
    width, height = np.linalg.norm(scene.frame[[1, 3]] - scene.frame[0], axis=1).tolist()
    dpi = min(DPI, 2000 / max(width, height))
    picture = Box(0, 0, round(width * dpi), round(height * dpi))
    view = cv2.getPerspectiveTransform(scene.frame.astype(np.float32), picture.corners.astype(np.float32))
    image = scenes.render(scene, view, (int(picture.width), int(picture.height)), rng)
    if scene.scanned and rng.chance(copied):
        shrink = rng.choice([90, 90, rng.uniform(90, DPI)]) / DPI
        image = cv2.resize(photocopy(image, rng), None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        view = np.diag([shrink, shrink, 1]) @ view
    for _ in range(rng.weighted({0: 17, 1: 1, 2: 1, 3: 1})):
        image, view = np.rot90(image), np.array([[0, 1, 0], [-1, 0, image.shape[1]], [0, 0, 1]]) @ view
    slips = [
        TrueSlip(sheet.kind, mapped(sheet.slip.corners, view @ at), mapped(sheet.ink.corners, view @ at), sheet.labels)
        for sheet, at in scene.sheets
        if sheet.kind and isinstance(sheet, KnownSheet)
    ]
    return PageSample(np.ascontiguousarray(image), slips, layout)


def _voucher(library: Library, rng: Rng) -> Scene:
    """A check at the top, middle or bottom of a letter page, most often with no edge to see."""
    check = check_sheet(library, rng, rng.choice(["business", "business", "composed"]), least_width=7.3)
    high = len(check.image) / DPI
    form = Form(library, rng, check.inches, rng.weighted({11: 8, 7: 1, high + rng.uniform(1.9, 3): 1}))
    top = rng.weighted({0: 5, form.height - high: 4, (form.height - high) / 2: form.height > 10})
    for above, below in ((0, top), (top + high, form.height)):
        _stubs(form, above, below, check.labels)
    page = printed(form, is_white=True)
    first = min(round(top * DPI), len(page) - len(check.image))
    page[first : first + len(check.image)] = check.image
    sheets = [placed(check.on(page, 0, first), (4.25, form.height / 2), rng.gauss(0, rng.choice([0.3, 0.3, 1.5])))]
    return _on_glass(sheets, rng) if form.height > 10 or rng.chance(0.3) else _closely(sheets, rng)


def _stubs(form: Form, top: float, bottom: float, labels: dict[str, str]) -> None:
    rng = form.rng
    if bottom - top < 1.8:
        return
    if rng.chance(0.5):  # it may stand very near the check
        y = top + rng.uniform(0.08, 0.2) if top else bottom - rng.uniform(0.03, 0.15)
        form.text(rng.choice(_NOTICES).upper(), form.width / 2, y, rng.uniform(0.05, 0.08), align=0.5)
    if bottom - top > 3 and rng.chance(0.55):
        room = Box(form.near(0.35, 0.2), top + rng.uniform(0.1, 0.4), form.width - form.near(0.35, 0.2), bottom - 0.1)
        ledger(form, room._replace(top=stub_heading(form, room, labels)))
    else:
        edges = np.linspace(top, bottom, 1 + max(round((bottom - top) / 3.6), 1)).tolist()
        for number in range(len(edges) - 1):
            stub(form, edges[number], edges[number + 1], labels)
    stamp_and_number(form, top, bottom)


def _on_letter(library: Library, rng: Rng) -> Scene:
    check = check_sheet(library, rng)
    half = len(check.image) / DPI / 2
    centre = 4.25 + rng.uniform(-0.5, 0.5) * max(8.5 - check.inches, 0), rng.uniform(half, 11 - half)
    letter = placed(mail_sheet(library, rng), (4.25, 5.5), 0)
    return _on_glass([letter, placed(check, centre, rng.gauss(0, 1.5))], rng)


def _mail(library: Library, rng: Rng) -> Scene:
    """A page with no check, or a part of one."""
    page = mail_sheet(library, rng)
    if rng.chance(0.15):
        return _closely([placed(KnownSheet.of(page.image[: rng.randint(4 * DPI, 8 * DPI)], None), (0, 0), 0)], rng)
    return _on_glass([placed(page, (4.25, 5.5), rng.gauss(0, 0.7))], rng)


def _statement(library: Library, rng: Rng) -> Scene:
    """A bank's page of small pictures of checks, each over a caption."""
    form, columns, sheets = Form(library, rng, 8.5, 11), rng.choice([1, 2, 2]), []
    form.party(wording.made_up_word(rng) + " Bank", 0.6, 0.6, 0.13)
    inches, top = rng.uniform(3.3, 3.7) if columns > 1 else rng.uniform(4, 5.5), form.near(1.6, 0.3)
    for number in range(rng.randint(2, 2 + columns)):
        check = check_sheet(library, rng)
        left, high = 0.45 + 3.95 * (number % columns), inches * check.slip.height / check.slip.width
        y = top + number // columns * (0.48 * inches + 0.35)
        sheets.append(placed(replace(check, inches=inches), (left + inches / 2, y + high / 2), 0))
        form.frame(Box(left, y, left + inches, y + high).grown(0.01, 0.01))
        caption = f"Check {rng.digits(4)}   {wording.date_text(wording.any_date(rng), 'us', rng)}"
        caption += f"   ${check.labels.get('amount', '0.00')}"
        form.text(caption, left, y + high + rng.uniform(0.12, 0.2), rng.uniform(0.07, 0.11))
    return _on_glass([placed(KnownSheet.of(printed(form, is_white=True), None), (4.25, 5.5), 0), *sheets], rng)


def _flatbed(library: Library, rng: Rng) -> Scene:
    """One to three slips in a column on a scanner's glass."""
    sheets: _Placed = []
    top, gap = rng.choice([0, rng.uniform(0, 1)]), rng.choice([0.02, rng.log_uniform(0.05, 0.8)])
    count = rng.weighted({1: 5, 2: 2, 3: 1})
    top += rng.uniform(0, 6) * (count == 1) * rng.chance(0.5)
    for slip in (any_slip(library, rng) for _ in range(count)):
        across, down = slip.inches / 2, len(slip.image) / DPI / 2
        if top + 2 * down <= _LETTER.bottom or not sheets:
            x = rng.choice([across, rng.uniform(across, max(8.5 - across, across))])
            sheets.append(placed(slip, (x, top + down), rng.gauss(0, min(gap, 0.3) * 4)))
        top += 2 * down + gap
    return _on_glass(sheets, rng)


def _lone_slip(library: Library, rng: Rng) -> Scene:
    slip = any_slip(library, rng)
    if slip.kind == "check" and rng.chance(0.2):
        slip = replace(slip, image=imaging.spoiled(slip.image / np.float32(255), rng))
    elif slip.kind == "check" and rng.chance(0.1):  # torn, or partly outside the picture
        image = slip.image[
            : round(rng.uniform(0.8, 1) * len(slip.image)), : round(rng.uniform(0.7, 1) * slip.slip.width)
        ]
        slip = replace(KnownSheet.of(image, "check"), labels=slip.labels)
    return _closely([placed(with_surround(slip, rng) if rng.chance(0.2) else slip, (0, 0), rng.gauss(0, 0.5))], rng)


def _bare_slip(library: Library, rng: Rng) -> Scene:
    """A slip with no MICR line to tell it by."""
    kind = rng.weighted({"check": 4, "other": 3, "back": 2, "coupon": 1})
    slip = check_sheet(library, rng, without_micr=1) if kind == "check" else slip_of(library, rng, kind)
    return _closely([placed(slip, (0, 0), rng.gauss(0, 0.3))], rng)


def _photo(library: Library, rng: Rng) -> Scene:
    """A slip on a table, seen at a slant."""
    sheet = placed(any_slip(library, rng) if rng.chance(0.3) else check_sheet(library, rng), (0, 0), rng.gauss(0, 6))
    frame = Box.around(scenes.outline_of(*sheet)).grown(rng.uniform(0.1, 1), rng.uniform(0.2, 1.8)).corners
    frame[:2, 0] *= rng.uniform(1, 1.6)
    frame[rng.choice([[0, 3], [1, 2]]), 1] *= rng.uniform(1, 1.5)
    return Scene([sheet], frame, scanned=False)


def _double_feed(library: Library, rng: Rng) -> Scene:
    upper, lower = check_sheet(library, rng), check_sheet(library, rng)
    shifts = (rng.uniform(0, 0.1), rng.uniform(0.12, 0.8)), (rng.uniform(0.08, 0.55), rng.uniform(0, 0.25))
    across, down = (rng.choice([-1, 1]) * share for share in rng.choice(shifts))
    lower = replace(lower, inches=rng.choice([lower.inches, upper.inches]))
    centre = 4.25 + across * upper.inches, 4.5 + down * len(upper.image) / DPI
    sheets = [placed(lower, centre, rng.gauss(0, 1.8)), placed(upper, (4.25, 4.5), 0)]
    return _on_glass(sheets, rng) if abs(across) < 0.1 and rng.chance(0.25) else _closely(sheets, rng)


def _counterfoil(library: Library, rng: Rng) -> Scene:
    return _closely([placed(with_counterfoil(check_sheet(library, rng), library, rng), (0, 0), 0)], rng)


def _scene(library: Library, rng: Rng) -> Scene:
    """Slips on a scanner's glass or a table, as the finder learns them, but few."""

    def any_sheet(what: str) -> Sheet:
        if what not in drawn or (what == "check" and rng.chance(0.3)):
            kind = what.replace("voucher", "check")
            drawn[what] = mail_sheet(library, rng) if what == "other" else slip_of(library, rng, kind)
        return drawn[what]

    drawn: dict[str, Sheet] = {}
    while len((scene := scenes.arrange(any_sheet, rng)).sheets) > 4:
        pass
    return scene


def _on_glass(sheets: _Placed, rng: Rng) -> Scene:
    """A letter page, which a copier may have shrunk and shifted."""
    margin = rng.choice([0, 0, rng.uniform(0, 0.9)])
    frame = _LETTER.grown(margin, 1.3 * margin).corners + rng.noise(1, 2).clip(-1, 1) * (0.04 + margin / 2)
    return Scene(sheets, frame, scanned=rng.chance(0.94))


def _closely(sheets: _Placed, rng: Rng) -> Scene:
    extent = Box.around(np.concatenate([scenes.outline_of(*each) for each in sheets]))
    reach = rng.choice([0, 0.03, 0.1, 0.1, 0.6])
    margins = np.array([-1, -1, 1, 1]) * [rng.uniform(-0.04, reach) for _ in range(4)]
    return Scene(sheets, Box(*(extent + margins)).corners, scanned=rng.chance(0.85))


# How each is drawn, its share of the pages, and how often it is a copy in black and white.
LAYOUTS: dict[str, tuple[Callable[[Library, Rng], Scene], float, float]] = {
    "voucher": (_voucher, 19, 0.65),
    "on_letter": (_on_letter, 4, 0.5),
    "statement": (_statement, 1.5, 0.1),
    "mail": (_mail, 26, 0.8),
    "flatbed": (_flatbed, 8, 0.2),
    "lone_slip": (_lone_slip, 35, 0.12),
    "bare_slip": (_bare_slip, 16, 0.1),
    "photo": (_photo, 4, 0),
    "double_feed": (_double_feed, 17, 0.05),
    "counterfoil": (_counterfoil, 10, 0.05),
    "scene": (_scene, 2.5, 0.1),
}
