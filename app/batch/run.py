"""One run over many files. Some processes decode while others read, and pages come back in their order."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path

from joblib import cpu_count

from checkreader.app.batch.crew import Crew, WorkerLostError
from checkreader.app.batch.job import Job, Settings, Terms
from checkreader.app.batch.journal import Earlier, ReadPage
from checkreader.app.batch.process import Process
from checkreader.app.errors import UsageError
from checkreader.app.inputs import Item
from checkreader.app.inputs.decoder import Decoder
from checkreader.app.inputs.scans import File, Scan, scans_in
from checkreader.app.lanes import in_lanes
from checkreader.app.records import Record

MOST_WORKERS = 512
_READERS_PER_DECODER = 3
_MOST_READERS_ON_A_GPU = 8  # each takes its own share of the GPU's memory


@dataclass(frozen=True)
class Staffing:
    workers: int | None = None
    ray: str | None = None
    seconds: float = 60  # for one page


class Run:
    def __init__(self, scans: Iterator[Scan], decoders: Crew, readers: Crew, seconds: float) -> None:
        self._scans, self._decoders, self._readers, self._seconds = scans, decoders, readers, seconds
        self.terms: Terms = readers.insist("terms", seconds=60)

    def pages(self, earlier: Earlier) -> Iterator[ReadPage]:
        """Of all scans but those that were read earlier."""
        scans = (scan for scan in self._scans if not earlier.has_scan(scan))
        batches = iter(lambda: list(islice(scans, self.terms.batch_size)), [])
        # With two batches under way for each reader, its next is decoded by the time that it is free.
        for pages in in_lanes(partial(self._pages_of, earlier=earlier), batches, 2 * self._readers.size):
            yield from pages

    def _pages_of(self, scans: list[Scan], earlier: Earlier) -> list[ReadPage]:
        decoded = [(scan, item) for scan in scans if not earlier.has_page(scan, (item := self._decode(scan)).digest)]
        records = self._read([item for _, item in decoded]) if decoded else []
        return [ReadPage(scan, item.digest, page) for (scan, item), page in zip(decoded, records, strict=True)]

    def _decode(self, scan: Scan) -> Item:
        try:
            return self._decoders.insist("decode", scan, seconds=self._seconds)
        except WorkerLostError as error:
            return Item(scan.source, error)

    def _read(self, items: list[Item]) -> list[list[Record]]:
        try:
            ask = self._readers.insist if len(items) == 1 else self._readers.call
            return ask("read", items, seconds=self._seconds)
        except WorkerLostError as error:
            if len(items) > 1:
                return [page for item in items for page in self._read([item])]
            return [[Record.failed(items[0].source, error, self.terms.model)]]


@contextmanager
def started_run(files: Sequence[File], settings: Settings, staffing: Staffing) -> Iterator[Run]:
    """Raises UsageError for wrong settings. There are no more workers than pages."""
    cores = cpu_count()  # unlike the standard library's count, it heeds a container's quota
    with ExitStack() as stack:
        decoders = stack.enter_context(closing(Crew(partial(Process, Decoder), 1)))
        count_pages = partial(decoders.insist, "count_pages", seconds=staffing.seconds)
        scans = chain.from_iterable(scans_in(file, count_pages) for file in files)
        first = list(islice(scans, staffing.workers or (MOST_WORKERS if staffing.ray else cores)))
        if staffing.ray:
            readers = _on_cluster(stack, staffing.ray, settings, staffing.workers, max(len(first), 1))
        else:
            size = max(len(first), 1)
            size = size if staffing.workers or not _has_gpu(settings) else min(size, _MOST_READERS_ON_A_GPU)
            job = partial(Job, settings, max(cores // size, 1))
            readers = stack.enter_context(closing(Crew(partial(Process, job), size)))
        decoders.grow_to(min(math.ceil(readers.size / _READERS_PER_DECODER), cores))
        yield Run(chain(first, scans), decoders, readers, staffing.seconds)


def _has_gpu(settings: Settings) -> bool:
    """A guess that spares this process the import of torch."""
    return settings.device == "cuda" or (settings.device == "auto" and Path("/dev/nvidiactl").exists())


def _on_cluster(stack: ExitStack, address: str, settings: Settings, workers: int | None, most: int) -> Crew:
    if not find_spec("ray"):
        raise UsageError("--ray needs an extra: pip install 'checkreader[ray]'.")
    from checkreader.app.batch.cluster import cluster_crew

    model = settings.model.read_bytes() if isinstance(settings.model, Path) else settings.model
    job = partial(Job, replace(settings, model=model), threads=1)
    return stack.enter_context(cluster_crew(address, job, workers, most, settings.device))
