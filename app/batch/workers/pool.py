"""Workers that are replaced when they die or hang."""

import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from checkreader.app.schema.errors import CheckReaderError, GpuLostError, InputError

# A worker may die by no fault of its page, and the next may have died with it. A hang counts twice.
_MOST_ATTEMPTS = 3
_RESTARTS_FOR_A_GPU, _CALLS_THAT_CLEAR_IT = 2, 200  # for each worker


class WorkerLostError(InputError):
    """The worker died or hung, and is of no more use."""

    @classmethod
    def died(cls) -> "WorkerLostError":
        return cls("worker_died", "The process that was reading it died, perhaps for lack of memory.")

    @classmethod
    def hung(cls, seconds: float) -> "WorkerLostError":
        return cls("timed_out", f"Reading it took more than {seconds:g} seconds.")


class Worker(ABC):
    """An object in another process. Both methods raise WorkerLostError, or what the object raises."""

    @abstractmethod
    def start(self) -> None:
        """Returns when the object is made."""

    @abstractmethod
    def call(self, method: str, arguments: tuple[Any, ...], seconds: float) -> Any: ...

    @abstractmethod
    def stop(self) -> None:
        """Ends the process at once. Any thread may call it."""


class WorkerPool:
    """Workers that start in the background. Any thread may call, and the first that is free takes the call."""

    def __init__(self, new_worker: Callable[[], Worker], size: int) -> None:
        self.size = self.losses = 0
        self._alive = 0  # workers that run or may yet start
        self._gpu_losses = self._calls_since = 0
        self._new_worker = new_worker
        self._idle: queue.SimpleQueue[Worker | Exception] = queue.SimpleQueue()
        self._workers: set[Worker] = set()
        self._lock, self._closed = threading.Lock(), False
        self.grow_to(size)

    @property
    def is_gone(self) -> bool:
        """Whether no worker is left, and none could be started."""
        return not self._alive

    def grow_to(self, size: int) -> None:
        more = max(size - self.size, 0)
        with self._lock:
            self.size, self._alive = self.size + more, self._alive + more
        for _ in range(more):
            self._start_in_background()

    def call(self, method: str, *arguments: Any, seconds: float) -> Any:
        """A lost GPU is no fault of the call, which goes to the next worker. Raises GpuLostError if none is left."""
        while not isinstance(worker := self._idle.get(), Exception):
            try:
                return self._call(worker, method, arguments, seconds)
            except GpuLostError as error:
                self._after_loss_of_gpu(error)
        self._idle.put(worker)
        raise worker

    def call_with_retry(self, method: str, *arguments: Any, seconds: float) -> Any:
        """Calls again when a worker is lost, and raises WorkerLostError only if the call itself is to blame."""
        attempts = 0
        while True:
            try:
                return self.call(method, *arguments, seconds=seconds)
            except WorkerLostError as error:
                attempts += 1 + (error.code == "timed_out")
                if attempts >= _MOST_ATTEMPTS:
                    raise

    def close(self) -> None:
        with self._lock:
            self._closed, workers = True, list(self._workers)
        self._idle.put(CheckReaderError("no_workers", "The run has ended."))
        for worker in workers:
            self._stop_worker(worker)

    def _call(self, worker: Worker, method: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        lost = False
        try:
            return worker.call(method, arguments, seconds)
        except (WorkerLostError, GpuLostError) as error:
            lost = True
            self.losses += 1
            self._stop_worker(worker)
            if isinstance(error, WorkerLostError):
                self._start_in_background()
            raise
        finally:
            if not lost:
                self._calls_since += 1
                self._idle.put(worker)

    def _after_loss_of_gpu(self, error: GpuLostError) -> None:
        with self._lock:
            earlier = self._gpu_losses if self._calls_since < _CALLS_THAT_CLEAR_IT * self.size else 0
            self._gpu_losses, self._calls_since = earlier + 1, 0
        if earlier < _RESTARTS_FOR_A_GPU * self.size:
            self._start_in_background()
        else:
            self._give_up_one(error)

    def _start_in_background(self) -> None:
        threading.Thread(target=self._start_worker, daemon=True).start()

    def _start_worker(self) -> None:
        failure: Exception = CheckReaderError("no_workers", "No worker could be started. Is there enough memory?")
        for _ in range(_MOST_ATTEMPTS):
            try:
                with self._lock:
                    if self._closed:
                        return
                    self._workers.add(worker := self._new_worker())
                worker.start()
                self._idle.put(worker)
                return
            except WorkerLostError:
                self._stop_worker(worker)
            except Exception as error:  # such as a wrong option, which the callers have to hear of
                failure = error
                break
        self._give_up_one(failure)

    def _give_up_one(self, failure: Exception) -> None:
        with self._lock:
            self._alive -= 1
            if not self._alive:
                self._idle.put(failure)

    def _stop_worker(self, worker: Worker) -> None:
        with self._lock:
            if worker in self._workers:
                self._workers.remove(worker)
                worker.stop()
