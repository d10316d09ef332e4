"""Crops of real ink: scanned lines, and numbers put together from one writer's scanned ones."""

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.line import LINE_HEIGHT, quantiles
from checkreader.segmentation.writing import SIZE_OF_FIGURES, normalize_writing
from checkreader.training.material.library import Library
from checkreader.training.material.scans import Scan
from checkreader.training.synth.crops import FieldSample, on_other_paper
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.rng import Rng

_GRAIN = 0.18  # of the paper that the ink was scanned on
_TOP, _BASELINE = 7, 33


def scanned_line(library: Library, rng: Rng) -> FieldSample:
    # Small collections count for more than their size, and large ones for less.
    collections = library.scans.lines
    scan = rng.choice(rng.choices(collections, [len(each) ** 0.7 for each in collections])[0])
    if rng.chance(0.5):
        return _sample(scan.image(), "text", scan.text)
    return _on_a_form(_coverage(normalize_writing(scan.image())), "text", scan.text, library, rng)


def scanned_number(library: Library, rng: Rng) -> FieldSample:
    writer = rng.choices(library.scans.numbers, list(map(len, library.scans.numbers)))[0]
    first = rng.randrange(len(writer))
    nearby = writer[max(first - 20, 0) : first + 20]  # on one page of a register, and so by one hand
    scans = rng.choices(nearby, [len(scan.text) for scan in nearby], k=rng.randint(1, 3))
    parts = [_coverage(normalize_writing(_without_rules(scan.image()), size=SIZE_OF_FIGURES)) for scan in scans]
    text = "".join(scan.text for scan in scans)
    return _on_a_form(_side_by_side(parts, rng.uniform(0, 7), rng), "digits", text, library, rng)


def scanned_digits(library: Library, rng: Rng) -> FieldSample:
    writer, thinning = rng.choice(library.scans.digits), rng.uniform(0.2, 0.75)
    scans = rng.choices(writer, [2.5 if scan.text == "0" else 1 for scan in writer], k=rng.randint(2, 7))
    stretch = rng.log_uniform(0.7, 1.2)
    parts = [_digit(scan, stretch, thinning, rng) for scan in scans]
    text = "".join(scan.text for scan in scans)
    return _on_a_form(_side_by_side(parts, rng.uniform(-3, 6), rng), "digits", text, library, rng)


def _digit(scan: Scan, stretch: float, thinning: float, rng: Rng) -> np.ndarray:
    scale = 1.3 * rng.uniform(0.7 if scan.text == "0" else 0.88, 1.1)
    middle = LINE_HEIGHT / 2
    place = np.array([[scale * stretch, 0, middle - 14 * scale * stretch], [0, scale, middle - 14 * scale]])
    place[1, 2] += rng.gauss(0, 1.2)
    soft = cv2.warpAffine(scan.image() / np.float32(255), place, (LINE_HEIGHT, LINE_HEIGHT), flags=cv2.INTER_CUBIC)
    soft = cv2.GaussianBlur(soft, (0, 0), 0.9)
    # Against the stroke's own depth, so that a thin stroke stays whole.
    return np.clip((soft / cv2.dilate(soft, np.ones((3, 3))).clip(0.3) - thinning) * 3, 0, 1) * (soft > 0.22)


def _without_rules(image: np.ndarray) -> np.ndarray:
    """A register's numbers stand beside the rules of its columns, which would pass for ones."""
    ink = darkness(image)
    inked = cv2.dilate((ink > 0.3 * quantiles(ink, 0.985)[0]).astype(np.uint8), np.ones((1, 3), np.uint8))
    ruled = cv2.dilate((inked.mean(0) > 0.85).astype(np.uint8)[None], np.ones((1, 3), np.uint8))[0] > 0
    return np.where(ruled, np.median(image), image).astype(np.uint8)


def _coverage(line: np.ndarray) -> np.ndarray:
    return np.clip((line - _GRAIN) / (1 - _GRAIN), 0, 1)


def _side_by_side(parts: list[np.ndarray], gap: float, rng: Rng) -> np.ndarray:
    row, right = np.zeros((LINE_HEIGHT, sum(part.shape[1] + 16 for part in parts) + 16), np.float32), 8
    for part in parts:
        inked = np.flatnonzero(part.max(0) >= 0.6 * part.max())
        part = part[:, max(inked[0] - 1, 0) : inked[-1] + 2]
        left = max(right + round(gap + rng.uniform(-2, 2) + 3 * (part.shape[1] < 12)) - 2, 0)
        right = left + part.shape[1]
        row[:, left:right] = np.maximum(row[:, left:right], part)
    return row[:, : right + 8]


def _on_a_form(coverage: np.ndarray, kind: str, text: str, library: Library, rng: Rng) -> FieldSample:
    written = Box(6, _TOP, coverage.shape[1] - 6, _BASELINE if kind == "digits" else _BASELINE - 4)
    return _sample(on_other_paper(coverage, written, library, rng), kind, text)


def _sample(image: np.ndarray, kind: str, text: str) -> FieldSample:
    return FieldSample(image, kind, text, Ink.stroke([(0, 0), (image.shape[1] / len(image), 1)], 0, text))
