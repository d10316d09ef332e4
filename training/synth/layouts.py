"""Random layouts of personal, business and Indian checks."""

from checkreader.segmentation.box import Box
from checkreader.training.synth import wording
from checkreader.training.synth.entries import Entries
from checkreader.training.synth.form import Form


def personal(form: Form, entries: Entries) -> None:
    dice, near, width = form.dice, form.near, form.width
    margin, small = near(0.26, 0.12), dice.uniform(0.05, 0.1)
    _heading(form, entries, margin)

    y, left = near(0.68, 0.2), dice.uniform(0.5, 0.72) * width
    right = min(left + near(1.4, 0.3), width - 0.2)
    if entries.country == "ca" and left < 0.65 * width:
        form.text("DATE", left + 0.2, y, small, align=1)
        entries.boxed_date(left + 0.3, y, near(0.19, 0.02), dice.choice(["YYYYMMDD", "DDMMYYYY", "MMDDYYYY"]))
    else:
        form.rule(left, right, y)
        if dice.chance(0.12):
            form.frame(Box(left, y - 0.22, right, y + 0.03))
        if dice.chance(0.6):
            form.text(dice.choice(["DATE", "Date"]), left - 0.04, y, small, align=1)
        else:
            form.text(dice.choice(["DATE", "Date"]), right, y + 0.1, 0.8 * small, align=1)
        entries.date(left, right, y)

    y = max(near(1.2, 0.2), y + 0.35)
    label = form.lines(_cased(form, ["Pay to the", "Order of"]), margin, y - 1.6 * small, small)
    box_left = width - margin - dice.uniform(0.85, 1.6)
    form.rule(label.right + 0.04, box_left - 0.25, y, tick=dice.choice([0, 0.18]))
    entries.payee(label.right + 0.05, box_left - 0.3, y)
    _amount_box(form, entries, Box(box_left, y - near(0.25, 0.07), width - margin, y + near(0.03, 0.04)), "$")

    y += near(0.36, 0.08)
    right = width - margin - near(1.0, 0.4)
    form.rule(margin, right, y)
    unit = form.text(("/100 " if entries.country == "ca" else "") + _cased(form, ["Dollars"])[0], right, y, small)
    if dice.chance(0.6):
        form.logo(unit.right + 0.14, y - 0.05, 0.16)
        form.lines(["Security", "Features", "Included"], unit.right + 0.26, y - 0.1, 0.035)
    entries.words((margin, right, y))
    if dice.chance(0.75) and y < form.height - 1.1:
        bank = dice.choice(["{} Bank", "{} National Bank", "Bank of {}"]).format(wording.made_up_word(dice))
        form.party(bank, margin + dice.choice([0, near(0.5, 0.5)]), y + near(0.25, 0.06), dice.uniform(0.055, 0.12))
    _foot(form, entries, margin, small)


