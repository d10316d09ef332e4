"""The REST API."""

import secrets
import threading
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from itertools import chain
from typing import Annotated

from fastapi import FastAPI, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.types import Message

from checkreader.app.errors import UsageError
from checkreader.app.fused import fused
from checkreader.app.inputs import Item, items
from checkreader.app.model import Model
from checkreader.app.options import Options
from checkreader.app.reader import rate_warning, read_items
from checkreader.app.records import Record
from checkreader.app.text import MOST_ENTRIES

MAX_BODY_BYTES = 100_000_000
MAX_CHECKS = 500
_CODES = {400: "bad_request", 401: "unauthorized", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}


class Checks(BaseModel):
    checks: list[Record]
    warnings: list[str] = []


class Parameters(BaseModel):
    """Each may be sent in the query or as a part of the form. Lists repeat the parameter."""

    field: str | None = None
    country: str = "auto"
    max_error: float | None = None
    require: list[str] = []
    refer_on: list[str] = []
    allow: list[str] = []
    business_date: str | None = None
    duplex: bool = False
    payees: list[str] = []
    payers: list[str] = []

    def with_form(self, form: FormData) -> "Parameters":
        sent = {
            name: form.getlist(name) if isinstance(value, list) else form[name]
            for name, value in self
            if form.get(name)
        }
        return Parameters.model_validate(sent | self.model_dump(exclude_defaults=True))


def create_app(model: Model, api_key: str | None = None) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="checkreader", docs_url=None, redoc_url=None)
    model, one_at_a_time = fused(model), threading.Lock()

    def read(stream: Iterable[Item], asked: Parameters) -> Checks:
        with one_at_a_time:
            options = Options.of(**asked.model_dump(exclude_defaults=True, exclude={"duplex"}))
            records = list(read_items(model, _at_most(MAX_CHECKS, stream), options, asked.duplex))
        return Checks(checks=records, warnings=list(filter(None, [rate_warning(model, options)])))

    @app.post("/v1/checks")
    async def read_checks(request: Request, asked: Annotated[Parameters, Query()]) -> Checks:
        """Reads the files sent as multipart `file` parts, or the one file that is the body."""
        offered = request.headers.get("authorization", "")
        if api_key and not secrets.compare_digest(offered.encode(), f"Bearer {api_key}".encode()):
            raise HTTPException(401, "Send the API key as `Authorization: Bearer KEY`.", {"WWW-Authenticate": "Bearer"})
        request = _limited(request)
        if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            return await run_in_threadpool(read, items(await request.body()), asked)
        async with request.form(max_files=MAX_CHECKS, max_fields=MOST_ENTRIES) as form:
            uploads = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
            if not uploads or len(uploads) < len(form.getlist("file")):
                raise UsageError("Send each file as a part named `file`, with a file name.")
            stream = chain.from_iterable(items(upload.file.read(), upload.filename) for upload in uploads)
            return await run_in_threadpool(read, stream, asked.with_form(form))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.exception_handler(UsageError)
    async def wrong_call(_: Request, error: UsageError) -> JSONResponse:
        return _problem(HTTPException(400, error.message))

    @app.exception_handler(ValidationError)
    @app.exception_handler(RequestValidationError)
    async def wrong_parameter(_: Request, error: RequestValidationError | ValidationError) -> JSONResponse:
        first = error.errors()[0]
        return _problem(HTTPException(400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}."))

    @app.exception_handler(HTTPException)
    async def refusal(_: Request, error: HTTPException) -> JSONResponse:
        return _problem(error)

    return app


def _at_most(count: int, stream: Iterable[Item]) -> Iterator[Item]:
    for number, item in enumerate(stream):
        if number == count:
            raise HTTPException(413, f"A request may hold at most {count} pages.")
        yield item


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
