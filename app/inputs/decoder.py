"""From where a page lies to its pixels."""

import hashlib
import io
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

import numpy as np

from checkreader.app.inputs.pictures import Picture
from checkreader.app.inputs.pixels import Decoded, as_input_error
from checkreader.app.inputs.scans import File, Scan, format_of
from checkreader.app.inputs.tiff import Tiff
from checkreader.app.inputs.x9_records import Span
from checkreader.app.schema.errors import InputError
from checkreader.app.schema.records import Source

if TYPE_CHECKING:
    from checkreader.app.inputs.pdf import Pdf

Document: TypeAlias = "Picture | Tiff | Pdf"


@dataclass(frozen=True)
class Item:
    source: Source
    content: np.ndarray | InputError
    back: np.ndarray | None = None  # a cash letter has it in the same item, and a phone sends it along
    keyed_amount: str | None = None

    @property
    def is_lone_front(self) -> bool:
        """Whether it was sent as the picture of one check, by someone who can take another."""
        return not self.source.x9 and (self.back is not None or self.keyed_amount is not None)

    @cached_property
    def digest(self) -> str:
        """A hash of the pixels, and of what a cash letter says of them."""
        pixels = self.content if isinstance(self.content, np.ndarray) else np.empty(0)
        total = hashlib.sha256(repr((pixels.shape, self.source.x9)).encode())
        total.update(np.ascontiguousarray(pixels).data)
        return total.hexdigest()[:32]


class Decoder:
    """It keeps the last file open, as listing a file's pages takes longer the more it has."""

    def __init__(self) -> None:
        self._open: tuple[File, Document] | None = None
        self._to_close = ExitStack()

    def count_pages(self, file: File) -> int:
        """Raises InputError."""
        try:
            return self._document(file).count()
        except Exception as error:
            raise as_input_error(error) from error

    def decode(self, scan: Scan) -> Item:
        if scan.error:
            return Item(scan.source, scan.error)
        try:
            if scan.span:
                return _with_back(_item_of(scan, _view(scan.file, scan.span)), scan)
            return _item_of(scan, self._document(scan.file).page(scan.source.page))
        except Exception as error:  # decoders raise almost any type on damaged data
            cause = as_input_error(error)
            if scan.span and cause.code == "unsupported_format":
                cause = InputError("damaged_image", "The item's image is damaged, or in no known format.")
            return Item(scan.source, cause)

    def close(self) -> None:
        self._open = None
        self._to_close.close()

    def _document(self, file: File) -> Document:
        if not self._open or self._open[0] != file:
            self.close()
            opened = self._to_close.enter_context(file.open())
            document = _document_in(opened)
            self._to_close.callback(document.close)
            self._open = file, document
        return self._open[1]


def _document_in(file: BinaryIO) -> Document:
    if (known := format_of(file)) == "PDF":
        from checkreader.app.inputs.pdf import Pdf  # most processes of a run never need PDFium

        return Pdf(file)
    return Tiff(file) if known == "TIFF" else Picture(file)


def _view(file: File, span: Span) -> Decoded:
    with file.open() as letter, closing(_document_in(io.BytesIO(span.read(letter)))) as view:
        return view.page(1)


def _with_back(item: Item, scan: Scan) -> Item:
    try:
        return replace(item, back=_view(scan.file, scan.back).pixels) if scan.back else item
    except Exception:  # decoders raise almost any type on damaged data
        item.source.warnings.append("The image of the item's back is damaged, or in no known format.")
        return item


def _item_of(scan: Scan, page: Decoded) -> Item:
    return Item(scan.source.model_copy(update={"dpi": page.dpi, "warnings": list(page.warnings)}), page.pixels)
