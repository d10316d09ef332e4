"""Slips of a check's size that lie among checks: their backs, and deposit tickets."""

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.checks import filled_form, printed_sheet
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.figures import any_cents, write_figures
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import Writer, any_printer, any_writer
from checkreader.training.synth.rng import Rng

_SIZES = ((6, 2.75), (6, 2.75), (8.4, 3.4), (8, 3.67))
_TITLES = ("DEPOSIT TICKET", "DEPOSIT SLIP", "CHECKING DEPOSIT", "Deposit Ticket", "SAVINGS DEPOSIT", "DEPOSIT")
_TICKET_NOTICES = (
    "DEPOSITS MAY NOT BE AVAILABLE FOR IMMEDIATE WITHDRAWAL",
    "SIGN HERE FOR CASH RECEIVED (IF REQUIRED)",
    "CHECKS AND OTHER ITEMS ARE RECEIVED SUBJECT TO THE RULES OF THIS BANK",
    "ACCOUNT NUMBER",
)


def draw_back(library: Library, rng: Rng, width: int) -> np.ndarray:
    """Brightness from 0 to 1. The endorsement runs across one end, and the banks' marks along the length."""
    length, height = rng.choice(_SIZES)
    end, along = Form(library, rng, height, length), Form(library, rng, length, height)
    _endorsement(along if rng.chance(0.2) else end)
    if rng.chance(0.45):
        _security_notice(end)
    for _ in range(rng.weighted({0: 3, 1: 3, 2: 1})):
        _stamp(end)
    if rng.chance(0.25):
        _seal(along)
    for _ in range(rng.weighted({0: 7, 1: 2, 2: 2, 5: 1})):
        text = f"{wording.made_up_word(rng)} >{rng.digits(9)}< {rng.digits(rng.randint(4, 15))}"
        ink = any_printer(library, rng).write(text[rng.choice([0, 0, 8]) :])
        left, y, size = rng.uniform(0.2, length / 2), rng.uniform(0.3, height - 0.2), rng.log_uniform(0.07, 0.2)
        along.written += along.fitted(ink, left, length - 0.3, y, size, 0)
    if rng.chance(0.3):
        along.text("ORIGINAL DOCUMENT", length / 2, height / 2, rng.uniform(0.2, 0.4), align=0.5)
        along.printed = along.printed.shaded(rng.uniform(0.05, 0.3))
    if rng.chance(0.15):
        along.border()
    dpi = width / length
    page = np.rot90(printed_sheet(end, dpi), rng.choice([1, 3])).copy()
    for ink in (along.printed, along.written):
        page *= 1 - rng.uniform(0.5, 1) * ink.moved(scale=dpi).render(*page.shape[::-1])
    if rng.chance(0.3):  # the front shows through
        front, _ = filled_form(library, rng)
        through = (front.printed + front.written).moved(scale=width / front.width).render(*page.shape[::-1])
        page *= 1 - rng.uniform(0.02, 0.15) * through[:, ::-1]
    return page


def draw_plain_back(library: Library, rng: Rng, width: int) -> np.ndarray:
    """Brightness from 0 to 1. It has hardly any print, and an endorsement that may run any way."""
    length, height = rng.choice(_SIZES)
    form = Form(library, rng, *rng.choice([(height, length), (height, length), (length, height)]))
    left, y, size = rng.uniform(0.1, 0.4 + form.width - height), rng.uniform(0.3, 0.7), rng.uniform(0.1, 0.22)
    writer, right = any_writer(library, rng, printed=0.5), min(left + 3, form.width - 0.1)
    rows = [
        (0.25, "ENDORSE HERE"),
        (0.15, f"Pay to the order of {wording.made_up_word(rng)} Bank"),
        (0.65, rng.choice(["For deposit only", "FOR DEPOSIT ONLY", "For mobile deposit only", "Deposit only"])),
        (0.6, wording.made_up_name(rng)[:24]),
        (0.5, rng.choice(["", "", "Account ", "Acct # "]) + rng.digits(rng.randint(6, 12))),
    ]
    if rng.chance(0.55):
        form.written += form.fitted(scribble(rng, rng.uniform(2, 7), 0.07), left, right, y, 1.4 * size, 0)
        y += 2 * size
    for text in (text for share, text in rows if rng.chance(share)):
        form.written += form.fitted(writer.write(text), left, right, y, size, 0)
        y += size * rng.uniform(1.6, 2.3)
    page = printed_sheet(form, width / length, plain=rng.chance(0.6))
    return np.rot90(page, rng.choice([0, 2]) + (form.width < form.height)).copy()


def _endorsement(form: Form) -> None:
    rng, right, size = form.rng, min(form.width, 3.5) - 0.15, form.rng.log_uniform(0.06, 0.14)
    if rng.chance(0.8):
        form.text(rng.choice(["ENDORSE HERE", "ENDORSE CHECK HERE", "Endorse here", "X"]), 0.15, 0.3, size)
        for y in np.linspace(0.6, form.near(1.4, 0.2), rng.randint(1, 4)):
            form.rule(0.1, right, y)
    if rng.chance(0.7):
        notice = ["DO NOT WRITE, STAMP OR SIGN BELOW THIS LINE", "RESERVED FOR FINANCIAL INSTITUTION USE"]
        form.lines(notice[: rng.randint(1, 2)], right / 2, form.near(1.65, 0.1), min(size, 0.07), align=0.5)
    if rng.chance(0.65):
        ink = scribble(rng, rng.uniform(2, 7), rng.uniform(0.04, 0.1))
        form.written += form.fitted(ink, 0.2, right, form.near(0.6, 0.2), rng.uniform(0.12, 0.35), 0.3)
    if rng.chance(0.55):
        writer = any_writer(form.library, rng, printed=0.6)
        rows = ["PAY TO THE ORDER OF", wording.made_up_name(rng), "FOR DEPOSIT ONLY", rng.digits(10)]
        for row, text in enumerate(rows[rng.randint(0, 2) :]):
            form.written += form.fitted(writer.write(text), 0.2, right, 0.7 + 0.25 * row, size + 0.03, 0.5)


