"""One family of errors, each with a stable code and a message that names the cause."""

import logging
import traceback
from collections.abc import Iterable

log = logging.getLogger(__name__)


class CheckReaderError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class InputError(CheckReaderError):
    """One input cannot be read. It becomes a failed record, and the rest of the batch goes on."""


class GpuLostError(CheckReaderError):
    """After most of its faults a GPU is of no more use to a process, so a new one has to take over."""

    def __init__(self) -> None:
        super().__init__("gpu_lost", "The GPU keeps failing. Check it with nvidia-smi, or pass --device cpu.")
        self.args = ()


class UsageError(CheckReaderError):
    """The call itself is wrong."""

    def __init__(self, message: str) -> None:
        super().__init__("bad_request", message)
        self.args = (message,)  # from which it is made again when it comes from a worker


class UnfitError(CheckReaderError):
    """Some items cannot go into a deposit's file, so none is written."""

    def __init__(self, lines: Iterable[object]) -> None:
        message = "No file is written, because of these:" + "".join(f"\n  {line}" for line in lines)
        super().__init__("unfit_for_deposit", message)


def trace_of(error: BaseException) -> str:
    """Returns a traceback for logs, without the error's message, which may quote an account number."""
    return "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])


def internal_error(fault: Exception) -> InputError:
    """Logs a fault that one image set off, which must cost only that image."""
    log.error("Reading an image failed\n%s", trace_of(fault))
    return InputError("internal_error", f"Reading failed with {type(fault).__name__}.")