def business(form: Form, entries: Entries) -> None:
    dice, near, width, height = form.dice, form.near, form.width, form.height
    margin, small = near(0.35, 0.18), dice.uniform(0.055, 0.1)
    _heading(form, entries, margin)
    form.party(wording.made_up_word(dice) + " Bank", near(0.53, 0.06) * width, near(0.32, 0.08), near(0.07, 0.015), 0.5)
    if dice.chance(0.3):
        form.panel(Box(0, 0, width, 0.13), dice.uniform(0.3, 0.9))

    top, pitch = near(0.3, 0.04) * height, near(0.125, 0.02) * height
    payee_row, words_row = dice.choice([(1, 2), (1, 2), (2, 1), (2.4, 1)])
    amount_row = dice.weighted({payee_row: 5, 0: 3, 2: 1.5, 2.6: 0.7})
    amount_left = width - margin - near(1.45, 0.3) - (dice.uniform(0, 1.2) if dice.chance(0.25) else 0)
    y = top + pitch * amount_row
    amount = Box(amount_left, y - near(0.22, 0.04), min(amount_left + 1.7, width - margin), y + 0.06)
    if amount_row == 0 or dice.chance(0.15):
        _table(form, entries, amount, small, with_date=amount_row == 0)
    else:
        _amount_box(form, entries, amount, dice.weighted({"$": 3, "": 2}))
    if amount_row != 0:
        left = width - margin - near(1.9, 0.7)
        form.text(dice.choice(["DATE", "Date:", "Check Date", ""]), left - 0.05, top - 0.12, small, align=1)
        entries.date(left, left + 1.2, top - 0.12)
        if dice.chance(0.3):
            form.frame(Box(left, top - 0.35, left + 1.25, top - 0.07))

    ruled = entries.by_hand or dice.chance(0.4)
    for row, label in ((payee_row, ["Pay to the", "Order of"]), (words_row, [dice.choice(["Pay", "Amount", ""])])):
        y = top + pitch * row
        left = max(form.lines(_cased(form, label), margin, y - 1.6 * small * (len(label) - 1), small).right, margin)
        right = amount_left - 0.3 if abs(row - amount_row) < 0.7 else width - margin - 0.7
        if ruled:
            form.rule(left + 0.05, right, y + 0.02)
        if row == payee_row:
            entries.payee(left + 0.1, right, y)
            if row > words_row and not entries.by_hand:
                form.lines(wording.address_lines(dice)[:2], left + 0.15, y + 0.18, 0.09)
        else:
            second = [(left + 0.1, right, y + 0.2)] if not ruled and dice.chance(0.2) else []
            entries.words((left + 0.1, right, y), *second)
            if ruled and right > amount_left:
                form.text("DOLLARS", right + 0.03, y, small)
    if dice.chance(0.6):
        y = max(top + 2.7 * pitch, amount.bottom + 0.15)
        form.text(wording.notice(dice), width - margin, y, dice.uniform(0.05, 0.09), align=1)
    _foot(form, entries, margin, small)


def draft(form: Form, entries: Entries) -> None:
    """Cashier's and treasury checks, money orders and checks from software, whose fields stand anywhere."""
    dice, near, width = form.dice, form.near, form.width
    margin, small = near(0.35, 0.18), dice.uniform(0.055, 0.1)
    _heading(form, entries, margin)
    title = dice.choice(["MONEY ORDER", "CASHIER'S CHECK", "OFFICIAL CHECK", "Treasurer", wording.made_up_word(dice)])
    form.text(title, near(0.58, 0.05) * width, near(0.35, 0.1), near(0.12, 0.04), align=0.5)

    top, pitch = near(0.36, 0.04) * form.height, near(0.15, 0.02) * form.height
    rows = [top + pitch * row for row in dice.sample(range(3), 3)]
    cell, right, stacked = near(1.5, 0.25), width - margin, dice.chance(0.5)
    if stacked:  # the number, the date and the amount in a column at the right
        right -= cell
        top, pitch = near(0.3, 0.08) * form.height, near(0.33, 0.06)
        places = [(right, top + pitch * row) for row in dice.choice([(0, 1, 2), (0, 1, 2), (1, 0, 2), (2, 0, 1)])]
    else:
        places = [(margin + (right - margin - cell) * place / 2, rows[2]) for place in dice.sample(range(3), 3)]
    number, date, amount = (Box(x, y - 0.22, x + cell, y + 0.05) for x, y in places)
    framed = dice.chance(0.55)
    for box, heading in ((number, dice.choice(["No.", "Ref", "Office"])), (date, "Date")):
        form.text(heading, box.left - 0.04, box.bottom - 0.07, 0.8 * small, align=1)
        if framed:
            form.frame(box)
    form.text(dice.digits(dice.randint(4, 10)), number.left + 0.08, number.bottom - 0.07, min(entries.size, 0.12))
    entries.date(date.left, date.right - 0.05, date.bottom - 0.06)
    _amount_box(form, entries, amount._replace(bottom=amount.bottom + dice.uniform(0, 0.12)), dice.choice(["$", ""]))

    right -= 0.5 * stacked
    left = form.text(dice.choice(["Pay to", "PAY TO THE ORDER OF", "TO"]), margin, rows[0], small).right + 0.1
    entries.payee(left, right, rows[0])
    entries.words((form.text(dice.choice(["PAY", "Pay exactly"]), margin, rows[1], small).right + 0.1, right, rows[1]))
    for y in rows[:2] if entries.by_hand or dice.chance(0.3) else ():
        form.rule(left, right, y + 0.02)
    _foot(form, entries, margin, small)


