"""What the command loads before it works, and what it says on its first run."""

import subprocess
import sys

import pytest

from checkreader.app.system.first_run import NOTICE

TWO_KERNELS = """
from checkreader.app.system.first_run import tell_of_compiling
from checkreader.gtn.kernels import kernel

@kernel
def double(number):
    return 2 * number

tell_of_compiling()
double(1), double(1.5)
"""

KERNELS_AFTER_WARMING_UP = """
import gc
from numba.core.dispatcher import Dispatcher
from checkreader.app import pipeline
from checkreader.app.inputs import items
from checkreader.app.models.inference_model import for_inference
from checkreader.app.models.model import load_model
from checkreader.app.reading.early_exit import ROUNDS, cuts
from checkreader.app.schema.options import Options

def compiled():
    return sum(len(each.signatures) for each in gc.get_objects() if issubclass(type(each), Dispatcher))

pipeline.warm_up(model := for_inference(load_model(device="cpu")), Options())
print(compiled())
pipeline.ROUNDS = (*ROUNDS, cuts)  # as for a check in doubt
pipeline.read_item(model, next(items("examples")), Options())
print(compiled())
"""


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "checkreader", "read", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and imported.isdisjoint({"numpy", "pydantic", "torch", "PIL", "multiprocessing"})


@pytest.mark.slow
def test_the_processes_that_only_direct_and_decode_never_import_torch():
    modules = "cli.batch_run", "cli.watch", "service.server", "service.store.runs", "app.inputs.decoder"
    program = f"import sys, {', '.join(f'checkreader.{each}' for each in modules)}; print('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.slow
def test_only_the_first_run_says_that_it_compiles_and_only_once(tmp_path):
    (script := tmp_path / "script.py").write_text(TWO_KERNELS)
    said = [subprocess.run([sys.executable, script], capture_output=True, text=True).stderr for _ in range(2)]
    assert said == [f"{NOTICE}\n", ""]


@pytest.mark.slow
def test_warming_up_leaves_no_kernel_to_compile(examples):
    command = [sys.executable, "-c", KERNELS_AFTER_WARMING_UP]
    before, after = subprocess.run(command, capture_output=True, cwd=examples.parent, check=True).stdout.split()
    assert int(before) == int(after) > 0
