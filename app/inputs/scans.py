"""Where each page of a file lies. That is quick to list, and small enough to send to another process."""

import io
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from checkreader.app.inputs.pictures import picture_format
from checkreader.app.inputs.pixels import as_input_error
from checkreader.app.inputs.x9 import CashItem, cash_items
from checkreader.app.inputs.x9_records import Span, encoding_of
from checkreader.app.schema.errors import InputError
from checkreader.app.schema.records import CashLetterItem, Source

_HEAD = 1024  # a PDF may have this much before its signature


@dataclass(frozen=True)
class File:
    content: Path | bytes
    name: str | None
    stamp: str = ""  # it changes whenever the file does
    error: InputError | None = None

    def open(self) -> BinaryIO:
        if self.error:
            raise self.error
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        if not stat.S_ISREG(self.content.stat().st_mode):  # opening a pipe would wait for ever
            raise InputError("unreadable_file", "It is a pipe, a socket or a device, not a file.")
        return self.content.open("rb")


@dataclass(frozen=True)
class Scan:
    file: File
    source: Source
    progress: float = 1  # the share of the file that is read after it
    span: Span | None = None  # of an image inside a cash letter
    error: InputError | None = None
    back: Span | None = None


def format_of(file: BinaryIO) -> str | None:
    """Returns a file's format by its content alone, as extensions go missing and lie."""
    head = Span(0, _HEAD).read(file)
    known = "X9" if encoding_of(file) else picture_format(head) or ("PDF" if b"%PDF-" in head else None)
    file.seek(0)
    return known


def scans_in(file: File, count_pages: Callable[[File], int]) -> Iterator[Scan]:
    """Yields a file's scans: at least one, so that no file goes unmentioned."""
    listed = 0
    try:
        with file.open() as opened:
            if not opened.read(1):
                raise InputError("empty_file", "The file is empty.")
            known = format_of(opened)
            if known == "X9":
                size = opened.seek(0, io.SEEK_END)
                for listed, item in enumerate(cash_items(opened), 1):
                    yield _of_cash_item(file, listed, item, opened.tell() / size)
                if not listed:
                    raise InputError("empty_file", "The cash letter has no items.")
                return
        pages = count_pages(file) if known in ("TIFF", "PDF") else 1
        yield from (Scan(file, Source(path=file.name, page=page), page / pages) for page in range(1, pages + 1))
    except Exception as error:  # decoders raise almost any type on damaged data
        yield Scan(file, Source(path=file.name, item=listed + 1), error=as_input_error(error))


def _of_cash_item(file: File, number: int, item: CashItem | InputError, progress: float) -> Scan:
    if isinstance(item, InputError):
        return Scan(file, Source(path=file.name, item=number), progress, error=item)
    keyed = CashLetterItem(
        kind=item.kind,
        sequence=item.sequence,
        return_reason=item.return_reason,
        amount=item.amount,
        routing=item.routing,
        on_us=item.on_us,
        auxiliary_on_us=item.auxiliary,
        processing_code=item.code,
        business_date=item.letter_date.isoformat() if item.letter_date else None,
        warnings=item.warnings,
    )
    missing = None if item.front else InputError("no_image", "The item has no image of its front.")
    return Scan(file, Source(path=file.name, item=number, x9=keyed), progress, item.front, missing, item.back)
