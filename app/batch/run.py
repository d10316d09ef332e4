"""One run over many files. Some processes decode while others read, and pages come back in their order."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path

from checkreader.app.batch.journal import Earlier, ReadPage
from checkreader.app.batch.workers.job import Job, JobSettings
from checkreader.app.batch.workers.pool import WorkerPool
from checkreader.app.batch.workers.process import HeadStart, Process
from checkreader.app.batch.workers.readers import ReaderPool, WorkerSettings, decoders_for, list_scans, local_readers
from checkreader.app.inputs.decoder import Decoder
from checkreader.app.inputs.scans import File, Scan
from checkreader.app.output.snapshot import snapshot_of
from checkreader.app.schema.defaults import MOST_WORKERS
from checkreader.app.schema.errors import UsageError
from checkreader.app.system.ordered_map import ordered_map


class Run:
    def __init__(self, scans: Iterator[Scan], pool: ReaderPool) -> None:
        self._scans, self._pool, self.model = scans, pool, pool.model

    def pages(self, earlier: Earlier, snapshots: bool = False, files: Iterable[File] = ()) -> Iterator[ReadPage]:
        """Yields the pages of the run's scans, and of any further files, but those that were read earlier."""
        further = (scan for file in files for scan in list_scans(self._pool.decoders, file, self._pool.seconds))
        scans = (scan for scan in chain(self._scans, further) if not earlier.has_scan(scan))
        work = partial(self._read, earlier=earlier, snapshots=snapshots)
        # With two pages under way for each reader, its next is decoded by the time that it is free.
        yield from filter(None, ordered_map(work, scans, 2 * self._pool.readers.size))

    def _read(self, scan: Scan, earlier: Earlier, snapshots: bool) -> ReadPage | None:
        item = self._pool.decode(scan)
        if earlier.has_page(scan, item.digest):
            return None
        return ReadPage(scan, item.digest, self._pool.read(item), snapshot_of(item, scan) if snapshots else None)


@contextmanager
def started_run(
    files: Sequence[File],
    settings: JobSettings,
    workers: WorkerSettings,
    head_start: HeadStart,
    is_watching: bool = False,
) -> Iterator[Run]:
    """Starts the workers, no more than there are pages. Raises UsageError for wrong settings."""
    with ExitStack() as stack:
        decoders = stack.enter_context(closing(WorkerPool(partial(Process, Decoder), 1)))
        scans = chain.from_iterable(list_scans(decoders, file, workers.seconds) for file in files)
        first = list(islice(scans, MOST_WORKERS if workers.ray else workers.readers_here()))
        size = workers.readers_here() if is_watching else max(len(first), 1)
        if workers.ray:
            readers = _join_cluster(stack, workers.ray, settings, workers.count, size)
        else:
            readers = stack.enter_context(closing(local_readers(settings, size, head_start)))
        decoders.grow_to(decoders_for(readers.size))
        yield Run(chain(first, scans), ReaderPool(decoders, readers, workers.seconds))


def _join_cluster(stack: ExitStack, address: str, settings: JobSettings, workers: int | None, most: int) -> WorkerPool:
    if not find_spec("ray"):
        raise UsageError("--ray needs an extra: pip install 'checkreader[ray]'.")
    from checkreader.app.batch.workers.cluster import cluster_pool

    model = settings.model.read_bytes() if isinstance(settings.model, Path) else settings.model
    job = partial(Job, replace(settings, model=model), threads=1)
    return stack.enter_context(cluster_pool(address, job, workers, most, settings.device))