def indian(form: Form, entries: Entries) -> None:
    dice, near, width, height = form.dice, form.near, form.width, form.height
    margin, small = near(0.35, 0.12), dice.uniform(0.07, 0.11)
    form.party(wording.made_up_word(dice) + " Bank", margin, near(0.25, 0.05), dice.uniform(0.08, 0.14))
    form.lines([*wording.address_lines(dice), f"IFSC {dice.digits(7)}"], near(3.2, 0.6), near(0.2, 0.08), 0.06)
    pitch = near(0.205, 0.02)
    date_left = width - near(0.28, 0.12) - 8 * pitch
    entries.boxed_date(date_left, near(0.45, 0.1), pitch, "DDMMYYYY")
    form.text(wording.notice(dice), date_left + near(-0.5, 1), near(0.13, 0.03), 0.055)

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
    if dice.chance(0.5):
        form.frame(box)
    form.text("₹", box.left - near(0.08, 0.06), box.bottom - 0.1, near(0.16, 0.03), align=1)
    entries.figures(box)

    y = box.bottom + near(0.3, 0.1)
    form.frame(Box(margin, y - 0.2, near(3.2, 0.5), y + 0.08))
    form.text("A/c No.", margin + 0.05, y, 0.07)
    form.text(dice.digits(dice.randint(11, 15)), margin + near(0.8, 0.2), y, near(0.11, 0.02))
    if dice.chance(0.5):
        form.text(
            dice.choice([wording.notice(dice), f"SAN : {dice.digits(12)}"]),
            margin,
            y + near(0.6, 0.25),
            near(0.09, 0.03),
        )
    if dice.chance(0.6):
        form.panel(Box(margin, y + 0.25, near(2.2, 0.3), y + near(0.7, 0.15)), dice.uniform(0.05, 0.25))
    if dice.chance(0.4):  # a bar code down the edge
        for bar in range(30):
            top = 0.9 + 0.05 * bar
            form.panel(Box(width - 0.22, top, width - 0.03, top + dice.uniform(0.005, 0.04)), 1)
    form.text(wording.notice(dice), near(3.5, 1), height - near(0.8, 0.12), near(0.07, 0.015), align=0.5)
    form.text("Please sign above", width - margin, height - near(0.75, 0.08), 0.06, align=1)
    form.text(entries.payer.upper(), width - margin, height - near(0.95, 0.06), 0.07, align=1, region="payer")
    entries.labels["payer"] = entries.payer
    entries.signature(width - 2, width - 0.2, height - near(1.05, 0.15))
    form.white_panels.append(Box(0, height - 0.6, width, height))
    form.micr(entries.micr, near(1.9, 0.3))


def _cased(form: Form, texts: list[str]) -> list[str]:
    return [text.upper() for text in texts] if form.dice.chance(0.65) else texts


def _heading(form: Form, entries: Entries, margin: float) -> None:
    dice, near = form.dice, form.near
    if dice.chance(0.65):
        form.border()
    if dice.chance(0.9):
        form.party(entries.payer, margin + dice.uniform(0, 0.4), near(0.3, 0.08), near(0.1, 0.025), region="payer")
        entries.labels["payer"] = entries.payer
    x, y = form.width - margin - dice.uniform(0, 0.3), near(0.33, 0.1)
    number = form.text(entries.serial, x, y, near(0.115, 0.035), align=1, region="check_number")
    if dice.chance(0.15):
        form.text(dice.choice(["No.", "Check Number", "CHECK #"]), number.left - 0.1, y, 0.07, align=1)
    if dice.chance(0.6):
        x, y = dice.choice([(x, y + near(0.22, 0.08)), (x - near(1.6, 0.5), y)])
        form.text(wording.bank_fraction(dice), x, y, near(0.052, 0.012), align=1)


