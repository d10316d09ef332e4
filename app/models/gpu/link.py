"""The connections from the readers to the process that holds a GPU. Only processes of one run know their key."""

import logging
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing import AuthenticationError, current_process
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import NoReturn

import numpy as np

from checkreader.app.schema.defaults import MOST_WORKERS
from checkreader.app.schema.errors import trace_of

# Runs the network of that name on arrays with their channels last. None means that no GPU could.
Runner = Callable[[str, list[np.ndarray]], np.ndarray | None]
log = logging.getLogger(__name__)


def address_of(folder: Path, model_name: str, number: int) -> str:
    """It holds the model's hash, since a process that is started anew may find another model in the file."""
    name = f"{model_name.rpartition('-')[2]}-{number}"
    return rf"\\.\pipe\{folder.name}-{name}" if sys.platform == "win32" else str(folder / name)


def answer_at(address: str, run: Runner) -> None:
    """Listens in the background, with a thread for each reader."""
    if sys.platform != "win32":
        Path(address).unlink(missing_ok=True)  # that of a process that was lost
    listener = Listener(address, backlog=MOST_WORKERS, authkey=current_process().authkey)

    def accept() -> NoReturn:
        while True:
            with suppress(EOFError, ConnectionError, AuthenticationError):
                threading.Thread(target=_answer, args=(listener.accept(), run), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def _answer(connection: Connection, run: Runner) -> None:
    try:
        with connection, suppress(EOFError, OSError):
            while True:
                connection.send(run(*connection.recv()))
    except Exception as error:  # after most faults CUDA is of no more use to a process, so a new one has to take over
        log.error("The GPU failed\n%s", trace_of(error))
        os._exit(1)


class RemoteGpus:
    """A runner that asks the GPUs' processes in turn, and passes over those that are gone."""

    def __init__(self, addresses: Sequence[str]) -> None:
        self._addresses, self._lock = deque(addresses), threading.Lock()
        self._addresses.rotate(os.getpid())
        self._open: dict[str, Connection] = {}

    def __call__(self, network: str, inputs: list[np.ndarray]) -> np.ndarray | None:
        with self._lock:
            for _ in range(len(self._addresses)):
                self._addresses.rotate()
                with suppress(EOFError, OSError):
                    return self._ask(self._addresses[0], network, inputs)
        return None

    def _ask(self, address: str, *question: object) -> np.ndarray | None:
        connection = self._open.pop(address, None) or Client(address, authkey=current_process().authkey)
        connection.send(question)
        answer = connection.recv()
        self._open[address] = connection  # one that has failed is not put back
        return answer
