"""The lines of text on any page, in reading order."""

from collections.abc import Sequence

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.line import darkness

MOST_LINES = 1500
_LOWEST_LETTER = 5  # in pixels
_SLIMMEST_LETTER = 14  # its height in widths
# In heights of a line:
_WIDEST_GAP = 1.4
_NARROWEST_COLUMN = 9


def find_lines(page: np.ndarray) -> list[Box]:
    """On a straight grey page."""
    ink = (darkness(page) * 255).astype(np.uint8)
    inked = (ink > max(cv2.threshold(ink, 0, 1, cv2.THRESH_OTSU)[0], 40)).astype(np.uint8)
    heights = _blobs(inked)[:, 3]
    if not (heights >= _LOWEST_LETTER).any():
        return []
    usual = _usual(heights[heights >= _LOWEST_LETTER])
    across, down = (
        cv2.morphologyEx(inked, cv2.MORPH_OPEN, np.ones(rule))
        for rule in ((1, round(6 * usual)), (round(5 * usual), 1))
    )
    blobs = _blobs(inked & (1 - cv2.dilate(np.maximum(across, down), np.ones((3, 3)))))
    blobs = blobs[blobs[:, 3] < np.maximum(2 * usual, _SLIMMEST_LETTER * blobs[:, 2])]  # no side of a lone cell
    is_letter = (blobs[:, 3] >= max(0.55 * usual, _LOWEST_LETTER)) & (blobs[:, 3] < 8 * usual)
    lines = _chained(blobs[is_letter], page.shape)
    if len(lines) > 4 * MOST_LINES:
        raise TooComplexError
    boxes = _joined(_with_marks(lines, blobs[blobs[:, 3] < max(0.55 * usual, _LOWEST_LETTER)]))
    if len(boxes) > MOST_LINES:
        raise TooComplexError
    return reading_order([box for box in boxes if not _is_speck(box, inked)])


def _is_speck(box: Box, inked: np.ndarray) -> bool:
    """Whether it is a short blob amid ink, as in a picture. A lone letter has paper around it."""
    left, top, right, bottom = (max(round(edge), 0) for edge in box.grown(3 * box.height, 3 * box.height))
    return box.width < 3 * box.height and inked[top:bottom, left:right].mean().item() > 0.25


def _blobs(inked: np.ndarray) -> np.ndarray:
    """Rows of left, top, width and height."""
    stats = cv2.connectedComponentsWithStats(inked)[2][1:]
    return stats[stats[:, cv2.CC_STAT_AREA] > 1, :4]


def _usual(heights: np.ndarray) -> float:
    """Weighted by height, so that specks do not outvote letters."""
    ordered = np.sort(heights)
    weights = np.minimum(ordered, 4 * np.median(ordered)).cumsum()
    return float(ordered[np.searchsorted(weights, weights[-1] / 2)])


def _chained(letters: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Letters whose middles lie side by side make a line. Rows of left, top, right and bottom."""
    bars = np.zeros(shape, np.uint8)
    for left, top, width, height in letters.tolist():
        reach, inset = round(0.7 * height), int(0.33 * height)
        bars[top + inset : top + height - inset, max(left - reach, 0) : left + width + reach] = 1
    count, numbers = cv2.connectedComponents(bars)
    owners = numbers[letters[:, 1] + letters[:, 3] // 2, letters[:, 0]] - 1
    lines = np.tile([np.inf, np.inf, 0, 0], (count - 1, 1))
    _take_in(lines, owners, letters)
    return lines


def _take_in(lines: np.ndarray, owners: np.ndarray, blobs: np.ndarray) -> None:
    np.minimum.at(lines[:, :2], owners, blobs[:, :2])
    np.maximum.at(lines[:, 2:], owners, blobs[:, :2] + blobs[:, 2:])


def _with_marks(lines: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Points, commas, dashes and quotes widen the line that they lie beside."""
    x, y = (marks[:, :2] + marks[:, 2:] / 2).T
    for line in lines:
        height = line[3] - line[1]
        level = np.flatnonzero((y > line[1] - 0.15 * height) & (y < line[3] + 0.15 * height))
        for _ in range(3):  # as in an ellipsis
            near = level[(x[level] > line[0] - 0.8 * height) & (x[level] < line[2] + 0.6 * height)]
            _take_in(line[None], np.zeros_like(near), marks[near])
    return lines


def _joined(lines: np.ndarray) -> list[Box]:
    """Parts of one row become one line, unless a gutter lies between them."""
    joined = np.zeros((0, 4))
    for line in lines[np.argsort(lines[:, 0])]:
        heights = joined[:, 3] - joined[:, 1]
        shared = np.minimum(joined[:, 3], line[3]) - np.maximum(joined[:, 1], line[1])
        lower, higher = np.minimum(heights, line[3] - line[1]), np.maximum(heights, line[3] - line[1])
        is_mark = np.minimum(joined[:, 2] - joined[:, 0], line[2] - line[0]) < 1.5 * higher  # such as quotes
        beside = (line[0] - joined[:, 2] < _WIDEST_GAP * higher) & (higher < np.where(is_mark, 4, 2.5) * lower)
        fits = np.flatnonzero((shared > 0.6 * lower) & (beside | (line[2] <= joined[:, 2])))
        if len(fits):
            row = joined[fits[0]]
            row[:2], row[2:] = np.minimum(row[:2], line[:2]), np.maximum(row[2:], line[2:])
        else:
            joined = np.vstack([joined, line])
    return [Box(*line) for line in joined.tolist()]


def reading_order(lines: Sequence[Box]) -> list[Box]:
    """Row by row, except that columns of running text are read one after another."""
    blocks: list[list[list[Box]]] = []
    for row in _rows(lines):
        if blocks and len(_columns([*(line for earlier in blocks[-1] for line in earlier), *row])) > 1:
            blocks[-1].append(row)
        else:
            blocks.append([row])
    ordered = []
    for block in blocks:
        columns = _columns([line for row in block for line in row])
        if len(columns) > 1 and all(map(_is_running_text, columns)):
            ordered += [line for column in columns for line in reading_order(column)]
        else:
            ordered += [line for row in block for line in sorted(row)]
    return ordered


def _rows(lines: Sequence[Box]) -> list[list[Box]]:
    rows: list[list[Box]] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        if rows and line.top + 0.4 * line.height < rows[-1][0].bottom:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _columns(lines: Sequence[Box]) -> list[list[Box]]:
    columns: list[list[Box]] = []
    right = -np.inf
    for line in sorted(lines):
        if line.left > right:
            columns.append([])
        columns[-1].append(line)
        right = max(right, line.right)
    return columns


def _is_running_text(column: Sequence[Box]) -> bool:
    return len(column) > 2 and np.median([line.width / line.height for line in column]).item() > _NARROWEST_COLUMN
