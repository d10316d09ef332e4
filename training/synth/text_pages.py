"""Pages of text with no meaning and no layout, for the line detector: paragraphs, tables, panels and notes."""

from itertools import pairwise

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.figures import any_cents, write_figures
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import Writer, any_printer, any_writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.listings import listing
from checkreader.training.synth.phrases import write_phrase
from checkreader.training.synth.poor_print import Till
from checkreader.training.synth.rng import Rng


def text_page(library: Library, rng: Rng) -> Form:
    form, top = Form(library, rng, 7, 3.4), rng.uniform(0, 0.1)
    while top < form.height - 0.3:
        bottom = min(top + rng.uniform(0.5, 1.4), form.height)
        edges = [0.05, *sorted(rng.sample([1.5, 2.7, 4, 5.3], rng.randint(0, 2))), form.width]
        for left, right in pairwise(edges):
            draw = rng.weighted({_paragraph: 3, _table: 2, _bill: 5, _handwriting: 4, _ornament: 1.5})
            draw(form, Box(left, top, right - rng.uniform(0.15, 0.4), bottom))
        top = bottom + rng.uniform(0, 0.1)
    return form


def _paragraph(form: Form, room: Box) -> None:
    rng = form.rng
    size, printer, white = rng.log_uniform(0.05, 0.26), any_printer(form.library, rng), rng.chance(0.15)
    if white or rng.chance(0.15):
        form.panel(room.grown(0.03, 0), rng.uniform(0.55, 1) if white else rng.uniform(0.1, 0.4))
    for y in np.arange(room.top + 1.3 * size, room.bottom - 0.3 * size, size * rng.uniform(1.4, 2.3))[:7].tolist():
        text = wording.prose(form.library.vocabulary, rng, 12)[: int(rng.uniform(0.5, 1.2) * room.width / size) + 1]
        form.fill(None, form.fitted(write_phrase(printer, text), room.left, room.right, y, size, 0), white)


def _table(form: Form, room: Box) -> None:
    rng = form.rng
    writer = any_writer(form.library, rng, printed=0.75)
    size = rng.uniform(0.1, 0.2) if writer.by_hand else rng.log_uniform(0.055, 0.16)
    pitch, framed, dark = size * rng.uniform(1.6, 2.8), rng.chance(0.7), rng.chance(0.3) and not writer.by_hand
    edges = np.linspace(room.left, room.right, max(int(room.width / size / rng.uniform(7, 12)), 1) + 1).tolist()
    for row, top in enumerate(np.arange(room.top, room.bottom - pitch, pitch)[:4].tolist()):
        for left, right in pairwise(edges):
            cell, gap = Box(left, top, right, top + pitch), size * (0.3 if framed else 0.9)
            if white := dark and not row:
                form.panel(cell, 0.85)
            elif framed:
                form.frame(cell)
            ink = form.fitted(_entry(writer), left + gap, right - gap, top + (pitch + size) / 2, size, rng.random())
            form.fill(None, ink, white, writer.by_hand)


def _bill(form: Form, room: Box) -> None:
    """Close rows of a till's type, in columns that may hold one character, between rows of dashes or stars."""
    rng = form.rng
    size, till = rng.log_uniform(0.06, 0.24), Till(form.library, rng)
    for y in np.arange(room.top + 1.3 * size, room.bottom - 0.3 * size, size * rng.uniform(1.35, 2))[:7].tolist():
        left = room.left + size * rng.choice([0, rng.uniform(0, 4)])
        if rng.chance(0.15):
            mark = rng.choice("---==*._")
            form.printed += till.write(mark * int((room.right - left) / size / till.advance(mark))).moved(left, y, size)
            continue
        while True:
            text = rng.weighted({listing(form.library.vocabulary, rng, rng.randint(1, 3)): 3, rng.digits(1): 1})
            ink = write_phrase(till, text).moved(left, y, size)
            if ink.bounds.right > room.right:
                break
            form.fill(None, ink)
            left = ink.bounds.right + size * rng.uniform(2.2, 5)


def _handwriting(form: Form, room: Box) -> None:
    """Rows that nearly touch, on rules and close behind print."""
    rng = form.rng
    writer, size, ruled = any_writer(form.library, rng, printed=0.1), rng.uniform(0.1, 0.26), rng.chance(0.7)
    for y in np.arange(room.top + 1.3 * size, room.bottom - 0.2 * size, size * rng.uniform(1.5, 2.6)).tolist():
        left = room.left
        if room.width > 2 and rng.chance(0.6):
            caption = rng.choice(["$", "$", wording.made_up_word(rng)[:7], wording.made_up_word(rng)[:7].upper()])
            left = form.text(caption, left, y, rng.uniform(0.06, 0.14)).right + rng.log_uniform(0.02, 0.2)
        if ruled:
            form.rule(left, room.right, y + size * rng.uniform(-0.15, 0.25))
        words = wording.legal_text(any_cents(rng, "us"), "us", rng)[: int(room.width / size)]
        ink = write_phrase(writer, words, rng.choice([1.1, 2.2])) if rng.chance(0.6) else _entry(writer)
        form.fill(None, form.fitted(ink, left, room.right, y, size, 0), by_hand=writer.by_hand)


def _entry(writer: Writer) -> Ink:
    rng = writer.rng
    if rng.chance(0.5):
        return write_figures(any_cents(rng, country := rng.choice(["us", "us", "in"])), country, writer)
    date = wording.date_text(wording.any_date(rng), "us", rng)
    return write_phrase(writer, rng.choice([date, wording.made_up_word(rng), rng.digits(rng.randint(1, 7))]))


def _ornament(form: Form, room: Box) -> None:
    """What is no line of text, but for the signature: a picture, a bar code, a patterned border or turned print."""
    rng = form.rng
    x, y = (room.left + room.right) / 2, (room.top + room.bottom) / 2
    match rng.choice(["picture", "bars", "border", "turned", "signature"]):
        case "picture":
            form.logo(x, y, room.height)
        case "bars":
            for left in np.arange(room.left, min(room.right, room.left + 1.5), 0.04).tolist():
                form.panel(Box(left, y - 0.15, left + rng.uniform(0.004, 0.03), y + 0.15), 1)
        case "border":
            unit, size = scribble(rng, 0.3, 0.08) if rng.chance(0.5) else Ink.box(Box(0, -1, 1, 0), 0.2), 0.04
            for left in np.arange(room.left, room.right, size * rng.uniform(0.8, 2)).tolist():
                form.printed += unit.moved(left, y, size)
        case "turned":
            turn = cv2.getRotationMatrix2D((0, 0), rng.choice([90, -90]), 0.06)
            form.printed += form.type.write(wording.made_up_word(rng)[:8]).transformed(turn, 0.06).moved(x, y)
        case _:
            ink = scribble(rng, rng.uniform(2, 7), rng.uniform(0.04, 0.1))
            form.fill("signature", form.fitted(ink, room.left, room.right, y, room.height / 4, 0.5), by_hand=True)