def _foot(form: Form, entries: Entries, margin: float, small: float) -> None:
    dice, near = form.dice, form.near
    y, middle = form.height - near(0.56, 0.1), near(0.48, 0.05) * form.width
    if dice.chance(0.85):
        left = form.text(dice.choice(["MEMO", "Memo", "FOR", "For"]), margin, y, small).right + 0.04
        form.rule(left, middle - 0.1, y)
        entries.memo(left, middle - 0.1, y)
    form.rule(middle + 0.15, form.width - margin, y)
    if dice.chance(0.3):
        form.text("AUTHORIZED SIGNATURE", (middle + form.width) / 2, y + 0.09, 0.05, align=0.5)
    entries.signature(middle + 0.2, form.width - margin, y - near(0.02, 0.06))
    if dice.chance(0.25):
        form.white_panels.append(Box(0, y + 0.05, form.width, form.height))
    form.micr(entries.micr, margin + dice.uniform(0, form.width - 5.6))


def _amount_box(form: Form, entries: Entries, box: Box, sign: str) -> None:
    dice = form.dice
    inside = dice.chance(0.15)
    form.text(sign, box.left + (0.14 if inside else -0.04), box.bottom - 0.07, dice.uniform(0.1, 0.18), align=1)
    style = dice.weighted({"frame": 4, "white": 3, "rule": 1.5, "bare": 1.5, "grey": 0 if entries.by_hand else 0.4})
    if style == "frame" or (style == "white" and dice.chance(0.4)):
        form.frame(box)
    if style == "white":
        form.white_panels.append(box)
    elif style == "rule":
        form.rule(box.left, box.right, box.bottom - 0.02)
    elif style == "grey":
        form.panel(box, dice.uniform(0.55, 0.9))
    entries.figures(box._replace(left=box.left + (0.16 if inside else 0)), white=style == "grey")


def _table(form: Form, entries: Entries, amount: Box, small: float, with_date: bool) -> None:
    """The amount under a heading, perhaps in a row with the date and a number."""
    dice = form.dice
    framed, right = dice.chance(0.6), amount.left
    cells = {dice.choice(["AMOUNT", "CHECK AMOUNT", "Net Pay", "PAY THIS AMOUNT", "Amount"]): amount}
    for heading in dice.sample(["DATE", dice.choice(["CHECK NO.", "VENDOR", "Account"])], 2) if with_date else []:
        cells[heading] = amount._replace(left=right - form.near(1.15, 0.15), right=right)
        right = cells[heading].left
    for heading, cell in cells.items():
        middle = (cell.left + cell.right) / 2
        form.text(heading, middle, cell.top - 0.04, 0.85 * small, align=0.5)
        if framed:
            form.frame(cell)
            form.frame(cell._replace(top=cell.top - 0.16))
        if heading == "DATE":
            entries.date(cell.left, cell.right - 0.05, cell.bottom - 0.05)
        elif cell is not amount:
            number = entries.serial if heading == "CHECK NO." else dice.digits(6)
            form.text(number, middle, cell.bottom - 0.07, min(entries.size, 0.12), align=0.5)
    entries.figures(amount)


def _devanagari(form: Form, x: float, y: float, size: float) -> float:
    """A word that hangs from a headline, as the Hindi labels do. Returns where it ends."""
    word = form.text(wording.made_up_word(form.dice).lower().ljust(5, "a")[:7], x, y, size)
    form.rule(word.left, word.right, y - 0.8 * size)
    return word.right
