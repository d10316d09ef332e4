"""The routes that read."""

import re
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from typing import Annotated
from uuid import uuid4

from fastapi import Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from checkreader.app.batch.collator import Collator
from checkreader.app.batch.export import require_checks
from checkreader.app.schema.records import Failure, Record, TextPage
from checkreader.service.http.problems import Problem
from checkreader.service.routes.access import Access, require_own
from checkreader.service.routes.routing import Id, IdempotencyKey, api_router
from checkreader.service.runtime.context import Parts, Server
from checkreader.service.store import inbox
from checkreader.service.store.answers import Answer
from checkreader.service.store.attachments import replace_back
from checkreader.service.store.awaited import announce, stop_waiting
from checkreader.service.store.batches import Slip, require_open, slip_for
from checkreader.service.store.intake import Queued, Upload, queue, queued_before
from checkreader.service.store.items import Item, item_of
from checkreader.service.store.payers import history_of
from checkreader.service.store.user_tables import or_standing
from checkreader.service.uploads.parameters import CheckParameters, Names
from checkreader.service.uploads.reading import Page, is_lone_front, read_pages, with_snapshots
from checkreader.service.uploads.receiving import (
    FILES_AND_TABLES,
    FILES_IN_THE_BODY,
    NoParameters,
    Received,
    received,
    while_wanted,
)

router = api_router("Reading")
_IF_QUEUED = Field(exclude_if=lambda value: value is None, description="Only if the checks were queued")


class OcrParameters(BaseModel):
    lexicon: Names = Field([], description="Expected words")


class Checks(BaseModel):
    checks: list[Record]
    warnings: list[str] = []
    batch_id: Annotated[str | None, _IF_QUEUED] = None
    item_ids: Annotated[list[str] | None, _IF_QUEUED] = None
    external_id: str | None = Field(None, exclude_if=lambda value: value is None, description="As it was sent")


class Pages(Answer):
    pages: list[TextPage]


@router.post(
    "/checks",
    openapi_extra=FILES_AND_TABLES,
    responses={202: {"model": Checks, "description": "The files are stored, and their items will appear in the batch"}},
)
async def read_checks(
    request: Request,
    response: Response,
    server: Server,
    who: Access,
    query: Annotated[CheckParameters, Query()],
    idempotency_key: IdempotencyKey = None,
    prefer: Annotated[str, Header(description="`respond-async`, to have queued files read after the answer")] = "",
) -> Checks:
    """Reads the multipart `file` parts, or the file that is the body. Of several files, a bad one fails alone.

    The picture of one front may come with that of its `back`, and with `keyed_amount`.
    """
    async with received(request, server, query) as as_sent:
        sent = replace(
            as_sent, parameters=(wanted := as_sent.parameters.with_defaults(server.settings.request_defaults))
        )
        warning = (await server.engine.model()).warning(wanted.options)
        answer = Checks(checks=[], warnings=[*filter(None, [warning]), *sent.warnings], external_id=wanted.external_id)
        if not (wanted.queue or wanted.batch):
            pages = await _read(request, server, sent, keep=False)
            answer.checks = await run_in_threadpool(_collated, server, sent, pages)
            server.metrics.count(answer.checks)
            return answer
        require_checks(bool(wanted.options.document), "The review queue")
        batch: str | Slip = wanted.batch or slip_for([file.name or "Upload" for file in sent.files])
        fingerprint = await run_in_threadpool(as_sent.fingerprint, as_sent.parameters.as_json())
        await run_in_threadpool(require_own, server, who, wanted.batch)
        key, names = who.own_key(idempotency_key) or uuid4(), [file.name or "Upload" for file in sent.files]
        upload = Upload(f"http {key}", fingerprint, who.name, batch, sent.tables, names, wanted.use_issued)
        queued, is_pending = await run_in_threadpool(_look, server, upload)
        # Whoever holds the phone has to hear at once whether to take another picture.
        may_wait = bool(re.search(r"\brespond-async\b", prefer, re.IGNORECASE)) and not is_lone_front(sent)
        if not queued and (is_pending := may_wait):
            queued = await run_in_threadpool(_put, server, upload, sent)
            server.arrivals.set()
        answer.batch_id, answer.item_ids, answer.checks = queued or await _read_and_queue(request, server, upload, sent)
    if is_pending:
        response.status_code = 202
        # Relative, so that it holds behind a proxy's prefix.
        response.headers.update({"location": f"batches/{answer.batch_id}", "preference-applied": "respond-async"})
    return answer


