"""The REST API."""

import secrets
import threading
from collections.abc import Iterable
from http import HTTPStatus
from itertools import chain, islice

from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.types import Message

from checkreader.app.errors import UsageError
from checkreader.app.fields import FieldKind, field_kind
from checkreader.app.inputs import Item, items
from checkreader.app.model import Model
from checkreader.app.reader import read_items
from checkreader.app.records import Record

MAX_BODY_BYTES = 100_000_000
MAX_CHECKS = 500
_CODES = {400: "bad_request", 401: "unauthorized", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}


class Checks(BaseModel):
    checks: list[Record]


def create_app(model: Model, api_key: str | None = None) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="checkreader", docs_url=None, redoc_url=None)
    one_at_a_time = threading.Lock()

    def read(stream: Iterable[Item], kind: FieldKind | None) -> Checks:
        with one_at_a_time:
            records = list(read_items(model, islice(stream, MAX_CHECKS + 1), kind))
        if len(records) > MAX_CHECKS:
            raise HTTPException(413, f"A request may hold at most {MAX_CHECKS} checks.")
        return Checks(checks=records)

    @app.post("/v1/checks")
    async def read_checks(request: Request, field: str | None = None) -> Checks:
        """Reads the files sent as multipart `file` parts, or the one file that is the body."""
        offered = request.headers.get("authorization", "")
        if api_key and not secrets.compare_digest(offered.encode(), f"Bearer {api_key}".encode()):
            raise HTTPException(401, "Send the API key as `Authorization: Bearer KEY`.", {"WWW-Authenticate": "Bearer"})
        request = _limited(request)
        if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            return await run_in_threadpool(read, items(await request.body()), field_kind(field))
        async with request.form(max_files=MAX_CHECKS) as form:
            uploads = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
            if not uploads or len(uploads) < len(form.getlist("file")):
                raise UsageError("Send each file as a part named `file`, with a file name.")
            stream = chain.from_iterable(items(upload.file.read(), upload.filename) for upload in uploads)
            return await run_in_threadpool(read, stream, field_kind(field or str(form.get("field", "")) or None))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.exception_handler(UsageError)
    async def wrong_call(_: Request, error: UsageError) -> JSONResponse:
        return _problem(HTTPException(400, error.message))

    @app.exception_handler(HTTPException)
    async def refusal(_: Request, error: HTTPException) -> JSONResponse:
        return _problem(error)

    return app


def _limited(request: Request) -> Request:
    """The same request, refused as soon as its body is known to pass the limit."""
    refusal = HTTPException(413, f"The body is larger than {MAX_BODY_BYTES // 10**6} MB.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise refusal
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > MAX_BODY_BYTES:
            raise refusal
        return message

    return Request(request.scope, receive)


def _problem(error: HTTPException) -> JSONResponse:
    """Problem details as in RFC 9457."""
    status = error.status_code
    details = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": error.detail}
    details["code"] = _CODES.get(status, "bad_request")
    return JSONResponse(details, status, error.headers, media_type="application/problem+json")
