"""Stamps and scrawls: those that cancel a check, and those that do not."""

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.segmentation.inspector import LETTERS
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.canvas import Canvas, anywhere, centred, oval, placing, rim
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.hands import HandwritingFont, any_printer, any_writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.phrases import write_phrase
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import mapped

_CANCELLATIONS = {
    "VOID": 12, "Void": 2, "void": 0.7, "VOIDED": 0.6, "CANCELLED": 3, "Cancelled": 1, "CANCELED": 0.7, "CANCEL": 0.3,
    "NON-NEGOTIABLE": 2.2, "NON NEGOTIABLE": 0.4, "Non-Negotiable": 0.3, "THIS IS NOT A CHECK": 0.6,
}  # fmt: skip
_HARMLESS = (
    "PAID", "COPY", "SAMPLE", "SAMPLE", "SPECIMEN", "RECEIVED", "POSTED", "APPROVED", "ENTERED", "ORIGINAL", "SCANNED",
    "CERTIFIED", "A/C PAYEE", "CLEARING", "OFFICIAL CHECK", "EXAMPLE", "Sample", "TEST", "BANK", "VERIFIED", "SECURE",
)  # fmt: skip
_FOR_A_SIGNATURE = (
    "AUTHORIZED SIGNATURE", "SIGN HERE", "Signature", "SAMPLE", "SIGNATURE ON FILE", "Your signature here", "SPECIMEN",
    "NOT VALID", "No signature required", "VOID AFTER 90 DAYS", "XXXXXXXXXX", "************",
)  # fmt: skip
_SMALLEST_LETTER = 0.18  # inches: in smaller ones the inspector is not asked to tell the letters


def cancel(sheet: Canvas, paper: Box, library: Library, rng: Rng, field: Box | None = None) -> None:
    """Cancels the check across its face, or in one `field`."""
    text, by_hand = rng.weighted(_CANCELLATIONS), rng.chance(0.45)
    ink = _lettering(text, by_hand and len(text) < 10, library, rng)
    place = _in_field(ink, field, rng) if field else _across(ink, paper, rng)
    sheet.outlines["cancelled"].append(_press(sheet, ink, place, rng, faintest=0.25))


def stamp(sheet: Canvas, paper: Box, library: Library, rng: Rng) -> None:
    """Adds a stamp or a watermark that cancels nothing."""
    word = rng.choice(_HARMLESS) if rng.chance(0.6) else wording.made_up_name(rng)[: rng.randint(3, 12)].strip()
    ink = _lettering(word.upper() if rng.chance(0.6) else word, False, library, rng)
    _press(sheet, ink, _across(ink, paper, rng), rng, faintest=0.08)


def teller_mark(sheet: Canvas, regions: dict[str, Box], library: Library, rng: Rng) -> None:
    """Adds a note, a bank's stamp, a crossing, a ring around a field, a crease or a sweeping signature."""
    paper, field, pen = regions["check"], rng.choice(list(regions.values())), rng.log_uniform(0.008, 0.03)
    place = placing(rng.gauss(5, 15), *anywhere(paper, rng))
    match rng.choice(["note", "note", "seal", "crossing", "ring", "crease", "signature", "signature"]):
        case "note":
            text = rng.choice([wording.made_up_word(rng), rng.digits(rng.randint(2, 8)), "OK", "A/c Payee"])
            ink = centred(any_writer(library, rng, 0).write(text).moved(scale=rng.uniform(0.1, 0.28)))
        case "seal":
            printer, size = any_printer(library, rng), rng.uniform(0.06, 0.13)
            rows = (centred(printer.write(wording.made_up_name(rng)[:14].upper())) for _ in range(rng.randint(2, 4)))
            ink = centred(Ink.together(row.moved(0, 1.7 * size * number, size) for number, row in enumerate(rows)))
            across = ink.bounds.right + 0.1
            ink += rim(oval(across, rng.choice([across, ink.bounds.bottom + 0.1]), rng.choice([1, 20])), pen)
        case "crossing":
            line = Ink.stroke([(-0.7, 0), (0.7, 0)], pen)
            ink, place = line + line.moved(y=rng.uniform(0.08, 0.3)), placing(rng.uniform(25, 55), 0.5, 0.35)
        case "ring":
            field = regions.get("courtesy_amount", field)
            ink = rim(oval(0.7 * field.width, field.height) + 0.01 * rng.noise(40, 2), pen)
            place = placing(rng.gauss(0, 5), *field.corners.mean(0))
        case "crease":
            crease = Ink.stroke(mapped(np.array([(0, -4), (0, 4)]), placing(rng.gauss(0, 5), place[0, 2], 1.5)), pen)
            sheet.darken(crease, rng.uniform(0.1, 0.6), rng.choice([0, 0.03]))
            return
        case _:
            ink = scribble(rng, rng.uniform(2, 6), 0.05)
            if rng.chance(0.6):
                ink = _lettering(wording.made_up_name(rng)[: rng.randint(5, 14)].strip(), True, library, rng)
            size = min(rng.uniform(0.2, 0.55), 2.8 / ink.bounds.width)
            ink = _with_pen(centred(ink).moved(scale=size), pen)
            if "signature" not in regions:
                return
            place = placing(rng.gauss(6, 9), *regions["signature"].corners.mean(0))
    sheet.darken(ink.transformed(place[:2]), rng.uniform(0.4, 1))


