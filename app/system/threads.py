"""Work on several things at once. The graph kernels and OpenCV let go of the interpreter's lock."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")
# More would only wait for that lock.
_MOST_THREADS = 4


def in_threads(work: Callable[[T], R], things: Sequence[T]) -> list[R]:
    """Maps `work` over `things` on no more threads than torch may use, so one setting limits both."""
    count = min(torch.get_num_threads(), len(things), _MOST_THREADS)
    if count < 2:
        return list(map(work, things))
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, things))


@contextmanager
def borrowing_cores(cores: int) -> Iterator[None]:
    """Lets torch use so many cores, while other processes leave theirs idle."""
    threads = torch.get_num_threads()
    torch.set_num_threads(max(threads, min(cores, _MOST_THREADS)))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def two_threads() -> Iterator[int]:
    """Shares torch's cores between two Python threads, and yields how many to start. It affects the whole process."""
    cores = torch.get_num_threads()
    threads = min(cores, 2)
    torch.set_num_threads(cores // threads)
    try:
        yield threads
    finally:
        torch.set_num_threads(cores)
