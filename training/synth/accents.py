"""Accented letters. A font has its own, and a pen adds a stroke to the plain letter."""

import unicodedata

import numpy as np

from checkreader.recognizer.alphabet import ACCENTED, ACCENTS
from checkreader.training.synth.hands import Printer, Writer
from checkreader.training.synth.ink import Ink, Mark
from checkreader.training.synth.phrases import write_phrase
from checkreader.training.synth.rng import Rng

_SHAPES = (
    [[(-0.1, -0.2), (0.1, 0)]],
    [[(-0.1, 0), (0.12, -0.22)]],
    [[(-0.17, 0), (0, -0.2), (0.17, 0)]],
    [[(-0.25, -0.03), (-0.1, -0.14), (0.1, -0.02), (0.25, -0.14)]],
    [[(-0.13, -0.02), (-0.12, -0.08)], [(0.13, -0.02), (0.14, -0.08)]],
    [[(0, 0), (-0.1, -0.1), (0, -0.2), (0.1, -0.1), (0, 0)]],
    [[(-0.17, -0.2), (0, 0), (0.17, -0.2)]],
    [[(0, 0), (0.1, 0.14), (-0.1, 0.28)]],
)  # in the order of ACCENTS
_CEDILLA = ACCENTS[-1]
_COMMON = "éééèüüöäñçáóíÉÉÜÖ"


def write_accented(writer: Writer, text: str) -> Ink:
    """Writes the text with accents on some of its letters."""
    rng = writer.rng
    if isinstance(writer, Printer):
        forms = (_accented(letter, rng) for letter in text)
        pairs = zip(forms, text, strict=True)
        return write_phrase(writer, "".join(form if form in writer.font else plain for form, plain in pairs))
    marks = write_phrase(writer, text).marks
    return Ink.together(Ink((mark,)) + _drawn_on(mark, rng) for mark in marks)


def _accented(letter: str, rng: Rng) -> str:
    forms = [each for each in ACCENTED + _COMMON if unicodedata.normalize("NFD", each)[0] == letter]
    return rng.choice(forms) if forms and rng.chance(0.35 if letter in "aeouAEOU" else 0.15) else letter


def _drawn_on(letter: Mark, rng: Rng) -> Ink:
    if letter.text == "i" or (form := _accented(letter.text, rng)) == letter.text:
        return Ink()
    accent, box = unicodedata.normalize("NFD", form)[1], Ink((letter,)).bounds
    y = box.bottom if accent == _CEDILLA else box.top - rng.uniform(0.13, 0.35)
    place, size = ((box.left + box.right) / 2 + rng.gauss(0.04, 0.06), y), rng.uniform(0.8, 1.4)
    paths = [size * np.array(path) + place + 0.02 * rng.noise(len(path), 2) for path in _SHAPES[ACCENTS.index(accent)]]
    return Ink.together(Ink.stroke(path, letter.pen, accent * (not number)) for number, path in enumerate(paths))
