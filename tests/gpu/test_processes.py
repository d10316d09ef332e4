"""Readers that feed the GPUs' processes, with the CPU in the place of a GPU."""

import time
from contextlib import closing

import cv2
import numpy as np
import pytest
from in_process import InThisProcess
from serving import wait_until

from checkreader.app.batch.workers.cluster import shares_of
from checkreader.app.batch.workers.job import GpuJob, JobSettings
from checkreader.app.batch.workers.local import LocalReaders
from checkreader.app.batch.workers.process import Process
from checkreader.app.batch.workers.readers import ReaderPool
from checkreader.app.inputs import items
from checkreader.app.models.gpu.link import RemoteGpus, address_of, answer_at
from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.app.schema.options import Options


def test_the_loss_of_a_gpus_process_costs_no_item(workers_here, monkeypatch, caplog):
    def new_worker(job):
        started.append(Process(job) if job.func is GpuJob else InThisProcess(job))
        return started[-1]

    def noting(*arguments, call=RemoteGpus.__call__):
        on_the_gpu.add((output := call(*arguments)) is not None)
        return output

    def read():
        on_the_gpu.clear()
        (record,) = pool.read(next(items(crop)))
        return record.fields.digits.value, on_the_gpu

    monkeypatch.setattr(RemoteGpus, "__call__", noting)
    crop = cv2.putText(np.full((60, 200), 255, np.uint8), "2048", (10, 45), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 0, 3)
    started, on_the_gpu, settings = [], set(), JobSettings(SHIPPED_MODEL, "cpu", Options(field="digits"), ("cpu",))
    with closing(LocalReaders(settings, 1, new_worker)) as readers:
        pool = ReaderPool(None, readers, 60)
        assert read() == ("2048", {True})
        started[1].stop()
        assert read() == ("2048", {False})
        wait_until(lambda: time.sleep(0.5) or read() == ("2048", {True}))
        assert len(started) == 3 and "process was lost" in caplog.text
    assert not readers._sockets.exists()


def test_all_gpus_are_asked_in_turn_and_one_that_is_gone_is_passed_over(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    addresses = [address_of(folder, "made-0a1b", number) for number in range(3)]
    for number in (0, 2):
        answer_at(addresses[number], lambda network, inputs, number=number: number)
    run = RemoteGpus(addresses)
    assert sorted(run("text", []) for _ in range(4)) == [0, 0, 2, 2]
    assert RemoteGpus([address_of(folder, "made-ffff", 0)])("text", []) is None


@pytest.mark.parametrize(
    ("nodes", "workers", "most", "device", "expected"),
    [
        ([{"CPU": 4}, {"CPU": 8, "GPU": 1}], None, 512, "cpu", (12, 0)),
        ([{"CPU": 4}, {"CPU": 8}], None, 512, "auto", (12, 0)),
        ([{"CPU": 64}, {"CPU": 6, "GPU": 2}], None, 512, "auto", (6, 0.3333)),
        ([{"CPU": 2, "GPU": 2}, {"CPU": 8, "GPU": 1}], None, 512, "auto", (10, 0.125)),
        ([{"CPU": 16, "GPU": 4}], 8, 512, "cuda", (8, 0.5)),
        ([{"CPU": 16, "GPU": 4}], None, 3, "cuda", (3, 1)),
    ],
)
def test_every_ray_worker_has_a_place_and_no_gpu_is_left_idle(nodes, workers, most, device, expected):
    assert shares_of(nodes, workers, most, device) == expected
