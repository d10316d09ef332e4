"""PDF pages as they look. Their text is never used, as a scanner's hidden text layer may be wrong."""

import logging
import math
import threading
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium

from checkreader.app.inputs.jpeg import loaded_jpeg
from checkreader.app.inputs.pixels import Decoded, require_within_limit, with_dark_ink
from checkreader.app.schema.errors import InputError

_POINTS_PER_INCH = 72
_DRAWN_DPI = 300
_LEAST_DPI, _LEAST_SIDE = 200, 2200  # for a scan with print over it; the side is for pages whose size is wrong
_LONGEST_SIDE = 6600
_LEAST_SHARE_OF_A_SCAN = 0.03
# PDFium keeps all that it has parsed, images included, until the document is closed.
_PAGES_PER_OPENING = 20
_MOST_NAMES, _LONGEST_NAME = 10, 80  # of attached files, in a warning
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_ONE_AT_A_TIME = threading.RLock()  # PDFium is not thread-safe, even across documents

# Its remarks, as on XFA forms, are meant for programmers. Without a handler they would go to stderr.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())


class Pdf:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._rendered = file, 0
        self._open()

    def _open(self) -> None:
        with _ONE_AT_A_TIME:
            try:
                self._document = pdfium.PdfDocument(self._file)
            except pdfium.PdfiumError as error:
                if error.err_code in _LOCKED:
                    raise InputError("encrypted_pdf", "The PDF is encrypted. Save it without a password.") from error
                raise InputError("damaged_pdf", "The PDF is cut short or damaged, or has no pages.") from error
            self._document.init_forms()
            self._attached: int = self._document.count_attachments()

    def count(self) -> int:
        with _ONE_AT_A_TIME:
            return len(self._document)

    def page(self, number: int) -> Decoded:
        with _ONE_AT_A_TIME:
            self._rendered += 1
            if not self._rendered % _PAGES_PER_OPENING:
                self.close()
                self._open()
            try:
                with closing(self._document[number - 1]) as page:
                    drawn, names = _rendered(page), _files_pinned_to(page)
                if number == 1:
                    names += [self._document.get_attachment(each).get_name() for each in range(self._attached)]
                return drawn._replace(warnings=(*drawn.warnings, *_warning_of_files(names)))
            except pdfium.PdfiumError as error:
                raise InputError("damaged_pdf", "The page, or the image on it, is damaged.") from error

    def close(self) -> None:
        with _ONE_AT_A_TIME:
            self._document.close()


def _files_pinned_to(page: pdfium.PdfPage) -> list[str]:
    """Returns the names of the files in a page's annotations."""
    names = []
    for number in range(pdfium.raw.FPDFPage_GetAnnotCount(page)):
        note = pdfium.raw.FPDFPage_GetAnnot(page, number)
        if file := pdfium.raw.FPDFAnnot_GetFileAttachment(note):
            names.append(pdfium.PdfAttachment(file, page.pdf).get_name())
        pdfium.raw.FPDFPage_CloseAnnot(note)
    return names


def _warning_of_files(names: list[str]) -> list[str]:
    listed = ", ".join(repr(name[:_LONGEST_NAME]) for name in names[:_MOST_NAMES])
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return [f"The PDF has attached files that were not read: {listed}{more}. Save them and read them."] if names else []


def _rendered(page: pdfium.PdfPage) -> Decoded:
    width, height = page.get_size()
    images = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    for image in images:
        require_within_limit(*image.get_px_size())
    scans = [image for image in images if _area(image) > _LEAST_SHARE_OF_A_SCAN * width * height]
    scale = _scale(scans, max(width, height))
    require_within_limit(width * scale, height * scale)
    warnings = tuple({warning for scan in scans for warning in _check_whole(scan)})
    # A hair less, since the size is rounded up and one pixel more would blur them all.
    with closing(page.render(scale * (1 - 1e-6), grayscale=True)) as bitmap:
        return Decoded(with_dark_ink(bitmap.to_numpy().copy()), round(scale * _POINTS_PER_INCH, 2), warnings)


def _area(drawn: pdfium.PdfObject) -> float:
    """Returns an object's area in square points of the page, however it is turned and nested."""
    matrix = drawn.get_matrix()
    return abs(matrix.a * matrix.d - matrix.b * matrix.c) * (_area(drawn.container) if drawn.container else 1)


def _scale(scans: list[pdfium.PdfImage], side: float) -> float:
    """Pixels per point. A scan keeps its own pixels, since the page's size comes from a dpi tag that may lie."""
    if not scans:
        return _DRAWN_DPI / _POINTS_PER_INCH
    finest = max(math.sqrt(math.prod(scan.get_px_size()) / _area(scan)) for scan in scans)
    longest = max(_LONGEST_SIDE, *(max(scan.get_px_size()) for scan in scans))
    return max(min(finest, longest / side), min(_LEAST_DPI / _POINTS_PER_INCH, _LEAST_SIDE / side))


def _check_whole(scan: pdfium.PdfImage) -> tuple[str, ...]:
    """Returns warnings. PDFium draws what it can of a damaged image and says nothing, so it would pass for blank."""
    if scan.get_filters(skip_simple=True) != ["DCTDecode"]:
        bitmap = scan.get_bitmap()
        bitmap.warn_on_close = False  # nothing has a view of its buffer
        bitmap.close()
        return ()
    try:
        return loaded_jpeg(bytes(scan.get_data(decode_simple=True)), size=(1, 1))[1]
    except OSError as error:
        raise pdfium.PdfiumError(str(error)) from error
