"""Checks that banks, governments and post offices issue."""

from checkreader.segmentation.box import Box
from checkreader.training.synth import wording
from checkreader.training.synth.entries import Entries
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import any_writer
from checkreader.training.synth.layouts.parts import addressee, banner, cased, emblem, foot, reference


def cashiers(form: Form, entries: Entries) -> None:
    rng, near, width, height = form.rng, form.near, form.width, form.height
    margin, small = near(0.35, 0.15), rng.uniform(0.06, 0.095)
    rng.choice([form.border, lambda: banner(form)])()
    emblem(form, near(0.5, 0.1) * width, height / 2, rng.uniform(0.1, 2))
    form.party(wording.made_up_word(rng) + " Bank", margin, near(0.4, 0.08), near(0.1, 0.03), region="bank")
    title = rng.choice(["CASHIER'S CHECK", "Cashier's Check", "OFFICIAL CHECK", "TELLER'S CHECK"])
    form.text(title, near(0.52, 0.05) * width, near(0.42, 0.1), near(0.14, 0.03), align=0.5)
    form.text(entries.serial, width - margin, near(0.4, 0.08), near(0.12, 0.03), align=1, region="check_number")
    x, y = width - margin - near(1.8, 0.5), near(0.78, 0.1)
    form.text(rng.choice(["Date", "DATE:", ""]), x - 0.05, y, small, align=1)
    entries.date(x, x + 1.3, y)
    form.text(rng.choice(["Remitter: ", "Purchaser: "]) + entries.payer, margin, near(0.97, 0.05), small)

    top, pitch, right = near(0.42, 0.04) * height, near(0.42, 0.1), width - margin - near(1.6, 0.25)
    name_y, words_y = rng.sample([top, top + pitch], 2)
    captions = (["Pay to the", "order of"], [""]) if name_y < words_y else (["To the", "order of"], ["Pay"])
    left = form.lines(cased(form, captions[0]), margin, name_y - 1.6 * small, small).right + 0.1
    entries.payee(left, right - 0.2, name_y)
    y = rng.choice([name_y, words_y, top])
    entries.figures(Box(right, y - 0.25, width - margin, y + 0.06))
    form.lines(cased(form, captions[1]), margin, words_y, small)
    entries.words((margin + 0.45 * (name_y > words_y), right - 0.15 if y == words_y else width - 1, words_y))
    limit = "" if entries.blank else f"VOID IF OVER US $ {entries.cents / 100:,.2f}"
    form.text(rng.choice([limit, entries.notice()]), width - margin, top + pitch + 0.3, near(0.06, 0.01), align=1)
    reference(form, margin, height - near(0.82, 0.06), small)
    foot(form, entries, margin, small, memo=0.3)


def treasury(form: Form, entries: Entries) -> None:
    """Mostly without words, and with many numbers that are not the amount."""
    rng, near, width, height = form.rng, form.near, form.width, form.height
    small = entries.size = rng.uniform(0.08, 0.115)
    emblem(form, near(0.7, 0.2), height / 2, near(2, 0.6))
    title = rng.choice(["{} Treasury", "Treasurer of {}", "State of {}"]).format(wording.made_up_word(rng))
    form.text(title, near(0.3, 0.08) * width, near(0.38, 0.08), near(0.17, 0.04), align=0.3)
    form.text(wording.bank_fraction(rng), near(0.63, 0.03) * width, near(0.3, 0.05), 0.06)
    x, y = width - near(1.4, 0.2), near(0.62, 0.15)
    form.text("Check No.", x, y - 0.2, 0.06)
    form.text(entries.serial, x, y, near(0.11, 0.02), region="check_number")
    x, y = near(0.3, 0.05) * width, near(0.8, 0.08)
    entries.date(x, x + 1, y)
    reference(form, x + 1.2, y, small)
    for place in range(rng.randint(1, 3)):
        reference(form, x + 1.9 * place - 0.3, y + 0.22, 0.9 * small)

    x, y = near(0.24, 0.04) * width, near(0.46, 0.04) * height
    form.lines(["Pay to", "the order of"], x - 0.1, y - 0.1, 0.065, align=1)
    addressee(form, entries, x, 0.65 * width, y)
    x, y = width - near(1.95, 0.15), y + near(0.2, 0.3)
    amount = Box(x, y - 0.22, x + near(1.45, 0.15), y + 0.06)
    if rng.chance(0.5):
        rng.choice([form.frame, form.white_panels.append])(amount)
    entries.figures(amount)
    form.text("VOID AFTER ONE YEAR", amount.right, y + 0.22, 0.06, align=1)
    if rng.chance(0.3) or entries.altered:
        entries.words((0.2 * width, 0.68 * width, height - near(0.8, 0.04)))
    entries.signature(0.7 * width, width - 0.4, height - near(0.68, 0.08))
    form.micr(entries.micr, near(1.2, 0.6))


def money_order(form: Form, entries: Entries) -> None:
    """A machine prints the amount and the date, and the buyer writes the rest."""
    rng, near, width, height = form.rng, form.near, form.width, form.height
    margin, small = near(0.3, 0.12), rng.uniform(0.05, 0.08)
    entries.size = min(entries.size, 0.14)
    emblem(form, near(0.3, 0.2) * width, height / 2, rng.uniform(0.1, 1.8))
    form.logo(margin + 0.25, 0.3, 0.4)
    form.text(rng.choice(["MONEY ORDER", "POSTAL MONEY ORDER"]), near(0.4, 0.1) * width, 0.32, near(0.13, 0.03))
    y, right = near(0.8, 0.12), width - margin - near(1.6, 0.2)
    cells = {"Serial number": margin, "Date": near(0.3, 0.02) * width, "Office": near(0.51, 0.02) * width}
    for title, x in (cells | {"Dollars and cents": right}).items() if rng.chance(0.6) else ():
        form.text(title, x, y - 0.25, small)
    form.text(entries.serial, margin, y, near(0.12, 0.02), region="check_number")
    entries.date(cells["Date"], cells["Office"] - 0.15, y)
    form.text(rng.digits(6), cells["Office"], y, entries.size)
    amount_y, words_y = y + rng.choice([0, 0, 0.2]), y + near(0.5, 0.08)
    entries.figures(Box(right, amount_y - 0.22, width - margin, amount_y + 0.06))
    left = form.text(rng.choice(["PAY EXACTLY", "Amount"]), margin + rng.choice([0, 0.9]), words_y, small).right
    entries.words((left + 0.1, width - margin, words_y))

    entries.hand_over(any_writer(form.library, rng, printed=0.05))
    pitch, middle = (height - 0.55 - words_y) / 3, near(0.58, 0.06) * width
    ends = []
    for row, title in enumerate(cased(form, ["Pay to", rng.choice(["Address", "From"]), "Memo"]), start=1):
        ends.append(form.text(title, margin, words_y + row * pitch, small).right + 0.05)
        form.rule(ends[-1], middle, words_y + row * pitch + 0.02)
    entries.payee(ends[0], middle, words_y + pitch)
    if not entries.blank:
        street = entries.writer.write(wording.address_lines(rng)[0])
        form.fill(None, form.fitted(street, ends[1], middle, words_y + 2 * pitch, entries.size, 0.1), by_hand=True)
    entries.memo(ends[2], middle, words_y + 3 * pitch)
    form.text(entries.notice(), width - margin, words_y + 0.25, small, align=1)
    form.rule(middle + 0.2, width - margin, height - 0.6)
    entries.signature(middle + 0.2, width - margin, height - 0.62)
    form.micr(entries.micr, margin + near(0.4, 0.3))
