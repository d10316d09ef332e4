"""The blocks around the entries: names and addresses, signature lines, limits, notices and crossings."""

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.synth import wording
from checkreader.training.synth.captions import SECURITY, SMALL_PRINT, VALIDITY
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.entries import Entries
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import any_writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.layouts.composed.look import Look
from checkreader.training.synth.layouts.composed.placer import extent
from checkreader.training.synth.phrases import write_phrase


def party(look: Look, name: str, region: str, size: float, under: list[tuple[str, str | None]], lead: str = "") -> Form:
    """A name over rows of smaller print, each with its region, and perhaps beside a logo."""
    rng, block = look.rng, look.form.scrap()
    align, plain = rng.choice([0, 0, 0.5]), block.type
    small, capitals = max(min(size * rng.uniform(0.6, 0.95), 0.085), 0.048), rng.chance(0.5)
    if lead:
        block.text(lead, 0, -size - 0.05, 0.9 * small, align)
    block.type = look.display
    y = max(block.text(name, 0, 0, size, align, region).bottom, 0.02) + 0.01
    block.type, pitch = plain, small * rng.uniform(1.4, 1.7)
    for row, (text, part) in enumerate(under, 1):
        block.text(text.upper() if capitals else text, 0, y + row * pitch, small, align, part)
    if rng.chance(0.4):
        box, side = extent(block), rng.uniform(0.2, 0.5)
        block.logo(box.left - 0.06 - side / 2, box.top + side / 2, side)
    return block


def note(look: Look, text: str, size: float, plain: bool = False) -> Form:
    """Rows of print, now and then framed or white on a dark panel."""
    rng, block = look.rng, look.form.scrap()
    block.type = look.display if rng.chance(0.3) else block.type
    box = block.lines(text.split("|"), 0, 0, size, rng.choice([0, 0.5, 0.5])).grown(0.06, 0.04)
    if not plain and rng.chance(0.07):
        block.white_ink, block.printed = block.printed, Ink()
        block.panel(box, rng.uniform(0.7, 1))
    elif not plain and rng.chance(0.08):
        block.frame(box)
    return block


def notice(look: Look) -> Form:
    rng = look.rng
    sources = {
        VALIDITY: 3,
        SMALL_PRINT: 2.5,
        SECURITY: 0.4,
        look.custom.notices: 1.5 if look.custom.unit == "dollars" else 7,
    }
    text = rng.choice(look.kind.notices if look.kind.notices and rng.chance(0.35) else rng.weighted(sources))
    text = wording.made_up(text.format(days=rng.choice([60, 90, 90, 120, 180, 365])), rng)
    return note(look, look.cased(text), rng.uniform(0.04, 0.06 if len(text) > 35 else 0.085))


