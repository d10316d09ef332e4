"""MNIST digits as pen strokes, so that any pen can draw them."""

import gzip
from collections import defaultdict
from functools import cache, lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from checkreader.gtn.kernels import kernel
from checkreader.training.material.glyphs import Glyph, Script, seat_strokes

_ENLARGED = 84


def read_idx(path: Path) -> np.ndarray:
    data = gzip.decompress(path.read_bytes())
    dimensions = data[3]
    shape = np.frombuffer(data, ">i4", dimensions, offset=4)
    return np.frombuffer(data, {0x08: "u1", 0x0C: ">i4"}[data[2]], offset=4 + 4 * dimensions).reshape(shape)


@lru_cache(1)
def mnist_half(folder: Path, held_out: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns images, labels and writers. MNIST's test half has writers of its own, and is the held-out part."""
    half = "t10k" if held_out else "train"
    images = read_idx(folder / f"{half}-images-idx3-ubyte.gz")
    labels = read_idx(folder / f"{half}-labels-idx1-ubyte.gz")
    return images, labels, np.load(folder / "writers.npz")[half]


def mnist_scripts(folder: Path, held_out: bool) -> list[Script]:
    """Returns one script per writer."""
    images, labels, writers = mnist_half(folder, held_out)
    glyph = cache(lambda index: _strokes(images[index], str(labels[index])))
    scripts: dict[int, Script] = defaultdict(dict)
    for index, (writer, label) in enumerate(zip(writers.tolist(), labels.tolist(), strict=True)):
        scripts[writer].setdefault(str(label), []).append(partial(glyph, index))
    return list(scripts.values())


def _strokes(image: np.ndarray, digit: str) -> Glyph:
    large = cv2.resize(image, (_ENLARGED, _ENLARGED), interpolation=cv2.INTER_CUBIC)
    # A high threshold keeps the loops of a thick pen open; a thin pen needs a low one to stay whole.
    threshold = 190 if image.mean() > 36 else 120 if image.mean() > 22 else 70
    ink = np.pad(large > threshold, 1).astype(np.uint8)
    skeleton = _thin(ink.copy())
    if digit in "2689":  # a loop that the pen filled in would thin to a line, so its middle is opened first
        depth = cv2.distanceTransform(ink, cv2.DIST_L2, 5)
        skeleton = _thin(ink & (depth < 1.55 * np.median(depth[skeleton > 0])))
    contours, _ = cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    paths = []
    for contour in contours:
        path = contour[:, 0].astype(np.float32)
        path = np.mean([np.roll(path, shift, axis=0) for shift in range(-3, 4)], axis=0)[::3]
        paths.append(np.concatenate([path, path[:1]]))
    return seat_strokes(paths, digit)


@kernel
def _thin(ink: np.ndarray) -> np.ndarray:
    """Zhang and Suen's thinning, in place."""
    changed = True
    while changed:
        changed = False
        for side in range(2):
            before = ink.copy()
            for y in range(1, ink.shape[0] - 1):
                for x in range(1, ink.shape[1] - 1):
                    if not before[y, x]:
                        continue
                    n, e, s, w = before[y - 1, x], before[y, x + 1], before[y + 1, x], before[y, x - 1]
                    ring = (
                        n, before[y - 1, x + 1], e, before[y + 1, x + 1],
                        s, before[y + 1, x - 1], w, before[y - 1, x - 1],
                    )  # fmt: skip
                    neighbours = rises = 0
                    for i in range(8):
                        neighbours += int(ring[i] > 0)
                        rises += int(ring[i] < ring[(i + 1) % 8])
                    facing = (e and s and (n or w)) if side == 0 else (n and w and (e or s))
                    if 3 <= neighbours <= 6 and rises == 1 and not facing:
                        ink[y, x] = 0
                        changed = True
    return ink
