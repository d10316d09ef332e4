"""Pages of text, as `ocr` writes them."""

from collections.abc import Iterable, Sequence
from typing import TextIO
from xml.etree.ElementTree import Element, SubElement, tostring

from checkreader.app.inputs.typed import printable
from checkreader.app.schema.records import TextPage

Polygon = Sequence[tuple[int, int]]
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_HOCR = f"""{_DECLARATION}<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml"><head><title>checkreader</title>
<meta http-equiv="Content-Type" content="text/html;charset=utf-8"/>
<meta name="ocr-system" content="checkreader"/>
<meta name="ocr-capabilities" content="ocr_page ocr_line ocrx_word ocrp_wconf"/>
</head><body>
"""
_ALTO = f"""{_DECLARATION}<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
<Description><MeasurementUnit>pixel</MeasurementUnit></Description><Layout>
"""
# What comes before the pages, between them, and after them.
_FRAMES = {
    "text": ("", "\f", ""),
    "json": ("[", ",", "]\n"),
    "jsonl": ("", "", ""),
    "hocr": (_HOCR, "", "</body></html>\n"),
    "alto": (_ALTO, "", "</Layout></alto>\n"),
}


def write_pages(stream: TextIO, style: str, pages: Iterable[TextPage]) -> None:
    opening, between, closing = _FRAMES[style]
    stream.write(opening)
    for number, page in enumerate(pages, 1):
        stream.write(between * (number > 1) + "".join(f"{line}\n" for line in _lines_of(page, number, style)))
        stream.flush()
    stream.write(closing)


def _lines_of(page: TextPage, number: int, style: str) -> list[str]:
    if style in ("hocr", "alto"):
        element = (_hocr if style == "hocr" else _alto)(page, number)
        return [tostring(element, "unicode", short_empty_elements=style == "alto")]
    return [line.text for line in page.lines] if style == "text" else [page.model_dump_json()]


def _hocr(page: TextPage, number: int) -> Element:
    def bbox(polygon: Polygon) -> str:
        return "bbox {} {} {} {}".format(*_bounds(polygon))

    name = printable(page.source.path or "").replace('"', "'")
    title = f'image "{name}"; bbox 0 0 {page.width or 0} {page.height or 0}; ppageno {number - 1}'
    element = Element("div", {"class": "ocr_page", "id": f"page_{number}", "title": title})
    for line in page.lines:
        title = bbox(line.polygon) + f"; textangle {page.turn}" * bool(page.turn)
        own = SubElement(element, "span", {"class": "ocr_line", "title": title})
        own.tail = "\n"
        for word in line.words:
            title = f"{bbox(word.polygon)}; x_wconf {round(100 * line.confidence)}"
            span = SubElement(own, "span", {"class": "ocrx_word", "title": title})
            span.text, span.tail = word.text, " "
    return element


def _alto(page: TextPage, number: int) -> Element:
    def place(polygon: Polygon) -> dict[str, str]:
        left, top, right, bottom = _bounds(polygon)
        return {"HPOS": str(left), "VPOS": str(top), "WIDTH": str(right - left), "HEIGHT": str(bottom - top)}

    size = {"WIDTH": str(page.width or 0), "HEIGHT": str(page.height or 0)}
    element = Element("Page", {"ID": f"page_{number}", "PHYSICAL_IMG_NR": str(number), **size})
    space = SubElement(element, "PrintSpace", {"HPOS": "0", "VPOS": "0", **size})
    for at, line in enumerate(page.lines, 1):
        block = SubElement(space, "TextBlock", place(line.polygon), ID=f"block_{number}_{at}", ROTATION=str(page.turn))
        own = SubElement(block, "TextLine", place(line.polygon))
        for word in line.words:
            own.extend([Element("SP")] * (len(own) > 0))
            SubElement(own, "String", place(word.polygon), CONTENT=word.text, WC=str(line.confidence))
    return element


def _bounds(polygon: Polygon) -> tuple[int, int, int, int]:
    across, down = zip(*polygon, strict=True)
    return min(across), min(down), max(across), max(down)
