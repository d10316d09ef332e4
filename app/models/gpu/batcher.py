"""One GPU's networks. What any threads ask of them at the same time runs as one batch."""

import logging
import math
import re
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from checkreader.app.models.gpu.proxy import heavy_parts

_PIXELS_PER_BATCH = 800_000  # eight reduced pages, or as many full rows of lines
_BATCHES_BEFORE_GROWING = 200
# cuBLAS and cuDNN allocate past torch's allocator, and their failures come as plain RuntimeErrors.
_OUT_OF_MEMORY = re.compile(r"out of memory|ALLOC(ATION)?_FAILED|CU(BLAS|DNN)_STATUS_NOT_INITIALIZED|find an engine")
log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Order:
    network: str
    inputs: list[np.ndarray]
    output: Future[np.ndarray | None] = field(default_factory=Future)

    @property
    def kind(self) -> object:
        return self.network, self.inputs[0].shape[1:]


class Batcher:
    """A runner. It moves the networks to the device, where they take half precision unless that is a CPU."""

    def __init__(self, networks: nn.Module, device: torch.device) -> None:
        self._device, self._is_cuda = device, device.type == "cuda"
        self._precision = torch.float32 if device.type == "cpu" else torch.float16
        self._methods = {
            name: getattr(network.to(device, self._precision), method)
            for name, network, method in heavy_parts(networks)
        }
        self._waiting: list[_Order] = []
        self._running: list[_Order] = []
        self._lock = threading.Lock()
        # One thread, as cuDNN's plans are kept for each.
        self._thread = ThreadPoolExecutor(1)
        if self._is_cuda and device.index is not None:  # or pinning memory would open the first GPU too
            self._thread.submit(torch.cuda.set_device, device).result()
        self._halvings = self._batches_since = 0
        self._has_warned = False

    def __call__(self, network: str, inputs: list[np.ndarray]) -> np.ndarray | None:
        with self._lock:
            self._waiting.append(order := _Order(network, inputs))
        self._thread.submit(self._run_oldest)
        return order.output.result()

    def wait_for_batch(self) -> None:
        """Returns when the batch that is running is done, and never if the GPU hangs."""
        wait([order.output for order in self._running])

    def _run_oldest(self) -> None:
        """Runs with it whatever of its kind has gathered by now, so a lone order never waits."""
        with self._lock:
            self._running = batch = [order for order in self._waiting if order.kind == self._waiting[0].kind]
            self._waiting = [order for order in self._waiting if order not in batch]
        if not batch:
            return
        try:
            output = self._run_as_fits(batch)
        except Exception as error:
            for order in batch:
                order.output.set_exception(error)
            return
        ends = np.cumsum([len(order.inputs[0]) for order in batch])
        for order, end in zip(batch, ends, strict=True):
            order.output.set_result(None if output is None else output[end - len(order.inputs[0]) : end])

    def _run_as_fits(self, batch: list[_Order]) -> np.ndarray | None:
        """Halves the batches when memory runs out, and doubles them again after a while."""
        pixels = math.prod(batch[0].inputs[0].shape[1:3])
        while True:
            rows = max((_PIXELS_PER_BATCH >> self._halvings) // pixels, 1)
            try:
                output = self._run(batch, rows)
            except RuntimeError as error:
                if not (isinstance(error, torch.OutOfMemoryError) or _OUT_OF_MEMORY.search(str(error))):
                    raise
            else:
                self._batches_since += 1
                if self._halvings and self._batches_since >= _BATCHES_BEFORE_GROWING:
                    self._halvings, self._batches_since = self._halvings - 1, 0
                return output
            torch.cuda.empty_cache()  # out here, since the handler keeps the failed batch's tensors alive
            if rows == 1:
                if not self._has_warned:
                    log.warning("The GPU has too little free memory, so the processors do some of its work.")
                self._has_warned = True
                return None
            self._halvings, self._batches_since = self._halvings + 1, 0

    def _run(self, batch: list[_Order], rows: int) -> np.ndarray:
        staged = (self._staged(parts).split(rows) for parts in zip(*(order.inputs for order in batch), strict=True))
        output = torch.cat([self._forward(batch[0].network, inputs, rows) for inputs in zip(*staged, strict=True)])
        return torch.empty(output.shape, dtype=output.dtype, pin_memory=self._is_cuda).copy_(output).numpy()

    def _staged(self, parts: tuple[np.ndarray, ...]) -> Tensor:
        shape = sum(map(len, parts)), *parts[0].shape[1:]
        staged = torch.empty(shape, dtype=torch.float16, pin_memory=self._is_cuda)
        np.concatenate(parts, out=staged.numpy())
        return staged

    @torch.no_grad()
    def _forward(self, network: str, inputs: tuple[Tensor, ...], rows: int) -> Tensor:
        """Fills the batch up to `rows`. The kernels go by its shape, so a row's rounding would go by its company."""
        filled = [torch.zeros(rows, *each.shape[1:], dtype=self._precision, device=self._device) for each in inputs]
        for whole, each in zip(filled, inputs, strict=True):
            whole[: len(each)].copy_(each, non_blocking=True)
        with torch.backends.cudnn.flags(enabled=True, benchmark=False, deterministic=True, allow_tf32=False):
            output = self._methods[network](*(whole.movedim(-1, 1) for whole in filled))
        return output[: len(inputs[0])].movedim(1, -1).to(self._precision)
