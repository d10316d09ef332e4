"""The processes that `torchrun` starts. Without it there is one, and these functions change nothing."""

import datetime
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

T = TypeVar("T")
# The others wait while the first process indexes or measures.
_LONGEST_WAIT = datetime.timedelta(hours=2)


@contextmanager
def joined(on_gpu: bool) -> Iterator[None]:
    if "WORLD_SIZE" not in os.environ or "MASTER_ADDR" not in os.environ:
        yield
        return
    if on_gpu:
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
    distributed.init_process_group("gloo", timeout=_LONGEST_WAIT)
    try:
        yield
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def gathered(value: T) -> list[T]:
    """Every process's value, in the order of their ranks."""
    values: list[Any] = [value] * count()
    if count() > 1:
        distributed.all_gather_object(values, value)
    return values


def summed(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Each tensor's sum over the processes, in one transfer."""
    if count() == 1:
        return list(tensors)
    flat = torch.cat([tensor.flatten().cpu() for tensor in tensors])
    distributed.all_reduce(flat)
    parts = flat.split([tensor.numel() for tensor in tensors])
    return [
        torch.empty_like(tensor).copy_(part.view(tensor.shape)) for tensor, part in zip(tensors, parts, strict=True)
    ]
