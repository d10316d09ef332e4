"""What an office does to a page: it is stamped and punched, copied in black and white, faxed and shrunk."""

import cv2
import numpy as np

from checkreader.training.synth import wording
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import any_printer
from checkreader.training.synth.rng import Rng

_STAMPS = ("RECEIVED", "PAID", "FILE COPY", "ENTERED", "APPROVED", "CONFIDENTIAL", "POSTED", "VOID", "NON-NEGOTIABLE")


def stamp_and_number(form: Form, top: float, bottom: float) -> None:
    """Adds a clerk's stamp, initials and a serial number between `top` and `bottom`."""
    rng = form.rng
    marks = [
        (any_printer(form.library, rng).write(rng.choice(_STAMPS)), rng.uniform(0.12, 0.3), rng.gauss(0, 15)),
        (form.type.write(wording.made_up("@@@ %%%%%%%", rng)), rng.uniform(0.1, 0.16), rng.choice([0, 90, -90])),
        (scribble(rng, rng.uniform(1, 6), 0.06), rng.uniform(0.15, 0.35), rng.gauss(10, 15)),
    ]
    for ink, size, degrees in marks:
        if rng.chance(0.35) and bottom - top > 2.4:
            turned = ink.transformed(cv2.getRotationMatrix2D((0, 0), degrees, size), size)
            form.written += turned.moved(rng.uniform(0.3, form.width - 1), rng.uniform(top + 1.2, bottom - 1.2))


def photocopy(picture: np.ndarray, rng: Rng) -> np.ndarray:
    """Returns a grey picture in black and white: patterns and shades become specks, and thin strokes break."""
    height, width = picture.shape
    page = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.7)).astype(np.float32)
    paper = cv2.dilate(page[::12, ::12], np.ones((3, 3), np.uint8))  # a copier's exposure follows the paper
    page /= cv2.resize(cv2.blur(paper, (3, 3)), (width, height)).clip(rng.uniform(0.3, 0.6) * paper.max() + 1)
    toner = rng.log_uniform(0.01, 0.07) * rng.clouds(height, width, width / rng.uniform(2, 8))
    if rng.chance(0.12):  # a dark original, or a worn drum
        toner -= rng.uniform(0.1, 0.3) * rng.clouds(height, width, width / rng.uniform(1, 12)).clip(0, 1.2)
    is_paper = page + toner + rng.log_uniform(0.02, 0.08) * rng.noise(height, width) > rng.uniform(0.64, 0.84)
    copy = 255 * is_paper.astype(np.uint8)
    if rng.chance(0.15):  # a fax has half the rows
        copy = np.repeat(copy[::2], 2, 0)[:height]
    _add_black(copy, rng)
    return copy


def _add_black(copy: np.ndarray, rng: Rng) -> None:
    """Draws punched holes, the black of an open lid, dirt and streaks."""
    height, width = copy.shape
    if rng.chance(0.2):
        for share in (0.12, 0.5, 0.88):
            cv2.circle(copy, (width // 28, round(share * height)), width // 65, (0,), rng.choice([-1, -1, 2]))
    for side in (copy, copy[::-1], copy.T, copy.T[::-1]):
        if rng.chance(0.15):
            side[rng.choice([0, rng.randint(0, 12)]) : round(width * rng.log_uniform(0.004, 0.025))] = 0
    for _ in range(rng.choice([0, 0, rng.randint(5, 150)])):  # dirt
        cv2.circle(copy, (rng.randrange(width), rng.randrange(height)), round(rng.log_uniform(0.6, 5)), (0,), -1)
    if rng.chance(0.1):
        copy[:, rng.randrange(width)] = 0
