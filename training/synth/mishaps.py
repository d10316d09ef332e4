"""Pictures of checks with any mishaps, framed as the finder frames them."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.segmentation.inspector import DETECTIONS, SIZE, SURROUNDINGS
from checkreader.training.material.library import Library
from checkreader.training.synth import covers, imaging, stamps
from checkreader.training.synth.attached_stubs import perforated_stub, typed_stubs
from checkreader.training.synth.canvas import Canvas, placing, rim, solid
from checkreader.training.synth.paper import any_paper
from checkreader.training.synth.plates import WORD_ROWS, Plates, print_check, scenery
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import Sheet, mapped

_PICTURE = Box(0, 0, *SIZE).scaled(1.5)
_OF_FIELDS = ("place_for_words", "blank_payee", "printed_signature", "pantograph")
_RIM_OF_A_CUT = 0.25  # inches


@dataclass(frozen=True)
class Stock:
    """Where the paper in a picture comes from."""

    library: Library
    any_check: Callable[[], Plates]
    any_page: Callable[[], Sheet]  # a stub, a letter or a back


@dataclass(frozen=True)
class Mishaps:
    image: np.ndarray
    outlines: dict[str, list[np.ndarray]]  # in shares of the image's width and height
    unknown: tuple[str, ...]  # the detections that this picture teaches nothing about


def draw_mishaps(stock: Stock, rng: Rng) -> Mishaps:
    if rng.chance(0.025):
        return _no_check(stock, rng)
    plates = stock.any_check()
    paper, regions = plates.paper, plates.regions
    sheet, erased = _marked_sheet(plates, stock.library, rng)
    lower = _lower_slip(paper, rng) if rng.chance(0.22) else None
    from_afar = rng.chance(0.55 if lower is not None else 0.3)
    frame = _frame(paper, lower, from_afar, rng)
    cut = None
    if lower is None and not from_afar and rng.chance(0.13):
        frame, cut = _cut_short(frame, sheet, regions, rng)
    slack = rng.choice([0.002, 0.01, 0.03, 0.1 if from_afar or lower is not None else 0])
    corners = frame.corners + slack * rng.noise(4, 2)
    if not (from_afar or cut) and rng.chance(0.05 if lower is None else 0.25):  # a stamp or a second slip misleads it
        middle = corners.mean(0)
        corners = mapped(corners - middle, placing(rng.gauss(0, 3), *middle))
    view = cv2.getPerspectiveTransform(corners.astype(np.float32), _PICTURE.corners.astype(np.float32))
    picture = Canvas(_ground(rng), view, sheet.outlines)
    edge = rng.choice([0, rng.uniform(0.1, 0.7)])
    if rng.chance((0.8 if from_afar else 0.2) * (lower is None)):
        _surround(picture, paper, stock, edge, float(np.quantile(sheet.pixels[::8, ::8], 0.7)), rng)
    ground = picture.pixels.copy()
    if lower is not None:
        _lay(picture, print_check(stock.any_check(), stock.library, rng).pixels, lower, edge, rng)
        picture.outlines["second_slip"], picture.outlines["upper_slip"] = [lower], [paper.grown(-0.1, -0.1).corners]
    _lay(picture, sheet.pixels, paper.corners, edge, rng)
    for region in erased:
        covers.erase(picture, region, rng)
    if rng.chance(0.7 if cut else 0.05 * (lower is None)):
        covers.tear(picture, ground, regions, rng, cut)
    for _ in range(rng.weighted({0: 4 if lower is None else 25, 1: 2, 2: 2, 3: 2})):
        covers.cover(picture, regions, stock.library, rng)
    for _ in range(rng.weighted({0: 7 if lower is None else 60, 1: 1, 2: 1, 3: 1})):
        covers.tape(picture, regions, rng)

    unknown: tuple[str, ...] = (*_OF_FIELDS, "poor") if from_afar or lower is not None else ()
    if poor := not unknown and rng.chance(0.1):
        picture.outlines["poor"], unknown = [frame.corners], tuple(name for name in DETECTIONS if name != "poor")
    to_shares = np.diag([1 / _PICTURE.width, 1 / _PICTURE.height, 1]) @ view
    outlines = {name: [mapped(each, to_shares) for each in own] for name, own in picture.outlines.items()}
    return Mishaps((imaging.spoiled if poor else imaging.rough)(picture.pixels, rng), outlines, unknown)


def _no_check(stock: Stock, rng: Rng) -> Mishaps:
    """Returns a back, a stub or bare paper, which must not pass for a poor picture of a check."""
    page = cv2.resize(stock.any_page().image, (int(_PICTURE.width), int(_PICTURE.height))) / np.float32(255)
    unknown = tuple(name for name in DETECTIONS if name != "poor")
    return Mishaps(imaging.rough(_ground(rng) + 0.01 if rng.chance(0.3) else page, rng), {}, unknown)


def _marked_sheet(plates: Plates, library: Library, rng: Rng) -> tuple[Canvas, list[Box]]:
    """Returns the check with its blanks and stamps, and the fields that are yet to be erased."""
    regions, words = plates.regions, [name for name in WORD_ROWS if name in plates.regions]
    gone = words * rng.chance(0.17) + ["payee"] * rng.chance(0.15)
    in_print = "signature" in regions and rng.chance(0.14)
    fields = [name for name in ("signature", "signature", "payee", "courtesy_amount", "memo") if name in regions]
    voided = rng.choice(fields) if not in_print and rng.chance(0.12) else None
    erased = gone if rng.chance(0.5) else []
    blank = {*gone} - {*erased} | {*["signature"] * in_print, *([voided] if voided and rng.chance(0.6) else [])}
    sheet = print_check(plates, library, rng, blank)
    sheet.outlines["place_for_words"] = [regions[name].grown(0, 0.03).corners for name in words]
    sheet.outlines["figures"] = [regions[name].corners for name in ("courtesy_amount",) if name in regions]
    if "payee" in gone and voided != "payee":
        sheet.outlines["blank_payee"].append(regions["payee"].grown(0, 0.03).corners)
    if in_print:
        stamps.print_for_signature(sheet, regions["signature"], library, rng)
    if voided or rng.chance(0.33):
        stamps.cancel(sheet, plates.paper, library, rng, regions[voided] if voided else None)
    if rng.chance(0.12 if sheet.outlines["cancelled"] else 0.4):
        stamps.stamp(sheet, plates.paper, library, rng)
    signed = {name: box for name, box in regions.items() if name != "signature" or not (in_print or voided)}
    for _ in range(rng.weighted({0: 5, 1: 3, 2: 2})):
        stamps.teller_mark(sheet, signed, library, rng)
    if rng.chance(0.05):
        stamps.show_through(sheet, rng)
    return sheet, [regions[name] for name in erased if name != voided]


def _lower_slip(paper: Box, rng: Rng) -> np.ndarray:
    """Returns the corners of a second check that sticks out from under the first."""
    size = paper.scaled(rng.choice([1, rng.uniform(0.8, 1.25)]))
    across, down = rng.log_uniform(0.05, 0.6), rng.log_uniform(0.1, 0.85)
    across, down = rng.choice(
        [(across, down * rng.uniform(0, 0.3)), (across * rng.uniform(0, 0.4), down), (across, down)]
    )
    x, y = (
        rng.choice([-share * own, (1 + share) * own - other]) + other / 2
        for share, own, other in ((across, paper.width, size.width), (down, paper.height, size.height))
    )
    degrees = rng.choice([0, rng.gauss(0, 2), rng.gauss(0, 6)]) + 180 * rng.chance(0.08)
    return mapped(size.corners - size.corners.mean(0), placing(degrees, x, y))


def _frame(paper: Box, lower: np.ndarray | None, from_afar: bool, rng: Rng) -> Box:
    """From afar is how the surroundings of a slip are looked at, as far as its picture reaches."""
    both = paper if lower is None else paper.joined(Box.around(lower))
    if from_afar:
        far = paper.grown(*np.multiply(SURROUNDINGS, paper[2:]))
        near = both.grown(*2 * [rng.choice([0, rng.uniform(0, 0.6)])])
        near = Box(*np.maximum(far[:2], near[:2]), *np.minimum(far[2:], near[2:]))
        ways = rng.choice([[0], [1], [0, 1]] if lower is None else [[0], [1], [1], [1]])
        return Box(*(edges[rng.choice(ways)] for edges in zip(far, near, strict=True)))
    if lower is not None and rng.chance(0.35):  # the finder takes in a part of the lower slip
        both = Box(*(own + rng.uniform(0.4, 1) * (joined - own) for own, joined in zip(paper, both, strict=True)))
    loose = rng.weighted({0: 3, 0.03: 2, 0.12: 4, 0.3: 1})
    return Box(*(edge + side * loose * rng.uniform(-0.2, 1) for edge, side in zip(both, (-1, -1, 1, 1), strict=True)))


def _cut_short(frame: Box, sheet: Canvas, regions: dict[str, Box], rng: Rng) -> tuple[Box, float]:
    """Returns a frame that loses an end of the check, and where a tear lies that the finder would frame so."""
    x, _, _ = covers.weak_spot(regions, rng)
    if x > frame.width / 2:
        frame = frame._replace(right=min(max(x, 0.7 * frame.right), frame.right - 0.45))
        lost = frame._replace(left=frame.right - _RIM_OF_A_CUT)
    else:
        frame = frame._replace(left=max(min(x, 0.3 * frame.right), 0.55))
        lost = frame._replace(right=frame.left + _RIM_OF_A_CUT)
    sheet.outlines["covered"].append(lost.corners)
    return frame, rng.uniform(lost.left, lost.right)


def _ground(rng: Rng) -> np.ndarray:
    shape = int(_PICTURE.height), int(_PICTURE.width)
    if rng.chance(0.55):
        return np.full(shape, rng.weighted({1: 5, rng.uniform(0, 0.1): 2, rng.random(): 3}), np.float32)
    if rng.chance(0.45):  # a bare table under a lamp, with shadows and perhaps things on it
        light = rng.uniform(0.3, 0.9) + rng.uniform(0.05, 0.3) * rng.clouds(*shape, rng.log_uniform(100, 600))
        return (light * (1 - rng.choice([0, rng.uniform(0.2, 0.9)]) * scenery(rng, *shape))).clip(0, 1)
    grain = cv2.resize(rng.noise(rng.randint(4, 150), rng.randint(4, 60)), shape[::-1])
    return any_paper(rng, *shape, rng.log_uniform(0.5, 6)) * rng.uniform(0.15, 1) * (1 + rng.uniform(0, 0.2) * grain)


def _surround(picture: Canvas, paper: Box, stock: Stock, edge: float, tone: float, rng: Rng) -> None:
    """Lays checks or stubs beside the check, or a page under it. None of that is a double feed."""
    kind = rng.weighted({"checks": 4, "stubs": 3, "page": 2, "typed": 5, "attached": 9})
    gap = rng.choice([0.02, rng.log_uniform(0.03, 0.8)])
    if kind == "typed":
        typed_stubs(picture, paper, stock.library, rng)
        return
    if kind == "attached":
        perforated_stub(picture, paper, stock.library, tone, rng)
        return
    if kind == "page":
        page = stock.any_page().image
        width = paper.width * rng.uniform(1.05, 1.5)
        left, height = rng.uniform(paper.width - width, 0), width * page.shape[0] / page.shape[1]
        top = rng.uniform(-height, paper.height)
        _lay(picture, page / np.float32(255), Box(left, top, left + width, top + height).corners, edge, rng)
        return
    other = print_check(stock.any_check(), stock.library, rng).pixels if kind == "checks" else None
    for across, down in rng.sample([(0, -1), (0, 1), (0, 1), (-1, 0), (1, 0)], rng.randint(1, 4)):
        shift = np.array([across, down]) * (np.array(paper[2:]) + gap * (other is not None))
        if other is None:
            page = stock.any_page().image
            _lay(picture, page[: round(0.42 * page.shape[1])] / np.float32(255), paper.corners + shift, edge, rng)
        else:
            shift = shift + rng.choice([0, 0.2]) * rng.gauss(0, 1) * np.abs([down, across])
            _lay(picture, other, paper.corners + shift, edge, rng)


def _lay(picture: Canvas, sheet: np.ndarray, corners: np.ndarray, edge: float, rng: Rng) -> None:
    """`edge` is how dark the shadow under the paper's edge is."""
    if edge and rng.chance(0.6):
        picture.darken(rim(corners, rng.uniform(0.01, 0.04)), edge)
    elif edge:
        picture.darken(solid(corners + 0.03 * rng.noise(1, 2)), edge, rng.uniform(0, 0.05))
    target = mapped(corners, picture.to_pixels).astype(np.float32)
    if cv2.contourArea(target) < 0.5 * sheet.size:
        sheet = cv2.blur(sheet, (2, 2))
    view = cv2.getPerspectiveTransform(Box(0, 0, *sheet.shape[::-1]).corners.astype(np.float32), target)
    cv2.warpPerspective(sheet, view, picture.pixels.shape[::-1], dst=picture.pixels, borderMode=cv2.BORDER_TRANSPARENT)
