"""Workers on a Ray cluster. Pixels and the model are sent to them, so its machines need no shared disk."""

import logging
import math
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import ray
from ray.exceptions import GetTimeoutError, RayError

from checkreader.app.batch.workers.pool import Worker, WorkerLostError, WorkerPool
from checkreader.app.schema.defaults import Device
from checkreader.app.schema.errors import CheckReaderError, UsageError

_PARTS_OF_A_GPU = 10_000  # the finest that Ray counts
_SECONDS_TO_START = 600  # a busy cluster may have no processor free for a while
_SECONDS_TO_ANSWER = 10  # Ray itself would try a wrong address for many minutes


class _Host:
    """The actor that holds a worker's object. It returns errors, as Ray would wrap them."""

    def make(self, make: Callable[[], object]) -> CheckReaderError | None:
        try:
            self._hosted = make()
        except CheckReaderError as error:
            return error
        return None

    def call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        try:
            return getattr(self._hosted, method)(*arguments)
        except CheckReaderError as error:
            return error


class _Actor(Worker):
    def __init__(self, make: "ray.ObjectRef[Any]", gpus: float) -> None:
        self._make = make
        self._actor: Any = ray.remote(num_cpus=1, num_gpus=gpus, scheduling_strategy="SPREAD")(_Host).remote()

    def start(self) -> None:
        self._wait(self._actor.make.remote(self._make), _SECONDS_TO_START)

    def call(self, method: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        return self._wait(self._actor.call.remote(method, arguments), seconds)

    def stop(self) -> None:
        ray.kill(self._actor)

    def _wait(self, answer: "ray.ObjectRef[Any]", seconds: float) -> Any:
        try:
            result = ray.get(answer, timeout=seconds)
        except GetTimeoutError as error:
            raise WorkerLostError.hung(seconds) from error
        except RayError as error:
            raise WorkerLostError.died() from error
        if isinstance(result, CheckReaderError):
            raise result
        return result


def shares_of(nodes: list[dict[str, float]], workers: int | None, most: int, device: Device) -> tuple[int, float]:
    """Returns how many workers to start on nodes with these resources, and each one's share of a GPU.

    Ray puts a worker with a share only on a node with a GPU, and fills one GPU before it takes the next.
    """
    with_gpus = [(int(each.get("CPU", 0)), int(each["GPU"])) for each in nodes if each.get("GPU") and each.get("CPU")]
    if device == "cpu" or not with_gpus:
        return min(workers or max(int(sum(each.get("CPU", 0) for each in nodes)), 1), most), 0
    size = min(workers or most, most, sum(cpus for cpus, _ in with_gpus))
    on_each = next(n for n in count(1) if sum(min(cpus, n * gpus) for cpus, gpus in with_gpus) >= size)
    return size, math.floor(_PARTS_OF_A_GPU / on_each) / _PARTS_OF_A_GPU


@contextmanager
def cluster_pool(
    address: str, make: Callable[[], object], workers: int | None, most: int, device: Device
) -> Iterator[WorkerPool]:
    """Yields a pool with, by default, as many workers as the cluster has room for."""
    try:
        if (place := urlsplit(address if "//" in address else f"//{address}")).port:
            socket.create_connection((place.hostname, place.port), _SECONDS_TO_ANSWER).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise UsageError(f"The Ray cluster at {address} cannot be joined: {error}") from error
    try:
        size, share = shares_of([node["Resources"] for node in ray.nodes() if node["Alive"]], workers, most, device)
        sent = ray.put(make)
        with closing(WorkerPool(lambda: _Actor(sent, share), size)) as pool:
            yield pool
    finally:
        ray.shutdown()
