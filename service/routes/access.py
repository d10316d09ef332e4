"""Who may call: programs with the API key, and people who have signed in to the pages."""

import ipaddress
import threading
from typing import Annotated, Literal, NamedTuple
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from checkreader.app.inputs.typed import printable
from checkreader.service.http.problems import Problem
from checkreader.service.runtime.context import Parts, Server
from checkreader.service.runtime.credentials import is_same, matches
from checkreader.service.store import sign_ins
from checkreader.service.store.batches import maker_of
from checkreader.service.store.items import not_found

PROGRAM = "api"  # the name under which a program's changes are recorded
_COOKIE = "checkreader_sign_in"
_SAFE_METHODS = ("GET", "HEAD")
_FEW_AT_ONCE = threading.Semaphore(2)  # checking a hash takes 64 MB
_bearer = HTTPBearer(auto_error=False, description="The server's `CHECKREADER_API_KEY`, if it has one")
# All that a named key may call, and only about the batches that it started.
_FOR_NAMED_KEYS = (
    "read_checks", "read_text", "start_batch", "await_files", "list_batches", "get_batch", "search_items", "get_item",
    "get_image", "get_back", "get_enclosure", "download_results", "get_schema",
)  # fmt: skip


class Who(NamedTuple):
    name: str
    role: Literal["owner", "reviewer", "named_key"]

    @property
    def only_own(self) -> str | None:
        """Its name, if it may see no other's batches."""
        return self.name if self.role == "named_key" else None

    def own_key(self, idempotency_key: str | None) -> str | None:
        """Returns one that no other caller's retry can have."""
        return idempotency_key and (f"{self.name}\n{idempotency_key}" if self.only_own else idempotency_key)

    def require_owner(self) -> None:
        if self.role != "owner":
            raise Problem("forbidden", "Only an owner may do this. The server names them in CHECKREADER_OWNERS.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


async def _from_this_site(request: Request, server: Server) -> None:
    """A page elsewhere can make a browser send requests here, under our host's name or under one of its own."""
    credentials, headers = server.settings.credentials, request.headers
    try:
        host, origin = urlsplit(f"//{headers.get('host', '')}"), urlsplit(headers.get("origin", ""))
    except ValueError as error:
        raise Problem("bad_request", "The Host or Origin header is malformed.") from error
    if not (credentials.api_key or credentials.allow_anonymous or is_loopback(host.hostname or "")):
        raise Problem("forbidden", "Without an API key, the server answers only as localhost or a loopback address.")
    if site := headers.get("sec-fetch-site"):
        is_foreign = site not in ("same-origin", "none")
    else:
        is_foreign = "origin" in headers and origin.netloc != host.netloc
    if is_foreign and request.method not in _SAFE_METHODS:
        raise Problem("forbidden", "A page of another site may not send this request.")


def _signed_in(request: Request, server: Parts) -> sign_ins.SignedIn | None:
    with server.database.reading() as connection:
        token = request.cookies.get(_COOKIE, "")
        return sign_ins.signed_in(connection, token, server.settings.credentials.secret_of)


async def _caller(
    request: Request, server: Server, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Who:
    credentials, key = server.settings.credentials, server.settings.credentials.api_key
    if key and bearer and is_same(bearer.credentials, key):
        return Who(PROGRAM, "owner")
    if bearer and (names := [name for name, each in credentials.api_keys.items() if is_same(bearer.credentials, each)]):
        if request.scope["route"].name not in _FOR_NAMED_KEYS:
            raise Problem("forbidden", "This key may only read checks, and fetch its own.")
        await run_in_threadpool(
            require_own, server, who := Who(f"{PROGRAM}:{names[0]}", "named_key"), request.path_params.get("id")
        )
        return who
    await _from_this_site(request, server)
    # No form can set a header, and no other site's script may.
    from_pages = "x-requested-with" in request.headers
    may_use_cookie = _COOKIE in request.cookies and (from_pages or request.method in _SAFE_METHODS)
    if may_use_cookie and (person := await run_in_threadpool(_signed_in, request, server)):
        return Who(person.name, "owner" if credentials.is_owner(person.name) else "reviewer")
    if key or (from_pages and _COOKIE in request.cookies):
        raise Problem("unauthorized", "Sign in, or send the API key as `Authorization: Bearer KEY`.")
    return Who(PROGRAM, "owner")


def require_own(server: Parts, who: Who, batch_or_item: str | None) -> None:
    """To a named key, another's batch or item is not there."""
    if who.only_own and batch_or_item:
        with server.database.reading() as connection:
            if maker_of(connection, printable(batch_or_item)) != who.name:
                raise not_found("id")


needs_access = Depends(_caller)
Access = Annotated[Who, needs_access]


async def _name(who: Access) -> str:
    return who.name


async def _owners_name(who: Access) -> str:
    who.require_owner()
    return who.name


Caller = Annotated[str, Depends(_name)]
Owner = Annotated[str, Depends(_owners_name)]


class SignIn(BaseModel):
    name: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80), AfterValidator(printable)
    ]
    password: str = Field("", max_length=1000)


class Session(BaseModel):
    name: str | None
    seconds_left: float | None
    needs_password: bool


router = APIRouter(prefix="/session", include_in_schema=False, dependencies=[Depends(_from_this_site)])


@router.get("")
def session(request: Request, server: Server) -> Session:
    name, seconds_left = _signed_in(request, server) or (None, None)
    return Session(name=name, seconds_left=seconds_left, needs_password=bool(server.settings.credentials.api_key))


@router.post("")
def sign_in(who: SignIn, request: Request, response: Response, server: Server) -> Session:
    secret, address = server.settings.credentials.secret_of(who.name), request.client.host if request.client else ""
    with server.database.writing() as connection:
        sign_ins.note_attempt(connection, who.name, address)
    with _FEW_AT_ONCE:
        if secret != "" and not matches(who.password, secret):
            raise Problem("unauthorized", "The name or the password is wrong.")
    with server.database.writing() as connection:
        token = sign_ins.sign_in(connection, who.name, secret or "", address)
    # The cookie outlasts the sign-in, so that a page learns of its end and does not go on under no name.
    is_secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(_COOKIE, token, httponly=True, samesite="strict", secure=is_secure)
    return Session(name=who.name, seconds_left=sign_ins.SECONDS_SIGNED_IN, needs_password=bool(secret))


@router.delete("", status_code=204)
def sign_out(request: Request, server: Server) -> None:
    with server.database.writing() as connection:
        sign_ins.sign_out(connection, request.cookies.get(_COOKIE, ""))
