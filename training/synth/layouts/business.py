"""Checks that firms write: from stock forms, from software, and for wages."""

from checkreader.segmentation.box import Box
from checkreader.training.synth import wording
from checkreader.training.synth.entries import Entries
from checkreader.training.synth.form import Form
from checkreader.training.synth.layouts.parts import (
    addressee,
    amount_box,
    banner,
    cased,
    foot,
    heading,
    reference,
    table,
)


def business(form: Form, entries: Entries) -> None:
    rng, near, width, height = form.rng, form.near, form.width, form.height
    margin, small = near(0.35, 0.18), rng.uniform(0.055, 0.1)
    heading(form, entries, margin)
    bank = wording.made_up_word(rng) + " Bank"
    form.party(bank, near(0.53, 0.06) * width, near(0.32, 0.08), near(0.07, 0.015), 0.5, "bank")
    if rng.chance(0.3):
        form.panel(Box(0, 0, width, 0.13), rng.uniform(0.3, 0.9))

    top, pitch = near(0.3, 0.04) * height, near(0.125, 0.02) * height
    payee_row, words_row = rng.choice([(1, 2), (1, 2), (2, 1), (2.4, 1)])
    amount_row = rng.weighted({payee_row: 5, 0: 3, 2: 1.5, 2.6: 0.7})
    amount_left = width - margin - near(1.45, 0.3) - (rng.uniform(0, 1.2) if rng.chance(0.25) else 0)
    y = top + pitch * amount_row
    amount = Box(amount_left, y - near(0.22, 0.04), min(amount_left + 1.7, width - margin), y + 0.06)
    if amount_row == 0 or rng.chance(0.15):
        table(form, entries, amount, small, with_date=amount_row == 0)
    else:
        amount_box(form, entries, amount, rng.weighted({"$": 3, "": 2}))
    if amount_row != 0:
        left = width - margin - near(1.9, 0.7)
        form.text(rng.choice(["DATE", "Date:", "Check Date", ""]), left - 0.05, top - 0.12, small, align=1)
        entries.date(left, left + 1.2, top - 0.12)
        if rng.chance(0.3):
            form.frame(Box(left, top - 0.35, left + 1.25, top - 0.07))

    ruled = entries.by_hand or rng.chance(0.4)
    for row, label in ((payee_row, ["Pay to the", "Order of"]), (words_row, [rng.choice(["Pay", "Amount", ""])])):
        y = top + pitch * row
        left = max(form.lines(cased(form, label), margin, y - 1.6 * small * (len(label) - 1), small).right, margin)
        right = amount_left - 0.3 if abs(row - amount_row) < 0.7 else width - margin - 0.7
        if ruled:
            form.rule(left + 0.05, right, y + 0.02)
        if row == payee_row:
            entries.payee(left + 0.1, right, y)
            if row > words_row and not entries.by_hand:
                form.lines(wording.address_lines(rng)[:2], left + 0.15, y + 0.18, 0.09)
        else:
            second = [(left + 0.1, right, y + 0.2)] if not ruled and rng.chance(0.2) else []
            entries.words((left + 0.1, right, y), *second)
            if ruled and right > amount_left:
                form.text("DOLLARS", right + 0.03, y, small)
    if rng.chance(0.6):
        y = max(top + 2.7 * pitch, amount.bottom + 0.15)
        form.text(entries.notice(), width - margin, y, rng.uniform(0.05, 0.09), align=1)
    foot(form, entries, margin, small)


