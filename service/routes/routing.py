"""What the routes under /v1 share."""

import difflib
import hashlib
import json
import re
from collections.abc import Callable, Collection, Coroutine, Iterable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.routing import APIRoute

from checkreader.app.inputs.typed import printable
from checkreader.service.routes.access import needs_access
from checkreader.service.store.items import ID_PATTERN, not_found

BINARY = {"type": "string", "format": "binary"}
Offset = Annotated[int, Query(ge=0, le=10**9)]
Limit = Annotated[int, Query(ge=0, le=1000)]
IdempotencyKey = Annotated[str | None, Header(description="A retry with the same one does nothing twice")]


def api_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[tag], dependencies=[needs_access], route_class=WarningRoute)


def id_from(key: str | None) -> str | None:
    """Returns an id that is the same for the same idempotency key."""
    return hashlib.sha256(key.encode()).hexdigest()[:32] if key else None


async def _id(id: str) -> str:
    if not re.fullmatch(ID_PATTERN, id):
        raise not_found("id")
    return id


Id = Annotated[str, Depends(_id)]


_MOST_NAMED, _LONGEST_NAME = 20, 60
_Known = tuple[list[str], list[str], list[str]]  # in the query, in a form, in JSON
_KNOWN: dict[tuple[str, str], _Known] = {}  # by path and method


class WarningRoute(APIRoute):
    """A route that adds to its JSON answer's `warnings`. What it knows is what the OpenAPI document says."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_and_warn(request: Request) -> Response:
            request.state.form_names = []
            response = await handle(request)
            if response.media_type == "application/json" and response.body and (more := await self._warnings(request)):
                answer = json.loads(bytes(response.body))
                response.body = json.dumps(answer | {"warnings": [*answer.get("warnings", ()), *more]}).encode()
                response.headers["content-length"] = str(len(response.body))
            return response

        return handle_and_warn

    async def _warnings(self, request: Request) -> list[str]:
        if (route := (self.path_format, request.method.lower())) not in _KNOWN:
            _KNOWN[route] = _known_to(request.app.openapi(), *route)
        in_query, in_form, in_json = _KNOWN[route]
        warnings = _named(request.query_params, in_query) + _named(request.state.form_names, in_query + in_form)
        return (warnings + _named(await request.json() if in_json else (), in_json))[:_MOST_NAMED]


def _known_to(document: dict[str, Any], path: str, method: str) -> _Known:
    operation = document["paths"][path][method]

    def keys_in(media_type: str) -> list[str]:
        schema = operation.get("requestBody", {}).get("content", {}).get(media_type, {}).get("schema", {})
        if "$ref" in schema:
            schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        return list(schema.get("properties", ()))

    in_query = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    return in_query, keys_in("multipart/form-data"), keys_in("application/json")


def _named(sent: Iterable[str], known: Collection[str]) -> list[str]:
    unknown = [printable(name[:_LONGEST_NAME]) for name in dict.fromkeys(sent) if name not in known]
    return [
        f"The parameter `{name}` is unknown, and was ignored."
        + "".join(f" Did you mean `{near}`?" for near in difflib.get_close_matches(name, known, 1, 0.75))
        for name in unknown[:_MOST_NAMED]
    ]
