from dataclasses import replace

import pytest
import torch

from checkreader import CheckReaderError, Reader
from checkreader.app.models.model import Model, load_model
from checkreader.training import loop
from checkreader.training.checkpoint import Checkpoint
from checkreader.training.loop import Schedule, train
from checkreader.training.optimizer import Optimizer
from checkreader.training.pretrain import recipe
from checkreader.training.pretrain.characters import characters_task
from checkreader.training.pretrain.recipe import RECIPE, Run

pytestmark = pytest.mark.slow


def test_the_recipe_shows_half_a_million_isolated_characters(library):
    (stage,), model, shown = (stage for stage in RECIPE if stage.task is characters_task), Model(), []
    model.lenet.register_forward_pre_hook(lambda _, inputs: shown.extend(inputs[0]))
    task = stage.task_for(model, library, 0)
    for step in (0, 1, stage.steps - 1):
        task.loss(step)
    different = {window.numpy().tobytes() for window in shown if window.std() > 0}
    assert len(different) / 3 * stage.steps >= 500_000


@pytest.mark.parametrize("stage", RECIPE, ids=lambda stage: stage.name)
def test_each_stage_lowers_its_loss(stage, library):
    torch.manual_seed(0)
    model = load_model(device="cpu") if stage.reads_pages else Model()
    task = stage.task_for(model.requires_grad_(False), library, 0)
    optimizer, losses = Optimizer(task.network), []
    for _ in range(2):
        losses.append(task.loss(0))
        task.network.zero_grad()
        losses[-1].backward()
        optimizer.step(stage.learning_rate / 4)
    assert task.loss(0) < losses[0]


def test_a_resumed_stage_ends_exactly_like_an_unbroken_one(library, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)

    def run(name, stop_at=None):
        torch.manual_seed(0)
        task = characters_task(Model().lenet, library, 0)

        def loss(step):
            if step == stop_at:
                raise KeyboardInterrupt
            return task.loss(step)

        train(replace(task, loss=loss), Schedule(5, 0.1), tmp_path / name, seed=0)
        return Checkpoint.load(tmp_path / name).network

    with pytest.raises(KeyboardInterrupt):
        run("broken", stop_at=3)
    assert Checkpoint.load(tmp_path / "broken").step == 3
    torch.testing.assert_close(run("broken"), run("unbroken"), rtol=0, atol=0)


def test_networks_trained_apart_make_one_model(library, tmp_path, monkeypatch, check):
    monkeypatch.setattr(recipe, "RECIPE", [replace(stage, steps=1) for stage in RECIPE])
    output = tmp_path / "mine.safetensors"
    with pytest.raises(CheckReaderError, match="--only sweep"):
        Run(output, only=("text",)).finish(library)
    Run(output, only=("locator", "finder", "sweep", "text", "detector", "inspector", "recurrent")).finish(library)
    with pytest.raises(CheckReaderError, match="--only legibility"):
        Run(output, only=("roles",)).finish(library)
    Run(output, only=("lenet", "legibility", "field_legibility")).finish(library)
    assert not output.exists()
    Run(output, only=("roles", "edges", "slips")).finish(library)
    (record,) = Reader(output).read(check[0])
    assert record.model.startswith("mine-") and record.status == "referred"
    learned = Checkpoint.load(tmp_path / "mine.checkpoints/locator.safetensors").network
    assert torch.equal(load_model(output, "cpu").locator.classes.bias, learned["classes.bias"])
    with pytest.raises(CheckReaderError, match="seed 0"):
        Run(output, seed=1).finish(library)


def test_a_run_in_rounds_goes_on_from_its_last_and_gains_no_character(tmp_path):
    run, older, (stage,) = Run(tmp_path / "mine.safetensors"), Model().text, (s for s in RECIPE if s.name == "text")
    run.checkpoint(stage).parent.mkdir()
    stored = Checkpoint(0, finished=True)
    stored.take(older, {})
    for key in stored.classes:
        stored.network[key], stored.classes[key] = stored.network[key][:-8], stored.classes[key][:-8]
    for name in ("text", "text-2", "text-4"):
        stored.save(tmp_path / f"mine.checkpoints/{name}.safetensors")
    assert run.checkpoint(stage).stem == "text-4"
    Checkpoint.load(run.checkpoint(stage)).restore(newer := Model().text)
    assert torch.equal(newer.classes.bias[:-8], older.classes.bias[:-8])
    assert torch.equal(newer.classes.bias[-8:], (older.classes.bias[0] - 16).expand(8))