def limit(look: Look, entries: Entries) -> Form:
    """The most that the check is good for, in figures or in words. A machine may print the amount itself as that."""
    rng, custom = look.rng, look.custom
    most = rng.choice([25, 100, 300, 500, 500, 1000, 1000, 2500, 5000, 10000, 25000, 100000]) * (
        100 if custom.lakhs else 1
    )
    cents = 100 * entries.within(most)
    if not entries.blank and not entries.writer.by_hand and rng.chance(0.2):
        cents = entries.cents + rng.choice([0, 0, 100])
    sign = rng.choice(custom.printed_signs)
    amount = sign + " " * (len(sign) > 1 or rng.chance(0.2)) + f"{cents / 100:,.2f}"
    if cents % 100 == 0 and rng.chance(0.35):
        amount = amount[:-3] + "/-" * custom.lakhs
    elif cents % 100 == 0 and rng.chance(0.35):
        words = wording.number_words(cents // 100, entries.country)
        amount = look.cased(f"{custom.unit} {words}" if custom.lakhs else f"{words} {custom.unit}")
    return note(look, look.caption("limit") + rng.choice("  |") + amount, rng.log_uniform(0.05, 0.11))


def signature_lines(look: Look, entries: Entries, above: str, under: str) -> Form:
    """One line or two. The payer's name, if it is given, stands `above` or `under` them."""
    rng, block = look.rng, look.form.scrap()
    width, tall = rng.uniform(0.24, 0.36) * look.form.width, rng.uniform(0.24, 0.36)
    twice = look.kind.issuer != "person" and rng.chance(0.2)
    ruled, side = rng.chance(0.4 if look.custom.words != "fraction" else 0.9), twice and rng.chance(0.25)
    width *= 0.7 if side else 1
    places = [(0.0, 0.0), (-width - 0.2, 0.0) if side else (0.0, -tall - 0.09)][: 1 + twice]
    signed = not entries.skipped(0.06)
    for place, (x, y) in enumerate(places):
        block.printed += Ink.stroke([(x, y - tall), (x + width, y)], 0).shaded(0)
        if ruled:
            block.rule(x, x + width, y)
        caption = look.caption("second_signature" if place else "signature")
        if caption and rng.chance(0.35 if look.kind.issuer == "person" and not look.custom.lakhs else 0.75):
            if len(caption) < 4 and caption.upper() != "MP":
                block.text(caption, x - 0.04, y, 0.9 * look.small, align=1)
            else:
                align = rng.choice([0.5, 0.5, 0.5, 0, 1])
                block.text(caption, x + align * width, y + 0.085, rng.uniform(0.04, 0.06), align)
        if signed and (not place or rng.chance(0.6)):
            ink = scribble(rng, rng.uniform(2, 7), rng.uniform(0.04, 0.1))
            if rng.chance(0.55):
                ink = write_phrase(any_writer(block.library, rng, printed=0), wording.made_up_name(rng)[:16])
            size = min(rng.uniform(0.12, 0.26), 0.95 * tall / ink.bounds.height)
            ink = block.fitted(ink, x + 0.05, x + width, y, size, rng.random())
            block.fill("signature", ink.moved(y=y + rng.uniform(-0.04, 0.04) - ink.bounds.bottom), by_hand=True)
    box, align, size = extent(block), rng.choice([0, 0.5, 1]), rng.uniform(0.06, 0.09)
    if above or under:
        y = box.top - 0.04 if above else box.bottom + size + 0.03
        name = block.text(above or under, align * width, y, size, align, "payer")
        if above and look.custom.words != "fraction":
            block.text(rng.choice(["For", "FOR", "For and on behalf of"]), name.left - 0.05, y, size, align=1)
    return block


def crossing(look: Look) -> Form:
    """A/c Payee between two lines: level, across a corner or upright."""
    rng, block = look.rng, look.form.scrap()
    box = block.text(look.caption("crossing"), 0, 0, rng.uniform(0.055, 0.085)).grown(0.08, 0.04)
    for y in (box.top, box.bottom):
        block.rule(box.left, box.right, y)
    if angle := rng.choice([0, 35, 90] if look.custom.words == "pence" else [0, 30, 40]):
        block.printed, block.writing = block.printed.transformed(cv2.getRotationMatrix2D((0, 0), angle, 1)), []
    return block


def bar_code(look: Look) -> Form:
    rng, block = look.rng, look.form.scrap()
    tall = rng.uniform(0.08, 0.25)
    for left in np.arange(0, rng.uniform(0.7, 1.6), 0.04).tolist():
        block.panel(Box(left, -tall, left + rng.uniform(0.006, 0.028), 0), 1)
    return block


def warning_band(look: Look, top: float) -> None:
    """A strip across the form with a warning in it, mostly white on dark."""
    rng, form = look.rng, look.form
    dark, text = rng.chance(0.75), " - ".join(rng.sample(SECURITY, rng.randint(1, 2))).upper()
    if dark:
        form.panel(Box(0, top, form.width, top + 0.14), rng.uniform(0.65, 1))
    form.fill(None, form.fitted(form.type.write(text), 0.3, form.width - 0.3, top + 0.1, 0.058, 0.5), white=dark)
