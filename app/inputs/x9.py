"""X9.37 and X9.100-187 cash letters, item by item. Images stay in the file until they are asked for."""

import datetime
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from checkreader.app.errors import InputError

_ENCODINGS = {b"\0\0\0\x50\xf0\xf1": "cp037", b"\0\0\0\x5001": "latin-1"}
# Only image records are longer, and their text before the image fits in this too, unless they are signed.
_LONGEST_TEXT = 10_000
_SEARCH_STEP = 1 << 20
_ENDS_AN_ITEM = ("01", "10", "20", "25", "31", "61", "62", "70", "90", "99")
# By record type: the kind, and each field's first and last position, counted from 1.
_MICR = {"auxiliary": (3, 17), "code": (18, 18), "routing": (19, 27), "on_us": (28, 47)}
_ITEMS = {
    "25": ("check", {**_MICR, "cents": (48, 57), "sequence": (58, 72)}),
    "31": ("return", {"routing": (3, 11), "on_us": (12, 31), "cents": (32, 41), "sequence": (54, 68)}),
    "61": ("credit", {**_MICR, "cents": (48, 57), "sequence": (58, 72)}),
    "62": ("credit", {**_MICR, "cents": (48, 61), "sequence": (62, 76)}),
}


class Span(NamedTuple):
    offset: int
    length: int

    def read(self, file: BinaryIO) -> bytes:
        file.seek(self.offset)
        return file.read(self.length)


@dataclass
class CashItem:
    kind: str  # check, return or credit
    letter_date: datetime.date | None
    sequence: str
    cents: str
    routing: str
    on_us: str
    auxiliary: str = ""
    code: str = ""
    front: Span | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def amount(self) -> str | None:
        if not re.fullmatch("[0-9]+", self.cents):
            return None
        return f"{int(self.cents) // 100}.{int(self.cents) % 100:02d}"

    @property
    def micr_digits(self) -> str | None:
        """The line's digits in their printed order, if all are keyed. Banks differ in the symbols that they keep."""
        line = self.auxiliary + self.code + self.routing + self.on_us
        whole = self.kind == "check" and self.on_us and re.fullmatch("[0-9/ -]+", line)
        return re.sub("[^0-9]", "", line) if whole else None


def encoding_of(file: BinaryIO) -> str | None:
    """None if the file is no cash letter."""
    return _ENCODINGS.get(Span(0, 6).read(file))


def cash_items(file: BinaryIO) -> Iterator[CashItem | InputError]:
    """Damage gives an error in place of the item that it hit, and reading goes on from the next item."""
    item, date, side = None, None, "0"
    for record in _records(file):
        if isinstance(record, InputError):
            yield from [item] if item and item.front else []
            yield record
            item = None
            continue
        text, image = record
        if item and text.startswith(_ENDS_AN_ITEM):
            yield item
            item = None
        if text.startswith("10"):
            date = _date(text[22:30])
        elif text[:2] in _ITEMS:
            item, side = _item(text, date), "0"
        elif text.startswith("50"):
            side = text[31:32]
        elif image and item and side != "1" and not item.front:
            item.front = image
    yield from [item] if item else []


def _item(text: str, date: datetime.date | None) -> CashItem:
    kind, places = _ITEMS[text[:2]]
    keyed = {name: text[first - 1 : last].strip() for name, (first, last) in places.items()}
    item = CashItem(kind, date, **keyed)  # type: ignore[arg-type]
    if item.amount is None:
        item.warnings.append("The keyed amount is not a number.")
    if not re.fullmatch("[0-9]{9}|[0-9]{5}-[0-9]{3}", item.routing):
        item.warnings.append("The keyed routing number is not nine digits.")
    return item


def _date(digits: str) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.datetime.strptime(digits, "%Y%m%d").date()
    return None


def _records(file: BinaryIO) -> Iterator[tuple[str, Span | None] | InputError]:
    """Each record's text, and where its image lies."""
    if not (encoding := encoding_of(file)):
        yield InputError("unsupported_format", "The file is not an X9 cash letter.")
        return
    offset, size, closed = 0, file.seek(0, io.SEEK_END), False
    while offset < size:
        body = Span(offset + 4, int.from_bytes(Span(offset, 4).read(file)))
        text = Span(body.offset, min(body.length, _LONGEST_TEXT)).read(file).decode(encoding)
        try:
            if not re.match("[0-9]{2}", text):
                raise ValueError("has no type")
            if sum(body) > size:
                raise ValueError("claims more bytes than the file has left")
            if not text.startswith("52") and body.length > (100 if text.startswith(_ENDS_AN_ITEM) else _LONGEST_TEXT):
                raise ValueError("claims more bytes than its type can have")
            image = _image(file, body, encoding) if text.startswith("52") else None
        except ValueError as cause:
            # Tapes and transfers pad a file after its last record.
            if not (closed and not text.strip("\0 \r\n\x1a\x85")):
                yield InputError("damaged_cash_letter", f"The record at byte {offset} {cause}.")
            offset = _next_item(file, offset + 1, size, encoding)
            closed = closed or offset == size
            continue
        yield text, image
        offset, closed = sum(body), text.startswith("99")
    if not closed:
        yield InputError("damaged_cash_letter", "The file ends before its closing record, so items may be missing.")


def _image(file: BinaryIO, record: Span, encoding: str) -> Span | None:
    """A key, a signature and the image follow each other, each after its length."""
    offset, length = record.offset + 101, 0
    for digits in (4, 5, 7):
        stated = Span(offset + length, digits).read(file).decode(encoding).strip() or "0"
        if not re.fullmatch("[0-9]+", stated):
            raise ValueError("has a length that is not a number")
        offset, length = offset + length + digits, int(stated)
    # Some writers pad a record by a few bytes.
    if not 0 <= sum(record) - offset - length < 80:
        raise ValueError("has another length than its parts add up to")
    return Span(offset, length) if length > 1 else None


def _next_item(file: BinaryIO, offset: int, size: int, encoding: str) -> int:
    types = b"|".join(re.escape(kind.encode(encoding)) for kind in _ENDS_AN_ITEM)
    start = re.compile(b"\0\0\0[\x50\x64](?:" + types + b")")
    for step in range(offset, size, _SEARCH_STEP):
        if found := start.search(Span(step, _SEARCH_STEP + 5).read(file)):
            return step + found.start()
    return size
