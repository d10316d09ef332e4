"""Work on several crops at once. The graph kernels and OpenCV let go of the interpreter's lock."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")
# More would only wait for that lock.
_MOST_THREADS = 4


def in_threads(work: Callable[[T], R], things: Sequence[T]) -> list[R]:
    """On no more threads than torch may use, so one setting limits both."""
    count = min(torch.get_num_threads(), len(things), _MOST_THREADS)
    if count < 2:
        return list(map(work, things))
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, things))
