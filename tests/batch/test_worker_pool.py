import os
from contextlib import closing
from functools import partial

import pytest
from fragile import Fragile

from checkreader.app.batch.journal import Earlier
from checkreader.app.batch.run import Run
from checkreader.app.batch.workers.pool import WorkerPool
from checkreader.app.batch.workers.process import Process
from checkreader.app.batch.workers.readers import ReaderPool
from checkreader.app.inputs.scans import File, Scan
from checkreader.app.schema.errors import CheckReaderError
from checkreader.app.schema.records import Source

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("role", ["decoder", "reader"])
def test_a_worker_that_dies_or_hangs_costs_only_its_item(role):
    names = ["a", f"kills the {role}", "b", "c", f"hangs the {role}", "d"]
    scans = (Scan(File(b"", name), Source(path=name)) for name in names)
    with (
        closing(WorkerPool(partial(Process, Fragile), 1)) as decoders,
        closing(WorkerPool(partial(Process, Fragile), 1)) as readers,
    ):
        records = [page.records[0] for page in Run(scans, ReaderPool(decoders, readers, seconds=1.5)).pages(Earlier())]
    assert [record.source.path for record in records] == names
    assert [record.error and record.error.code for record in records] == [
        None,
        "worker_died",
        None,
        None,
        "timed_out",
        None,
    ]


def test_workers_that_cannot_start_end_the_run():
    with (
        closing(WorkerPool(partial(Process, partial(os._exit, 1)), 1)) as pool,
        pytest.raises(CheckReaderError, match="No worker"),
    ):
        pool.call_with_retry("model_info", seconds=60)
