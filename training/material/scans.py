"""Scanned handwriting as pixels, which keep the texture of real pens."""

import csv
import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from checkreader.training.material.mnist import mnist_half
from checkreader.training.material.unipen import is_held_out

# Letters outside the alphabet count as those that they look like.
_LOOK_ALIKES = str.maketrans({"ß": "B", "œ": "oe", "Œ": "Oe", "°": "o", "’": "'", "¬": "-"})
_NUMBER, _TEXT = re.compile(r"\d+([.,]\d+)?"), re.compile(r"[A-Za-z0-9 .,:;'\"()&%/-]{3,64}")
_MOST_REPEATS = 25  # of one text, or the headings and fees of a register would be learned by heart


class Scan(NamedTuple):
    text: str
    image: Callable[[], np.ndarray]


@dataclass(frozen=True)
class Scans:
    lines: list[list[Scan]] = field(default_factory=list)  # by collection
    numbers: list[list[Scan]] = field(default_factory=list)  # by writer
    digits: list[list[Scan]] = field(default_factory=list)  # by writer, as ink on nothing


def scans_in(material: Path, held_out: bool) -> Scans:
    """Returns MNIST's digits, and whatever datasets the folder `ink` has, with the columns `text` and `writer`."""
    lines, numbers, digits = (defaultdict[object, list[Scan]](list) for _ in range(3))
    repeats = defaultdict[str, int](int)
    for table in sorted(material.glob("ink/*/labels.csv")):
        for writer, scan in _listed(table):
            repeats[scan.text] += 1
            if is_held_out(writer) != held_out or repeats[scan.text] > _MOST_REPEATS:
                continue
            if _NUMBER.fullmatch(scan.text):
                numbers[table, writer].append(scan)
            elif _TEXT.fullmatch(scan.text):
                lines[table].append(scan)
    for image, label, number in zip(*mnist_half(material / "mnist", held_out), strict=True):
        digits[number].append(Scan(str(label), image.view))
    return Scans(list(lines.values()), list(numbers.values()), list(digits.values()))


def _listed(table: Path) -> Iterator[tuple[str, Scan]]:
    with table.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            letters = unicodedata.normalize("NFKD", html.unescape(row["text"]).translate(_LOOK_ALIKES))
            text = "".join(each for each in letters if not unicodedata.combining(each))
            yield row["writer"], Scan(" ".join(text.split()), partial(_grey, table.with_name(row["file"])))


def _grey(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("L"))
