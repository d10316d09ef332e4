"""What the server takes on: a bounded queue of requests, and bodies of a limited size."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from checkreader.app.matching.tables import KINDS
from checkreader.service.http.problems import Problem
from checkreader.service.runtime.settings import Limits

Load = Literal["requests", "pages", "bytes"]
_PAGES_A_SECOND, _LONGEST_WAIT = 20, 30  # a retry need not wait until the queue is empty
_SHARE_FOR_LARGE = 0.9  # of the bytes; the rest stays free for small uploads


class Admission:
    """The room that is left in the queue. Only the event loop may call it."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self.taken = limits, Counter[Load]()
        self._most = {"requests": limits.queued_requests, "pages": limits.queued_pages, "bytes": limits.queued_bytes}
        self._line, self._freed = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def ticket(self, declared_bytes: int) -> AsyncIterator["Ticket"]:
        ticket = Ticket(self)
        try:
            self.check("pages", 1)
            ticket.take("requests", 1)
            await ticket.expect(declared_bytes)
            yield ticket
        finally:
            self.taken.subtract(ticket.taken)
            self._freed.set()

    def check(self, load: Load, amount: int) -> None:
        if self.taken[load] + amount > self._most[load]:
            raise self._busy(load)

    async def turn_for(self, size: int) -> None:
        """Waits, behind those that came earlier, until a large upload fits whole."""
        self._freed.set()  # the caller has given back what it had
        room = max(_SHARE_FOR_LARGE * self.limits.queued_bytes, size)
        try:
            async with asyncio.timeout(self.limits.request_seconds), self._line:
                while self.taken["bytes"] + size > room:
                    self._freed.clear()
                    await self._freed.wait()
        except TimeoutError:
            raise self._busy("bytes") from None

    def _busy(self, load: Load) -> Problem:
        wait = min(math.ceil((self.taken["pages"] + 1) / _PAGES_A_SECOND), _LONGEST_WAIT)
        return Problem("busy", f"The queue has no room for more {load}. Try again.", {"Retry-After": str(wait)})


class Ticket:
    """One request's part of the queue.

    A small body takes room as it comes, so that a promise of bytes blocks nobody. A large one takes all of its room
    first, or several would fill the queue together and all be refused halfway.
    """

    def __init__(self, admission: Admission) -> None:
        self._admission, self._received = admission, 0
        self.taken: Counter[Load] = Counter()

    def take(self, load: Load, amount: int) -> None:
        self._admission.check(load, amount)
        self.taken[load] += amount
        self._admission.taken[load] += amount

    async def expect(self, size: int) -> None:
        if size <= self._admission.limits.large_bytes:
            return self._admission.check("bytes", size)
        # What it has goes back while it waits, or the waiting ones could keep each other out for good.
        self.take("bytes", -self.taken["bytes"])
        await self._admission.turn_for(size)
        return self.take("bytes", size)

    async def receive(self, size: int) -> None:
        limits = self._admission.limits
        self._received += size
        if self._received > max(self.taken["bytes"], limits.large_bytes):  # it did not declare its length
            await self.expect(limits.body_bytes)
        self.take("bytes", max(self._received - self.taken["bytes"], 0))


_UPLOAD_ROUTES = ("/v1/checks", "/v1/ocr", "/back", *(f"/v1/tables/{option}" for option in KINDS))
_SECONDS_TO_DRAIN = 10


class LimitedBodies:
    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits = app, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        most = self._limits.body_bytes if scope["path"].endswith(_UPLOAD_ROUTES) else self._limits.json_bytes
        exchange = _Exchange(Headers(scope=scope), receive, send, most, self._limits.silent_seconds)
        return await self._app(scope, exchange.receive, exchange.send)


class _Exchange:
    def __init__(self, headers: Headers, receive: Receive, send: Send, most: int, silent_seconds: float) -> None:
        self._receive, self._send, self._most, self._silent_seconds = receive, send, most, silent_seconds
        self._declared, self._received = int(headers.get("content-length", 0)), 0
        self._is_sending = self._declared > 0 or "transfer-encoding" in headers

    async def receive(self) -> Message:
        self._check(self._declared)
        try:
            async with asyncio.timeout(self._silent_seconds if self._is_sending else None):
                message = await self._next()
        except TimeoutError:
            raise Problem("body_stalled", f"Nothing of the body came for {self._silent_seconds:g} seconds.") from None
        self._received += len(message.get("body", b""))
        self._check(self._received)
        return message

    async def send(self, message: Message) -> None:
        if self._is_sending and message["type"] == "http.response.start":
            MutableHeaders(scope=message)["connection"] = "close"
        elif self._is_sending and not message.get("more_body"):
            # Most clients read no answer until they have sent everything, and would see only a broken connection.
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_DRAIN):
                    while self._is_sending:
                        await self._next()
            message = {"type": "http.response.body"}
        await self._send(message)

    async def _next(self) -> Message:
        message = await self._receive()
        self._is_sending = message.get("more_body", False)
        return message

    def _check(self, size: int) -> None:
        if size > self._most:
            most = f"{self._most / 10**6:g} MB" if self._most >= 10**6 else f"{self._most:,} bytes"
            raise Problem("too_large", f"The body is larger than {most}.")
