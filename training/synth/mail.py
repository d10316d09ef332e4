"""The mail that checks come among: letters, invoices, forms, covers of faxes, coupons and offering envelopes."""

from itertools import pairwise

from checkreader.segmentation.box import Box
from checkreader.training.synth import documents, wording
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.figures import any_cents, write_figures
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import Writer, any_writer
from checkreader.training.synth.phrases import write_phrase
from checkreader.training.synth.rng import Rng

# fmt: off
_TITLES = (
    "Invoice", "Statement", "Memorandum", "Fax cover sheet", "Purchase order", "Check request", "Expense report",
    "Receipt", "Order form", "Payment voucher",
)
_CAPTIONS = (
    "To", "From", "Date", "Re", "Subject", "Name", "Company", "Phone", "Fax", "Pages", "Amount", "Account no.",
    "Invoice no.", "Terms", "Approved by", "Payable to", "Purpose", "Dept", "Signature", "Total $", "Your order",
)
_COLUMNS = ("Date", "Description", "Quantity", "Rate", "Reference", "Invoice no.", "Gross", "Discount", "Item", "Code")
_ON_AN_ENVELOPE = (
    "Offering", "Gift", "Tithe", "Building fund", "Donation", "Pledge", "Dues", "Receipt", "Petty cash", "Thank you",
)
_GIVERS_CAPTIONS = ("Name", "Address", "Date", "Amount $", "Amount", "For", "Envelope no.", "Total $", "Received from")
_ON_A_COUPON = (
    "Please return this portion with your payment", "PAYMENT COUPON", "Make checks payable to", "Remittance slip",
    "Detach and return with your check", "Pledge card", "Please write your account number on your check",
)
_PAYERS_CAPTIONS = (
    "Amount due", "Amount enclosed", "Due date", "Account no.", "Total due", "Amount paid", "Invoice no.",
)
# fmt: on


def draw_mail(form: Form) -> None:
    """Fills a letter page."""
    rng = form.rng
    if rng.chance(0.15):
        documents.other_page(form)
        return
    room = Box(form.near(0.9, 0.5), form.near(0.7, 0.3), form.width - form.near(0.9, 0.5), form.height - 0.8)
    y = _letterhead(form, room)
    letter, memo, invoice = (_prose, _prose, _closing), (_entries, _prose, _prose), (_entries, ledger, _entries)
    parts = rng.choice(
        [letter, memo, invoice, invoice, (_entries, _entries, _entries, _closing), (_grid, _grid, _entries)]
    )
    for part in parts:
        y = part(form, room._replace(top=y)) + rng.uniform(0.2, 1) if y < room.bottom - 1.5 else y
    for _ in range(rng.choice([0, 0, 1, 3])):
        _note(form)


def draw_envelope(form: Form) -> None:
    """Fills a slip with a name, a date and a sum in handwriting, which make no check."""
    rng = form.rng
    title = rng.choice([rng.choice(_ON_AN_ENVELOPE), f"{wording.made_up_word(rng)} {rng.choice(_ON_AN_ENVELOPE)}"])
    form.text(title, form.near(form.width / 2, 1), form.near(0.45, 0.1), rng.uniform(0.1, 0.2), align=0.5)
    if rng.chance(0.6):
        form.text(rng.digits(rng.randint(2, 4)), form.width - 0.3, 0.4, rng.uniform(0.1, 0.18), align=1)
    if rng.chance(0.6):
        form.text(wording.made_up_name(rng), form.near(form.width / 2, 1), 0.75, 0.1, align=0.5)
    captions, writer = rng.sample(_GIVERS_CAPTIONS, rng.randint(2, 5)), any_writer(form.library, rng)
    for row, caption in enumerate(captions, 1):
        y = 0.85 + row * (form.height - 1.2) / len(captions)
        _entry(form, caption, Box(0.35, y, form.width - rng.uniform(0.3, 1.5), y), 0.1, writer, ruled=True)
    if rng.chance(0.4):
        form.border()


def draw_coupon(form: Form) -> None:
    """Fills a slip that comes back with a payment. Its bottom line may be for a scanner, and even in E-13B."""
    rng, size = form.rng, form.rng.uniform(0.08, 0.14)
    if rng.chance(0.7):
        form.party(wording.made_up_name(rng), 0.4, form.near(0.75, 0.15), rng.uniform(0.08, 0.14))
    if rng.chance(0.8):
        form.text(rng.choice(_ON_A_COUPON), 0.3, 0.3, size)
    writer, left = any_writer(form.library, rng, printed=0.6), rng.choice([0.4, form.width / 2])
    top = 1.5 if left < 1 else 0.7
    for row, caption in enumerate(rng.sample(_PAYERS_CAPTIONS, rng.randint(2, 3 + (left > 1)))):
        _entry(form, caption, Box(left, top + 0.33 * row, form.width - 0.3, 0), size, writer, rng.chance(0.3))
    if rng.chance(0.15):
        form.micr(wording.micr_text(rng.digits(4), "us", rng), rng.uniform(0.3, 1.5))
    elif rng.chance(0.6):
        form.text(" ".join(rng.digits(rng.randint(5, 11)) for _ in range(4)), 0.4, form.height - 0.2, 0.1)


