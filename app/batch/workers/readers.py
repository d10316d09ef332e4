"""The processes that decode and those that read. A page that kills or hangs one fails alone."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count

from checkreader.app.batch.workers.job import Job, JobSettings, ModelInfo
from checkreader.app.batch.workers.pool import Worker, WorkerLostError, WorkerPool
from checkreader.app.inputs import Item
from checkreader.app.inputs.scans import File, Scan, scans_in
from checkreader.app.schema.defaults import MOST_WORKERS
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Failure, Record, TextPage
from checkreader.app.system.cores import core_count

_READERS_PER_DECODER = 3
_SECONDS_FOR_MODEL_INFO = 60


@dataclass(frozen=True)
class WorkerSettings:
    count: int | None = None
    ray: str | None = None
    seconds: float = 60  # for one page

    def readers_here(self) -> int:
        return self.count or min(core_count(), MOST_WORKERS)


def decoders_for(readers: int) -> int:
    return min(math.ceil(readers / _READERS_PER_DECODER), core_count())


def threads_for_each(readers: int) -> int:
    return max(core_count() // readers, 1)


def local_readers(settings: JobSettings, size: int, new_worker: Callable[[Callable[[], object]], Worker]) -> WorkerPool:
    job, numbers = partial(Job, settings, threads_for_each(size), core_count()), count()
    return WorkerPool(lambda: new_worker(partial(job, next(numbers))), size)


def list_scans(decoders: WorkerPool, file: File, seconds: float) -> Iterator[Scan]:
    return scans_in(file, partial(decoders.call_with_retry, "count_pages", seconds=seconds))


class ReaderPool:
    """Decoders and readers for any thread. Making it waits for a reader, and raises what kept that from starting."""

    def __init__(self, decoders: WorkerPool, readers: WorkerPool, seconds: float) -> None:
        self.decoders, self.readers, self.seconds = decoders, readers, seconds
        self.model: ModelInfo = readers.call_with_retry("model_info", seconds=_SECONDS_FOR_MODEL_INFO)

    def decode(self, scan: Scan) -> Item:
        try:
            return self.decoders.call_with_retry("decode", scan, seconds=self.seconds)
        except WorkerLostError as error:
            return Item(scan.source, error)

    def read(self, item: Item, options: Options | None = None, alone: bool = False) -> list[Record]:
        try:
            return self.readers.call_with_retry("read", item, options, alone, seconds=self.seconds)
        except WorkerLostError as error:
            return [Record.failed(item.source, error, self.model.name)]

    def ocr(self, item: Item, words: list[str]) -> TextPage:
        try:
            return self.readers.call_with_retry("ocr", item, words, seconds=self.seconds)
        except WorkerLostError as error:
            failure = Failure(code=error.code, message=error.message)
            return TextPage(source=item.source, model=self.model.name, error=failure)
