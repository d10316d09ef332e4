"""Real scanned MICR lines as outlines, so that the generator can put them on paper like any other ink."""

import csv
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from checkreader.training.material.glyphs import Glyph, Script, trace_outlines

_ENLARGEMENT = 3


def scanned_lines(folder: Path) -> list[Script]:
    """A script per line of a dataset with a `micr` column. There are none if the folder is missing."""
    if not folder.exists():
        return []
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        return [{row["micr"]: [cache(partial(_outline, folder / row["file"]))]} for row in csv.DictReader(file)]


def _outline(path: Path) -> Glyph:
    ink = 255 - np.asarray(Image.open(path).convert("L"))
    ink = np.pad(cv2.resize(ink, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT, interpolation=cv2.INTER_CUBIC), 1)
    top, bottom = np.quantile(np.nonzero(ink > 127)[0], [0.01, 0.99])
    paths = [(outline - (0, bottom)) / (bottom - top) for outline in trace_outlines(ink)]
    return Glyph.from_paths(paths, ink.shape[1] / (bottom - top), filled=True)
