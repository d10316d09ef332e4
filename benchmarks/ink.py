"""Scanned words, the payees of real checks with and without a list, and MICR lines under wear that training lacks."""

import argparse
import csv
import io
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from ocr import edit_distance
from PIL import Image, ImageDraw, ImageFilter

from checkreader import Reader


def labelled(folder: Path) -> Iterator[tuple[Image.Image, dict[str, str]]]:
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            yield Image.open(folder / row["file"]).convert("L"), row


def bare(text: str | None) -> str:
    return re.sub("[^a-z0-9]", "", (text or "").lower())


def words(reader: Reader, folder: Path) -> str:
    pairs = [
        (bare(row["text"]), bare(reader.read(crop, field="text")[0].fields.text.value))
        for crop, row in labelled(folder)
    ]
    errors = sum(edit_distance(truth, read) if read else len(truth) for truth, read in pairs)
    right = sum(truth == read for truth, read in pairs)
    return f"{errors / sum(len(truth) for truth, _ in pairs):.1%} character error, {right} of {len(pairs)} words right"


def payees(reader: Reader, folder: Path) -> str:
    """The strangers on the list are the same first and last names, paired otherwise."""
    checks, rng = [(image, row) for image, row in labelled(folder) if row["payee"]], random.Random(0)
    own = {bare(row["payee"]): row["payee"] for _, row in checks}
    parts, strangers = [part for name in own.values() for part in name.split()], dict[str, str]()
    while len(strangers) < 1000 - len(own):
        if bare(name := " ".join(rng.sample(parts, rng.randint(2, 3)))) not in own:
            strangers[bare(name)] = name
    lines = []
    for title, names in (
        ("no list", None),
        ("listed", [*own.values(), *strangers.values()]),
        ("not listed", [*strangers.values()]),
    ):
        read = [(row, reader.read(image, payees=names)[0].fields.payee) for image, row in checks]
        for writing in sorted({row["writing"] for _, row in checks}):
            some = [
                (bare(row["payee"]) == bare(payee.value), payee.listed)
                for row, payee in read
                if row["writing"] == writing
            ]
            right, bent = sum(right for right, _ in some), sum(bool(listed) and not right for right, listed in some)
            lines.append(f"{title}, {writing}: {right} of {len(some)} right, {bent} taken for another entry")
    return "\n".join(lines)


def _faxed(line: Image.Image, rng: random.Random) -> Image.Image:
    rows = rng.uniform(0.4, 0.6)
    return line.resize((line.width, max(round(line.height * rows), 8)), Image.Resampling.NEAREST)


def _dithered(line: Image.Image, rng: random.Random) -> Image.Image:
    return line.filter(ImageFilter.GaussianBlur(line.height / 50)).point(lambda grey: 50 + 0.8 * grey).convert("1")


def _streaked(line: Image.Image, rng: random.Random) -> Image.Image:
    pen = ImageDraw.Draw(line := line.copy())
    for _ in range(2):
        y = rng.uniform(0.2, 0.8) * line.height
        pen.line([(0, y), (line.width, y + rng.uniform(-2, 2))], rng.choice([0, 255]), max(line.height // 30, 1))
    return line


def _signed_over(line: Image.Image, rng: random.Random) -> Image.Image:
    pen, size = ImageDraw.Draw(line := line.copy()), line.height
    for _ in range(4):
        x = rng.uniform(0, line.width)
        pen.ellipse(
            [x, -size, x + rng.uniform(0.6, 2) * size, rng.uniform(0.6, 1.3) * size], None, 40, max(size // 22, 1)
        )
    return line


def _compressed(line: Image.Image, rng: random.Random) -> Image.Image:
    height = min(rng.randint(18, 24), line.height)
    line.resize((line.width * height // line.height, height), Image.Resampling.BILINEAR).save(
        file := io.BytesIO(), "JPEG", quality=20
    )
    return Image.open(file)


def _stroke_changed(shade: Callable[[int], ImageFilter.Filter]) -> Callable[[Image.Image, random.Random], Image.Image]:
    def worn(line: Image.Image, rng: random.Random) -> Image.Image:
        large = line.resize((line.width * 160 // line.height, 160), Image.Resampling.BICUBIC)
        return large.filter(shade(5)).resize(line.size, Image.Resampling.BOX)

    return worn


WEAR = {
    "thin": _stroke_changed(ImageFilter.MaxFilter), "bled": _stroke_changed(ImageFilter.MinFilter), "faxed": _faxed,
    "dithered": _dithered, "streaked": _streaked, "signed over": _signed_over, "small and compressed": _compressed,
}  # fmt: skip


def micr_lines(reader: Reader, folder: Path) -> str:
    lines, rng, report = list(labelled(folder)), random.Random(0), []
    for name, wear in {"as scanned": lambda line, _: line, **WEAR}.items():
        read = [reader.read(wear(line, rng), field="micr")[0].fields.micr for line, _ in lines]
        right = np.array(
            [(micr.value or "").replace(" ", "") == row["micr"] for micr, (_, row) in zip(read, lines, strict=True)]
        )
        sure = np.array([micr.line_confidence > 0.9 for micr in read])
        report.append(
            f"{name}: {right.sum()} of {len(lines)} right; {(sure & ~right).sum()} wrong of {sure.sum()} over 0.9"
        )
    return "\n".join(report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--words", type=Path, help="A dataset of crops with `text`")
    parser.add_argument("--checks", type=Path, help="A dataset of whole checks with `payee` and `writing`")
    parser.add_argument("--micr", type=Path, help="A dataset of crops with `micr`")
    options = parser.parse_args()
    reader = Reader(options.model)
    for measure, folder in ((words, options.words), (payees, options.checks), (micr_lines, options.micr)):
        if folder:
            print(measure(reader, folder), flush=True)


if __name__ == "__main__":
    main()
