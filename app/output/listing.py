"""A deposit as a printable PDF: a line and a small picture for each check, and the totals."""

import io
from collections import Counter, defaultdict
from contextlib import suppress
from decimal import Decimal
from typing import BinaryIO

from reportlab.lib.pagesizes import letter
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from checkreader.app.inputs.settings import Settings
from checkreader.app.inputs.typed import printable
from checkreader.app.output.deposit import Deposit, Entry
from checkreader.app.output.fonts import BOLD, PLAIN, register_fonts, runs_of
from checkreader.app.output.snapshot import as_jpeg
from checkreader.app.schema.errors import InputError

# In points. The columns are a number, the picture, the payer, the check's number, its date and its amount.
_LEFT, _PICTURE, _PAYER, _NUMBER, _DATE, _RIGHT = 40, 66, 196, 372, 430, 572
_TOP, _BOTTOM, _LINE, _SIZE = 752, 48, 12, 8.5
_PICTURE_SIZE, _PICTURE_PIXELS, _QUALITY = (120, 54), 400, 70


class _Listing:
    """It draws on the canvas itself, since ReportLab's paragraphs would take a name for markup."""

    def __init__(self, file: BinaryIO, deposit: Deposit, depositor: str) -> None:
        self._canvas = Canvas(file, pagesize=letter, initialFontName=PLAIN)
        self._canvas.setTitle(title := printable(f"Deposit of {deposit.date}: {deposit.name}"))
        self._title, self._depositor, self._y = title, depositor, 0.0

    def add_entry(self, number: int | None, entry: Entry) -> None:
        record, picture = entry.record, _thumbnail(entry)
        payer = (record.payer_name or entry.text_of("payer")) + (f" ({record.payer_id})" if record.payer_id else "")
        funds = [f"{part.fund}: {Decimal(part.amount):,.2f}" for part in entry.splits] or [entry.fund or ""]
        doubt = "Unreadable" if record.error else "Not counted" if number is None else "To review"
        details = list(filter(None, [*funds, entry.note, str(record.source)]))
        self._make_room(height := max(_PICTURE_SIZE[1], _LINE * (len(details) + 1)) + 8, has_columns=True)
        y = self._y - _LINE
        if picture:
            self._canvas.drawImage(
                picture, _PICTURE, self._y - 4 - _PICTURE_SIZE[1], *_PICTURE_SIZE, preserveAspectRatio=True, anchor="nw"
            )
        self._text(_LEFT, y, str(number or ""), _PICTURE)
        self._text(_PAYER, y, payer, _NUMBER, BOLD)
        self._text(_NUMBER, y, entry.text_of("check_number"), _DATE)
        self._text(_DATE, y, entry.text_of("date"), _RIGHT)
        self._right(y, f"{entry.amount:,.2f} {record.currency or ''}".strip() if record.amount.value else "", BOLD)
        self._right(y - _LINE, "" if entry.is_decided else doubt)
        for row, detail in enumerate(details, 1):
            self._text(_PAYER, y - row * _LINE, detail, _DATE + 60)
        self._y -= height
        self._rule()

    def add_line(self, words: str, figure: str = "", font: str = PLAIN) -> None:
        self._make_room(1.4 * _LINE, has_columns=False)
        self._y -= 1.4 * _LINE
        self._text(_PAYER if figure else _LEFT, self._y, words, _DATE + 40 if figure else _RIGHT, font)
        self._right(self._y, figure, font)

    def save(self) -> None:
        self._canvas.save()

    def _make_room(self, height: float, has_columns: bool) -> None:
        if self._y - height >= _BOTTOM:
            return
        if self._y:
            self._canvas.showPage()
        self._text(_LEFT, _TOP, self._title, _RIGHT - 50, BOLD, 12)
        self._right(_TOP, f"Page {self._canvas.getPageNumber()}")
        self._text(_LEFT, _TOP - 16, self._depositor, _RIGHT)
        self._y = _TOP - 42
        if has_columns:
            for x, heading in {_PICTURE: "Check", _PAYER: "Payer", _NUMBER: "Number", _DATE: "Date"}.items():
                self._text(x, self._y + 4, heading, _RIGHT)
            self._right(self._y + 4, "Amount")
        self._rule()

    def _text(self, x: float, y: float, text: str, end: float, font: str = PLAIN, size: float = _SIZE) -> None:
        text = printable(text)[:200]
        while sum(stringWidth(run, own, size) for own, run in runs_of(text, font)) > end - x - 4:
            text = text.rstrip("…")[:-1] + "…"
        for own, run in runs_of(text, font):
            self._canvas.setFont(own, size)
            self._canvas.drawString(x, y, run)
            x += stringWidth(run, own, size)

    def _right(self, y: float, text: str, font: str = PLAIN) -> None:
        self._canvas.setFont(font, _SIZE)
        self._canvas.drawRightString(_RIGHT, y, text)

    def _rule(self) -> None:
        self._canvas.setLineWidth(0.3)
        self._canvas.line(_LEFT, self._y, _RIGHT, self._y)


def write_listing(file: BinaryIO, deposit: Deposit, settings: Settings) -> None:
    """An item that is undecided is marked, and so is a total that it makes provisional."""
    register_fonts()
    depositor = settings.bank.origin_name if settings.bank else ""
    listing, counts, undecided = _Listing(file, deposit, depositor), Counter[str](), 0
    sums: dict[str, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))  # by currency and fund
    for entry in deposit.entries():
        undecided += not entry.is_decided
        if entry.is_counted:
            counts[currency := entry.record.currency or ("foreign" if "foreign" in entry.record.flags else "")] += 1
            for part in entry.parts:
                sums[currency][part.fund or ""] += Decimal(part.amount)
        listing.add_entry(counts.total() if entry.is_counted else None, entry)
    for currency, funds in sorted(sums.items()):
        checks = f"{counts[currency]:,} check{'s' * (counts[currency] != 1)}"
        if currency == "foreign":
            listing.add_line(f"In no total: {checks} in a foreign currency that is not known.")
            continue
        for fund, total in sorted(funds.items()) if any(funds) else ():
            listing.add_line(fund or "No fund", f"{total:,.2f} {currency}".strip())
        listing.add_line(f"Total of {checks}", f"{sum(funds.values()):,.2f} {currency}".strip(), BOLD)
    for entry in deposit.returns():
        payer = entry.record.payer_name or entry.text_of("payer")
        listing.add_line(
            " ".join([f"{entry.why_returned}.", payer, entry.text_of("check_number")]), f"{-entry.amount:,.2f}"
        )
    if deposit.written_before:
        listing.add_line(deposit.written_before, font=BOLD)
    if undecided or not counts:
        listing.add_line(
            f"This is provisional. Undecided items: {undecided:,}." if undecided else "No checks.", font=BOLD
        )
    listing.save()


def _thumbnail(entry: Entry) -> ImageReader | None:
    with suppress(InputError):
        return ImageReader(io.BytesIO(as_jpeg(entry.front().cut_out(_PICTURE_PIXELS), _QUALITY)))
    return None
