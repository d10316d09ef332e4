"""The train command: measure the parent, learn, calibrate, compare, and write the model if it is no worse."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from checkreader.app.grammars.field_kinds import TEXT
from checkreader.app.models.model import Model, load_model
from checkreader.app.schema.errors import UsageError
from checkreader.app.system.threads import two_threads
from checkreader.training import ranks
from checkreader.training.data.datasets import Dataset
from checkreader.training.evaluation.curve_fitting import calibrate, support, unfair_sample_warning
from checkreader.training.evaluation.lineage import figures_of, history_of
from checkreader.training.evaluation.report import report
from checkreader.training.loop import Schedule, train
from checkreader.training.material.library import load_library
from checkreader.training.retrain.gate import Measures, RegressionSet, comparison, objections
from checkreader.training.retrain.plan import Plan
from checkreader.training.retrain.split import Split
from checkreader.training.retrain.suspects import Suspects
from checkreader.training.retrain.task import Learner, Verdict

log = logging.getLogger(__name__)

_LEARNING_RATE, _WARM_UP_STEPS = 1e-3, 10
# At the full rate, the biases and the first and last layers forget more than they learn.
_SHARE_FOR_ADAM = 0.2
_SECONDS_FOR_REPORTING = 15


@dataclass(frozen=True)
class Result:
    summary: str
    written: bool


@dataclass(frozen=True)
class Retraining:
    output: Path
    minutes: float | None = None
    passes: float | None = None
    max_error: float | None = None
    seed: int = 0
    resume: bool = False
    force: bool = False

    def __post_init__(self) -> None:
        if self.output.exists():
            raise UsageError(f"{self.output} exists. Choose another output.")
        if self._checkpoint.exists() and not self.resume:
            raise UsageError(f"{self._checkpoint.parent} holds a run. Pass --resume to go on, or delete it.")

    @property
    def _checkpoint(self) -> Path:
        return self._beside(".checkpoints") / "train.safetensors"

    @property
    def _plan(self) -> Path:
        return self._checkpoint.with_name("plan.json")

    def _beside(self, suffix: str) -> Path:
        return self.output.with_suffix(suffix)

    def run(self, parent: Model, dataset: Dataset, started: float) -> Result | None:
        """Retrains, counting the budget from the monotonic time `started`. Only the first process has a result."""
        plan, resumed = Plan.new(parent, dataset, self.minutes, self.passes), self._checkpoint.exists()
        plan = ranks.gathered(plan.resumed(self._plan) if resumed else plan)[0]
        split, library = Split(dataset, plan.most_held_out), load_library()
        learner = Learner(parent, split, library, self.seed)
        if ranks.rank():
            self._learn(learner, ranks.gathered(plan)[0])
            return None

        log.info("Learning from %d images, with %d held out.", len(split.learned), len(split.held_out))
        if shortage := split.shortage():
            log.warning("Warning: %s", shortage)
        plan.save(self._plan)  # an output that cannot be written is known before the work
        max_error = self.max_error or parent.calibration.max_error
        with TemporaryDirectory() as scratch:
            generated, measuring = (
                RegressionSet(library, TEXT if dataset.document else dataset.kind, Path(scratch)),
                time.monotonic(),
            )
            before = Measures.of(parent, split, generated, max_error)
            if not resumed:
                plan.seconds_not_learning = 2 * time.monotonic() - started - measuring + _SECONDS_FOR_REPORTING
                plan.save(self._plan)
            steps, verdicts = self._learn(learner, ranks.gathered(plan)[0])
            model = self._save_and_reload(learner, Path(scratch), max_error)
            after = Measures.of(model, split, generated, max_error)
        calibrate(model.calibration, after.held_out)
        suspects = Suspects.find(model, dataset, verdicts, after.held_out)
        against = list(objections(before, after, max_error, mostly_in_doubt=2 * len(suspects) > suspects.seen))
        notes = [*filter(None, [unfair_sample_warning(before.held_out)]), support(after.held_out, max_error)]
        if copies := np.count_nonzero(verdicts[:, Verdict.HELD_OUT_COPY]):
            notes.append(f"{copies} images were not learned from, as they look like copies of held-out checks.")
        facts = {"seed": self.seed, "steps": steps, "most_held_out": plan.most_held_out, "objections": against}
        if plan.parent != parent.name:
            facts["began_with"] = plan.parent
            notes.append(f"The run began with the model {plan.parent}, and is compared with {parent.name}.")
        model.history = history_of(
            "train", parent, dataset, after.held_out, parent_figures=figures_of(before.held_out), **facts
        )
        notes += [*self._list_suspects(suspects, dataset), *self._conclude(model, against)]
        page = report([before.held_out, after.held_out], notes, [suspects.html()])
        self._beside(".report.html").write_text(page, "utf-8", errors="replace")
        notes.append(f"The report is {self._beside('.report.html')}.")
        return Result("\n".join([comparison(before, after), "", *notes]), self.output.exists())

    def _learn(self, learner: Learner, plan: Plan) -> tuple[int, np.ndarray]:
        """Returns the steps taken, and all processes' verdicts on the examples."""
        schedule = Schedule(
            learner.steps_for(plan.passes), _LEARNING_RATE, plan.seconds_learning, _WARM_UP_STEPS, _SHARE_FOR_ADAM
        )
        with two_threads() as threads:
            state = train(learner.task(), schedule, self._checkpoint, self.seed, threads)
        return state.step, ranks.summed([learner.verdicts.int()])[0].cpu().numpy()

    def _save_and_reload(self, learner: Learner, scratch: Path, max_error: float) -> Model:
        """Returns the model with its weights rounded by saving, as the gate has to judge what users will get."""
        learner.model.title = self.output.stem
        learner.model.calibration.max_error = max_error
        for curve in learner.model.calibration.curves.values():  # the recurrent network has a say in every field
            curve.inherited = True
        learner.model.save(scratch / "model")
        model = load_model(scratch / "model", "cpu").to(learner.model.lenet.classes.weight.device)
        model.name = model.title  # the hash is of the file, which is not final yet
        return model

    def _list_suspects(self, suspects: Suspects, dataset: Dataset) -> list[str]:
        path = self._beside(".suspects.csv")
        path.unlink(missing_ok=True)
        if not suspects:
            return []
        suspects.write_csv(path, dataset)
        return [f"{len(suspects)} of the {suspects.seen} labels seen need a look. They are in {path} and the report."]

    def _conclude(self, model: Model, against: list[str]) -> list[str]:
        notes = [f"The new model is worse: {reason}." for reason in against]
        if against and not self.force:
            return [*notes, f"{self.output} is not written. To write it all the same, add --resume --force."]
        model.save(self.output)
        for path in (self._checkpoint, self._plan):
            path.unlink()
        with suppress(OSError):
            self._checkpoint.parent.rmdir()
        return [*notes, f"Wrote {self.output}."]
