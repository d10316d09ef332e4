"""The records of a cash letter. Each follows its length, or is followed by a line end, or both."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from checkreader.app.schema.errors import InputError

ENDS_AN_ITEM = ("01", "10", "20", "25", "31", "61", "62", "70", "90", "99")
_USUAL, _LONGEST_OF_AN_ITEM = 80, 100
# Only images, users' data and certificates are longer. An image's text fits in this too, unless it is signed.
_LONGEST_TEXT, _OF_ANY_LENGTH = 10_000, ("52", "64", "68")
_SEARCH_STEP = 1 << 20
# EBCDIC has two line feeds of its own, and tools add the one of ASCII all the same.
_LINE_ENDS = {"cp037": rb"\r\n\x15\x25", "latin-1": rb"\r\n"}
_PRINTABLE = {"cp037": rb"\x40-\xfe", "latin-1": rb"\x20-\x7e"}


class Span(NamedTuple):
    offset: int
    length: int

    def read(self, file: BinaryIO) -> bytes:
        file.seek(self.offset)
        return file.read(self.length)


class X9Record(NamedTuple):
    text: str
    image: Span | None = None


def encoding_of(file: BinaryIO) -> str | None:
    """Returns None if the file is no cash letter."""
    head = Span(0, _USUAL + 8).read(file)
    for encoding in _LINE_ENDS:
        text = head.decode(encoding)
        if re.match(b"\0\0\0[\x50-\x52]", head) and text[4:6] == "01":
            return encoding
        if re.match(r"01(\d\d[TP]\d{18}|[ -~]{78}[\r\n\x85\x8e]{1,2}10)", text):
            return encoding
    return None


def records_in(file: BinaryIO) -> Iterator[X9Record | InputError]:
    """Damage gives an error, and reading goes on from the next item."""
    if not (encoding := encoding_of(file)):
        yield InputError("unsupported_format", "The file is not an X9 cash letter.")
        return
    letter = _Letter(file, file.seek(0, io.SEEK_END), encoding, has_lengths=Span(0, 1).read(file) == b"\0")
    offset, closed = 0, False
    while offset < letter.size:
        try:
            record, offset = letter.record_at(offset)
        except ValueError as cause:
            # Tapes and transfers pad a file after its last record.
            if not (closed and not letter.text(offset, _LONGEST_TEXT).strip("\0 \r\n\x1a\x85")):
                yield InputError("damaged_cash_letter", f"The record at byte {offset} {cause}.")
            offset = letter.next_item(offset + 1)
            closed = closed or offset == letter.size
            continue
        yield record
        closed = record.text.startswith("99")
    if not closed:
        yield InputError("damaged_cash_letter", "The file ends before its closing record, so items may be missing.")


@dataclass(frozen=True)
class _Letter:
    file: BinaryIO
    size: int
    encoding: str
    has_lengths: bool

    def text(self, offset: int, length: int) -> str:
        return Span(offset, length).read(self.file).decode(self.encoding)

    def record_at(self, offset: int) -> tuple[X9Record, int]:
        """Returns the record and where the next one starts. Raises ValueError with what is wrong."""
        start = offset + 4 * self.has_lengths
        if not re.fullmatch("[0-9]{2}", kind := self.text(start, 2)):
            raise ValueError("has no type")
        image = self._image(start) if kind == "52" else None
        if self.has_lengths:
            end = start + int.from_bytes(Span(offset, 4).read(self.file))
        else:  # images and users' data may hold any byte
            end = self._line_end(sum(image) if image else start + self._user_data(start) * (kind == "68"))
        if end > self.size:
            raise ValueError("claims more bytes than the file has left")
        if end < start + len(kind):
            raise ValueError("claims too few bytes")
        # Some writers pad an image by a few bytes.
        if image and not 0 <= end - sum(image) < _USUAL:
            raise ValueError("has another length than its parts add up to")
        following = self._after_line_ends(end)
        if end - start > (_LONGEST_OF_AN_ITEM if kind in ENDS_AN_ITEM else _LONGEST_TEXT) and not (
            image or (kind in _OF_ANY_LENGTH and self.text(following + 4 * self.has_lengths, 2).isdecimal())
        ):
            raise ValueError("claims more bytes than its type can have")
        text = self.text(start, min(end - start, _LONGEST_OF_AN_ITEM))
        return X9Record(text, image if image and image.length > 1 else None), following

    def next_item(self, offset: int) -> int:
        types = b"|".join(re.escape(kind.encode(self.encoding)) for kind in ENDS_AN_ITEM)
        ends, printable = _LINE_ENDS[self.encoding], _PRINTABLE[self.encoding]
        if self.has_lengths:
            start = re.compile(rb"\x00\x00\x00[\x50-\x56\x64-\x66](?:%b)" % types)
        else:
            start = re.compile(rb"(?<=[%b])(?:%b)[%b]{14,98}[%b]" % (ends, types, printable, ends))
        for step in range(offset, self.size, _SEARCH_STEP):
            if found := start.search(Span(step, _SEARCH_STEP + _LONGEST_OF_AN_ITEM + 2).read(self.file)):
                return step + found.start()
        return self.size

    def _image(self, start: int) -> Span:
        """Returns where the image lies. A key, a signature and the image follow each other, each after its length."""
        offset, length = start + 101, 0
        for digits in (4, 5, 7):
            stated = self.text(offset + length, digits).strip() or "0"
            if not re.fullmatch("[0-9]+", stated):
                raise ValueError("has a length that is not a number")
            offset, length = offset + length + digits, int(stated)
        return Span(offset, length)

    def _user_data(self, start: int) -> int:
        """Returns the length of a user record that states it, or else 0."""
        stated = self.text(start + 38, 7)
        length = 45 + int(stated) if re.fullmatch("[0-9]{7}", stated) else 0
        return length if self._after_line_ends(start + length) > start + length else 0

    def _line_end(self, offset: int) -> int:
        ahead = Span(offset, _LONGEST_TEXT + 1).read(self.file)
        found = re.search(b"[%b]" % _LINE_ENDS[self.encoding], ahead)
        return offset + (found.start() if found else len(ahead))

    def _after_line_ends(self, offset: int) -> int:
        found = re.match(b"[%b]+" % _LINE_ENDS[self.encoding], Span(offset, 4).read(self.file))
        return offset + (found.end() if found else 0)