@router.post("/ocr", openapi_extra=FILES_IN_THE_BODY)
async def read_text(request: Request, server: Server, query: Annotated[OcrParameters, Query()]) -> Pages:
    """The lines of text on any page, with their polygons."""
    async with received(request, server, query) as sent:

        async def read() -> list[TextPage]:
            scans, words = await sent.scans(server, server.settings.limits.checks), sent.parameters.lexicon
            return await server.engine.each_page(scans, lambda _, item: server.engine.ocr(item, words))

        pages = await while_wanted(request, server, read)
    _refuse_if_alone([page.error for page in pages])
    return Pages(pages=pages)


@router.put("/items/{id}/back", openapi_extra=FILES_IN_THE_BODY)
async def put_back(item_id: Id, request: Request, server: Server) -> Item:
    """Gives the item a back from a file of one page, in place of any that it has."""

    def store(page: Page) -> Item:
        ((slips, snapshot),) = with_snapshots([page])
        assert snapshot
        with server.database.writing() as connection:
            replace_back(connection, item_id, slips, snapshot)
            return item_of(connection, item_id)

    async with received(request, server, NoParameters()) as sent:
        scans = Received(sent.files, CheckParameters.model_validate({}), sent.folder, sent.ticket)
        if len(pages := await _read(request, server, scans, keep=True)) > 1:
            raise Problem("bad_request", "Send the back alone, as a file of one page.")
        return await run_in_threadpool(store, pages[0])


def _collated(server: Parts, sent: Received[CheckParameters], pages: list[Page]) -> list[Record]:
    with server.database.reading() as connection:
        tables = or_standing(connection, sent.tables)
        tables = tables if sent.parameters.use_issued else tables._replace(issued=None)
        collator = Collator(sent.parameters.options, tables, stored_history=partial(history_of, connection))
        return list(collator.collate(page.records for page in pages))


def _look(server: Parts, upload: Upload) -> tuple[Queued | None, bool]:
    """Returns what an earlier try of the upload queued, and whether that is still to be read."""
    with server.database.reading() as connection:
        if not (before := queued_before(connection, upload)) and isinstance(upload.batch, str):
            require_open(connection, upload.batch)
        return before, inbox.is_pending(connection, upload.id)


def _put(server: Parts, upload: Upload, sent: Received[CheckParameters]) -> Queued:
    with server.database.writing() as connection:
        return inbox.put(connection, upload, sent.files, sent.parameters.as_json())


async def _read_and_queue(request: Request, server: Parts, upload: Upload, sent: Received[CheckParameters]) -> Queued:
    def store(pages: list[Page]) -> Queued:
        with server.database.writing() as connection:
            return queue(connection, upload, with_snapshots(pages), sent.parameters.rules(server))

    def await_files(names: Sequence[str]) -> None:
        """A batch that is exported meanwhile must not lack them unnoticed, even if this server dies."""
        with server.database.writing() as connection:
            stop_waiting(connection, str(upload.batch), upload.id)
            if names:
                require_open(connection, str(upload.batch))
                announce(connection, str(upload.batch), names, upload.id)

    async with AsyncExitStack() as unless_stored:
        if isinstance(upload.batch, str):
            await run_in_threadpool(await_files, upload.files)
            unless_stored.push_async_callback(run_in_threadpool, await_files, ())
        queued = await run_in_threadpool(store, await _read(request, server, sent, keep=True))
        unless_stored.pop_all()
    server.metrics.count(queued.records)
    return queued


async def _read(request: Request, server: Parts, sent: Received[CheckParameters], keep: bool) -> list[Page]:
    pages = await while_wanted(request, server, lambda: read_pages(server, sent, keep))
    if not sent.parameters.batch:  # a batch is to show what failed
        _refuse_if_alone([page.records[0].error for page in pages])
    return pages


def _refuse_if_alone(failures: list[Failure | None]) -> None:
    if len(failures) == 1 and (failure := failures[0]):
        raise Problem(failure.code, failure.message)
