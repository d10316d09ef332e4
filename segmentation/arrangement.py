"""How the pieces of text on a page lie to one another. Boxes are rows of left, top, right and bottom."""

import numpy as np

DIRECTIONS = ("left", "right", "above", "below")
_LONGEST_RUN = 12
_SLOPE = 0.015  # by which a row may climb or fall
_MOST_UNLIKE_HEIGHTS = 3.5


def shared_spans(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns how far each of the first boxes overlaps each of the second, across and down. A gap is negative."""
    left, top, right, bottom = first.T[..., None]
    across = np.minimum(right, second[:, 2]) - np.maximum(left, second[:, 0])
    return across, np.minimum(bottom, second[:, 3]) - np.maximum(top, second[:, 1])


def sizes(boxes: np.ndarray) -> np.ndarray:
    """Returns the widths and the heights."""
    return (boxes[:, 2:] - boxes[:, :2]).T


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns the intersection over the union of each of the first boxes with each of the second."""
    across, down = shared_spans(first, second)
    shared = across.clip(0) * down.clip(0)
    return shared / (sizes(first).prod(0)[:, None] + sizes(second).prod(0) - shared)


def runs(boxes: np.ndarray) -> list[list[int]]:
    """Returns each box alone, and each two on one row with those between them, from left to right."""
    _, heights = sizes(boxes)
    level = _on_one_row(boxes) & (np.abs(np.log(heights[:, None] / heights)) < np.log(_MOST_UNLIKE_HEIGHTS))
    order, found = np.argsort(boxes[:, 0] + boxes[:, 2]), []
    for place, first in enumerate(order.tolist()):
        row = order[place + 1 :][level[first, order[place + 1 :]]][: _LONGEST_RUN - 1].tolist()
        found.append([first])
        for count, last in enumerate(row):
            found.append([first, *(other for other in row[:count] if level[last, other]), last])
    return found


def neighbours(boxes: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """Returns each box's nearest in each of DIRECTIONS, and then the nearest that is `marked`. -1 stands for none."""
    across, down = shared_spans(boxes, boxes)
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
    rightwards, downwards, level = x - x[:, None], y - y[:, None], _on_one_row(boxes)
    along = np.maximum(-across, 0) + np.abs(downwards) / 2 + np.abs(rightwards) / 100
    up_or_down = np.maximum(-down, 0) + np.maximum(-across, 0) + np.abs(rightwards) / 20
    sought = (
        (level & (rightwards < 0), along),
        (level & (rightwards > 0), along),
        (~level & (downwards < 0), up_or_down),
        (~level & (downwards > 0), up_or_down),
        (marked & ~np.eye(len(boxes), dtype=np.bool_), np.where(level, along / 3, up_or_down)),
    )
    return np.stack([np.where(may.any(1), np.where(may, far, np.inf).argmin(1), -1) for may, far in sought], 1)


def _on_one_row(boxes: np.ndarray) -> np.ndarray:
    across, down = shared_spans(boxes, boxes)
    _, heights = sizes(boxes)
    return down + _SLOPE * np.maximum(-across, 0).clip(max=30 * heights) > 0.4 * np.minimum(heights[:, None], heights)