def _stamp(form: Form) -> None:
    rng, size = form.rng, form.rng.log_uniform(0.07, 0.14)
    rows = ["For Deposit Only", wording.made_up_name(rng)[:20], rng.digits(9), wording.made_up_word(rng) + " Bank"]
    top = rng.choice([rng.uniform(0.8, 2), rng.uniform(0.8, form.height - 1.5)])
    box = form.lines(rng.choices(rows, k=rng.randint(2, 8)), form.near(form.width / 2, 0.3), top, size, align=0.5)
    if rng.chance(0.5):
        form.frame(box.grown(0.15, 0.1))


def _seal(form: Form) -> None:
    """Rings of print, which are meant not to survive a copier."""
    rng, shade = form.rng, form.rng.uniform(0.15, 0.8)
    x, y, word = form.near(form.width / 2, 1), rng.uniform(0, form.height), form.type.write("ORIGINAL")
    for radius in np.arange(0.5, rng.uniform(1, 2.6), 0.35):
        for angle in np.arange(0, 2 * np.pi, 1.3 / radius):
            turned = word.transformed(cv2.getRotationMatrix2D((0, 0), -np.degrees(angle) - 90, 0.16), 0.16)
            form.written += turned.moved(x + radius * np.cos(angle), y + radius * np.sin(angle)).shaded(shade)


def _security_notice(form: Form) -> None:
    rng, top = form.rng, form.height - form.rng.uniform(1, 3)
    count = min(rng.randint(3, 16), int((form.height - top - 0.3) / 0.1))
    rows = [f"{wording.made_up_name(rng)} {wording.made_up_name(rng)}"[:44] for _ in range(count)]
    box = form.lines(rows, 0.3, top, rng.uniform(0.04, 0.06))
    if rng.chance(0.6):
        form.frame(box.grown(0.08, 0.08))
    if rng.chance(0.5):
        form.logo(0.4, top - 0.2, 0.25)


def draw_deposit_ticket(library: Library, rng: Rng, width: int) -> np.ndarray:
    """Brightness from 0 to 1. It has a name, a date, sums, a signature and a MICR line, as a check does."""
    form = Form(library, rng, *rng.choice(_SIZES))
    writer, small = any_writer(library, rng, printed=0.25), rng.uniform(0.05, 0.11)
    left, filled = form.width * rng.uniform(0.6, 0.75), rng.chance(0.85)
    form.party(wording.made_up_name(rng), form.near(0.4, 0.2), form.near(0.6, 0.2), rng.uniform(0.07, 0.13))
    form.text(rng.choice(_TITLES), rng.uniform(0.2, left - 1.5), form.near(0.27, 0.07), rng.uniform(0.08, 0.2))
    for row in range(rng.randint(1, 2)):
        y = form.height * (0.46 + 0.16 * row) + rng.uniform(-0.1, 0.1)
        form.rule(0.3, left * rng.uniform(0.5, 0.75), y)
        form.text(rng.choice(_TICKET_NOTICES) if row else "DATE", 0.3, y + rng.choice([0.1, -0.02]), 0.7 * small)
        if filled and rng.chance(0.7):
            date = wording.date_text(wording.any_date(rng), "us", rng)
            form.written += form.fitted(scribble(rng, 5, 0.07) if row else writer.write(date), 0.8, 2.6, y, 0.15, 0)
    if rng.chance(0.6):
        form.party(wording.made_up_word(rng) + " Bank", 0.4, form.height * 0.74, rng.uniform(0.06, 0.1))
    _column_of_sums(form, writer if filled else None, left, small)
    if rng.chance(0.9):
        form.micr(wording.micr_text(rng.digits(3), "us", rng), rng.uniform(0.2, 1.5))
    if rng.chance(0.35):
        form.border()
    return printed_sheet(form, width / form.width)


def _column_of_sums(form: Form, writer: Writer | None, left: float, small: float) -> None:
    rng, right = form.rng, form.width - form.near(0.25, 0.1)
    names = ["CASH", "COIN", "CHECKS", "", "TOTAL FROM OTHER SIDE", "SUBTOTAL", "LESS CASH"]
    names = [name for name in names if rng.chance(0.65)]
    names = [
        *(names if len(names) > 1 else ["CASH", "CHECKS"]),
        rng.choice(["NET DEPOSIT $", "TOTAL $", "$", "TOTAL"]),
    ]
    top, bottom = form.near(0.35, 0.2), form.height - form.near(0.75, 0.15)
    pitch, boxes = min((bottom - top) / len(names), 0.5), rng.weighted({0: 2, 1: 3, 2: 2, 7: 3})
    for row, name in enumerate(names):
        y = top + pitch * (row + 1)
        if name:
            form.text(name, left - 0.08, y - 0.05, small, align=1)
        form.rule(left, right, y)
        for x in np.linspace(left, right, boxes + 1)[:-1] if boxes != 2 else (left, right - 0.4):
            form.frame(Box(x, y - pitch * (0.85 if boxes != 2 else 1), right, y))
        if writer and (row == len(names) - 1 or rng.chance(0.6)):
            figures = write_figures(any_cents(rng, "us"), "us", writer)
            form.written += form.fitted(figures, left + 0.05, right - 0.05, y - 0.05, min(0.55 * pitch, 0.18), 0.8)
