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
from checkreader.app.upgrade.checkpoint import last_round_of
from checkreader.training.checkpoint import Checkpoint
from checkreader.training.loop import Schedule, Task, train
from checkreader.training.material.library import Library
from checkreader.training.pretrain import (
    characters,
    detector,
    edges,
    finder,
    global_stage,
    inspector,
    legibility,
    locator,
    recurrent,
    roles,
    slips,
    sweep,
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
    reads_pages: bool = False  # it needs the whole model, as all earlier stages leave it
    share_for_adam: float = 1  # of the learning rate

    def task_for(self, model: Model, library: Library, seed: int) -> Task:
        self.learner_in(model).requires_grad_(True)  # an earlier stage may have frozen it
        return self.task(model if self.reads_pages else getattr(model, self.network), library, seed)

    def learner_in(self, model: Model) -> torch.nn.Module:
        """Returns what its checkpoint holds the weights of."""
        return global_stage.learners_in(model) if self.name == "global" else model.get_submodule(self.network)


RECIPE = (
    Stage("locator", "locator", locator.locator_task, steps=12000, learning_rate=3e-3, minutes=115),
    Stage("finder", "finder", finder.finder_task, steps=8000, learning_rate=2.5e-3, minutes=80, starts_from="locator"),
    Stage("inspector", "inspector", inspector.inspector_task, 26000, 2.5e-3, minutes=120, starts_from="locator"),
    Stage("detector", "detector", detector.detector_task, steps=8500, learning_rate=3e-3, minutes=65),
    Stage("legibility", "legibility", legibility.legibility_task, steps=10000, learning_rate=4e-3, minutes=20),
    Stage("field_legibility", "field_legibility", legibility.field_legibility_task, 6000, 3e-3, 15, "legibility"),
    Stage("characters", "lenet", characters.characters_task, steps=2000, learning_rate=3e-3, minutes=15),
    Stage("candidates", "lenet", characters.candidates_task, steps=4200, learning_rate=2e-3, minutes=40),
    Stage("sweep", "sweep", sweep.sweep_task, steps=14000, learning_rate=2e-3, minutes=150),
    Stage("text", "text", sweep.text_task, steps=26000, learning_rate=2e-3, minutes=330, starts_from="sweep"),
    Stage("recurrent", "recurrent", recurrent.recurrent_task, 10000, 1.2e-3, minutes=75, starts_from="text"),
    Stage("roles", "roles", roles.roles_task, steps=3000, learning_rate=3e-3, minutes=25, reads_pages=True),
    Stage("edges", "edges", edges.edges_task, steps=4000, learning_rate=5e-3, minutes=15, reads_pages=True),
    Stage("slips", "slips", slips.slips_task, steps=6000, learning_rate=4e-3, minutes=45, reads_pages=True),
    Stage("global", "roles", global_stage.global_task, 2000, 2.5e-4, minutes=180, reads_pages=True, share_for_adam=0.4),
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
        return last_round_of(self.output.with_suffix(".checkpoints") / f"{stage.name}.safetensors")

    def _finished(self, stage: Stage) -> Checkpoint | None:
        path = self.checkpoint(stage)
        return checkpoint if path.exists() and (checkpoint := Checkpoint.load(path)).finished else None

    def _result_of(self, name: str) -> Checkpoint:
        stage = next(stage for stage in RECIPE if stage.name == name)
        if not (checkpoint := self._finished(stage)):
            raise UsageError(f"The stage {name} has to finish first. Add --only {stage.network}.")
        return checkpoint

    def finish(self, library: Library) -> None:
        """Runs what is left of this run's stages, and writes the model if the whole recipe is then done."""
        torch.manual_seed(self.seed)
        model = Model(self.output.stem).to(choose_device(self.device))
        pace = 60 * self.minutes / sum(stage.minutes for stage in self.stages) if self.minutes else math.inf
        for stage in self.stages:
            if stage.starts_from:
                network, taken = stage.learner_in(model), self._result_of(stage.starts_from).network
                own = network.state_dict()
                fits = (key for key in own.keys() & taken.keys() if own[key].shape == taken[key].shape)
                network.load_state_dict(own | {key: taken[key] for key in fits})
            for earlier in RECIPE[: RECIPE.index(stage)] if stage.reads_pages else ():
                self._result_of(earlier.name).restore(earlier.learner_in(model).eval())
            train(
                stage.task_for(model, library, self.seed),
                Schedule(stage.steps, stage.learning_rate, pace * stage.minutes, share_for_adam=stage.share_for_adam),
                self.checkpoint(stage),
                self.seed,
            )

        steps = {}
        for stage in RECIPE:
            if not (checkpoint := self._finished(stage)):
                log.info("The model is not written yet: the stage %s has not finished.", stage.name)
                return
            checkpoint.restore(stage.learner_in(model))
            steps[stage.name] = checkpoint.step
        model.history = {"seed": self.seed, "steps": steps}
        model.save(self.output)
        log.info("Wrote %s", self.output)