def stub_heading(form: Form, room: Box, labels: dict[str, str]) -> float:
    """Draws a stub's top, which repeats the top of its check, and returns where it ends."""
    rng, bottom = form.rng, room.top + form.rng.uniform(0.7, 1.1)
    form.party(
        labels.get("payer", wording.made_up_name(rng))[:24], room.left + 0.1, room.top + 0.25, form.near(0.12, 0.04)
    )
    cells = {"Check no.": labels.get("check_number", "0"), "Date": _value("Date", rng), "Vendor no.": rng.digits(5)}
    is_framed, is_dark, width = rng.chance(0.5), rng.chance(0.3), rng.uniform(1, 1.3)
    for column, (title, text) in enumerate(rng.sample(list(cells.items()), rng.randint(1, 3))):
        cell = Box(room.right - (column + 1) * width, room.top, room.right - column * width, room.top + 0.5)
        if is_dark:
            form.panel(cell._replace(bottom=cell.top + 0.17), 0.9)
        if is_framed:
            form.frame(cell)
        caption = form.fitted(form.type.write(title.upper()), cell.left, cell.right, cell.top + 0.12, 0.06, 0.5)
        form.fill(None, caption, white=is_dark)
        form.fill(None, form.fitted(form.type.write(text), cell.left, cell.right, cell.bottom - 0.08, 0.12, 0.5))
    if is_framed:
        form.frame(room._replace(bottom=bottom))
    return bottom


def ledger(form: Form, room: Box) -> float:
    """Draws a table whose columns run on far below its rows, and returns where it ends."""
    rng, size = form.rng, form.rng.uniform(0.065, 0.1)
    titles = [*rng.sample(_COLUMNS, rng.randint(2, 5)), rng.choice(["Amount", "Net amount", "Total"])]
    bottom, head = rng.uniform(room.top + 1, room.bottom - 0.3), room._replace(bottom=room.top + 2.2 * size)
    is_dark, is_framed, rows = rng.chance(0.35), rng.chance(0.7), rng.randint(1, 4) ** 2
    if is_dark:
        form.panel(head, rng.uniform(0.4, 1))
    edges = [room.left + room.width * column / len(titles) for column in range(len(titles) + 1)]
    for title, (left, right) in zip(titles, pairwise(edges), strict=True):
        if is_framed:
            form.frame(Box(left, room.top, right, bottom))
        ink = form.fitted(form.type.write(title.upper()), left + 0.05, right - 0.05, head.bottom - 0.05, 0.06, 0.5)
        form.fill(None, ink, white=is_dark)
        for row in range(min(rows, int((bottom - head.bottom) / (2 * size)))):
            ink = form.type.write(_value(title, rng)[:14])
            form.fill(None, form.fitted(ink, left + 0.05, right - 0.05, head.bottom + 2 * size * (row + 1), size, 1))
    form.text(f"{rng.choice(['Total', 'Amount due', ''])}   {_value('Total', rng)}", room.right, bottom + 0.2, size, 1)
    return bottom + 0.2


def _letterhead(form: Form, room: Box) -> float:
    rng, align = form.rng, form.rng.choice([0, 0.5])
    form.party(wording.made_up_name(rng), room.left + align * room.width, room.top, rng.uniform(0.09, 0.22), align)
    if rng.chance(0.6):
        title = rng.choice(_TITLES)
        form.text(rng.choice([title, title.upper()]), room.right, room.top + 0.9, rng.uniform(0.1, 0.25), align=1)
    if rng.chance(0.3):
        form.rule(room.left, room.right, room.top + 1.05)
    return room.top + rng.uniform(1.3, 2.2)


def _prose(form: Form, room: Box) -> float:
    rng, size = form.rng, form.rng.uniform(0.08, 0.11)
    y, pitch = room.top, size * rng.choice([1.8, 1.8, 3])
    for _ in range(min(rng.randint(2, 18), int(room.height / pitch) - 4)):
        text = wording.prose(form.library.vocabulary, rng, 14)
        if rng.chance(0.06):
            text = f"our check for {wording.legal_text(any_cents(rng, 'us'), 'us', rng)} {text}"
        text = text[: int(rng.choice([1, 1, 1, rng.uniform(0.2, 1)]) * room.width / size)]
        form.fill(None, form.fitted(form.type.write(text), room.left, room.right, y, size, 0))
        y += pitch * rng.choice([1, 1, 1, 1, 2])
    return y


