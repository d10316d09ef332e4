"""The readers on this machine, and the one process for each of its GPUs that they all feed."""

import logging
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from checkreader.app.batch.workers.job import GpuJob, Job, JobSettings
from checkreader.app.batch.workers.pool import Worker, WorkerLostError, WorkerPool
from checkreader.app.schema.errors import CheckReaderError
from checkreader.app.system.cores import core_count

_SECONDS_FOR_A_GPU = 30  # under a page's, so that a GPU that hangs is ended before the readers that wait for it
log = logging.getLogger(__name__)


def threads_for_each(readers: int) -> int:
    return max(core_count() // readers, 1)


class LocalReaders(WorkerPool):
    def __init__(self, settings: JobSettings, size: int, new_worker: Callable[[Callable[[], object]], Worker]) -> None:
        self._settings, self._host = settings, new_worker
        self._sockets = Path(tempfile.gettempdir(), f"checkreader-gpu-{secrets.token_hex(4)}")
        self._gpus: list[WorkerPool] = []
        job = partial(Job, settings, threads_for_each(size), core_count(), self._sockets)
        super().__init__(partial(new_worker, job), size)

    def start_gpus(self, devices: Sequence[str]) -> None:
        """Waits for their processes, and raises what keeps one from starting. Only a reader can tell the devices."""
        self._sockets.mkdir(0o700)
        for number, device in enumerate(devices):
            job = partial(GpuJob, self._settings, device, self._sockets, number)
            self._gpus.append(WorkerPool(partial(self._host, job), 1))
        for gpu in self._gpus:
            gpu.call_with_retry("watch", 0, seconds=_SECONDS_FOR_A_GPU)
            threading.Thread(target=self._watch, args=(gpu,), daemon=True).start()

    def close(self) -> None:
        super().close()
        for gpu in self._gpus:
            gpu.close()
        shutil.rmtree(self._sockets, ignore_errors=True)

    def _watch(self, gpu: WorkerPool) -> None:
        """Keeps a call under way, by which the pool replaces a process that dies or hangs."""
        with suppress(CheckReaderError):
            while not self._closed:
                try:
                    gpu.call("watch", 1, seconds=_SECONDS_FOR_A_GPU)
                except WorkerLostError:
                    if not self._closed:
                        self.losses += 1
                        log.warning("A GPU's process was lost. Reading goes on without it while another starts.")
        if not self._closed:
            log.error("A GPU's process cannot be started again. Reading goes on without it.")
