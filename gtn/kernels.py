"""Compiled loops, whose code is kept on disk wherever that can be done."""

import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import njit

T = TypeVar("T")


def with_room(fill: Callable[[int], T | None], room: int) -> T:
    """Calls a kernel with ever more room until its result fits. Arrays that may grow would slow its loops by half."""
    while (result := fill(room)) is None:
        room *= 4
    return result


def kernel(function: Callable[..., Any]) -> Any:
    """Returns the function as numba compiles it at its first call. It runs without the global lock."""
    try:
        return njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # numba found no folder that it may write to
        warnings.warn(
            "No folder can be written to keep compiled code in, so every start compiles it again."
            " Set NUMBA_CACHE_DIR to a writable folder.",
            stacklevel=1,  # from this one place, it is shown once
        )
        return njit(nogil=True, error_model="numpy")(function)


@kernel
def put_row(table: np.ndarray, row: int, first: int, second: int, third: int, fourth: int) -> None:
    table[row, 0], table[row, 1], table[row, 2], table[row, 3] = first, second, third, fourth
