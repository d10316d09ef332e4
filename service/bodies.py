"""Limits on a request's body, which hold while it streams."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from checkreader.service.problems import Problem
from checkreader.service.settings import Limits

_UPLOAD_ROUTES = ("/v1/checks", "/v1/ocr", "/back", "/v1/tables/payer_table", "/v1/tables/issued")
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
