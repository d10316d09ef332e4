"""What hides a part of a check: notes, fingers, tape, blots, patches, tears and folds."""

import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.canvas import Canvas, anywhere, centred, oval, placing, rim, solid
from checkreader.training.synth.hands import any_writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import mapped

_FAR = 12  # inches
_LEAST_CONTRAST = 0.03
_INK_UNDER_AN_EDGE, _LEAST_CUT = 0.2, 0.03  # how much darker than the paper; the share of the edge


def cover(picture: Canvas, regions: dict[str, Box], library: Library, rng: Rng) -> None:
    """Lays something on the check, most often over an end of the amount."""
    kind = rng.weighted({"note": 6, "finger": 2, "strip": 3, "blot": 1.2})
    x, y, side = weak_spot(regions, rng)
    degrees = rng.choice([0, rng.gauss(0, 3), rng.gauss(0, 15)])
    level = rng.weighted({rng.uniform(0.75, 1): 5, 1: 1.5, rng.uniform(0.3, 0.75): 3, rng.uniform(0, 0.3): 1.5})
    match kind:
        case "note":
            across, down = rng.log_uniform(0.16, 2.4), rng.log_uniform(0.1, 0.9)
            outline, y = Box(-across, -down, across, down).corners, y + rng.uniform(-1, 1) * (down - 0.1)
        case "finger":
            across, down, level = rng.uniform(0.5, 1.8), rng.uniform(0.17, 0.45), rng.uniform(0.2, 0.85)
            outline, degrees = oval(across, down, rng.uniform(1, 2)), rng.gauss(0, 45)
        case "strip":
            across, down = rng.log_uniform(0.12, 2), rng.uniform(0.08, 0.25)
            outline, degrees = oval(across, down, 30), degrees + 90 * rng.chance(0.15)
        case _:
            across = rng.uniform(0.15, 0.7)
            outline = oval(across, across * rng.uniform(0.5, 1)) * (1 + rng.choice([0, 0.15]) * rng.clouds(40, 1, 3))
    place = placing(degrees, x, y) @ placing(0, side * across, 0)
    outline = mapped(outline, place)
    paper, cuts_ink = _under(picture, outline)
    if kind != "finger" and rng.chance(0.3):  # in grey, a yellow or pink note has nearly the tone of the check
        level = min(paper * (1 + rng.gauss(0, 0.08)), 1)
    if shadow := rng.chance(0.4):
        shift = rng.uniform(0.005, 0.03) * rng.noise(1, 2)
        picture.darken(solid(outline + shift), rng.uniform(0.15, 0.6), rng.uniform(0.005, 0.06))
    soft = rng.uniform(0, 0.04) if kind in ("finger", "blot") else 0
    stands_out = _fill(picture, outline, level, rng, soft, rng.uniform(0.8, 1) if rng.chance(0.12) else 1)
    if edged := rng.chance(0.3):
        pen = rng.uniform(0.03, 0.12) if kind == "finger" else rng.uniform(0.005, 0.02)
        picture.darken(rim(outline, pen), rng.uniform(0.1, 0.6), pen / 2 * (kind == "finger"))
    if kind == "finger" and rng.chance(0.5):
        nail = oval(0.8 * down, 0.6 * down, 1.4) - (side * (across - 1.1 * down), 0)
        picture.paint(solid(mapped(nail, place)), min(level * rng.uniform(1.05, 1.3), 1), blur=0.01)
    if kind == "note" and rng.chance(0.5):
        _write_on(picture, place, across, down, library, rng)
    picture.outlines["covered" if stands_out or shadow or edged or cuts_ink else "unseen"].append(outline)


def tape(picture: Canvas, regions: dict[str, Box], rng: Rng) -> None:
    """Lays correction tape over an end of the figures or the words. It is white, low and flat."""
    x, y, side = weak_spot(regions, rng)
    across, down = rng.log_uniform(0.1, 1), rng.uniform(0.06, 0.17)
    outline = mapped(Box(-across, -down, across, down).corners, placing(rng.gauss(0, 1), x + side * across, y))
    _, cuts_ink = _under(picture, outline)
    stands_out = _fill(picture, outline, rng.uniform(0.92, 1), rng, mottling=0)
    picture.outlines["covered" if stands_out or cuts_ink else "unseen"].append(outline)


def _under(picture: Canvas, outline: np.ndarray) -> tuple[float, bool]:
    """Returns the tone of the paper along an outline, and whether the outline cuts through writing or rules."""
    window, covered = picture.coverage(rim(outline, 0.03))
    if not len(edge := picture.pixels[window][covered > 0.5]):
        return 1, False
    paper = float(np.quantile(edge, 0.7))
    return paper, bool(np.mean(edge < (1 - _INK_UNDER_AN_EDGE) * paper) > _LEAST_CUT)


def erase(picture: Canvas, region: Box, rng: Rng) -> None:
    """Paints a field out in the colour of the paper, as a forger does."""
    outline = region.grown(rng.uniform(0.02, 0.3), rng.uniform(0.015, 0.07)).corners
    window, _ = picture.coverage(solid(outline))
    level = float(np.quantile(picture.pixels[window], rng.uniform(0.5, 0.9))) + rng.choice([0, rng.gauss(0.02, 0.04)])
    stands_out = _fill(picture, outline, min(level, 1), rng, rng.choice([0, 0, 0.02]), mottling=0)
    picture.outlines["covered" if stands_out else "unseen"].append(outline)


