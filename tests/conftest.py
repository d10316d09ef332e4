import gc
import os
from collections import Counter
from pathlib import Path

import cv2
import pytest
import torch
from hypothesis import HealthCheck, settings
from in_process import InThisProcess
from typer.testing import CliRunner

from checkreader import Reader
from checkreader.cli import cli
from checkreader.training.data.datasets import Dataset
from checkreader.training.material.library import load_library
from checkreader.training.retrain import gate

# The tests run in two processes, whose idle threads would spin on each other's cores.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)

# The first call of a kernel compiles it, so no example has a deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Puts the files with the most slow tests first, so that neither process is left alone with one at the end."""
    slow = Counter(item.path for item in items if item.get_closest_marker("slow"))
    items.sort(key=lambda item: -slow[item.path])


def pytest_collection_finish():
    """Walking through all that is imported, again and again, took a tenth of the tests' time."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def library():
    return load_library()


@pytest.fixture(scope="session")
def reader():
    return Reader(device="cpu")


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def check(examples):
    """The path of an example check, and its amount."""
    example = Dataset([examples])[0]
    return example.path, example.values["amount"]


@pytest.fixture
def run():
    """Runs a command, letting any exception that it does not handle fail the test."""
    return lambda *arguments: CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def small_exam(monkeypatch):
    """Has training compare its model with the parent on few generated pictures."""
    monkeypatch.setattr(gate, "_GENERATED_CROPS", 12)
    monkeypatch.setattr(gate, "_GENERATED_CHECKS", 2)


@pytest.fixture
def workers_here(monkeypatch):
    """For tests of `read` that are not about its processes, each of which would import torch and warm up anew."""
    monkeypatch.setattr("checkreader.app.batch.run.Process", InThisProcess)
    monkeypatch.setattr("checkreader.app.batch.workers.readers.threads_for_each", lambda readers: 1)
    monkeypatch.setattr("checkreader.app.batch.workers.process.Process", InThisProcess)
    threads = cv2.getNumThreads()
    yield
    cv2.setNumThreads(threads)
