"""Fits a model's confidences to labelled checks, and measures its thresholds on them out of fold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch

from checkreader.app.amount import joint_amount
from checkreader.app.calibration import Curve, Step, error_bound, logit
from checkreader.app.errors import InputError, UsageError
from checkreader.app.fields import FieldKind
from checkreader.app.inputs import items
from checkreader.app.model import Model
from checkreader.app.options import Options
from checkreader.app.pipeline import read_images
from checkreader.app.records import fields_read
from checkreader.app.results import field_results
from checkreader.training.evaluation import aligned, is_right, labels_of
from checkreader.training.labels import Example

FEWEST_READINGS = 50
_FOLDS = 5
_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.92, 0.94, 0.96, 0.97, 0.98, 0.99, 0.993, 0.996, 0.998, 0.999, 0.9995)
_PULL_TO_UNFITTED = 1.0


@dataclass(frozen=True)
class Observation:
    example: Example
    features: list[float]  # none if there is no value, or one that is never accepted
    right: bool


def calibrate(
    model: Model,
    examples: list[Example],
    kind: FieldKind | None,
    track: Callable[[list[Example]], Iterable[Example]] = iter,
) -> str:
    """Refits the curve of everything that has enough readings, and returns a table of the results."""
    observed: dict[str, list[Observation]] = defaultdict(list)
    for example in track(examples):
        for name, observation in _observe(model, example, kind):
            observed[name].append(observation)
    rows: list[tuple[str, ...]] = [
        ("field", "dataset", "labelled", "threshold", "accepted", "of those wrong", "error bound")
    ]
    for name, observations in observed.items():
        if sum(bool(each.features) for each in observations) >= FEWEST_READINGS:
            curve, confidences = fit_out_of_fold(observations)
            model.calibration.curves[name] = curve
            rows += _report(name, observations, confidences, curve.step(model.calibration.max_error).threshold)
    if len(rows) == 1:
        most = max((sum(bool(each.features) for each in found) for found in observed.values()), default=0)
        raise UsageError(f"Calibrating a field takes {FEWEST_READINGS} labelled readings, and there are only {most}.")
    return aligned(rows)


@torch.no_grad()
def _observe(model: Model, example: Example, kind: FieldKind | None) -> Iterator[tuple[str, Observation]]:
    image, labels = next(items(example.path)).content, labels_of(example, kind)
    if isinstance(image, InputError):
        raise InputError(image.code, f"{example.path}: {image.message}")
    (check,) = read_images(model, [image], kind)
    results = fields_read(field_results(check, Options(kind))[0]) if check.fields else {}
    for name, result in results.items():
        if name in labels:
            features = [] if result.value is None else [logit(result.confidence)]
            yield name, Observation(example, features, is_right(name, labels[name], result.value))
    if not kind and ("amount" in labels or example.mismatched):
        joint = joint_amount(check.fields["courtesy_amount"], check.fields["legal_amount"]) if check.fields else None
        features = joint.features if joint and joint.acceptable else []
        yield "amount", Observation(example, features, joint is not None and joint.value == labels.get("amount"))


def fit_out_of_fold(observations: list[Observation]) -> tuple[Curve, np.ndarray]:
    """The curve of all the observations, and each one's confidence by a curve that never saw its form."""
    folds = _folds(Counter(each.example.form for each in observations))
    read = [each for each in observations if each.features]
    curves = [_fit([each for each in read if folds[each.example.form] != fold]) for fold in range(_FOLDS)]
    confidences = np.array(
        [curves[folds[each.example.form]].confidence(each.features) if each.features else 0 for each in observations]
    )
    curve = _fit(read)
    curve.steps = [_step(observations, confidences, threshold) for threshold in _THRESHOLDS]
    return curve, confidences


def _folds(sizes: Mapping[str, int]) -> dict[str, int]:
    """Each form goes whole into the fold that is smallest so far."""
    folds, totals = {}, [0] * _FOLDS
    for form in sorted(sizes, key=lambda form: -sizes[form]):
        folds[form] = totals.index(min(totals))
        totals[folds[form]] += sizes[form]
    return folds


def _fit(observations: list[Observation]) -> Curve:
    """Logistic regression, pulled towards the unfitted curve so that few or faultless readings cannot run it off."""
    if not observations:
        return Curve()
    features = torch.tensor([[1, *each.features] for each in observations], dtype=torch.float64)
    right = torch.tensor([each.right for each in observations], dtype=torch.float64)
    unfitted = (torch.arange(features.shape[1]) == 1).double()
    weights = unfitted.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = torch.nn.functional.binary_cross_entropy_with_logits(features @ weights, right, reduction="sum")
        total = total + _PULL_TO_UNFITTED * (weights - unfitted).square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    bias, *slopes = (round(weight, 4) for weight in weights.tolist())
    return Curve(bias=bias, weights=slopes)


def _step(observations: list[Observation], confidences: np.ndarray, threshold: float) -> Step:
    accepted = [each for each, confidence in zip(observations, confidences, strict=True) if confidence >= threshold]
    return Step(threshold=threshold, accepted=len(accepted), wrong=sum(not each.right for each in accepted))


def _report(
    name: str, observations: list[Observation], confidences: np.ndarray, threshold: float
) -> Iterator[tuple[str, ...]]:
    """A check whose words and figures disagree is wrong if accepted, and is not among those labelled."""
    for dataset in dict.fromkeys(each.example.dataset for each in observations):
        own = np.array([each.example.dataset == dataset for each in observations])
        step = _step(observations, confidences * own, threshold)
        count = sum(each.example.dataset == dataset and name in each.example.values for each in observations)
        figures = count, threshold, step.accepted, step.wrong, f"{error_bound(step.wrong, step.accepted):.2%}"
        yield name, str(dataset), *map(str, figures)
