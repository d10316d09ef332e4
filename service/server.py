"""A server's life: it listens, warms its workers, deletes what is past its time, and finishes what it took."""

import asyncio
import gc
import signal
import socket
from contextlib import ExitStack, closing
from functools import partial

import uvicorn

from checkreader.app.batch.workers.readers import ReaderPool
from checkreader.app.matching.tables import NO_TABLES, Tables
from checkreader.app.schema.errors import CheckReaderError, UsageError
from checkreader.service.http.limits import Admission
from checkreader.service.http.logs import log, log_as_json, tell
from checkreader.service.routes.access import is_loopback
from checkreader.service.routes.app import create_app
from checkreader.service.runtime.context import Parts
from checkreader.service.runtime.credentials import Credentials
from checkreader.service.runtime.engine import Engine, start_decoders, start_readers
from checkreader.service.runtime.metrics import Metrics
from checkreader.service.runtime.settings import ServerSettings
from checkreader.service.store.audit import note
from checkreader.service.store.batches import delete_old_batches
from checkreader.service.store.database import Database
from checkreader.service.store.funds import spell_funds
from checkreader.service.store.runs import user_name
from checkreader.service.store.user_tables import set_standing, standing_ids
from checkreader.service.uploads.backlog import work_off
from checkreader.service.uploads.spool import new_spool, tidy

_SECONDS_BETWEEN_SWEEPS = 3600
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run_server(
    host: str, port: int, database: str | None, settings: ServerSettings, tables: Tables = NO_TABLES
) -> None:
    """Serves until SIGTERM or Ctrl-C. `tables` become the standing ones. Raises UsageError for wrong settings."""
    with ExitStack() as stack:
        listener = stack.enter_context(_listener(host, port, settings.credentials))
        store = stack.enter_context(closing(Database(database)))
        spool = stack.enter_context(new_spool())
        for table in filter(None, tables):
            with store.writing() as connection:
                if table.digest not in standing_ids(connection).values():
                    note(connection, user_name(), "set_table", f"{table.option}: {table.name}")
                set_standing(connection, table.option, table)
        with store.writing() as connection:
            spell_funds(connection, settings.office.books.funds)
        size = settings.workers.readers_here()
        new_readers = partial(start_readers, settings.reading, size)
        decoders, readers = (stack.enter_context(closing(pool)) for pool in (start_decoders(size), new_readers()))
        pool = partial(ReaderPool, decoders, readers, settings.workers.seconds)
        engine = stack.enter_context(closing(Engine(pool, size, new_readers)))
        admission = Admission(settings.limits)
        log_as_json()
        name = f"[{host}]" if ":" in host else host
        tell("listening", url=f"http://{name}:{listener.getsockname()[1]}", store=store.name)
        asyncio.run(_serve(listener, Parts(settings, engine, store, admission, Metrics(admission, engine), spool)))
    tell("stopped")


def _listener(host: str, port: int, credentials: Credentials) -> socket.socket:
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, *_, address = found[0]
        if not (credentials.api_key or credentials.allow_anonymous or is_loopback(str(address[0]))):
            raise UsageError(
                f"Anyone who reaches {host or 'this machine'} could read the checks. "
                "Set CHECKREADER_API_KEY, or pass --allow-anonymous."
            )
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise UsageError(f"The server cannot listen on {host}, port {port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits for an ACK
    return listener


async def _serve(listener: socket.socket, parts: Parts) -> None:
    server = uvicorn.Server(uvicorn.Config(create_app(parts), log_config=None, access_log=False, lifespan="off"))
    # A long list makes many short-lived objects, and collecting among them took half of its time.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # uvicorn raises the signal again when it has finished, which would end the process before the workers are stopped.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    serving, chores = asyncio.create_task(server.serve([listener])), asyncio.create_task(_start_and_do_chores(parts))
    await asyncio.wait((serving, chores), return_when=asyncio.FIRST_COMPLETED)
    if chores.done():
        server.should_exit = server.force_exit = True
    await serving
    if chores.done():
        chores.result()


async def _start_and_do_chores(parts: Parts) -> None:
    model = await parts.engine.start()
    tell("ready", model=model.name, device=model.device)
    await asyncio.gather(work_off(parts), _sweep_hourly(parts))


async def _sweep_hourly(parts: Parts) -> None:
    while True:
        try:
            await asyncio.to_thread(_sweep, parts)
        except (CheckReaderError, OSError):
            log.exception("The sweep failed, and is tried again in an hour.")
        await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)


def _sweep(parts: Parts) -> None:
    """Deletes old batches, and the uploads of servers that were killed."""
    tidy(parts.spool)
    days = parts.settings.retention_days
    if days is not None and (deleted := delete_old_batches(parts.database, days)):
        tell("deleted batches past their retention time", batches=deleted)
