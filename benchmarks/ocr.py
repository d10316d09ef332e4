"""Character error of `ocr`, and of Tesseract if it is installed, on printed pages in fonts that training never saw."""

import argparse
import io
import pydoc_data.topics
import random
import re
import shutil
import subprocess
import textwrap
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from checkreader import Reader
from checkreader.training.material.fonts import SYSTEM_FONTS, family, print_font_files
from checkreader.training.material.unipen import is_held_out

# From Debian's fonts-cantarell, fonts-ebgaramond, fonts-inconsolata, fonts-linuxlibertine and fonts-sil-charis.
OTHER_FONTS = ("Cantarell-Regular", "EBGaramond12-Regular", "Inconsolata", "LinLibertine_R", "CharisSIL-Regular")
LINES_PER_PAGE = 25


def scanned_page(lines: list[str], font: Path, rng: random.Random) -> Image.Image:
    """Set by Pillow and not by the generator: 10 to 12 points at 200 or 300 dpi, skewed, blurred and noisy."""
    dpi = rng.choice([200, 300])
    size = rng.uniform(10, 12) * dpi / 72
    page = Image.new("L", (round(8.5 * dpi), round(6.5 * dpi)), 245)
    pen, face = ImageDraw.Draw(page), ImageFont.truetype(font, size)
    for row, line in enumerate(lines):
        pen.text((0.7 * dpi, 0.5 * dpi + 1.25 * size * row), line, 25, face)
    page = page.rotate(rng.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=245)
    grey = np.asarray(page.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 0.9))))
    noise = np.random.default_rng(rng.randrange(2**32)).normal(0, 5, grey.shape)
    return Image.fromarray((grey + noise).clip(0, 255).astype(np.uint8))


def edit_distance(first: str, second: str) -> int:
    codes, steps = np.array(list(map(ord, second))), np.arange(len(second) + 1)
    row = steps
    for count, character in enumerate(first, 1):
        row = np.r_[count, np.minimum(row[1:] + 1, row[:-1] + (codes != ord(character)))]
        row = np.minimum.accumulate(row - steps) + steps
    return int(row[-1])


def tesseract(page: Image.Image) -> str:
    file = io.BytesIO()
    page.save(file, "PPM")
    text = subprocess.run(["tesseract", "-", "-"], input=file.getvalue(), capture_output=True, check=True).stdout
    return text.decode().translate(str.maketrans("‘’“”—", "''\"\"-"))


def page_readers(model: Path | None) -> dict[str, Callable[[Image.Image], str]]:
    reader = Reader(model)
    readers: dict[str, Callable[[Image.Image], str]] = {
        "checkreader": lambda page: " ".join(line.text for line in reader.ocr(page)[0].lines)
    }
    if shutil.which("tesseract"):
        readers["tesseract"] = tesseract
    return readers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--pages-per-font", type=int, default=2)
    options = parser.parse_args()
    readers = page_readers(options.model)

    fonts = [path for path in print_font_files() if is_held_out(family(path))]
    fonts += [path for path in sorted(SYSTEM_FONTS.rglob("*.[ot]tf")) if path.stem in OTHER_FONTS]
    # English that comes with Python: the paragraphs of its reference manual.
    paragraphs = [part for topic in pydoc_data.topics.topics.values() for part in topic.split("\n\n")]
    prose = " ".join(part for part in paragraphs if part.isascii() and re.match(r"[A-Z][a-z]+ .{50}", part))
    lines, rng = textwrap.wrap(" ".join(prose.split()), 68), random.Random(0)

    print(f"{'font':<28} characters", *(f"{name:>12}" for name in readers))
    totals, seconds = np.zeros(1 + len(readers)), np.zeros(len(readers))
    for font in fonts:
        counts = np.zeros_like(totals)
        for _ in range(options.pages_per_font):
            start = rng.randrange(len(lines) - LINES_PER_PAGE)
            chosen = lines[start : start + LINES_PER_PAGE]
            page, truth = scanned_page(chosen, font, rng), " ".join(chosen)
            counts[0] += len(truth)
            for number, read in enumerate(readers.values()):
                started = time.perf_counter()
                text = read(page)
                seconds[number] += time.perf_counter() - started
                counts[1 + number] += edit_distance(truth, " ".join(text.split()))
        totals += counts
        print(f"{font.stem:<28} {counts[0]:10.0f}", *(f"{wrong / counts[0]:12.2%}" for wrong in counts[1:]))
    print(f"{'all':<28} {totals[0]:10.0f}", *(f"{wrong / totals[0]:12.2%}" for wrong in totals[1:]))
    print(f"{'seconds a page':<39}", *(f"{each / len(fonts) / options.pages_per_font:12.2f}" for each in seconds))


if __name__ == "__main__":
    main()