def tear(picture: Canvas, ground: np.ndarray, regions: dict[str, Box], rng: Rng, upright_at: float | None) -> None:
    """Tears off or folds over a side or a corner, so that the `ground` shows."""
    paper, (x, y, _) = regions["check"], weak_spot(regions, rng)
    outwards = (0 if x > paper.width / 2 else 180) + rng.choice([rng.gauss(0, 8), rng.uniform(-60, 60)])
    x = max(x, 0.7 * paper.width) if x > paper.width / 2 else min(x, 0.3 * paper.width)
    if rng.chance(0.2):
        y, outwards = paper.height - rng.uniform(0.15, 0.6), rng.gauss(-90, 6)
    if upright_at:
        x, outwards = upright_at, rng.gauss(0 if upright_at > paper.width / 2 else 180, 1.5)
    place, folded = placing(outwards, x, y), not upright_at and rng.chance(0.4)
    along = np.linspace(-6, 6, 160)
    ragged = (
        rng.uniform(0, 0.08) * rng.clouds(160, 1, rng.uniform(2, 12))[:, 0]
        + rng.uniform(0.004, 0.04) * rng.noise(160, 1)[:, 0]
    )
    edge = np.stack([ragged * (not folded), along], 1)
    if not folded and rng.chance(0.3):  # a bite out of the edge
        edge[:, 0] += np.maximum(np.abs(along) - rng.uniform(0.1, 0.8), 0) * rng.uniform(1, 3)
    gone = mapped(np.vstack([edge, [(_FAR, 6), (_FAR, -6)]]), place)
    picture.paint(solid(gone), ground)
    picture.outlines["covered"].append(gone.clip(np.array(paper[:2]) - 0.1, np.array(paper[2:]) + 0.1))
    if folded:
        flap = mapped(_beyond(mapped(paper.corners, np.linalg.inv(place))) * (-1, 1), place)
        picture.darken(solid(flap), rng.uniform(0, 0.6), 0.02)
        _fill(picture, flap, rng.uniform(0.7, 1), rng)
        picture.outlines["covered"].append(flap)
    elif rng.chance(0.7):
        line = mapped(edge, place)
        on_paper = line[((line > paper[:2]) & (line < paper[2:])).all(1)]
        picture.paint(Ink.stroke(on_paper, rng.uniform(0.006, 0.03)), rng.choice([1, rng.uniform(0, 0.7)]))


def weak_spot(regions: dict[str, Box], rng: Rng) -> tuple[float, float, int]:
    """Returns a point, and whether what is hidden lies to its left (-1) or its right (1)."""
    name = rng.weighted({"courtesy_amount": 4, "legal_amount": 3, "micr": 0.5, "check": 2})
    box, side = regions.get(name, regions["check"]), rng.weighted({-1: 3, 1: 2})
    if box is regions["check"]:
        return *anywhere(box, rng), side
    hidden = rng.uniform(0.05, 0.55) * box.width
    return box.left + hidden if side < 0 else box.right - hidden, (box.top + box.bottom) / 2, side


def _beyond(corners: np.ndarray) -> np.ndarray:
    """Returns the part of a convex outline that lies to the right of the origin."""
    points = []
    for start, end in zip(corners, np.roll(corners, -1, 0), strict=True):
        points += [start] * bool(start[0] >= 0)
        if (start[0] >= 0) != (end[0] >= 0):
            points.append(start + (end - start) * start[0] / (start[0] - end[0]))
    return np.array(points or [(0, 0)])


def _fill(
    picture: Canvas,
    outline: np.ndarray,
    level: float,
    rng: Rng,
    blur: float = 0,
    opacity: float = 1,
    mottling: float = 1,
) -> bool:
    """Returns whether the paint stands out from what was there."""
    window, covered = picture.coverage(solid(outline), blur)
    under, (height, width) = picture.pixels[window], covered.shape
    texture = rng.clouds(height, width, rng.log_uniform(2, 150))
    paint = level * (1 + mottling * rng.choice([0, rng.log_uniform(0.005, 0.08)]) * texture)
    hidden = under[covered > 0.5][::7]
    under += opacity * covered * (paint - under)
    return bool(len(hidden) and np.quantile(np.abs(hidden - level), 0.6) > _LEAST_CONTRAST)


def _write_on(picture: Canvas, place: np.ndarray, across: float, down: float, library: Library, rng: Rng) -> None:
    writer = any_writer(library, rng, printed=0.3)
    for y in np.arange(min(0.2 - down, 0), max(down - 0.1, 0.01), rng.uniform(0.25, 0.6))[: rng.randint(1, 3)]:
        text = wording.made_up_name(rng)[: rng.randint(3, 12)].strip() + rng.choice(["", " " + rng.digits(3)])
        ink = centred(writer.write(text))
        ink = ink.moved(0, y, min(rng.uniform(0.07, 0.22), 1.7 * across / ink.bounds.width))
        picture.darken(ink.transformed(place[:2]), rng.uniform(0.5, 0.95))
