"""Logs as one JSON object a line. They hold no query, file name or error message, as those may name an account."""

import json
import logging
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime

from checkreader.app.schema.errors import trace_of

log = logging.getLogger("checkreader.service")
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class _AsJson(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info and record.exc_info[1]
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "request_id": request_id.get(),
            "trace": trace_of(error) if error else None,
            **getattr(record, "facts", {}),
        }
        return json.dumps({key: value for key, value in entry.items() if value is not None})


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_AsJson())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("python_multipart").disabled = True  # it quotes the body
    log.setLevel(logging.INFO)


def tell(message: str, **facts: object) -> None:
    log.info(message, extra={"facts": facts})


def logging_as_json(make: Callable[[], object]) -> object:
    """Makes what a worker hosts, once its log is JSON too: it writes to the same stream."""
    log_as_json()
    return make()