def draft(form: Form, entries: Entries) -> None:
    """The number, the date and the amount in a row or a column of cells."""
    rng, near, width = form.rng, form.near, form.width
    margin, small = near(0.35, 0.18), rng.uniform(0.055, 0.1)
    heading(form, entries, margin)
    title = rng.choice(["MONEY ORDER", "CASHIER'S CHECK", "OFFICIAL CHECK", "Treasurer", wording.made_up_word(rng)])
    form.text(title, near(0.58, 0.05) * width, near(0.35, 0.1), near(0.12, 0.04), align=0.5)

    top, pitch = near(0.36, 0.04) * form.height, near(0.15, 0.02) * form.height
    rows = [top + pitch * row for row in rng.sample(range(3), 3)]
    cell, right, stacked = near(1.5, 0.25), width - margin, rng.chance(0.5)
    if stacked:  # the number, the date and the amount in a column at the right
        right -= cell
        top, pitch = near(0.3, 0.08) * form.height, near(0.33, 0.06)
        places = [(right, top + pitch * row) for row in rng.choice([(0, 1, 2), (0, 1, 2), (1, 0, 2), (2, 0, 1)])]
    else:
        places = [(margin + (right - margin - cell) * place / 2, rows[2]) for place in rng.sample(range(3), 3)]
    number, date, amount = (Box(x, y - 0.22, x + cell, y + 0.05) for x, y in places)
    framed = rng.chance(0.55)
    for box, title in ((number, rng.choice(["No.", "Ref", "Office"])), (date, "Date")):
        form.text(title, box.left - 0.04, box.bottom - 0.07, 0.8 * small, align=1)
        if framed:
            form.frame(box)
    form.text(rng.digits(rng.randint(4, 10)), number.left + 0.08, number.bottom - 0.07, min(entries.size, 0.12))
    entries.date(date.left, date.right - 0.05, date.bottom - 0.06)
    amount_box(form, entries, amount._replace(bottom=amount.bottom + rng.uniform(0, 0.12)), rng.choice(["$", ""]))

    right -= 0.5 * stacked
    left = form.text(rng.choice(["Pay to", "PAY TO THE ORDER OF", "TO"]), margin, rows[0], small).right + 0.1
    entries.payee(left, right, rows[0])
    entries.words((form.text(rng.choice(["PAY", "Pay exactly"]), margin, rows[1], small).right + 0.1, right, rows[1]))
    for y in rows[:2] if entries.by_hand or rng.chance(0.3) else ():
        form.rule(left, right, y + 0.02)
    foot(form, entries, margin, small)


def payroll(form: Form, entries: Entries) -> None:
    rng, near, width, height = form.rng, form.near, form.width, form.height
    margin, small = near(0.4, 0.2), rng.uniform(0.06, 0.09)
    entries.size = min(entries.size, rng.uniform(0.08, 0.125))
    if rng.chance(0.6):
        banner(form)
    form.party(entries.payer, margin + near(0.5, 0.5), near(0.42, 0.1), near(0.09, 0.02), region="payer")
    entries.labels["payer"] = entries.payer
    x, y = near(0.76, 0.07) * width, near(0.42, 0.1)
    for row, title in enumerate(rng.sample(["Check number:", "Pay date:", rng.choice(["Employee:", "Dept."])], 3)):
        baseline = y + 0.19 * row
        form.text(title, x - 0.1, baseline, small, align=1)
        if title == "Pay date:":
            entries.date(x, x + 1.1, baseline + 0.02)
        elif title == "Check number:":
            form.text(entries.serial, x + 0.05, baseline, entries.size, region="check_number")
        else:
            reference(form, x + 0.05, baseline, small)

    y, left, right = near(0.41, 0.05) * height, margin + near(0.9, 0.15), width - margin - near(1.3, 0.2)
    name_y, words_y = rng.choice([(y, y + near(0.28, 0.06)), (y, y + near(0.75, 0.08)), (y + near(0.45, 0.1), y)])
    form.lines(cased(form, ["Pay to the", "order of:"]), margin, name_y - 1.6 * small, small)
    if 0 < words_y - name_y < 0.5:
        entries.payee(left, right - 1, name_y)
    else:
        addressee(form, entries, left, right - 1, name_y)
    form.text(rng.choice(["This amount:", "PAY", "Exactly", ""]), margin, words_y, small)
    band = Box(left, words_y - 0.2, width - margin, words_y + 0.05)
    rng.choice([form.frame, form.white_panels.append, lambda box: form.panel(box, rng.uniform(0, 0.2))])(band)
    entries.words((left, right - 0.1, words_y))
    y = rng.weighted({words_y: 3, name_y: 2})
    amount = Box(right, y - 0.2, width - margin, y + 0.05)
    if y == words_y and rng.chance(0.6):
        entries.figures(amount)
    else:
        table(form, entries, amount, small, with_date=False)
    bank = wording.made_up_word(rng) + " Bank"
    form.party(bank, margin + near(0.6, 0.5), height - near(0.85, 0.05), 0.06, region="bank")
    form.text(entries.notice(), near(0.55, 0.1) * width, height - near(0.9, 0.08), small)
    foot(form, entries, margin, small, memo=0.1)


