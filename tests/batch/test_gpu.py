"""Workers that hold the networks on a GPU. Without one, the CPU and torch's meta device play its part."""

import pickle
from contextlib import closing

import pytest
import torch
from in_process import InThisProcess

from checkreader.app.batch.workers import gpu
from checkreader.app.batch.workers.cluster import shares_of
from checkreader.app.batch.workers.job import Job, JobSettings
from checkreader.app.batch.workers.pool import WorkerPool
from checkreader.app.inputs import items
from checkreader.app.models.inference_model import for_inference
from checkreader.app.models.model import Model, load_model
from checkreader.app.reading.failures import failures_as_input_errors
from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.app.schema.errors import GpuLostError, UsageError


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_reads_the_examples_as_the_processor_does(examples, reader):
    job = Job(JobSettings(SHIPPED_MODEL, "cuda"), 1)
    for item, expected in zip(items(examples), reader.read(examples), strict=True):
        (record,) = job.read(item, None, False)
        assert (record.status, record.amount.value) == (expected.status, expected.amount.value)
        assert record.fields.micr.value == expected.fields.micr.value


def test_only_the_large_networks_stay_on_the_device():
    model = load_model(device="cpu")
    for network in (model.finder, model.text):
        network.to("meta")  # nothing can be brought back from there
    for_inference(model)
    lines, inside = torch.zeros(1, 1, 40, 128, device="meta"), torch.ones(1, 1, 1, 32, device="meta")
    assert model.text(lines, inside).is_meta and not model.roles.fit.is_meta


@pytest.fixture
def two_gpus(monkeypatch):
    """Returns the numbers of those that were taken."""
    taken = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", taken.append)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (2**33, 2**33))
    monkeypatch.setattr(Model, "cuda", lambda model: model)
    return taken


def test_a_worker_takes_its_turn_of_the_gpus_and_reads_a_check_there(two_gpus):
    model = gpu.on_a_gpu(load_model(device="cpu"), worker=3)
    assert two_gpus == [1] and gpu._figures_by(model) == ["7000.00"]


def no_kernels(model):
    raise RuntimeError("CUDA error: no kernel image is available\nCompile with TORCH_USE_CUDA_DSA")


def miscounting(model):
    model.sweep.classes.weight.data.zero_()
    model.recurrent.classes.weight.data.zero_()
    return model


@pytest.mark.parametrize(
    ("owner", "name", "fault", "told"),
    [
        (Model, "cuda", no_kernels, "no kernel image is available. Pass --device cpu"),
        (Model, "cuda", miscounting, "otherwise than the processor"),
        (torch.cuda, "mem_get_info", lambda: (2**28, 2**33), "free memory"),
    ],
)
def test_a_gpu_that_cannot_read_is_refused_at_the_start(two_gpus, monkeypatch, owner, name, fault, told):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(UsageError, match=told):
        gpu.on_a_gpu(load_model(device="cpu"), worker=0)


@pytest.mark.parametrize(
    "fault", [torch.AcceleratorError(), RuntimeError("cuDNN error: CUDNN_STATUS_EXECUTION_FAILED")]
)
def test_a_fault_of_the_gpu_is_not_blamed_on_the_page(fault):
    with pytest.raises(GpuLostError) as raised, failures_as_input_errors():
        raise fault
    assert "--device cpu" in str(pickle.loads(pickle.dumps(raised.value)))


@pytest.mark.parametrize(("faults", "starts", "is_read"), [(2, 3, True), (1000, 3, False)])
def test_a_lost_gpu_costs_no_page_and_restarts_are_capped(faults, starts, is_read):
    class Failing:
        def __init__(self):
            started.append(self)

        def read(self):
            if len(started) <= faults:
                raise GpuLostError
            return "read"

    started = []
    with closing(WorkerPool(lambda: InThisProcess(Failing), 1)) as pool:
        if is_read:
            assert pool.call_with_retry("read", seconds=9) == "read"
        else:
            with pytest.raises(GpuLostError):
                pool.call_with_retry("read", seconds=9)
        assert (len(started), pool.is_gone) == (starts, not is_read)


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
