"""Pages of text, as `ocr` writes them."""

from collections.abc import Iterable
from typing import TextIO

from checkreader.app.schema.records import TextPage


def write_pages(stream: TextIO, style: str, pages: Iterable[TextPage]) -> None:
    """As text with a form feed between pages, as one JSON array, or as a line of JSON a page."""
    opening, between, closing = {"text": ("", "\f", ""), "json": ("[", ",", "]\n"), "jsonl": ("", "", "")}[style]
    stream.write(opening)
    for number, page in enumerate(pages):
        lines = [line.text for line in page.lines] if style == "text" else [page.model_dump_json()]
        stream.write(between * (number > 0) + "".join(f"{line}\n" for line in lines))
        stream.flush()
    stream.write(closing)
