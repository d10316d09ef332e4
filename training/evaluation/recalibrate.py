"""The calibrate command: the same weights, with confidences and thresholds fitted to a user's checks."""

import logging
from dataclasses import replace
from pathlib import Path

from checkreader.app.models.model import Model
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.flags import REFERRING_FLAGS
from checkreader.training.data.datasets import Dataset
from checkreader.training.data.examples import Example
from checkreader.training.evaluation.curve_fitting import calibrate, calibration_table, support, unfair_sample_warning
from checkreader.training.evaluation.lineage import history_of, training_on
from checkreader.training.evaluation.outcomes import Outcomes, observe
from checkreader.training.retrain.split import Split

log = logging.getLogger(__name__)


def recalibrate(model: Model, dataset: Dataset, output: Path, max_error: float | None) -> tuple[str, Outcomes]:
    """Writes the model, and returns a summary and the outcomes."""
    calibration = model.calibration
    options = replace(dataset.options, allow=REFERRING_FLAGS)
    outcomes = observe(model, _fair_sample(model, dataset), options)
    if warning := unfair_sample_warning(outcomes):
        log.warning("Warning: %s", warning)
    calibration.max_error = max_error or calibration.max_error
    names = calibrate(calibration, outcomes)
    if outcomes.main not in names:
        raise UsageError(f"There are too few checks. {support(outcomes, calibration.max_error)}")
    model.history = history_of("calibrate", model, dataset, outcomes)
    model.save(output)
    return f"{calibration_table(calibration, outcomes, names)}\n\n{support(outcomes, calibration.max_error)}", outcomes


def _fair_sample(model: Model, dataset: Dataset) -> list[Example]:
    if run := training_on(model, dataset):
        log.warning("The model learned from this data, so only the part that it held out is used.")
        return Split(dataset, run["most_held_out"]).held_out
    fair, _ = dataset.distinct()
    if not len(fair):
        raise UsageError("Calibrating needs a fair sample, and all these checks were referred or have two labels.")
    if left_out := len(dataset) - len(fair):
        log.warning("%d of %d checks are left out as copies or as only referred.", left_out, len(dataset))
    return [dataset[number] for number in sorted(fair)]
