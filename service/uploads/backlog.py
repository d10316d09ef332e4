"""Reading the uploads that were answered with 202, one after another."""

import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path

from checkreader.app.schema.errors import CheckReaderError, InputError, internal_error
from checkreader.app.schema.records import Record, Source
from checkreader.service.http.logs import log
from checkreader.service.http.problems import Problem
from checkreader.service.runtime.context import Parts
from checkreader.service.store import inbox
from checkreader.service.store.inbox import Pending
from checkreader.service.store.intake import Rules
from checkreader.service.uploads.parameters import CheckParameters
from checkreader.service.uploads.reading import Page, read_pages, with_snapshots
from checkreader.service.uploads.receiving import Received

_SECONDS_BETWEEN_LOOKS = 5  # for what another replica, or this one before a restart, has left


async def work_off(server: Parts) -> None:
    """Runs until it is cancelled."""
    while True:
        server.arrivals.clear()
        try:
            while pending := await asyncio.to_thread(_take, server):
                await _read_while_claimed(server, pending)
        except Exception:
            log.exception("A stored upload could not be read now, and is tried again.")
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_BETWEEN_LOOKS):
                await server.arrivals.wait()


def _take(server: Parts) -> Pending | None:
    with server.database.reading() as connection:  # an idle server must not keep taking the writers' lock
        if not inbox.oldest_free(connection):
            return None
    with server.database.writing() as connection:
        if pending := inbox.oldest_free(connection):
            inbox.claim(connection, pending)
        return pending


async def _read_while_claimed(server: Parts, pending: Pending) -> None:
    def renew() -> None:
        with server.database.writing() as connection:
            inbox.claim(connection, pending)

    reading = asyncio.create_task(_read(server, pending))
    try:
        while not (await asyncio.wait([reading], timeout=inbox.SECONDS_TAKEN / 3))[0]:
            await asyncio.to_thread(renew)
        reading.result()
    finally:
        reading.cancel()


async def _read(server: Parts, pending: Pending) -> None:
    def unpack(folder: Path) -> Received[CheckParameters]:
        with server.database.reading() as connection:
            return Received(inbox.unpack(connection, pending, folder), wanted, folder)

    def store(pages: list[Page], rules: Rules) -> list[Record]:
        with server.database.writing() as connection:
            queued = inbox.finish(connection, pending, with_snapshots(pages), rules)
        return queued.records if queued else []

    wanted = CheckParameters.model_validate_json(pending.parameters)
    with tempfile.TemporaryDirectory(dir=server.spool) as folder:
        sent = await asyncio.to_thread(unpack, Path(folder))
        try:
            pages = await read_pages(server, sent, keep=True)
        except Exception as error:
            refusal, model = _refusal(error), (await server.engine.model()).name
            pages = [Page([Record.failed(Source(path=name), refusal, model)], None) for name in pending.file_names]
        server.metrics.count(await asyncio.to_thread(store, pages, wanted.rules(server)))


def _refusal(error: Exception) -> InputError:
    """Returns what the batch is to show, as nobody waits for an answer. Raises the error if it may pass."""
    problem = Problem(error.code, error.message) if isinstance(error, CheckReaderError) else error
    if isinstance(error, OSError) or (isinstance(problem, Problem) and problem.status_code == 503):
        raise error
    return InputError(problem.code, problem.detail) if isinstance(problem, Problem) else internal_error(error)
