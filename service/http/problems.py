"""Errors as RFC 9457 problem details, with the same codes as in a record."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from checkreader.app.schema.errors import CheckReaderError
from checkreader.service.http.logs import log, request_id

MEDIA_TYPE = "application/problem+json"
_CALLER_LEFT = 499  # it is only ever seen in the log
_STATUSES = {
    400: ("bad_request", "empty_file"),
    401: ("unauthorized",),
    403: ("forbidden",),
    404: ("not_found",),
    405: ("method_not_allowed",),
    408: ("body_stalled",),
    409: ("conflict", "duplicate", "last_copy", "closed", "sent", "unfit_for_deposit"),
    413: ("too_large",),
    415: ("unsupported_format", "missing_extra"),
    429: ("too_many_attempts",),
    500: ("internal_error",),
    503: ("busy", "not_ready", "no_workers", "gpu_lost", "store_unavailable", "disk_full", "out_of_memory"),
    504: ("timed_out",),
}
_STATUS_OF = {code: status for status, codes in _STATUSES.items() for code in codes}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}, 503: {"Retry-After": "5"}}


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    request_id: str | None


_SCHEMA = {"$ref": f"#/components/schemas/{ProblemDetails.__name__}"}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    statuses: {"description": "A problem", "content": {MEDIA_TYPE: {"schema": _SCHEMA}}} for statuses in ("4XX", "5XX")
}


class Problem(HTTPException):
    """FastAPI lets only an HTTPException pass unchanged while it reads a body."""

    def __init__(self, code: str, detail: str, headers: Mapping[str, str] | None = None) -> None:
        status = _STATUS_OF.get(code, 422)  # the rest are kinds of unreadable file
        super().__init__(status, detail, {**_HEADERS.get(status, {}), **(headers or {})})
        self.code = code

    def response(self) -> Response:
        title, status = HTTPStatus(self.status_code).phrase, self.status_code
        told = ProblemDetails(
            title=title, status=status, detail=self.detail, code=self.code, request_id=request_id.get()
        )
        return Response(json.dumps(dict(told)), status, self.headers, MEDIA_TYPE)


def answer_with_problems(app: FastAPI) -> None:
    describe = app.openapi

    def describe_with_problems() -> dict[str, Any]:
        """FastAPI would list a model's schema only under application/json."""
        (document := describe())["components"]["schemas"][ProblemDetails.__name__] = ProblemDetails.model_json_schema()
        return document

    app.openapi = describe_with_problems  # type: ignore[method-assign]

    @app.exception_handler(CheckReaderError)
    async def ours(_: Request, error: CheckReaderError) -> Response:
        if (problem := Problem(error.code, error.message)).status_code >= 500:
            log.error(error.code, exc_info=error.__cause__)
        return problem.response()

    @app.exception_handler(RequestValidationError)
    async def wrong_parameter(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        return Problem("bad_request", f"{'.'.join(map(str, first['loc']))}: {cause}.").response()

    @app.exception_handler(HTTPException)
    async def refusal(_: Request, error: HTTPException) -> Response:
        code = _STATUSES.get(error.status_code, _STATUSES[400])[0]
        return (error if isinstance(error, Problem) else Problem(code, error.detail, error.headers)).response()

    @app.exception_handler(ClientDisconnect)
    async def caller_left(*_: object) -> Response:
        return Response(status_code=_CALLER_LEFT)
