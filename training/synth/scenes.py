"""Pictures of several sheets at once: a scanner's glass, a page of check images, or a table top under a phone."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth import documents
from checkreader.training.synth.backs_and_tickets import draw_back, draw_deposit_ticket
from checkreader.training.synth.checks import add_stubs, filled_form, printed_sheet
from checkreader.training.synth.form import Form
from checkreader.training.synth.paper import any_paper, scanned
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.stubs import stub

SHEETS = ("check", "back", "deposit_ticket", "voucher", "other")
_PIXELS_PER_INCH_OF_GROUND = 12


@dataclass(frozen=True)
class Sheet:
    image: np.ndarray
    inches: float  # its width
    kind: str | None  # of the slip that it is or holds
    slip: Box  # in its pixels


@dataclass(frozen=True)
class Scene:
    """Sheets, each with the map from its pixels to the scene's inches, of which `frame` are in the picture."""

    sheets: list[tuple[Sheet, np.ndarray]]
    frame: np.ndarray
    scanned: bool  # and not photographed

    @property
    def slips(self) -> list[tuple[str, np.ndarray]]:
        """The kind of each, and its corners from its own top left."""
        return [(sheet.kind, mapped(sheet.slip.corners, place)) for sheet, place in self.sheets if sheet.kind]


def mapped(points: np.ndarray, perspective: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points[None].astype(np.float64), perspective)[0]


def draw_sheet(library: Library, rng: Rng, what: str, width: int) -> Sheet:
    kind, slip, inches = None if what in ("other", "stub") else what, None, rng.choice([6, 6, 8.3])
    if what in ("back", "deposit_ticket"):
        page = (draw_back if what == "back" else draw_deposit_ticket)(library, rng, width)
    else:
        if what == "other":
            form = Form(library, rng, 8.5, rng.choice([11, rng.log_uniform(3, 11)]))
            documents.other_page(form)
        elif what == "stub":
            form = Form(library, rng, 8.5, 3.5)
            stub(form, 0, form.height, {})
        else:
            form, labels = filled_form(library, rng, "business" if what == "voucher" else None, blank=rng.chance(0.05))
            if what == "voucher":
                add_stubs(form, labels)
            kind, slip = "check", form.regions["check"].scaled(width / form.width)
        page, inches = printed_sheet(form, width / form.width), form.width
    if rng.chance(0.45 if what == "back" else 0.35):
        page = whitened(page, rng)
    return Sheet((255 * page.clip(0, 1)).astype(np.uint8), inches, kind, slip or Box(0, 0, *page.shape[::-1]))


def whitened(page: np.ndarray, rng: Rng) -> np.ndarray:
    """As a scanner returns it that leaves no edge of the paper to see. In black and white, patterns become specks."""
    page = np.minimum(page / np.quantile(page[::8, ::8], 0.25), 1)
    if rng.chance(0.5):
        return page
    grain = rng.log_uniform(0.01, 0.13) * rng.noise(*page.shape) * (1 + 0.4 * rng.clouds(len(page), page.shape[1], 80))
    return cv2.GaussianBlur((page + grain > rng.uniform(0.7, 0.88)).astype(np.float32), (0, 0), 0.5)


def arrange(any_sheet: Callable[[str], Sheet], rng: Rng) -> Scene:
    def any_slip() -> Sheet:
        return any_sheet(rng.weighted({"check": 7, "back": 1.5, "deposit_ticket": 1.5}))

    layout = rng.weighted({"alone": 3.4, "rows": 3.6, "scattered": 1, "voucher": 1.2, "other": 0.9})
    photographed = rng.chance(0.6 if layout in ("alone", "scattered") else 0.25)
    if layout == "rows":
        sheets = _in_rows(any_slip, rng)
    elif layout == "scattered":
        sheets = _scattered(any_slip, rng)
    else:
        sheet = any_sheet(layout) if layout != "alone" else any_sheet("back") if rng.chance(0.15) else any_slip()
        turn = rng.weighted({rng.gauss(0, 1): 3, rng.gauss(0, 9): 2, rng.uniform(-45, 45): layout == "alone"})
        sheets = [placed(sheet, (0, 0), turn)]
    extent = Box.around(np.concatenate([outline_of(*each) for each in sheets]))
    frame = _frame(extent, rng, loose=layout == "alone")
    if layout in ("alone", "rows") and rng.chance(0.3):
        sheets = [*_page_under(any_sheet("other"), frame, extent, rng), *sheets]
    corners = frame.corners
    if photographed:
        lean = 1 + np.abs(rng.noise(1, 2)[0]) * 0.16
        corners[:2, 0] = corners[:2, 0].mean() + (corners[:2, 0] - corners[:2, 0].mean()) * lean[0]
        side = rng.choice([[0, 3], [1, 2]])
        corners[side, 1] = corners[side, 1].mean() + (corners[side, 1] - corners[side, 1].mean()) * lean[1]
    return Scene(sheets, corners, not photographed)


