"""Crops of what leaves the first recognizers in doubt: handwriting, real ink and worn MICR lines."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from string import ascii_lowercase, ascii_uppercase

import cv2
import numpy as np

from checkreader.segmentation.line import resize
from checkreader.training.material.library import Library
from checkreader.training.synth import scan_crops, text_crops, wording
from checkreader.training.synth.crops import FieldSample, photograph
from checkreader.training.synth.digit_forms import drawn_digit
from checkreader.training.synth.figure_crops import blank_field, decoy_field, digits_field, figures_field
from checkreader.training.synth.figures import CENTS_FORMS
from checkreader.training.synth.hands import Hand, HandwritingFont, Writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.phrases import write_phrase
from checkreader.training.synth.rng import Rng

Draw = Callable[[Library, Rng], FieldSample]

# Letters as schools outside Europe and America teach them, in the notation of `DIGIT_FORMS`.
_LETTER_FORMS = {
    "r": (
        "0,0 3,3 6,8 3,11 1,8 4,3 8,0",  # like a gamma
        "3,1 0,0 1,3 6,7 3,11 0,9 3,5 9,0",
        "0,10 2,1 1,-1 0,1 6,2 6,2 5,9 8,10",
        "0,0 3,10 3,10 4,2 8,0",
    ),
    "s": ("0,10 4,0 4,0 7,8 3,11 1,9 8,9", "0,8 4,1 3,-1 2,1 6,8 2,11 0,9"),
    "k": ("1,0 0,10|6,3 1,7 1,7 6,10", "1,0 0,10 0,10 3,4 6,5 1,7 1,7 6,10"),
    "J": ("0,0 9,0|5,0 5,9 2,11 0,8",),
    "G": ("6,1 2,-1 -1,6 2,10 5,5 3,5 8,5 8,5 8,10",),
}


def neat_name_field(library: Library, rng: Rng) -> FieldSample:
    """A name as people write it for a bank: in one hand, with initials, and often in capitals."""
    words = [
        rng.choice(library.vocabulary) if rng.chance(0.5) else wording.made_up_word(rng)
        for _ in range(rng.randint(1, 3))
    ]
    for _ in range(rng.weighted({0: 6, 1: 3, 2: 1})):
        words.insert(rng.choice([0, 0, len(words)]), rng.choice(ascii_uppercase) + rng.choice([".", ".", ""]))
    text = rng.weighted({str.title: 6, str.upper: 1.5, str.lower: 1.5})(" ".join(words))
    writer = _neat_writer(library, rng)
    ink = write_phrase(writer, text, rng.weighted({1.1: 3, 2.2: 1}))
    if text.isupper() and rng.chance(0.5):
        ink = _in_small_capitals(ink, rng.uniform(0.6, 0.85))
    return photograph(ink, "text", text, writer, library, tight=rng.chance(0.3))


def _neat_writer(library: Library, rng: Rng) -> Writer:
    if rng.chance(0.35):
        return HandwritingFont(rng.choice(library.handwriting_fonts), library.any_font, rng)
    hand = Hand(library, rng)
    script = max(rng.choices(library.pen_characters, k=4), key=lambda each: len(each.keys() & set(ascii_lowercase)))
    hand.script |= script
    for letter, forms in _LETTER_FORMS.items():
        if rng.chance(0.35):
            hand.script[letter] = [partial(drawn_digit, rng.choice(forms), letter, rng)]
    hand.unsteadiness, hand.stretch, hand.pen = rng.uniform(0.2, 0.8), max(hand.stretch, 0.85), hand.pen * 0.8
    hand.gap = max(hand.gap, 0.05)
    return hand


def _in_small_capitals(ink: Ink, size: float) -> Ink:
    lower = np.array([1, size], np.float32)
    follows_letter = [False, *(mark.text.isalpha() for mark in ink.marks)]
    marks = zip(ink.marks, follows_letter, strict=False)
    return Ink(tuple(mark._replace(points=mark.points * lower) if small else mark for mark, small in marks))


def worn_micr_field(library: Library, rng: Rng) -> FieldSample:
    """Thin, bled or broken glyphs, at down to 100 dpi, and with half the rows of a fax."""
    sample = text_crops.micr_field(library, rng)
    if len(np.unique(sample.image[::4, ::4])) <= 2:  # it is worn already
        return sample
    (height, width), size = sample.image.shape, sample.ink.bounds.height * len(sample.image)
    ink, paper = np.quantile(sample.image, [0.03, 0.6])
    soft = cv2.GaussianBlur((sample.image.astype(np.float32) - ink) / max(paper - ink, 30), (0, 0), size / 30)
    soft += rng.uniform(0, 0.16) * rng.clouds(height, width, size * rng.uniform(0.08, 0.5)) * (soft < 0.8)
    scale = min(rng.uniform(12, 35) / size, 1)
    rows = max(scale * rng.choice([1, 1, 0.5]), min(11 / size, 1))
    coarse = resize(soft, max(round(width * scale), 8), max(round(height * rows), 8))
    bitonal = ((coarse > rng.uniform(0.4, 0.75)) * 255).astype(np.uint8)
    return replace(sample, image=resize(bitonal, max(round(width * rng.uniform(0.8, 1.25)), 8), height))


def _cents_field(library: Library, rng: Rng) -> FieldSample:
    return figures_field(library, rng, rng.choice(CENTS_FORMS))


def hard_field(library: Library, rng: Rng, of_figures: bool | None = None) -> tuple[FieldSample, bool]:
    """Returns a crop, and whether it is asked about as figures. `of_figures` settles that."""
    scans = library.scans
    figures: dict[Draw, float] = {
        figures_field: 11, _cents_field: 9, digits_field: 16, decoy_field: 1.5, blank_field: 0.5,
        scan_crops.scanned_number: 4.5 * bool(scans.numbers), scan_crops.scanned_digits: 4 * bool(scans.digits),
    }  # fmt: skip
    lines: dict[Draw, float] = {
        text_crops.short_words_field: 8, text_crops.recorded_field: 10, neat_name_field: 9, text_crops.date_field: 5,
        text_crops.boxed_date_field: 4, text_crops.prose_field: 3, text_crops.name_field: 1.5, worn_micr_field: 3.5,
        scan_crops.scanned_line: 11 * bool(scans.lines),
    }  # fmt: skip
    draw = rng.weighted({None: figures | lines, True: figures, False: lines}[of_figures])
    return draw(library, rng), draw in figures
