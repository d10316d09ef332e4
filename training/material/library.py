"""Everything that the generator can write with."""

import logging
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from checkreader.app.schema.errors import UsageError
from checkreader.training.material import fonts
from checkreader.training.material.glyphs import Glyph, Script
from checkreader.training.material.micr import scanned_lines
from checkreader.training.material.mnist import mnist_scripts
from checkreader.training.material.scans import Scans, scans_in
from checkreader.training.material.unipen import unipen_scripts

log = logging.getLogger(__name__)

BUNDLED_GLYPHS = Path(__file__).with_name("glyphs.npz")
_PARTS = (
    "mnist/writers.npz", "mnist/train-images-idx3-ubyte.gz", "mnist/train-labels-idx1-ubyte.gz",
    "mnist/t10k-images-idx3-ubyte.gz", "mnist/t10k-labels-idx1-ubyte.gz",
    "unipen/chars.npz", "unipen/words.npz", "fonts/google",
)  # fmt: skip
_STEPS_PER_UNIT = 256


@dataclass(frozen=True)
class Library:
    pen_characters: list[Script]
    pen_words: list[Script]
    scanned_digits: list[Script]
    handwriting_fonts: list[Script]
    print_fonts: list[Script]
    micr_fonts: list[Script]
    micr_lines: list[Script]  # real scans, which are optional
    # These are optional too, and a saved library lacks them.
    scans: Scans = field(default_factory=Scans)
    dot_fonts: list[Script] = field(default_factory=list)

    @cached_property
    def any_pen(self) -> Script:
        """All writers together, for the characters that one writer never wrote."""
        return _merged(self.pen_characters)

    @cached_property
    def any_font(self) -> Script:
        return _merged(self.print_fonts)

    @cached_property
    def any_word(self) -> Script:
        return _merged(self.pen_words)

    @cached_property
    def vocabulary(self) -> list[str]:
        return sorted(self.any_word)

    @cached_property
    def words_by_part(self) -> dict[str, list[str]]:
        """The recorded words that start with a few letters, under `ab-`, and that end with them, under `-ab`."""
        words: dict[str, list[str]] = {}
        for word in self.vocabulary:
            for length in range(2, len(word) + 1):
                words.setdefault(f"{word[:length]}-", []).append(word)
                words.setdefault(f"-{word[-length:]}", []).append(word)
        return words

    @cached_property
    def pen_digits(self) -> list[Script]:
        return [script for script in self.pen_characters if sum(digit in script for digit in "0123456789") >= 8]


_SCRIPTS = [part.name for part in fields(Library) if part.name not in ("scans", "dot_fonts")]


def _merged(scripts: list[Script]) -> Script:
    merged: Script = {}
    for script in scripts:
        for text, samples in script.items():
            merged.setdefault(text, []).extend(samples)
    return merged


def load_material(folder: Path, held_out: bool = False) -> Library:
    """The writers and fonts for training or, with `held_out`, those that training never sees."""
    if missing := [part for part in _PARTS if not (folder / part).exists()]:
        raise UsageError(f"{folder} is not a folder of training material: it lacks {', '.join(missing)}.")
    google = sorted((folder / "fonts/google").glob("*.ttf"))
    typewriters = [path for path in google if fonts.family(path) in fonts.TYPEWRITER_FAMILIES]
    if not (installed := fonts.print_font_files()):
        log.warning("None of the print fonts in docs/pretraining.md is installed, so printed checks will look alike.")
    e13b = folder / "fonts/e13b"  # not downloaded, since the package has all 14 glyphs
    library = Library(
        pen_characters=unipen_scripts(folder / "unipen/chars.npz", held_out),
        pen_words=unipen_scripts(folder / "unipen/words.npz", held_out),
        scanned_digits=mnist_scripts(folder / "mnist", held_out),
        handwriting_fonts=fonts.font_scripts([path for path in google if path not in typewriters], held_out),
        print_fonts=fonts.font_scripts(installed + typewriters, held_out),
        micr_fonts=[fonts.e13b_script(e13b)] if e13b.exists() else load_library().micr_fonts,
        micr_lines=[] if held_out else scanned_lines(folder / "micr/train"),
        scans=scans_in(folder, held_out),
        dot_fonts=fonts.dot_scripts(held_out),
    )
    if empty := [part for part in _SCRIPTS[:-1] if not getattr(library, part)]:
        raise UsageError(f"{folder} has too little material: no {', '.join(empty).replace('_', ' ')}.")
    return library


def save_library(library: Library, path: Path) -> None:
    rows = [
        (part, number, text, sample())
        for part in _SCRIPTS
        for number, script in enumerate(getattr(library, part))
        for text, samples in script.items()
        for sample in samples
    ]
    parts, numbers, texts, glyphs = zip(*rows, strict=True)
    np.savez_compressed(
        path,
        part=parts,
        script=numbers,
        text=texts,
        advance=[glyph.advance for glyph in glyphs],
        filled=[glyph.filled for glyph in glyphs],
        path_count=[len(glyph.ends) for glyph in glyphs],
        ends=np.array([end for glyph in glyphs for end in glyph.ends], np.int32),
        point_count=[len(glyph.points) for glyph in glyphs],
        points=np.round(np.concatenate([glyph.points for glyph in glyphs]) * _STEPS_PER_UNIT).astype(np.int16),
    )


def load_library(path: Path = BUNDLED_GLYPHS) -> Library:
    """A saved library: by default the small one inside the package."""
    saved = dict(np.load(path))
    points = np.split(saved["points"].astype(np.float32) / _STEPS_PER_UNIT, saved["point_count"].cumsum()[:-1])
    ends = np.split(saved["ends"], saved["path_count"].cumsum()[:-1])
    parts: dict[str, dict[int, Script]] = {part: {} for part in _SCRIPTS}
    for row, text in enumerate(saved["text"].tolist()):
        shape = points[row], tuple(ends[row].tolist()), float(saved["advance"][row]), bool(saved["filled"][row])
        script = parts[saved["part"][row]].setdefault(saved["script"][row], {})
        script.setdefault(text, []).append(partial(Glyph, *shape))
    return Library(*(list(scripts.values()) for scripts in parts.values()))  # type: ignore[arg-type]
