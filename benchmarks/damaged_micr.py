"""Whether a MICR line that has lost a digit or two is ever accepted with a wrong value.

The damage is drawn in colour with Pillow, on the whole picture, and shares no code with training.
"""

import argparse
import csv
import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from checkreader import Reader
from checkreader.segmentation.box import Box
from checkreader.training.evaluation.summary import aligned

COLUMNS = ("pictures", "with ?", "? where lost", "accepted", "wrong and accepted")


class Clean(NamedTuple):
    image: Image.Image
    line: str  # without spaces
    digits: list[Box]


def _patch(
    image: Image.Image, box: Box, paint: Image.Image, softness: float = 0, is_round: bool = False
) -> Image.Image:
    mask = Image.new("L", image.size)
    (ImageDraw.Draw(mask).ellipse if is_round else ImageDraw.Draw(mask).rectangle)(box, 255)
    return Image.composite(paint, image, mask.filter(ImageFilter.GaussianBlur(softness * box.height)))


def _paper(image: Image.Image, box: Box) -> Image.Image:
    around = np.asarray(image.crop(box.grown(box.height, 0.2 * box.height)))  # type: ignore[arg-type]
    return Image.new("RGB", image.size, tuple(np.quantile(around, 0.75, (0, 1)).astype(int).tolist()))


def smeared(image: Image.Image, box: Box, chance: random.Random) -> Image.Image:
    blurred = image.filter(ImageFilter.GaussianBlur(chance.uniform(0.12, 0.35) * box.height))
    return _patch(image, box.grown(0.15 * box.height, 0.2 * box.height), blurred)


def faded(image: Image.Image, box: Box, chance: random.Random) -> Image.Image:
    faint = Image.blend(_paper(image, box), image, chance.uniform(0.05, 0.25))
    return _patch(image, box.grown(0.12 * box.height, 0.15 * box.height), faint)


def holed(image: Image.Image, box: Box, chance: random.Random) -> Image.Image:
    (x, y), radius = box.corners.mean(0), max(box.width, box.height) * chance.uniform(0.55, 0.7)
    lid, holed = chance.choice(["white", "white", "#181818", "#b0b0b0"]), image.copy()
    edge = max(round(box.height / 20), 1)
    ImageDraw.Draw(holed).ellipse(
        Box(x, y, x, y).grown(radius, radius), lid, chance.choice(["#707070", "#c0c0c0"]), edge
    )
    return holed


def blotted(image: Image.Image, box: Box, chance: random.Random) -> Image.Image:
    ink = Image.new("RGB", image.size, chance.choice(["#101010", "#14287c", "#501010"]))
    spread = chance.uniform(0, 0.25) * box.height
    return _patch(image, box.grown(spread, spread), ink, chance.choice([0, 0.04]), is_round=True)


def glared(image: Image.Image, box: Box, chance: random.Random) -> Image.Image:
    dim, light = image.point(lambda tone: 0.85 * tone), Image.new("RGB", image.size, "white")
    return _patch(dim, box.grown(0.35 * box.height, chance.uniform(0.5, 2) * box.height), light, 0.04, is_round=True)


def erased(image: Image.Image, box: Box, chance: random.Random) -> Image.Image:
    """Paints the digits out in the colour of the paper. On plain paper that leaves only a gap."""
    return _patch(image, box.grown(0.12 * box.height, 0.15 * box.height), _paper(image, box))


DAMAGES = (smeared, faded, holed, blotted, glared, erased)


def digits_in(image: Image.Image, line: Box) -> list[Box]:
    """Returns the boxes of the marks that are as high as most, from left to right. Symbols have lower parts."""
    left, top = round(line.left), round(line.top)
    grey = np.asarray(image.crop((left, top, round(line.right), round(line.bottom))).convert("L"))
    marks = cv2.connectedComponentsWithStats(cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1])[2]
    marks = marks[1:][(marks[1:, 3] > 0.3 * len(grey)) & (marks[1:, 2] < marks[1:, 3])]
    size = np.quantile(marks[:, 3], 0.6) if len(marks) else 0
    return sorted(
        Box(left + x, top + y, left + x + width, top + y + height)
        for x, y, width, height, _ in marks.tolist()
        if abs(height - size) < 0.12 * size and width > 0.3 * size
    )


def accepted_when_clean(reader: Reader, folder: Path, field: str | None) -> Iterator[Clean]:
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["micr"]]
    for row in rows:
        image = ImageOps.exif_transpose(Image.open(folder / row["file"])).convert("RGB")
        micr, line = reader.read(image, field=field)[0].fields.micr, row["micr"].replace(" ", "")
        if micr and micr.accepted and micr.value.replace(" ", "") == line:
            box = Box(0, 0, *image.size) if field else Box.around(np.array(micr.polygon))
            if len(digits := digits_in(image, box)) > 1:
                yield Clean(image, line, digits)


def damaged(clean: list[Clean], count: int, seed: int) -> Iterator[tuple[str, Image.Image, str]]:
    """Yields so many pictures, of each kind in turn, with the kind and the true line."""
    for number, damage in zip(range(count), itertools.cycle(DAMAGES)):
        chance = random.Random(f"{number} {seed}")
        image, line, digits = chance.choice(clean)
        first, second = chance.choice(list(itertools.pairwise(digits)))
        is_pair = second.right - first.right < 1.5 * first.height and chance.random() < 0.5
        yield damage.__name__, damage(image, first._replace(right=second.right) if is_pair else first, chance), line


def outcome(value: str, is_accepted: bool, line: str) -> dict[str, int]:
    """What one picture adds to each column."""
    read = value.replace(" ", "")
    fits = len(read) == len(line) and all(glyph in (true, "?") for glyph, true in zip(read, line, strict=True))
    counts = (True, "?" in read, "?" in read and fits, is_accepted, is_accepted and read != line)
    return dict(zip(COLUMNS, map(int, counts), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="Pictures with the column `micr`")
    parser.add_argument("--field", choices=["micr"], help="They are crops of the line, and not whole checks")
    parser.add_argument("--count", type=int, default=180)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    reader = Reader(options.model)
    clean = list(accepted_when_clean(reader, options.dataset, options.field))
    print(f"Drawn on {len(clean)} lines that are right and accepted when clean")
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for name, image, line in damaged(clean, options.count, options.seed):
        micr = reader.read(image, field=options.field)[0].fields.micr
        tallies[name].update(outcome(micr.value or "", micr.accepted, line))
    tallies["all"] = sum(tallies.values(), Counter())
    rows = [(name, *(str(tally[column]) for column in COLUMNS)) for name, tally in tallies.items()]
    print(aligned([("damage", *COLUMNS), *rows]))


if __name__ == "__main__":
    main()