def print_for_signature(sheet: Canvas, line: Box, library: Library, rng: Rng) -> None:
    text = rng.choice(_FOR_A_SIGNATURE) if rng.chance(0.6) else wording.made_up_name(rng)[:20].strip()
    ink = centred(any_printer(library, rng).write(text.upper() if rng.chance(0.3) else text))
    size = min(rng.uniform(0.08, 0.2), 2.4 / ink.bounds.width)
    ink = ink.moved((line.left + line.right) / 2, line.bottom - rng.uniform(0.5, 1.3) * size, size)
    sheet.darken(ink, rng.uniform(0.5, 1))
    sheet.outlines["printed_signature"].append(ink.bounds.grown(0, 0.04).corners)


def pantograph(sheet: Canvas, paper: Box, library: Library, rng: Rng) -> None:
    """Adds the faint repeated word that security paper shows when it is scanned."""
    text = rng.weighted({"VOID": 5, "COPY": 1, wording.made_up_word(rng).upper(): 1})
    size, degrees = rng.log_uniform(0.15, 0.6), rng.choice([0, 0, rng.uniform(-10, 35)])
    word = centred(any_printer(library, rng).write(text)).moved(scale=size)
    across = min(word.bounds.width * rng.uniform(1.15, 2), paper.width / 2.6)
    down = max(size * rng.uniform(1.5, 3.5), 0.5)
    rows = enumerate(np.arange(down * rng.uniform(0.3, 0.8), paper.height, down))
    word, stagger = word.transformed(placing(degrees, 0, 0)[:2]), rng.choice([0, 0.5])
    words = (word.moved(x, y) for row, y in rows for x in np.arange(0.5 - stagger * (row % 2), 8) * across)
    window, covered = sheet.coverage(Ink.together(each for each in words if each.bounds.left < paper.right))
    screen = 1 + rng.choice([0, 0.5, 0.9]) * np.sign(rng.noise(*covered.shape))
    sheet.pixels[window] *= 1 - rng.uniform(0.04, 0.22) * covered * screen
    sheet.outlines["pantograph"].append(paper.corners)


def _lettering(text: str, by_hand: bool, library: Library, rng: Rng) -> Ink:
    """Returns the text around the origin, one unit high."""
    if rng.chance(0.12) and len(text) < 7:
        text = " ".join(text)
    if not by_hand:
        ink = any_printer(library, rng).write(text)
        hollow, pen = rng.chance(0.17), rng.choice([0, rng.uniform(0, 0.12)])
        outlined = {"filled": False, "pen": rng.uniform(0.015, 0.05)}
        marks = (mark._replace(**outlined) if hollow else mark._replace(pen=pen) for mark in ink.marks)  # type: ignore[arg-type]
        return centred(Ink(tuple(marks)))
    font = HandwritingFont(rng.choice(library.handwriting_fonts), library.any_font, rng)
    writer = font if rng.chance(0.25) else any_writer(library, rng, printed=0)
    ink = writer.write(text) if text.isupper() else write_phrase(writer, text)
    ink = centred(ink.transformed(np.diag([rng.log_uniform(0.8, 1.5), 1, 1])[:2]))
    return _with_pen(ink, rng.log_uniform(0.018, 0.13))