def scattered(form: Form, entries: Entries) -> None:
    """Any field anywhere, so that the locator goes by what a field looks like and not only by where it is."""
    rng, near, width = form.rng, form.near, form.width
    margin, small = near(0.35, 0.15), rng.uniform(0.06, 0.1)
    if rng.chance(0.5):
        form.border()
    pitch, column = (form.height - 0.95) / 5, (width - 2 * margin) / 3
    free = [(row, place) for row in range(5) for place in range(3)]

    def take(columns: int, *captions: str, rows: range = range(5)) -> Box:
        fitting = [(row, at) for row, at in free if row in rows and all((row, at + n) in free for n in range(columns))]
        row, place = rng.choice(fitting)
        free[:] = [cell for cell in free if cell[0] != row or not place <= cell[1] < place + columns]
        x, y = margin + place * column + rng.uniform(0, 0.3), (row + 1) * pitch + near(0, 0.05)
        caption, above = cased(form, [rng.choice(captions)])[0], rng.chance(0.3)
        end = form.text(caption, x, y - 0.26 * above, small * (0.75 if above else 1)).right
        return Box(x if above else max(x, end) + 0.08, y - 0.23, margin + (place + columns) * column - 0.1, y + 0.04)

    words = take(rng.choice([2, 3]), "Pay", "The sum of", "Exactly", "", rows=range(1, 5))
    payee = take(2, "Pay to", "To the order of", "Payee", rows=range(1, 5))
    date, number = take(1, "Date", "Issued", ""), take(1, "No.", "Check", "", rows=range(3))
    amount = take(1, "Amount", "Sum", "Total", "")
    for box in (words, payee, date) if entries.by_hand or rng.chance(0.3) else ():
        form.rule(box.left, box.right, box.bottom - 0.02)
    form.has_place_for_words = True
    if entries.by_hand or rng.chance(0.8) or entries.altered:
        entries.words((words.left, words.right, words.bottom - 0.04))
    entries.payee(payee.left, payee.right, payee.bottom - 0.04)
    entries.date(date.left, min(date.right, date.left + 1.4), date.bottom - 0.04)
    form.text(entries.serial, number.left + 0.1, number.bottom - 0.04, near(0.11, 0.03), region="check_number")
    room = amount._replace(left=amount.left + 0.15, right=min(amount.right, amount.left + 1.7))
    amount_box(form, entries, room, rng.choice(["$", ""]))
    for _ in range(rng.randint(2, 5)):
        spare = take(1, "")
        decoy = rng.choice(["number", "cell", "notice", "party"])
        if decoy == "number":
            reference(form, spare.left, spare.bottom, near(0.08, 0.025))
        elif decoy == "cell":
            form.frame(spare)
            reference(form, spare.left + 0.1, spare.bottom - 0.05, 0.09)
        elif decoy == "notice":
            form.text(entries.notice(), spare.left, spare.bottom, near(0.06, 0.01))
        else:
            form.party(wording.made_up_name(rng), spare.left, spare.top, 0.06)
    foot(form, entries, margin, small, memo=0.4)
