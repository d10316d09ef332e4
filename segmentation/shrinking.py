"""Shrinks a grey image by averaging, as OpenCV's INTER_AREA does. Where the factor is not whole, that is far slower."""

import numpy as np

from checkreader.gtn.kernels import kernel


@kernel
def shrunk(grey: np.ndarray, width: int, height: int) -> np.ndarray:
    """Neither side may grow."""
    (tops, down), (lefts, across) = _shares(grey.shape[0], height), _shares(grey.shape[1], width)
    small, row = np.empty((height, width), np.uint8), np.zeros(grey.shape[1] + across.shape[1], np.float32)
    for y in range(height):
        row[:] = 0
        for tap in range(min(down.shape[1], len(grey) - tops[y])):
            source, share = grey[tops[y] + tap], down[y, tap]
            for x in range(len(source)):
                row[x] += share * np.float32(source[x])
        for x in range(width):
            total = np.float32(0)
            for tap in range(across.shape[1]):
                total += across[x, tap] * row[np.uint32(lefts[x] + tap)]  # unsigned, it needs no check for wrapping
            small[y, x] = np.rint(total)
    return small


@kernel
def _shares(old: int, new: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the first old pixel under each new one, and the share in it of that and the following ones."""
    size = old / new
    firsts, shares = np.empty(new, np.int64), np.empty((new, int(np.ceil(size)) + 1), np.float32)
    for place in range(new):
        start = place * size
        firsts[place] = first = int(start)
        for tap in range(shares.shape[1]):
            shares[place, tap] = max(min(first + tap + 1, start + size) - max(first + tap, start), 0) / size
    return firsts, shares