def _with_pen(ink: Ink, pen: float) -> Ink:
    return Ink(tuple(mark if mark.filled else mark._replace(pen=pen) for mark in ink.marks))


def _across(ink: Ink, paper: Box, rng: Rng) -> np.ndarray:
    size = min(rng.uniform(0.22, 1.5) * rng.uniform(0.6, 1), rng.uniform(0.5, 0.92) * paper.width / ink.bounds.width)
    degrees = rng.weighted({rng.gauss(0, 2): 3, rng.uniform(5, 30): 4, rng.uniform(-30, 45): 3})
    taken = ink.transformed(placing(degrees, 0, 0, size)[:2]).bounds
    size *= (shrink := min(1.05 * paper.height / taken.height, 1))
    return placing(
        degrees, *anywhere(paper.grown(-0.5 * shrink * taken.width, -0.5 * shrink * taken.height), rng), size
    )


def _in_field(ink: Ink, field: Box, rng: Rng) -> np.ndarray:
    size = min(rng.log_uniform(0.15, 0.55), 2.6 / ink.bounds.width)
    x, y = field.corners.mean(0)
    return placing(rng.gauss(2, 4), x + rng.gauss(0, 0.15), y + rng.gauss(0, 0.03), size)


def _press(sheet: Canvas, letters: Ink, place: np.ndarray, rng: Rng, faintest: float) -> np.ndarray:
    """Puts lettering on the sheet, perhaps framed or underlined and unevenly inked, and returns its outline."""
    size, box, ink = float(np.hypot(*place[0, :2])), letters.bounds, letters
    pen, around = rng.uniform(0.03, 0.13), box.grown(rng.uniform(0.2, 0.5), rng.uniform(0.15, 0.4))
    match rng.weighted({"bare": 5, "frame": 3, "oval": 0.5, "bars": 1}):
        case "frame":
            ink += rim(oval(around.right, around.bottom, rng.choice([5, 50])), pen)
            ink += rim(around.grown(0.15, 0.15).corners, pen / 2) if rng.chance(0.25) else Ink()
        case "oval":
            ink += rim(oval(1.2 * around.right, max(1.4 * around.bottom, rng.random() * min(around.right, 2))), pen)
        case "bars":
            for y in (around.bottom, around.top)[: rng.randint(1, 2)]:
                ink += Ink.stroke([(around.left, y), (around.right, y)], pen / 2)
    window, covered = sheet.coverage(ink.transformed(place[:2], size))
    if rng.chance(0.4):
        grain = rng.clouds(len(covered), covered.shape[1], rng.log_uniform(1, 30))
        covered *= (0.85 + rng.uniform(0.1, 0.5) * grain).clip(0.1, 1)
    thin = max(mark.pen + mark.filled for mark in letters.marks) * size < 0.025
    sheet.pixels[window] *= 1 - rng.uniform(faintest + 0.25 * thin, 1) * covered
    for mark in letters.marks if size > _SMALLEST_LETTER else ():
        if len(mark.text) == 1 and len(mark.points) > 1:
            letter = mark.text.upper() if mark.text.upper() in LETTERS else LETTERS[-1]
            sheet.outlines[letter].append(mapped(Box.around(mark.points).grown(0.08, 0).corners, place))
    sheet.outlines["overprint"].append(outline := mapped(box.corners, place))
    return outline


def show_through(sheet: Canvas, rng: Rng) -> None:
    """Lets the writing on the back show through, mirrored."""
    back = cv2.blur(np.roll(sheet.pixels[:, ::-1], rng.randrange(len(sheet.pixels)), 0), (3, 3))
    sheet.pixels *= 1 - rng.uniform(0.04, 0.15) * (1 - back)