def _note(form: Form) -> None:
    """Adds what a clerk writes anywhere on a page: a few words, a date, a sum and initials."""
    rng, writer = form.rng, any_writer(form.library, form.rng, printed=0)
    x, y, size = rng.uniform(0.3, form.width - 2.5), rng.uniform(0.5, form.height - 2), rng.uniform(0.12, 0.3)
    for row in range(rng.randint(1, 4)):
        ink = write_phrase(writer, _value(rng.choice(["Name", "Name", "Date", "Amount", "Code"]), rng))
        ink = scribble(rng, rng.uniform(2, 7), 0.07) if rng.chance(0.3) else ink
        form.fill(None, form.fitted(ink, x, form.width - 0.2, y + 1.8 * size * row, size, 0), by_hand=True)


def _grid(form: Form, room: Box) -> float:
    """Draws a form's rows of boxes, each with a small caption and perhaps an entry."""
    rng, y = form.rng, room.top
    writer, pitch = any_writer(form.library, rng, printed=0.6), rng.uniform(0.3, 0.55)
    for _ in range(min(rng.randint(3, 9), int(room.height / pitch))):
        cuts = sorted(rng.sample(range(1, 5), rng.randint(0, 3)))
        for left, right in pairwise(room.left + room.width * cut / 5 for cut in (0, *cuts, 5)):
            form.frame(Box(left, y, right, y + pitch))
            form.text(caption := rng.choice(_CAPTIONS), left + 0.05, y + 0.09, 0.055)
            if rng.chance(0.6):
                ink, size = write_phrase(writer, _value(caption, rng)), 0.15 if writer.by_hand else 0.09
                ink = form.fitted(ink, left + 0.1, right - 0.1, y + pitch - 0.05, size, 0)
                form.fill(None, ink, by_hand=writer.by_hand)
        y += pitch
    return y


def _closing(form: Form, room: Box) -> float:
    rng, x = form.rng, room.left + form.rng.choice([0, room.width / 2])
    form.text(rng.choice(["Sincerely,", "Very truly yours,", "Authorized signature"]), x, room.top, 0.1)
    ink = scribble(rng, rng.uniform(2, 7), rng.uniform(0.04, 0.1))
    form.fill(None, form.fitted(ink, x, x + 2.6, room.top + 0.5, rng.uniform(0.15, 0.3), 0), by_hand=True)
    return form.text(wording.made_up_name(rng), x, room.top + 0.8, 0.1).bottom


def _entries(form: Form, room: Box) -> float:
    """Draws captions with what is typed or written beside them, in one or two columns."""
    rng, columns, ruled = form.rng, form.rng.randint(1, 2), form.rng.chance(0.6)
    writer, pitch, size = any_writer(form.library, rng, printed=0.6), rng.uniform(0.25, 0.55), rng.uniform(0.07, 0.12)
    rows, width = min(rng.randint(2, 7), int(room.height / pitch)), room.width / columns
    for number, caption in enumerate(rng.sample(_CAPTIONS, rows * columns)):
        left, y = room.left + number % columns * width, room.top + number // columns * pitch
        _entry(form, caption, Box(left, y, left + width - 0.2, y), size, writer, ruled)
    if rng.chance(0.4):
        form.frame(Box(room.left - 0.1, room.top - 0.3, room.right, room.top + (rows - 0.5) * pitch))
    return room.top + rows * pitch


def _entry(form: Form, caption: str, row: Box, size: float, writer: Writer, ruled: bool) -> None:
    rng = form.rng
    left = form.text(caption + rng.choice(["", ":"]), row.left, row.top, size).right + rng.uniform(0.1, 0.4)
    if ruled:
        form.rule(left, row.right, row.top + 0.03)
    is_sum = writer.by_hand and caption.startswith(("Amount", "Total"))
    ink = write_figures(any_cents(rng, "us"), "us", writer) if is_sum else write_phrase(writer, _value(caption, rng))
    if rng.chance(0.85):
        height = rng.uniform(0.13, 0.2) if writer.by_hand else size
        form.fill(None, form.fitted(ink, left, row.right, row.top, height, 0), by_hand=writer.by_hand)


def _value(caption: str, rng: Rng) -> str:
    if caption in ("Date", "Due date"):
        return wording.date_text(wording.any_date(rng), "us", rng)
    if caption.startswith(("Amount", "Total", "Net", "Gross", "Discount", "Rate")):
        return f"{rng.choice(['', '$'])}{any_cents(rng, 'us') / 100:,.2f}"
    if caption in ("Phone", "Fax"):
        return wording.phone_number(rng)
    is_number = caption.endswith(("no.", "Code", "Reference", "Quantity", "Pages"))
    return rng.digits(rng.randint(2, 10)) if is_number else wording.made_up_name(rng)
