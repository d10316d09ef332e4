"""The processes that decode and those that read. A page that kills or hangs one fails alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from joblib import cpu_count  # unlike the standard library's count, it heeds a container's quota

from checkreader.app.choices import MOST_WORKERS
from checkreader.app.inputs import Item
from checkreader.app.inputs.scans import File, Scan, scans_in
from checkreader.app.read_options import ReadOptions
from checkreader.app.records import Failure, Record, TextPage
from checkreader.app.workers.job import JobSettings, ModelInfo
from checkreader.app.workers.pool import WorkerLostError, WorkerPool

_READERS_PER_DECODER = 3
_MOST_READERS_ON_A_GPU = 8  # each takes its own share of the GPU's memory
_SECONDS_FOR_MODEL_INFO = 60


@dataclass(frozen=True)
class WorkerSettings:
    count: int | None = None
    ray: str | None = None
    seconds: float = 60  # for one page

    def readers_here(self, settings: JobSettings) -> int:
        # A guess, which spares this process the import of torch.
        has_gpu = settings.device == "cuda" or (settings.device == "auto" and Path("/dev/nvidiactl").exists())
        return self.count or min(cpu_count(), _MOST_READERS_ON_A_GPU if has_gpu else MOST_WORKERS)


def threads_for_each(readers: int) -> int:
    return max(cpu_count() // readers, 1)


def decoders_for(readers: int) -> int:
    return min(math.ceil(readers / _READERS_PER_DECODER), cpu_count())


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

    def read(self, items: list[Item], options: ReadOptions | None = None, alone: bool = False) -> list[list[Record]]:
        try:
            ask = self.readers.call_with_retry if len(items) == 1 else self.readers.call
            return ask("read", items, options, alone, seconds=self.seconds)
        except WorkerLostError as error:
            if len(items) > 1:
                return [page for item in items for page in self.read([item], options)]
            return [[Record.failed(items[0].source, error, self.model.name)]]

    def ocr(self, item: Item, words: list[str]) -> TextPage:
        try:
            return self.readers.call_with_retry("ocr", item, words, seconds=self.seconds)
        except WorkerLostError as error:
            failure = Failure(code=error.code, message=error.message)
            return TextPage(source=item.source, model=self.model.name, error=failure)
