"""What is observed of each request: metrics for Prometheus, an id and a line in the log."""

import re
import time
from collections import deque
from collections.abc import Iterable
from functools import partial
from http import HTTPMethod
from typing import get_args
from uuid import uuid4

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from checkreader.app.schema.records import Record
from checkreader.service.http.limits import Admission, Load
from checkreader.service.http.logs import log, request_id, tell
from checkreader.service.http.problems import Problem
from checkreader.service.runtime.engine import Engine

_SECONDS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600)
_RECENT_CHECKS = 1000


class Metrics:
    def __init__(self, admission: Admission, engine: Engine) -> None:
        self._registry = registry = CollectorRegistry()
        self.latency = Histogram(
            "checkreader_request_seconds",
            "Time to answer",
            ["method", "route", "status"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._checks = Counter("checkreader_checks", "Checks read", ["status"], registry=registry)
        for status in ("accepted", "referred", "failed"):
            self._checks.labels(status)
        self._recent: deque[bool] = deque(maxlen=_RECENT_CHECKS)
        depth = Gauge("checkreader_queue_depth", "Taken and not yet answered", ["unit"], registry=registry)
        for load in get_args(Load):
            depth.labels(load).set_function(partial(admission.taken.__getitem__, load))
        rate = Gauge("checkreader_accept_rate", f"Share accepted of the last {_RECENT_CHECKS} read", registry=registry)
        rate.set_function(lambda: sum(self._recent) / len(self._recent) if self._recent else float("nan"))
        lost = Gauge("checkreader_workers_lost", "Workers that died or hung, since the start", registry=registry)
        lost.set_function(lambda: pool.readers.losses + pool.decoders.losses if (pool := engine.pool) else 0)

    def count(self, records: Iterable[Record]) -> None:
        for record in records:
            self._checks.labels(record.status).inc()
            if record.status != "failed":
                self._recent.append(record.status == "accepted")

    def text(self) -> bytes:
        return generate_latest(self._registry)


_HEADERS = {
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}
_OWN_FILES_ONLY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_PROBES = ("/healthz", "/readyz", "/metrics")


class Observed:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        offered = Headers(scope=scope).get("x-request-id", "")
        request_id.set(name := offered if re.fullmatch(r"[\w.-]{1,64}", offered, re.ASCII) else uuid4().hex)
        started, status = time.perf_counter(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers.update(_HEADERS | {"x-request-id": name})
                if scope["path"] != "/docs":  # Swagger UI starts from an inline script
                    headers["content-security-policy"] = _OWN_FILES_ONLY
                self._note(scope, status, time.perf_counter() - started)
            await send(message)

        try:
            await self._app(scope, receive, answer)
        except Exception:
            log.exception("internal_error")
            if not status:
                problem = Problem("internal_error", "A fault of ours. The server's log has it under the request id.")
                await problem.response()(scope, receive, answer)

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        """Times and logs a request by its route's template, since the path is the caller's own text."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._metrics.latency.labels(method, route, status).observe(seconds)
        if route not in _PROBES or status != 200:
            tell("request", method=method, route=route, status=status, seconds=round(seconds, 4))
