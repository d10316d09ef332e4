"""What many layouts have in common."""

from checkreader.segmentation.box import Box
from checkreader.training.synth import wording
from checkreader.training.synth.entries import Entries
from checkreader.training.synth.form import Form
from checkreader.training.synth.ink import Ink


def cased(form: Form, texts: list[str]) -> list[str]:
    return [text.upper() for text in texts] if form.rng.chance(0.65) else texts


def heading(form: Form, entries: Entries, margin: float) -> None:
    rng, near = form.rng, form.near
    if rng.chance(0.65):
        form.border()
    if rng.chance(0.9):
        form.party(entries.payer, margin + rng.uniform(0, 0.4), near(0.3, 0.08), near(0.1, 0.025), region="payer")
        entries.labels["payer"] = entries.payer
    x, y = form.width - margin - rng.uniform(0, 0.3), near(0.33, 0.1)
    number = form.text(entries.serial, x, y, near(0.115, 0.035), align=1, region="check_number")
    if rng.chance(0.15):
        form.text(rng.choice(["No.", "Check Number", "CHECK #"]), number.left - 0.1, y, 0.07, align=1)
    if rng.chance(0.6):
        x, y = rng.choice([(x, y + near(0.22, 0.08)), (x - near(1.6, 0.5), y)])
        form.text(wording.bank_fraction(rng), x, y, near(0.052, 0.012), align=1)


def foot(form: Form, entries: Entries, margin: float, small: float, memo: float = 0.85) -> None:
    """`memo` is the chance of a line for one."""
    rng, near = form.rng, form.near
    y, middle = form.height - near(0.56, 0.1), near(0.48, 0.05) * form.width
    if rng.chance(memo):
        left = form.text(rng.choice(["MEMO", "Memo", "FOR", "For"]), margin, y, small).right + 0.04
        form.rule(left, middle - 0.1, y)
        entries.memo(left, middle - 0.1, y)
    form.rule(middle + 0.15, form.width - margin, y)
    if rng.chance(0.3):
        form.text("AUTHORIZED SIGNATURE", (middle + form.width) / 2, y + 0.09, 0.05, align=0.5)
    entries.signature(middle + 0.2, form.width - margin, y - near(0.02, 0.06))
    if rng.chance(0.25):
        form.white_panels.append(Box(0, y + 0.05, form.width, form.height))
    form.micr(entries.micr, margin + rng.uniform(0, form.width - 5.6))


def amount_box(form: Form, entries: Entries, box: Box, sign: str) -> None:
    rng = form.rng
    inside = rng.chance(0.15)
    form.text(sign, box.left + (0.14 if inside else -0.04), box.bottom - 0.07, rng.uniform(0.1, 0.18), align=1)
    style = rng.weighted({"frame": 4, "white": 3, "rule": 1.5, "bare": 1.5, "grey": 0 if entries.by_hand else 0.4})
    if style == "frame" or (style == "white" and rng.chance(0.4)):
        form.frame(box)
    if style == "white":
        form.white_panels.append(box)
    elif style == "rule":
        form.rule(box.left, box.right, box.bottom - 0.02)
    elif style == "grey":
        form.panel(box, rng.uniform(0.55, 0.9))
    entries.figures(box._replace(left=box.left + (0.16 if inside else 0)), white=style == "grey")


def table(form: Form, entries: Entries, amount: Box, small: float, with_date: bool) -> None:
    """The amount under a heading, perhaps in a row with the date and a number."""
    rng = form.rng
    framed, right = rng.chance(0.6), amount.left
    cells = {rng.choice(["AMOUNT", "CHECK AMOUNT", "Net Pay", "PAY THIS AMOUNT", "Amount"]): amount}
    for title in rng.sample(["DATE", rng.choice(["CHECK NO.", "VENDOR", "Account"])], 2) if with_date else []:
        cells[title] = amount._replace(left=right - form.near(1.15, 0.15), right=right)
        right = cells[title].left
    for title, cell in cells.items():
        middle = (cell.left + cell.right) / 2
        form.text(title, middle, cell.top - 0.04, 0.85 * small, align=0.5)
        if framed:
            form.frame(cell)
            form.frame(cell._replace(top=cell.top - 0.16))
        if title == "DATE":
            entries.date(cell.left, cell.right - 0.05, cell.bottom - 0.05)
        elif cell is not amount:
            number = entries.serial if title == "CHECK NO." else rng.digits(6)
            region = "repeated_number" if title == "CHECK NO." else None
            form.text(number, middle, cell.bottom - 0.07, min(entries.size, 0.12), 0.5, region)
    entries.figures(amount)


def addressee(form: Form, entries: Entries, left: float, right: float, y: float) -> None:
    """The payee over an address, for an envelope's window."""
    entries.payee(left, right, y)
    if payee := form.regions.get("payee"):
        form.lines(wording.address_lines(form.rng), payee.left, y + 1.7 * entries.size, min(entries.size, 0.1))


def banner(form: Form) -> None:
    """A dark strip along the top, with a warning in white."""
    rng = form.rng
    form.panel(Box(0, 0, form.width, 0.14), rng.uniform(0.4, 0.95))
    notices = " ".join(wording.notice(rng) for _ in range(3)).replace("NOT VALID", "VERIFY IF")  # no limit to keep to
    warning = form.type.write(notices.upper())
    form.fill(None, form.fitted(warning, 0.3, form.width - 0.3, 0.105, 0.06, 0.5), white=True)


def emblem(form: Form, x: float, y: float, size: float) -> None:
    """A seal or an engraving, pale enough to print over."""
    before, form.printed = form.printed, Ink()
    form.logo(x, y, size)
    form.printed = before + form.printed.shaded(form.rng.uniform(0.1, 0.45))


def reference(form: Form, x: float, y: float, size: float) -> None:
    """A number that is none of the fields, perhaps with a caption."""
    rng = form.rng
    caption = rng.choice(["", "", "Ref ", "ID: ", "Office ", "Account No. ", "Batch ", "Operator "])
    number = rng.choice([" ", "-"]).join(rng.digits(rng.randint(2, 7)) for _ in range(rng.randint(1, 3)))
    form.text(caption + number, x, y, size)