def placed(sheet: Sheet, centre: tuple[float, float], degrees: float) -> tuple[Sheet, np.ndarray]:
    height, width = sheet.image.shape
    place = np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), degrees, sheet.inches / width), (0, 0, 1)])
    place[:2, 2] += np.subtract(centre, (width / 2, height / 2))
    return sheet, place


def outline_of(sheet: Sheet, place: np.ndarray) -> np.ndarray:
    return mapped(Box(0, 0, *sheet.image.shape[::-1]).corners, place)


def _in_rows(any_slip: Callable[[], Sheet], rng: Rng) -> list[tuple[Sheet, np.ndarray]]:
    columns = rng.weighted({1: 6, 2: 2, 3: 0.3})
    rows = rng.weighted({2: 3, 3: 4, 4: 1.5, 5: 0.4, 1: 2 * (columns > 1)})
    gap, untidy = rng.choice([0, 0.1, rng.log_uniform(0.05, 1.5), rng.uniform(0.2, 0.8)]), rng.choice([0, 1, 1, 3])
    alike, sheets, left = rng.chance(0.4), [], 0.0
    for _ in range(columns):
        top, slips = 0.0, [any_slip() for _ in range(rows)]
        slips = [Sheet(slip.image, 7, slip.kind, slip.slip) for slip in slips] if alike else slips
        for slip in slips:
            turn = untidy * rng.gauss(0, 1.2)
            height = slip.inches * (slip.image.shape[0] / slip.image.shape[1] + 0.7 * abs(np.radians(turn)))
            centre = left + slip.inches / 2 + untidy * rng.uniform(0, 0.4), top + height / 2
            sheets += [] if rows > 2 and rng.chance(0.06) else [placed(slip, centre, turn + 180 * rng.chance(0.12))]
            top += height + gap
        left += max(slip.inches for slip in slips) + gap + 0.4 * untidy
    return sheets or [placed(any_slip(), (0, 0), 0)]


def _scattered(any_slip: Callable[[], Sheet], rng: Rng) -> list[tuple[Sheet, np.ndarray]]:
    sheets: list[tuple[Sheet, np.ndarray]] = []
    for _ in range(rng.randint(4, 14)):
        turn = rng.choice([0, 90, 180, 270]) + rng.gauss(0, rng.choice([2, 15]))
        new = placed(any_slip(), (rng.uniform(0, 9), rng.uniform(0, 8)), turn)
        outline = outline_of(*new).astype(np.float32)
        if not any(cv2.intersectConvexConvex(outline, outline_of(*old).astype(np.float32))[0] for old in sheets):
            sheets.append(new)
    return sheets


def _frame(extent: Box, rng: Rng, loose: bool) -> Box:
    """Close around the sheets, or in the shape of a page or a photo with them anywhere in it."""
    if rng.chance(0.3):
        return extent.grown(*(rng.log_uniform(0.01, 1) for _ in "xy"))
    shape = rng.choice([1.29, 1.33, 1.41, 1.78, rng.uniform(1, 2)]) ** rng.choice([1, -1])
    width = max(extent.width, extent.height * shape) * rng.log_uniform(1, 2.2 if loose else 1.35)
    along = [rng.choice([0, 0.5, rng.random(), rng.random()]) for _ in "xy"]
    left, top = extent.left - along[0] * (width - extent.width), extent.top - along[1] * (width / shape - extent.height)
    return Box(left, top, left + width, top + width / shape)


