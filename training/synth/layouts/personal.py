"""The checks of a checkbook: American and Canadian, and Indian."""

from checkreader.segmentation.box import Box
from checkreader.training.synth import wording
from checkreader.training.synth.entries import Entries
from checkreader.training.synth.form import Form
from checkreader.training.synth.layouts.parts import amount_box, cased, foot, heading


def personal(form: Form, entries: Entries) -> None:
    rng, near, width = form.rng, form.near, form.width
    margin, small = near(0.26, 0.12), rng.uniform(0.05, 0.1)
    heading(form, entries, margin)

    y, left = near(0.68, 0.2), rng.uniform(0.5, 0.72) * width
    right = min(left + near(1.4, 0.3), width - 0.2)
    if entries.country == "ca" and left < 0.65 * width:
        form.text("DATE", left + 0.2, y, small, align=1)
        entries.boxed_date(left + 0.3, y, near(0.19, 0.02), rng.choice(["YYYYMMDD", "DDMMYYYY", "MMDDYYYY"]))
    else:
        form.rule(left, right, y)
        if rng.chance(0.12):
            form.frame(Box(left, y - 0.22, right, y + 0.03))
        if rng.chance(0.6):
            form.text(rng.choice(["DATE", "Date"]), left - 0.04, y, small, align=1)
        else:
            form.text(rng.choice(["DATE", "Date"]), right, y + 0.1, 0.8 * small, align=1)
        entries.date(left, right, y)

    y = max(near(1.2, 0.2), y + 0.35)
    label = form.lines(cased(form, ["Pay to the", "Order of"]), margin, y - 1.6 * small, small)
    box_left = width - margin - rng.uniform(0.85, 1.6)
    form.rule(label.right + 0.04, box_left - 0.25, y, tick=rng.choice([0, 0.18]))
    entries.payee(label.right + 0.05, box_left - 0.3, y)
    amount_box(form, entries, Box(box_left, y - near(0.25, 0.07), width - margin, y + near(0.03, 0.04)), "$")

    y += near(0.36, 0.08)
    right = width - margin - near(1.0, 0.4)
    form.rule(margin, right, y)
    unit = form.text(("/100 " if entries.country == "ca" else "") + cased(form, ["Dollars"])[0], right, y, small)
    if rng.chance(0.6):
        form.logo(unit.right + 0.14, y - 0.05, 0.16)
        form.lines(["Security", "Features", "Included"], unit.right + 0.26, y - 0.1, 0.035)
    entries.words((margin, right, y))
    if rng.chance(0.75) and y < form.height - 1.1:
        bank = rng.choice(["{} Bank", "{} National Bank", "Bank of {}"]).format(wording.made_up_word(rng))
        x = margin + rng.choice([0, near(0.5, 0.5)])
        form.party(bank, x, y + near(0.25, 0.06), rng.uniform(0.055, 0.12), region="bank")
    foot(form, entries, margin, small)


def indian(form: Form, entries: Entries) -> None:
    rng, near, width, height = form.rng, form.near, form.width, form.height
    margin, small = near(0.35, 0.12), rng.uniform(0.07, 0.11)
    form.party(wording.made_up_word(rng) + " Bank", margin, near(0.25, 0.05), rng.uniform(0.08, 0.14), region="bank")
    form.lines([*wording.address_lines(rng), f"IFSC {rng.digits(7)}"], near(3.2, 0.6), near(0.2, 0.08), 0.06)
    pitch = near(0.205, 0.02)
    date_left = width - near(0.28, 0.12) - 8 * pitch
    entries.boxed_date(date_left, near(0.45, 0.1), pitch, "DDMMYYYY")
    form.text(entries.notice(), date_left + near(-0.5, 1), near(0.13, 0.03), 0.055)

    y, row = near(0.92, 0.1), near(0.33, 0.04)
    form.rule(form.text("Pay", margin, y, small).right, width - margin, y + 0.02)
    _devanagari(form, form.text("Or Bearer", width - margin, y - 0.02, small, align=1).left - 0.8, y - 0.02, small)
    entries.payee(margin + 0.5, width - 2, y)
    left = _devanagari(form, form.text("Rupees", margin, y + row, small).right + 0.08, y + row, small)
    box_left = width - near(2.0, 0.2)
    form.rule(left, width - margin, y + row + 0.02)
    form.rule(margin, box_left - 0.4, y + 2 * row + 0.02)
    _devanagari(form, box_left - 0.95, y + 2 * row - 0.03, small)
    entries.words((left, width - near(1, 0.6), y + row), (margin, box_left - 1, y + 2 * row))

    top = y + row + near(0.07, 0.05)
    box = Box(box_left, top, width - near(0.27, 0.1), top + near(0.35, 0.04))
    form.frame(box._replace(left=box.left - 0.32))
    if rng.chance(0.5):
        form.frame(box)
    form.text("₹", box.left - near(0.08, 0.06), box.bottom - 0.1, near(0.16, 0.03), align=1)
    entries.figures(box)

    y = box.bottom + near(0.3, 0.1)
    form.frame(Box(margin, y - 0.2, near(3.2, 0.5), y + 0.08))
    form.text("A/c No.", margin + 0.05, y, 0.07)
    form.text(rng.digits(rng.randint(11, 15)), margin + near(0.8, 0.2), y, near(0.11, 0.02))
    if rng.chance(0.5):
        form.text(
            rng.choice([entries.notice(), f"SAN : {rng.digits(12)}"]),
            margin,
            y + near(0.6, 0.25),
            near(0.09, 0.03),
        )
    if rng.chance(0.6):
        form.panel(Box(margin, y + 0.25, near(2.2, 0.3), y + near(0.7, 0.15)), rng.uniform(0.05, 0.25))
    if rng.chance(0.4):  # a bar code down the edge
        for bar in range(30):
            top = 0.9 + 0.05 * bar
            form.panel(Box(width - 0.22, top, width - 0.03, top + rng.uniform(0.005, 0.04)), 1)
    form.text(entries.notice(), near(3.5, 1), height - near(0.8, 0.12), near(0.07, 0.015), align=0.5)
    form.text("Please sign above", width - margin, height - near(0.75, 0.08), 0.06, align=1)
    form.text(entries.payer.upper(), width - margin, height - near(0.95, 0.06), 0.07, align=1, region="payer")
    entries.labels["payer"] = entries.payer
    entries.signature(width - 2, width - 0.2, height - near(1.05, 0.15))
    form.white_panels.append(Box(0, height - 0.6, width, height))
    form.micr(entries.micr, near(1.9, 0.3))


def _devanagari(form: Form, x: float, y: float, size: float) -> float:
    """A word that hangs from a headline, as the Hindi labels do. Returns where it ends."""
    word = form.text(wording.made_up_word(form.rng).lower().ljust(5, "a")[:7], x, y, size)
    form.rule(word.left, word.right, y - 0.8 * size)
    return word.right
