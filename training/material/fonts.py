"""Fonts and the E-13B bitmaps as outlines."""

import re
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from checkreader.recognizer.alphabet import ACCENTED, EURO, POUND, PRINTABLE, RUPEE
from checkreader.training.material.glyphs import Glyph, Script, trace_outlines
from checkreader.training.material.unipen import is_held_out

SYSTEM_FONTS = Path("/usr/share/fonts")
# The text faces of the Debian packages that docs/pretraining.md lists.
_PRINT_FAMILIES = (
    "C059", "Caladea", "Carlito", "ComicNeue", "DejaVuSans", "DejaVuSansCondensed", "DejaVuSansMono", "DejaVuSerif",
    "DejaVuSerifCondensed", "FreeMono", "Lato", "LiberationMono", "LiberationSans", "LiberationSansNarrow",
    "LiberationSerif", "NimbusMonoPS", "NimbusRoman", "NimbusSans", "NimbusSansNarrow", "NotoSans", "NotoSerif",
    "OCRA", "OCRB", "OpenSans", "P052", "Roboto", "RobotoCondensed", "URWBookman", "URWGothic",
)  # fmt: skip
_PRINT_STYLES = ("", "Regular", "Roman", "Book", "Light", "Demi", "Bold", "Italic", "CondBold")
TYPEWRITER_FAMILIES = ("Codystar", "CutiveMono", "Geo", "RalewayDots", "ShareTechMono", "SpecialElite", "VT323")
# Bitmap faces of xfonts-base, xfonts-terminus and fonts-spleen, with their height in the name. Tills print such type.
_BITMAP_FACE = re.compile(r"(?:(?:cl[BR]|spleen-)?\d+x(\d+)B?|ter-u(\d+)[bn]_unicode)\.pcf\.gz")
_LEAST_ROWS, _MOST_ROWS, _PIXELS_PER_DOT = 7, 24, 8
_SIZE = 128
_ORIGIN = (_SIZE, 2 * _SIZE)
_E13B_PITCH = 0.125 / 0.117


def family(path: Path) -> str:
    return path.stem.partition("-")[0]


def print_font_files() -> list[Path]:
    files = {path.stem: path for path in sorted(SYSTEM_FONTS.rglob("*.[ot]tf"))}
    return [
        path for stem, path in sorted(files.items())
        if family(path) in _PRINT_FAMILIES and stem.partition("-")[2] in _PRINT_STYLES
    ]  # fmt: skip


def font_scripts(files: Iterable[Path], held_out: bool) -> list[Script]:
    return [font_script(path) for path in files if is_held_out(family(path)) == held_out]


def font_script(path: Path) -> Script:
    font = ImageFont.truetype(path, _SIZE, layout_engine=ImageFont.Layout.BASIC)
    height = float(np.median([-font.getbbox(digit, anchor="ls")[1] for digit in "1234568"]))
    glyph = cache(partial(_outline, font, height))
    missing = bytes(font.getmask("\uffff"))
    characters = [
        character for character in PRINTABLE[1:] + RUPEE + POUND + EURO + ACCENTED if _has(font, character, missing)
    ]
    return {character: [partial(glyph, character)] for character in characters}


def dot_scripts(held_out: bool) -> list[Script]:
    """Returns the bitmap faces, and others of fixed pitch on a coarse grid: each solid, in rows and in dots."""
    named = ((path, _BITMAP_FACE.fullmatch(path.name)) for path in sorted(SYSTEM_FONTS.rglob("*.pcf.gz")))
    faces = [(path, int(name[1] or name[2])) for path, name in named if name]
    faces += [(path, rows) for path in print_font_files() if re.search("Mono|OCRB", path.stem) for rows in (13, 21)]
    return [
        _dot_script(ImageFont.truetype(path, rows, layout_engine=ImageFont.Layout.BASIC), gaps)
        for path, rows in faces
        if _LEAST_ROWS <= rows <= _MOST_ROWS and is_held_out(family(path)) == held_out
        for gaps in [(0, 0), (0, 0), (2, 0), (2, 2)][: 4 if rows <= 16 else 2]
    ]


def _dot_script(font: ImageFont.FreeTypeFont, gaps: tuple[int, int]) -> Script:
    """`gaps` are the pixels of paper under each dot and beside it."""
    dot = np.pad(np.ones(np.subtract(_PIXELS_PER_DOT, gaps), np.uint8), [(0, gap) for gap in gaps])

    def dots(character: str) -> np.ndarray:
        canvas = Image.new("1", (2 * _MOST_ROWS, 2 * _MOST_ROWS))
        ImageDraw.Draw(canvas).text((4, 4), character, fill=1, font=font)
        return np.asarray(canvas, np.uint8).clip(0, 1)

    top, bottom = np.flatnonzero(dots("H").any(1))[[0, -1]] + (0, 1)

    @cache
    def glyph(character: str) -> Glyph:
        paths = trace_outlines(255 * np.kron(dots(character), dot))
        paths = [(path / _PIXELS_PER_DOT - (4, bottom)) / (bottom - top) for path in paths]
        return Glyph.from_paths(paths, font.getlength(character) / (bottom - top), filled=True)

    missing = bytes(font.getmask("\uffff"))
    return {each: [partial(glyph, each)] for each in PRINTABLE[1:] + ACCENTED if _has(font, each, missing)}


def _has(font: ImageFont.FreeTypeFont, character: str, missing: bytes) -> bool:
    return (character.isascii() and character.isalnum()) or bytes(font.getmask(character)) not in (missing, b"")


def _outline(font: ImageFont.FreeTypeFont, height: float, character: str) -> Glyph:
    canvas = Image.new("L", (4 * _SIZE, 3 * _SIZE))
    ImageDraw.Draw(canvas).text(_ORIGIN, character, fill=255, font=font, anchor="ls")
    paths = [(path - _ORIGIN) / height for path in trace_outlines(np.asarray(canvas))]
    return Glyph.from_paths(paths, font.getlength(character) / height, filled=True)


def e13b_script(folder: Path) -> Script:
    bitmaps = {chr(int(path.stem[1:], 16)): Image.open(path).convert("L") for path in sorted(folder.glob("u*.png"))}
    height = bitmaps["0"].height

    @cache
    def glyph(character: str) -> Glyph:
        bitmap = bitmaps[character]
        # Glyphs are centred in height and end at the right edge of their cell.
        corner = np.array([_E13B_PITCH * height - bitmap.width, -(height + bitmap.height) / 2])
        paths = trace_outlines(np.pad(255 - np.asarray(bitmap), 1))
        return Glyph.from_paths([(path + corner) / height for path in paths], _E13B_PITCH, filled=True)

    return {character: [partial(glyph, character)] for character in bitmaps}
