"""Whatever goes wrong with one picture costs only that picture."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from checkreader.app.inputs import Item
from checkreader.app.schema.errors import GpuLostError, InputError, internal_error

_OF_A_GPU = re.compile("CUDA|cuDNN")  # the faults of cuBLAS and cuDNN have no class of their own


@contextmanager
def failures_as_input_errors() -> Iterator[list[InputError]]:
    """Yields a list, which gets the error that ends the block."""
    failures: list[InputError] = []
    try:
        yield failures
    except InputError as error:
        failures.append(error)
    except (MemoryError, torch.OutOfMemoryError):
        failures.append(InputError("out_of_memory", "There is too little free memory to read it."))
    except Exception as error:
        if isinstance(error, torch.AcceleratorError) or (
            isinstance(error, RuntimeError) and _OF_A_GPU.match(str(error))
        ):
            raise GpuLostError from error
        failures.append(internal_error(error))


def pixels_in(item: Item) -> np.ndarray:
    """Raises the InputError of an item that could not be decoded."""
    if isinstance(item.content, InputError):
        raise item.content
    return item.content
