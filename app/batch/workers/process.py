"""A worker on this machine."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from checkreader.app.batch.workers.pool import Worker, WorkerLostError
from checkreader.app.schema.errors import CheckReaderError

_SECONDS_TO_START = 600  # the first start after an install compiles the kernels


class Process(Worker):
    def __init__(self, make: Callable[[], object] | None, prepare: Callable[[], object] | None = None) -> None:
        """It runs `prepare` at once, and `make` when it is started."""
        context = multiprocessing.get_context("spawn")  # a fork would inherit locks that other threads hold
        self.make = make
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, prepare), daemon=True)
        self._process.start()
        theirs.close()

    def start(self) -> None:
        self._ask(self.make, _SECONDS_TO_START)

    def call(self, method: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        return self._ask((method, arguments), seconds)

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    def _ask(self, question: object, seconds: float) -> Any:
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            self._process.kill()

        # Sending to a process that hangs would hang too, so the deadline is kept from outside.
        watchdog = threading.Timer(seconds, give_up)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._pipe.send(question)
            answer = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise WorkerLostError.hung(seconds) if overdue.is_set() else WorkerLostError.died() from error
        finally:
            watchdog.cancel()
        if isinstance(answer, CheckReaderError):
            raise answer
        return answer


class HeadStart:
    """Makes processes. With `prepare`, the first is under way before anyone knows what it will host."""

    def __init__(self, prepare: Callable[[], object] | None = None) -> None:
        self._early = [Process(None, prepare)] if prepare else []

    def __call__(self, make: Callable[[], object]) -> Worker:
        if not self._early:
            return Process(make)
        (process := self._early.pop()).make = make
        return process

    def close(self) -> None:
        while self._early:
            self._early.pop().stop()


def _serve(pipe: Connection, prepare: Callable[[], object] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent decides
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Threads that spin while they wait take the cores from other workers: on a busy machine, ten times the work's time.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # imports leave little garbage, and looking for it takes a fifth of the start
    if prepare:
        prepare()
    hosted = None
    try:
        while True:
            question = pipe.recv()
            try:
                if hosted is None:
                    hosted, answer = question(), None
                    gc.freeze()  # or every full collection would walk through all of torch and numba
                    gc.enable()
                else:
                    answer = getattr(hosted, question[0])(*question[1])
            except CheckReaderError as error:
                answer = error
            pipe.send(answer)
    except (EOFError, ConnectionError):
        return


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