def _page_under(page: Sheet, frame: Box, extent: Box, rng: Rng) -> list[tuple[Sheet, np.ndarray]]:
    """Other paper above or below the slips, as with a letter, a remittance or a statement's heading."""
    inches = frame.width * rng.uniform(0.7, 1.1)
    half = inches * page.image.shape[0] / page.image.shape[1] / 2 + rng.uniform(-1, 0.5)
    y = rng.choice([extent.top - half, extent.bottom + half, extent.top])
    return [placed(Sheet(page.image, inches, None, page.slip), ((frame.left + frame.right) / 2, y), 0)]


def render(scene: Scene, view: np.ndarray, size: tuple[int, int], rng: Rng) -> np.ndarray:
    """The picture of that width and height, whose pixels `view` maps the scene's inches to."""
    frame = Box.around(scene.frame).grown(1, 1)
    extent = frame.scaled(_PIXELS_PER_INCH_OF_GROUND)
    ground = _ground(rng, int(extent.height), int(extent.width), scene)
    step = 1 / _PIXELS_PER_INCH_OF_GROUND
    to_inches = np.array([[step, 0, frame.left], [0, step, frame.top], [0, 0, 1]])
    picture = cv2.warpPerspective(ground, view @ to_inches, size, borderMode=cv2.BORDER_REFLECT)
    edge = rng.choice([0, 0, rng.randint(1, 3)])
    for sheet, place in scene.sheets:
        outline = mapped(outline_of(sheet, place), view)
        if edge and np.abs(outline).max() < 1e4:  # the shadow under the paper's edge
            points = np.rint(outline + edge * rng.noise(1, 2) / 2).astype(np.int32)
            cv2.polylines(picture, [points], True, int(ground.mean() * rng.uniform(0.2, 0.9)), edge, cv2.LINE_AA)
        image, shrink = sheet.image, np.eye(3)
        if cv2.contourArea(outline.astype(np.float32)) < 0.45 * image.size:
            image, shrink = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.diag([2, 2, 1])
        cv2.warpPerspective(image, view @ place @ shrink, size, dst=picture, borderMode=cv2.BORDER_TRANSPARENT)
    light = np.float32(1 / 255) if scene.scanned else uneven_light(rng, *size) / 255
    lit = picture * light
    return scanned(lit, rng) if rng.chance(0.75) else (255 * lit.clip(0, 1)).astype(np.uint8)


def _ground(rng: Rng, height: int, width: int, scene: Scene) -> np.ndarray:
    if scene.scanned and rng.chance(0.9):
        level = rng.weighted({255: 6, rng.randint(225, 254): 2, rng.randint(0, 30): 1, rng.randint(31, 224): 1})
        return np.full((height, width), level, np.uint8)
    grain = cv2.resize(rng.noise(height // rng.choice([1, 2, 4]) + 1, rng.randint(2, width)), (width, height))
    ground = any_paper(rng, height, width, rng.log_uniform(0.5, 4)) * (1 + rng.log_uniform(0.01, 0.25) * grain)
    ground *= rng.choice([1, rng.uniform(0.05, 1), rng.uniform(0.2, 0.8)])
    for _ in range(rng.choice([0, 0, 2, 6])):  # pens, cups and the table's edge
        centre, axes = (rng.randrange(width), rng.randrange(height)), (rng.randint(1, 60), rng.randint(1, 12))
        cv2.ellipse(ground, centre, axes, rng.uniform(0, 180), 0, 360, rng.random(), -1)
    return (255 * ground.clip(0, 1)).astype(np.uint8)


def uneven_light(rng: Rng, width: int, height: int) -> np.ndarray:
    """Uneven, and often with the shadow of a hand or of the phone."""
    coarse = height // 8, width // 8
    light = rng.uniform(0.65, 1.05) + rng.uniform(0, 0.12) * rng.clouds(*coarse, coarse[1] / 2)
    if rng.chance(0.6):
        shadow = np.clip(rng.log_uniform(1, 30) * rng.clouds(*coarse, coarse[1] * rng.uniform(0.4, 1)), 0, 1)
        light = light * (1 - rng.uniform(0.1, 0.6) * shadow)
    return cv2.resize(light, (width, height))
