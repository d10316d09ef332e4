"""A request's files and parameters. The files go to disk, where the workers read them, until it is answered."""

import asyncio
import errno
import hashlib
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message

from checkreader.app.inputs.scans import File, Scan
from checkreader.app.inputs.table_files import LIST_HEADINGS, SentFile, read_list
from checkreader.app.matching.tables import NO_TABLES, Tables
from checkreader.app.schema.defaults import LONGEST_ENTRY, MOST_ENTRIES
from checkreader.app.schema.documents import MOST_CHARACTERS
from checkreader.app.schema.options import USAGES
from checkreader.service.http.limits import Ticket
from checkreader.service.http.problems import Problem
from checkreader.service.routes.routing import BINARY
from checkreader.service.runtime.context import Parts

Parameters = TypeVar("Parameters", bound=BaseModel)
Result = TypeVar("Result")
SLIPS_FOR_A_CHECK = 4  # with its back, and both sides of a coupon
_BYTES_A_WRITE = 1 << 20
_FORM: dict[str, Any] = {
    "type": "object",
    "required": ["file"],
    "properties": {"file": {"type": "array", "items": BINARY}},
}
FILES_IN_THE_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"multipart/form-data": {"schema": _FORM}, "application/octet-stream": {"schema": BINARY}},
    }
}
_WITH_TABLES = _FORM | {
    "properties": {**_FORM["properties"], **dict.fromkeys(("back", "document", *Tables._fields), BINARY)}
}
FILES_AND_TABLES = {
    "requestBody": {
        "required": True,
        "content": FILES_IN_THE_BODY["requestBody"]["content"] | {"multipart/form-data": {"schema": _WITH_TABLES}},
    }
}


class NoParameters(BaseModel):
    pass


@dataclass(frozen=True)
class Received(Generic[Parameters]):
    files: list[File]
    parameters: Parameters
    folder: Path
    ticket: Ticket | None = None  # a stored upload needs none, as one is read at a time
    tables: Tables = NO_TABLES
    warnings: list[str] = field(default_factory=list)
    back: File | None = None

    async def scans(self, server: Parts, most: int) -> list[Scan]:
        if len(scans := await server.engine.scans(self.files, most + 1)) > most:
            raise too_many(server)
        if self.ticket:
            self.ticket.take("pages", len(scans))
        return scans

    def fingerprint(self, parameters: str) -> str:
        total = hashlib.sha256(parameters.encode())
        total.update("".join(table.digest for table in self.tables if table).encode())
        for file in filter(None, [*self.files, self.back]):
            assert isinstance(file.content, Path)
            with file.content.open("rb") as opened:
                total.update(hashlib.file_digest(opened, "sha256").digest())
        return total.hexdigest()


def too_many(server: Parts) -> Problem:
    return Problem("too_large", f"A request may hold at most {server.settings.limits.checks} checks.")


@asynccontextmanager
async def received(request: Request, server: Parts, query: Parameters) -> AsyncIterator[Received[Parameters]]:
    limits, declared = server.settings.limits, int(request.headers.get("content-length", 0))
    # A body that is too large for any queue must hear that, and not be told to try again.
    async with server.admission.ticket(declared if declared <= limits.body_bytes else 0) as ticket:
        folder = Path(tempfile.mkdtemp(dir=server.spool))

        async def counted() -> Message:
            message = await request.receive()
            await ticket.receive(len(message.get("body", b"")))
            return message

        try:
            async with _deadline(server):
                sent = await _unpack(Request(request.scope, counted), server, folder, query)
            yield replace(sent, ticket=ticket)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise Problem("disk_full", "The server's temporary folder is full.") from error
        finally:
            await run_in_threadpool(shutil.rmtree, folder, ignore_errors=True)


async def while_wanted(request: Request, server: Parts, work: Callable[[], Awaitable[Result]]) -> Result:
    """Stops when the time is up or the caller has left, so that the workers go on to other requests."""
    working, leaving = asyncio.ensure_future(work()), asyncio.ensure_future(request.receive())
    try:
        async with _deadline(server):
            await asyncio.wait((working, leaving), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


@asynccontextmanager
async def _deadline(server: Parts) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds := server.settings.limits.request_seconds):
            yield
    except TimeoutError:
        raise Problem("timed_out", f"It took more than {seconds:g} seconds. Send fewer checks at once.") from None


async def _unpack(request: Request, server: Parts, folder: Path, query: Parameters) -> Received[Parameters]:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        with (folder / "body").open("wb", _BYTES_A_WRITE) as file:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
        return Received([File(folder / "body", None)], query, folder)
    most = SLIPS_FOR_A_CHECK * server.settings.limits.checks
    try:
        form = await request.form(max_files=most, max_fields=MOST_ENTRIES, max_part_size=MOST_ENTRIES * LONGEST_ENTRY)
    except HTTPException as error:
        raise too_many(server) if error.detail.startswith("Too many files") else error from None
    except ValueError as error:
        raise Problem("bad_request", "The body is not well-formed multipart/form-data.") from error
    try:
        request.state.form_names = list(form)
        parts = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
        if not parts or len(parts) < len(form.getlist("file")):
            raise Problem("bad_request", "Send each file as a part named `file`, with a file name.")
        warnings: list[str] = []
        payers, issued, invoices = (_table_in(form, option) for option in Tables._fields)
        tables = await run_in_threadpool(Tables.read, payers, issued, invoices, warnings.append)
        if len(form.getlist("back")) > 1:
            raise Problem("bad_request", "Send one `back`, with one front.")
        backs = [back] if (back := _file_in(form, "back")) else []
        files, parameters = await run_in_threadpool(lambda: (_saved(parts + backs, folder), _with_form(query, form)))
        return Received(files[: len(parts)], parameters, folder, None, tables, warnings, files[-1] if back else None)
    finally:
        await form.close()


def _saved(parts: list[UploadFile], folder: Path) -> list[File]:
    for number, part in enumerate(parts):
        with (folder / str(number)).open("wb") as file:
            shutil.copyfileobj(part.file, file)
    return [File(folder / str(number), part.filename) for number, part in enumerate(parts)]


def _table_in(form: FormData, name: str) -> SentFile | None:
    return SentFile(part.filename or name, part.file) if (part := _file_in(form, name)) else None


def _file_in(form: FormData, name: str) -> UploadFile | None:
    if isinstance(part := form.get(name), str) and part:
        raise Problem("bad_request", f"Send `{name}` as a file, with a file name.")
    return part if isinstance(part, UploadFile) else None


def _with_form(query: Parameters, form: FormData) -> Parameters:
    lists = {*LIST_HEADINGS, *(name for name, usage in USAGES.items() if usage.type == list[str])}
    given = (name for name, _ in query if form.get(name) or (name in lists and name in form))
    sent = {name: _entries(form, name) if name in lists else _value(form, name) for name in given}
    try:
        return query.model_validate(sent | query.model_dump(exclude_defaults=True))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error


def _value(form: FormData, name: str) -> str | UploadFile:
    if isinstance(part := form[name], UploadFile) and name in USAGES and USAGES[name].is_file:
        return part.file.read(4 * MOST_CHARACTERS + 4).decode("utf-8-sig", "replace")
    return part


def _entries(form: FormData, name: str) -> list[str | UploadFile]:
    """Returns a parameter's values, and the entries of each list that was sent as a file."""
    values: list[str | UploadFile] = []
    for part in form.getlist(name):
        if isinstance(part, UploadFile) and name in LIST_HEADINGS:
            values += read_list(SentFile(part.filename or name, part.file), LIST_HEADINGS[name])
        elif part:
            values.append(part)
    return values
