"""Which font prints each character of a name in a PDF."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import groupby

from anyascii import anyascii
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import getFont, registerFont
from reportlab.pdfbase.ttfonts import TTFont

PLAIN, BOLD = "DejaVuSans", "DejaVuSans-Bold"
# PDF viewers bring these. Each has the characters of an encoding.
_EAST_ASIAN = {"STSong-Light": "gbk", "HeiseiMin-W3": "cp932", "HYSMyeongJo-Medium": "cp949"}


@cache
def register_fonts() -> None:
    """PDF's own fonts have only Western letters. Matplotlib brings one with most alphabets."""
    for name in (PLAIN, BOLD):
        registerFont(TTFont(name, str(files("matplotlib") / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf")))
    for name in _EAST_ASIAN:
        registerFont(UnicodeCIDFont(name))


def runs_of(text: str, font: str) -> Iterator[tuple[str, str]]:
    """Yields the text in pieces, each with its font. A script that needs shaping or has no font is transliterated."""
    for own, run in groupby(text, lambda character: _font_for(character, font)):
        piece = "".join(run)
        yield own or font, piece if own else anyascii(piece)


def _font_for(character: str, font: str) -> str | None:
    if unicodedata.bidirectional(character) in ("R", "AL"):
        return None
    if ord(character) in getFont(font).face.charToGlyph:
        return font
    return next((name for name, encoding in _EAST_ASIAN.items() if character.encode(encoding, "ignore")), None)
