"""A PDF that shows the scans as they are, with their text unseen behind them."""

import math
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from checkreader.app.inputs import Item
from checkreader.app.inputs.pixels import grey
from checkreader.app.output.fonts import PLAIN, register_fonts
from checkreader.app.schema.records import TextLine, TextPage

_POINTS_PER_INCH, _USUAL_DPI, _LONGEST_SIDE = 72, 200, 14_400
_UNSEEN, _BELOW_THE_BASELINE = 3, 0.2


def write_searchable_pdf(path: Path, pages: Iterable[tuple[Item, TextPage]]) -> None:
    register_fonts()
    canvas = Canvas(str(path))
    for item, page in pages:
        if isinstance(item.content, np.ndarray):
            (height, width), (picture, dpi) = item.content.shape, _in_its_colours(item, item.content)
            scale = min(_POINTS_PER_INCH / dpi, _LONGEST_SIDE / max(width, height))
            size = width * scale, height * scale
            canvas.setPageRotation(page.turn)
            canvas.setPageSize(size[::-1] if page.turn % 180 else size)  # ReportLab wants it as it is shown
            canvas.scale(scale, scale)
            canvas.drawImage(picture, 0, 0, width, height)
            for line in page.lines:
                _write_unseen(canvas, line, height)
            canvas.showPage()
    canvas.save()


def _write_unseen(canvas: Canvas, line: TextLine, page_height: int) -> None:
    """Stretches each word over its place. The words of a line share its size and its slant."""
    top_left, _, bottom_right, bottom_left = np.array(line.polygon) * (1, -1) + (0, page_height)
    size, along = max(math.dist(top_left, bottom_left), 1), bottom_right - bottom_left
    cosine, sine = along / max(np.linalg.norm(along), 1)
    text = canvas.beginText()
    text.setTextRenderMode(_UNSEEN)
    text.setFont(PLAIN, size * (1 - _BELOW_THE_BASELINE))
    for word in line.words:
        _, _, end, start = np.array(word.polygon) * (1, -1) + (0, page_height)
        natural = canvas.stringWidth(word.text, PLAIN, size * (1 - _BELOW_THE_BASELINE))
        text.setHorizScale(100 * max(math.dist(start, end), 1) / max(natural, 1))
        text.setTextTransform(cosine, sine, -sine, cosine, *(start + _BELOW_THE_BASELINE * (top_left - bottom_left)))
        text.textOut(f"{word.text} ")
    canvas.drawText(text)


def _in_its_colours(item: Item, pixels: np.ndarray) -> tuple[ImageReader, float]:
    """Returns the page from its file, and its dpi. A JPEG goes in unchanged. What had to be mended stays grey."""
    source = item.source
    if source.dpi and source.path:
        with closing(pdfium.PdfDocument(source.path)) as document:
            document.init_forms()
            drawn = document[source.page - 1].render(source.dpi / _POINTS_PER_INCH * (1 - 1e-6))
            return ImageReader(drawn.to_pil().convert("RGB")), source.dpi
    with suppress(OSError, EOFError, ValueError), Image.open(source.path or "") as image:
        image.seek(source.page - 1)
        if np.array_equal(grey(image), pixels) and image.mode in ("1", "L", "P", "RGB", "CMYK"):
            dpi = float(image.info.get("dpi", [0])[0])
            is_as_stored = image.format == "JPEG" and image.getexif().get(Image.ExifTags.Base.Orientation, 1) == 1
            shown = ImageOps.exif_transpose(image).convert("L" if image.mode in ("1", "L") else "RGB")
            return ImageReader(source.path if is_as_stored else shown), dpi if dpi > _POINTS_PER_INCH else _USUAL_DPI
    return ImageReader(Image.fromarray(pixels)), _USUAL_DPI
