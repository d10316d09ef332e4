"""The workers, as the event loop sees them. Pages of all requests take turns at them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from checkreader.app.batch.workers.job import JobSettings, ModelInfo
from checkreader.app.batch.workers.pool import WorkerPool
from checkreader.app.batch.workers.process import Process
from checkreader.app.batch.workers.readers import ReaderPool, decoders_for, list_scans, local_readers
from checkreader.app.inputs import Item
from checkreader.app.inputs.decoder import Decoder
from checkreader.app.inputs.scans import File, Scan
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record, TextPage
from checkreader.app.system.first_run import tell_of_compiling
from checkreader.service.http.logs import logging_as_json

Result = TypeVar("Result")
_FEWEST_DECODERS = 2  # a file that hangs one must not stop all requests


class Engine:
    """The workers behind coroutines, which wait until the first reader is warm."""

    def __init__(self, pool: Callable[[], ReaderPool], readers: int, new_readers: Callable[[], WorkerPool]) -> None:
        self._new_pool, self._size, self._new_readers = pool, readers, new_readers
        self._reloading = asyncio.Lock()
        self._threads = ThreadPoolExecutor(20 * readers)  # they only wait for workers, and start when needed
        self._ready, self._free_readers = asyncio.Event(), asyncio.Semaphore(readers)
        self._pages = 0  # of all requests under way
        self.pool: ReaderPool | None = None

    async def start(self) -> ModelInfo:
        """Waits for the first reader, and raises what keeps the workers from starting."""
        self.pool = await self._off_loop(self._new_pool)
        # Pages are decoded only so far ahead that each reader's next is ready when it is free.
        self._at_once = 2 * self._size
        self._window = asyncio.Semaphore(self._at_once)
        self._ready.set()
        return self.pool.model

    async def reload(self) -> ModelInfo:
        """Starts readers with what the model's file holds now. The old ones read on until those are warm."""
        return await asyncio.shield(self._swap_readers())  # a caller that leaves must not stop it halfway

    def close(self) -> None:
        if self.pool:
            self.pool.readers.close()

    async def model(self) -> ModelInfo:
        return (await self._started_pool()).model

    async def scans(self, files: Iterable[File], most: int) -> list[Scan]:
        pool = await self._started_pool()
        scans = (scan for file in files for scan in list_scans(pool.decoders, file, pool.seconds))
        async with self._window:
            return await self._off_loop(list, islice(scans, most))

    async def each_page(self, scans: Sequence[Scan], work: Callable[[Scan, Item], Awaitable[Result]]) -> list[Result]:
        """Returns the results in the scans' order. Requests take turns, so a long one does not hold up a short one."""
        pool, left, results = await self._started_pool(), enumerate(scans), {}

        async def take_pages() -> None:
            for number, scan in left:
                async with self._window:
                    results[number] = await work(scan, await self._off_loop(pool.decode, scan))

        self._pages += len(scans)
        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(min(len(scans), self._at_once)):
                    tasks.create_task(take_pages())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            self._pages -= len(scans)
        return [results[number] for number in range(len(scans))]

    async def read(self, item: Item, options: Options) -> list[Record]:
        return await self._at_a_reader(lambda pool: pool.read(item, options, self._pages == 1))

    async def ocr(self, item: Item, words: list[str]) -> TextPage:
        return await self._at_a_reader(lambda pool: pool.ocr(item, words))

    async def _swap_readers(self) -> ModelInfo:
        async with self._reloading, AsyncExitStack() as stack:
            old, spent = await self._started_pool(), self._new_readers()
            try:
                new = await self._off_loop(ReaderPool, old.decoders, spent, old.seconds)
                for _ in range(self._size):
                    await stack.enter_async_context(self._free_readers)
                new.readers.losses, self.pool, spent = old.readers.losses, new, old.readers
            finally:
                await self._off_loop(spent.close)
            return new.model

    async def _at_a_reader(self, work: Callable[[ReaderPool], Result]) -> Result:
        """A caller that leaves gives up its place in the line, but a reader that has begun stays taken."""
        await self._ready.wait()
        await self._free_readers.acquire()
        assert self.pool
        under_way = asyncio.get_running_loop().run_in_executor(self._threads, work, self.pool)
        under_way.add_done_callback(lambda _: self._free_readers.release())
        return await asyncio.shield(under_way)

    async def _started_pool(self) -> ReaderPool:
        await self._ready.wait()
        assert self.pool
        return self.pool

    async def _off_loop(self, work: Callable[..., Any], *arguments: object) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)


def start_decoders(readers: int) -> WorkerPool:
    decoder = partial(logging_as_json, Decoder)
    return WorkerPool(partial(Process, decoder), max(decoders_for(readers), _FEWEST_DECODERS))


def start_readers(settings: JobSettings, size: int) -> WorkerPool:
    return local_readers(settings, size, lambda job: Process(partial(logging_as_json, job), tell_of_compiling))
