import csv
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors import safe_open

from checkreader import Reader
from checkreader.app.grammars.field_kinds import DIGITS
from checkreader.app.models.model import load_model
from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.training.checkpoint import Checkpoint
from checkreader.training.data.datasets import Dataset
from checkreader.training.data.examples import Example
from checkreader.training.evaluation.outcomes import Outcome, Outcomes
from checkreader.training.retrain import gate
from checkreader.training.retrain import run as retraining
from checkreader.training.synth.cash_letter import write_cash_letter
from checkreader.training.synth.dataset import write_dataset

# The command with a small regression set and a checkpoint at every step. A first argument kills it before that step.
COMMAND = """
import os, signal, sys
from checkreader.cli import cli
from checkreader.training import loop
from checkreader.training.retrain import gate

gate._GENERATED_CROPS, loop._SECONDS_BETWEEN_CHECKPOINTS, plain = 3, 0, loop._set_gradients
last = int(sys.argv.pop(1))
loop._set_gradients = lambda task, step, *rest: (
    os.kill(os.getpid(), signal.SIGKILL) if step == last else plain(task, step, *rest)
)
cli()
"""
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("small_exam")]


@pytest.fixture(scope="module")
def crops(library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crops")
    write_dataset(library, folder, 14, seed=0, field="digits")
    return folder


def test_a_cash_letter_gives_a_model_that_knows_its_lineage(run, examples, check, tmp_path):
    with (tmp_path / "letter.x937").open("wb") as file:
        write_cash_letter(file, [(each.item().content, each.values) for each in Dataset([examples])])
    parent, output = Path(shutil.copy(SHIPPED_MODEL, tmp_path)), tmp_path / "mine.safetensors"
    result = run("train", tmp_path / "letter.x937", "-o", output, "--model", parent, "--passes", 1)
    assert result.exit_code == 0 and "amount before" in result.stdout and "more checks" in result.stdout
    assert "left, loss" in result.stderr
    assert parent.read_bytes() == SHIPPED_MODEL.read_bytes() and not (tmp_path / "mine.checkpoints").exists()

    with safe_open(output, "pt") as file:
        history = json.loads(file.metadata()["training"])
    assert history["parent"] == load_model().name
    assert history["data_fingerprint"] == Dataset([tmp_path / "letter.x937"]).fingerprint
    assert history["figures"]["amount"]["labelled"] == history["parent_figures"]["amount"]["labelled"] == 1
    with pytest.warns(UserWarning, match="not been calibrated since"):
        assert Reader(output).read(check[0], max_error=0.01)[0].amount.value == check[1]
    assert "flatter" in run("evaluate", tmp_path / "letter.x937", "--model", output).stderr
    assert "Of 1 checks" in run("calibrate", tmp_path / "letter.x937", "--model", output, "-o", tmp_path / "c").stderr
    assert run("train", tmp_path / "letter.x937", "-o", parent, "--model", parent).exit_code == 2


def test_wrong_labels_and_bad_images_are_listed_with_their_pictures(run, crops, tmp_path):
    data = shutil.copytree(crops, tmp_path / "data")
    rows = [f"{each.path.name},{each.values['digits']}," for each in Dataset([data], DIGITS)]
    rows[0] = "digits-000001.png,987654321,referred"
    (data / "=empty.png").touch()
    (data / "labels.csv").write_text("\n".join(["file,digits,sample", *rows, "=empty.png,5,referred"]))
    result = run("train", data, "--field", "digits", "-o", tmp_path / "mine.safetensors", "--passes", 2)
    assert result.exit_code == 0 and "need a look" in result.stdout
    listed = {row["place"]: row for row in csv.DictReader((tmp_path / "mine.suspects.csv").read_text().splitlines())}
    assert listed["row 2"]["label"] == "987654321" and "cannot be read" in listed["row 16"]["reason"]
    assert len(listed) <= 3
    pictured = (tmp_path / "mine.report.html").read_text("utf-8").partition("Labels to check")[2]
    assert "data:image/jpeg" in pictured and "digits-000001.png (row 2)" in pictured


def test_a_worse_model_is_written_only_by_force(run, crops, tmp_path, monkeypatch):
    monkeypatch.setattr(retraining, "_LEARNING_RATE", 3)
    output = tmp_path / "mine.safetensors"
    command = "train", crops, "--field", "digits", "-o", output, "--passes", 2
    result = run(*command)
    assert result.exit_code == 1 and "is worse: digits is right on 0 of 2" in result.stdout and not output.exists()
    assert "generated checks, down from" in result.stdout
    assert "--resume" in run(*command).stderr
    assert "seed 0" in run(*command, "--resume", "--seed", 1).stderr
    other = load_model()
    other.title = "other"
    other.save(tmp_path / "other")
    assert "another model" in run(*command, "--resume", "--model", tmp_path / "other").stderr
    assert run(*command, "--resume", "--force").exit_code == 0
    assert load_model(output).history["objections"]


def test_labels_that_belong_to_other_images_give_no_model(run, crops, tmp_path):
    rows = [f"{each.path},987654321" for each in Dataset([crops], DIGITS)]
    (tmp_path / "labels.csv").write_text("\n".join(["file,digits", *rows]))
    result = run("train", tmp_path, "--field", "digits", "-o", tmp_path / "mine.safetensors", "--passes", 1)
    assert result.exit_code == 1 and "may not belong" in result.stdout and not (tmp_path / "mine.safetensors").exists()


def test_the_gate_allows_only_other_fields_a_chance_loss():
    def read(amounts_wrong, dates_wrong):
        example = Example(Path(), "row 2", Path(), {})
        by_name = {
            name: [Outcome(example, "1", "1", number >= wrong, number / 100, False, []) for number in range(100)]
            for name, wrong in (("amount", amounts_wrong), ("date", dates_wrong))
        }
        return gate.Measures(Outcomes("model", "amount", by_name=by_name), {})

    def objections(*wrong):
        return [sentence.split()[0] for sentence in gate.objections(read(5, 5), read(*wrong), 0.01)]

    assert (objections(5, 7), objections(6, 0), objections(0, 15)) == ([], ["amount"], ["date"])


@pytest.fixture(scope="module")
def trained(crops, tmp_path_factory):
    """Runs the command in processes of its own, and gives its exit status and output."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "command.py").write_text(COMMAND)

    def train(name, *options, launcher=(), killed_at=-1):
        arguments = "train", crops, "--field", "digits", "--passes", 4, "--force", "--device", "cpu", *options
        command = [sys.executable, *launcher, folder / "command.py", killed_at, *arguments, "-o", folder / name]
        done = subprocess.run(list(map(str, command)), env=os.environ | {"OMP_NUM_THREADS": "1"}, timeout=300)
        return done.returncode, folder / name

    return train


@pytest.fixture(scope="module")
def unbroken(trained):
    return load_model(trained("unbroken.safetensors")[1], "cpu").state_dict()


def test_a_killed_run_resumes_to_the_same_weights(trained, unbroken):
    status, output = trained("killed.safetensors", killed_at=1)
    assert status == -signal.SIGKILL and not output.exists()
    assert Checkpoint.load(output.with_suffix(".checkpoints") / "train.safetensors").step == 1
    assert trained("killed.safetensors", "--resume", killed_at=0)[0] == 0
    torch.testing.assert_close(load_model(output, "cpu").state_dict(), unbroken, rtol=0, atol=0)


def test_two_processes_learn_what_one_does(trained, unbroken):
    torchrun = "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"
    status, output = trained(
        "two.safetensors", launcher=(*torchrun, "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1")
    )
    assert status == 0
    torch.testing.assert_close(load_model(output, "cpu").state_dict(), unbroken, rtol=0, atol=0)
    assert not torch.equal(unbroken["sweep.classes.bias"], load_model(device="cpu").sweep.classes.bias)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_training_on_a_gpu(run, examples, check, tmp_path):
    assert run("train", examples, "-o", tmp_path / "mine", "--passes", 2, "--device", "cuda").exit_code == 0
    assert Reader(tmp_path / "mine", "cpu").read(check[0])[0].amount.value == check[1]
