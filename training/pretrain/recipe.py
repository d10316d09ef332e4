"""The recipe of the shipped model."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from checkreader.app.models.model import Model, choose_device
from checkreader.app.schema.defaults import Device
from checkreader.app.schema.errors import UsageError
from checkreader.training.checkpoint import Checkpoint
from checkreader.training.loop import Schedule, Task, train
from checkreader.training.material.library import Library
from checkreader.training.pretrain import (
    characters,
    detector,
    edges,
    finder,
    inspector,
    legibility,
    locator,
    recurrent,
    roles,
    slips,
    sweep,
    values,
    whole_checks,
)  # fmt: skip

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    name: str
    network: str  # the attribute of Model that it trains
    task: Callable[[Any, Library, int], Task]
    steps: int
    learning_rate: float
    minutes: float  # about how long it takes on one core: its share of a time budget
    starts_from: str | None = None  # a stage of another network, whose weights it takes over where they fit
    round: int = 0  # each round of a task draws other samples
    reads_pages: bool = False  # it needs the whole model, as all earlier stages leave it

    def task_for(self, model: Model, library: Library, seed: int) -> Task:
        self.learner_in(model).requires_grad_(True)  # an earlier stage may have frozen it
        return self.task(model if self.reads_pages else getattr(model, self.network), library, seed + self.round)

    def learner_in(self, model: Model) -> torch.nn.Module:
        """Returns what its checkpoint holds the weights of."""
        return whole_checks.field_graph_weights(model) if self.name == "global" else model.get_submodule(self.network)


RECIPE = (
    Stage("locator", "locator", locator.locator_task, steps=8200, learning_rate=3e-3, minutes=75),
    Stage("finder", "finder", finder.finder_task, steps=8000, learning_rate=2.5e-3, minutes=80, starts_from="locator"),
    Stage("characters", "lenet", characters.characters_task, steps=2000, learning_rate=3e-3, minutes=15),
    Stage("candidates", "lenet", characters.candidates_task, steps=4200, learning_rate=2e-3, minutes=40),
    Stage("global-cuts", "lenet", values.cuts_task, steps=300, learning_rate=3e-4, minutes=5),
    Stage("sweep", "sweep", sweep.sweep_task, steps=11500, learning_rate=2e-3, minutes=120),
    Stage("global-sweep", "sweep", values.sweep_task, steps=150, learning_rate=1e-4, minutes=5),
    Stage("text", "text", sweep.text_task, steps=10500, learning_rate=2e-3, minutes=125, starts_from="sweep"),
    Stage("locator-2", "locator", locator.locator_task, steps=4000, learning_rate=2e-3, minutes=40, round=1),
    Stage("text-2", "text", sweep.text_task, steps=6000, learning_rate=1e-3, minutes=100, round=1),
    Stage("detector", "detector", detector.detector_task, steps=6500, learning_rate=3e-3, minutes=50),
    Stage("roles", "roles", roles.roles_task, steps=3000, learning_rate=3e-3, minutes=25, reads_pages=True),
    Stage("text-3", "text", sweep.text_task, steps=2000, learning_rate=4e-4, minutes=30, round=2),
    Stage("recurrent", "recurrent", recurrent.recurrent_task, 9000, 1.2e-3, minutes=65, starts_from="text-3"),
    Stage("global", "roles", whole_checks.crf_task, steps=240, learning_rate=6e-4, minutes=15, reads_pages=True),
    Stage("sweep-2", "sweep", sweep.sweep_task, steps=1500, learning_rate=4e-4, minutes=20, round=1),
    Stage("text-4", "text", sweep.text_task, steps=2400, learning_rate=4e-4, minutes=30, round=3),
    Stage("inspector", "inspector", inspector.inspector_task, 2300, 3e-3, minutes=20, starts_from="locator-2"),
    Stage("inspector-2", "inspector", inspector.inspector_task, steps=5000, learning_rate=2.5e-3, minutes=20, round=1),
    Stage("inspector-3", "inspector", inspector.inspector_task, steps=1300, learning_rate=8e-4, minutes=5, round=2),
    Stage("inspector-4", "inspector", inspector.inspector_task, steps=7000, learning_rate=1.5e-3, minutes=30, round=3),
    Stage("inspector-5", "inspector", inspector.inspector_task, steps=7000, learning_rate=1.2e-3, minutes=30, round=4),
    Stage("inspector-6", "inspector", inspector.inspector_task, steps=3200, learning_rate=7e-4, minutes=15, round=5),
    Stage("edges", "edges", edges.edges_task, steps=4000, learning_rate=5e-3, minutes=15, reads_pages=True),
    Stage("slips", "slips", slips.slips_task, steps=6000, learning_rate=4e-3, minutes=45, reads_pages=True),
    Stage("legibility", "legibility", legibility.legibility_task, steps=10000, learning_rate=4e-3, minutes=20),
)


@dataclass(frozen=True)
class Run:
    """One run of the recipe. Most networks learn apart, so a process for each, with `only`, may share a run."""

    output: Path
    seed: int = 0
    minutes: float | None = None
    device: Device = "auto"
    only: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        choose_device(self.device)
        if unknown := set(self.only) - {stage.network for stage in RECIPE}:
            networks = ", ".join(dict.fromkeys(stage.network for stage in RECIPE))
            raise UsageError(f"There is no network {unknown.pop()!r}. The networks are {networks}.")

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in RECIPE if not self.only or stage.network in self.only]

    @property
    def started(self) -> bool:
        return self.output.exists() or any(self.checkpoint(stage).exists() for stage in self.stages)

    def checkpoint(self, stage: Stage) -> Path:
        return self.output.with_suffix(".checkpoints") / f"{stage.name}.safetensors"

    def _finished(self, stage: Stage) -> Checkpoint | None:
        path = self.checkpoint(stage)
        return checkpoint if path.exists() and (checkpoint := Checkpoint.load(path)).finished else None

    def _weights_after(self, name: str) -> dict[str, torch.Tensor]:
        stage = next(stage for stage in RECIPE if stage.name == name)
        if not (checkpoint := self._finished(stage)):
            raise UsageError(f"The stage {name} has to finish first. Add --only {stage.network}.")
        return checkpoint.network

    def finish(self, library: Library) -> None:
        """Runs what is left of this run's stages, and writes the model if the whole recipe is then done."""
        torch.manual_seed(self.seed)
        model = Model(self.output.stem).to(choose_device(self.device))
        pace = 60 * self.minutes / sum(stage.minutes for stage in self.stages) if self.minutes else math.inf
        for stage in self.stages:
            if stage.starts_from:
                network, taken = stage.learner_in(model), self._weights_after(stage.starts_from)
                own = network.state_dict()
                fits = (key for key in own.keys() & taken.keys() if own[key].shape == taken[key].shape)
                network.load_state_dict(own | {key: taken[key] for key in fits})
            for earlier in RECIPE[: RECIPE.index(stage)] if stage.reads_pages else ():
                earlier.learner_in(model).eval().load_state_dict(self._weights_after(earlier.name))
            train(
                stage.task_for(model, library, self.seed),
                Schedule(stage.steps, stage.learning_rate, pace * stage.minutes),
                self.checkpoint(stage),
                self.seed,
            )

        steps = {}
        for stage in RECIPE:
            if not (checkpoint := self._finished(stage)):
                log.info("The model is not written yet: the stage %s has not finished.", stage.name)
                return
            stage.learner_in(model).load_state_dict(checkpoint.network)
            steps[stage.name] = checkpoint.step
        model.history = {"seed": self.seed, "steps": steps}
        model.save(self.output)
        log.info("Wrote %s", self.output)
