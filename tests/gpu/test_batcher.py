"""A GPU's networks, played by the CPU and by torch's meta device."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
import torch
from serving import wait_until

from checkreader.app.inputs import items
from checkreader.app.models.gpu import batcher
from checkreader.app.models.gpu.proxy import heavy_parts
from checkreader.app.models.inference_model import batcher_for, for_inference
from checkreader.app.models.model import load_model
from checkreader.app.pipeline import read_item
from checkreader.app.schema.options import Options

CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"))
WINDOW = (32, 32, 3)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batcher, "_PIXELS_PER_BATCH", 32 * 32 * 32)


def windows(count, seed=0):
    return [np.random.default_rng(seed).random((count, *WINDOW)).astype(np.float16)]


def watched(device="cpu", before=lambda rows: None):
    """Returns a batcher that calls `before` with the size of each of LeNet's batches."""
    model = load_model(device="cpu")
    model.lenet.features.register_forward_pre_hook(lambda _, inputs: before(len(inputs[0])))
    return batcher_for(model, torch.device(device))


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_a_check_is_read_as_by_the_plain_networks(device, check, small_batches):
    run, item, asked = batcher_for(load_model(device="cpu"), torch.device(device)), next(items(check[0])), set()
    model = for_inference(load_model(device="cpu"), lambda network, inputs: asked.add(network) or run(network, inputs))
    ours, plain = (read_item(each, item, Options())[0][0] for each in (model, load_model(device="cpu")))
    assert asked >= {"finder", "locator", "detector", "inspector", "sweep", "text"} and ours.amount.value == check[1]
    for (name, field), (_, expected) in zip(ours.fields, plain.fields, strict=True):
        if expected:
            assert (field.value, field.confidence) == (expected.value, pytest.approx(expected.confidence, abs=0.02)), (
                name
            )


def test_every_network_runs_in_half_precision_on_another_device():
    line, mask = (2, 40, 512, 1), (2, 1, 128, 1)
    shapes = {
        "lenet": [(2, *WINDOW)],
        "detector": [(2, 64, 96, 2)],
        **dict.fromkeys(("sweep", "text", "recurrent"), (line, mask)),
    }
    plain, run = load_model(device="cpu"), batcher_for(load_model(device="cpu"), torch.device("meta"))
    for name, network, method in heavy_parts(plain):
        inputs = tuple(torch.zeros(shape) for shape in shapes.get(name, [(2, 64, 64, 4)]))
        expected = getattr(network, method)(*(each.movedim(-1, 1) for each in inputs)).movedim(1, -1)
        output = run._forward(name, inputs, rows=4)
        assert (output.device.type, output.dtype, output.shape) == ("meta", torch.float16, expected.shape)


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_orders_that_wait_share_a_batch_and_get_what_they_would_alone(device, small_batches):
    gate, batches = threading.Event(), []

    def before(rows):
        batches.append((rows, torch.backends.cudnn.allow_tf32))
        gate.wait()

    run, orders = watched(device, before), [windows(count, count) for count in (3, 5, 1, 16)]
    with ThreadPoolExecutor(5) as threads:
        answers = [threads.submit(run, "lenet", orders[0])]
        wait_until(lambda: batches)
        answers += [threads.submit(run, "lenet", each) for each in orders[1:]]
        wait_until(lambda: len(run._waiting) == 3)
        assert not wait([threads.submit(run.wait_for_batch)], 0.05).done  # as a GPU that hangs is noticed
        gate.set()
    assert batches == [(32, False)] * 2
    assert all(
        np.array_equal(answer.result(), run("lenet", each)) for answer, each in zip(answers, orders, strict=True)
    )


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"),
    ],
)
def test_batches_shrink_until_they_fit_and_grow_again(error, small_batches, monkeypatch):
    def before(rows):
        tried.append(rows)
        if rows > room:
            raise error

    monkeypatch.setattr(batcher, "_BATCHES_BEFORE_GROWING", 2)
    run, tried, room = watched(before=before), [], 8
    first, room = run("lenet", windows(12)), 32
    for _ in range(4):
        np.testing.assert_allclose(run("lenet", windows(12)), first, atol=1e-3)
    assert tried == [32, 16, 8, 8, 8, 8, 16, 16, 32]


def test_the_processor_does_what_never_fits_and_another_fault_is_raised(small_batches, caplog):
    def before(rows):
        raise error

    run, error = watched(before=before), torch.OutOfMemoryError()
    shown, model = windows(16)[0].astype(np.float32), for_inference(load_model(device="cpu"), run)
    torch.testing.assert_close(model.lenet.score(shown), load_model(device="cpu").lenet.score(shown), atol=1e-3, rtol=0)
    assert "too little free memory" in caplog.text
    error = RuntimeError("an illegal memory access")
    with pytest.raises(RuntimeError, match="illegal"):
        model.lenet.score(shown)
