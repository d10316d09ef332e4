"""Fits a model's confidences to labelled checks, and measures its thresholds on them out of fold."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn.functional import logsigmoid, pad

from checkreader.app.decision.calibration import Calibration, Curve, Step, error_bound
from checkreader.training.evaluation.outcomes import Outcome, Outcomes
from checkreader.training.evaluation.summary import aligned

FEWEST_READINGS = 50
_FOLDS = 5
_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.92, 0.94, 0.96, 0.97, 0.98, 0.99, 0.993, 0.996, 0.998, 0.999, 0.9995)
_PULL_TO_THE_START = 1.0
# The share of errors that leave no doubt to see, as a wrong label or a neatly changed digit does. A fit that tried to
# explain them would doubt every amount. They still count against each threshold.
_HIDDEN_ERRORS = {"amount": 0.005}
_SUSPICIOUSLY_FEW_ACCEPTED = 0.1


def calibrate(calibration: Calibration, outcomes: Outcomes) -> list[str]:
    """Refits every curve that has enough readings, and names them. Their outcomes get out-of-fold confidences."""
    names = [name for name, found in outcomes.by_name.items() if _readings(found) >= FEWEST_READINGS]
    for name in names:
        start = calibration.curve(key := outcomes.curve_of(name))
        curve, confidences = fit_out_of_fold(outcomes.by_name[name], start, _HIDDEN_ERRORS.get(key, 0))
        calibration.curves[key], threshold = curve, curve.step(calibration.max_error).threshold
        for each, confidence in zip(outcomes.by_name[name], confidences.tolist(), strict=True):
            each.confidence, each.accepted = confidence, confidence >= threshold
    return names


def fit_out_of_fold(outcomes: list[Outcome], start: Curve, hidden_errors: float = 0) -> tuple[Curve, np.ndarray]:
    """The curve of all the outcomes, and each one's confidence by a curve that never saw its form."""
    pairs = list(zip(outcomes, _folds([each.example.form for each in outcomes]), strict=True))
    curves = [_fit([each for each, own in pairs if own != fold], start, hidden_errors) for fold in range(_FOLDS)]
    confidences = np.array([curves[fold].confidence(each.features) if each.features else 0 for each, fold in pairs])
    wrong = np.array([not each.right for each in outcomes])
    curve = _fit(outcomes, start, hidden_errors)
    curve.steps = [
        Step(threshold=least, accepted=int((confidences >= least).sum()), wrong=int(wrong[confidences >= least].sum()))
        for least in _THRESHOLDS
    ]
    return curve, confidences


def _folds(forms: list[str]) -> list[int]:
    """Each form goes whole into the fold that is smallest so far. If one form is most of the checks, none does."""
    sizes = Counter(forms)
    if max(sizes.values()) > len(forms) / 2:
        return [number % _FOLDS for number in range(len(forms))]
    folds, totals = {}, [0] * _FOLDS
    for form, size in sizes.most_common():
        folds[form] = totals.index(min(totals))
        totals[folds[form]] += size
    return [folds[form] for form in forms]


def _fit(outcomes: list[Outcome], start: Curve, hidden_errors: float) -> Curve:
    """Logistic regression, pulled towards the starting curve so that few or faultless readings cannot run it off."""
    if not (read := [each for each in outcomes if each.features]):
        return start.model_copy()
    features = torch.tensor([[1, *each.features] for each in read], dtype=torch.float64)
    right, hidden = torch.tensor([each.right for each in read]), features.new_tensor(hidden_errors).log()
    before = torch.tensor([start.bias, *start.weights], dtype=torch.float64)
    before = pad(before, (0, features.shape[1] - len(before)))
    weights = before.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        odds = features @ weights
        fits = logsigmoid(odds).where(right, logsigmoid(-odds).logaddexp(hidden + logsigmoid(odds)))
        total = _PULL_TO_THE_START * (weights - before).square().sum() - fits.sum()
        total.backward()
        return total

    optimizer.step(loss)
    bias, *slopes = (round(weight, 4) for weight in weights.tolist())
    return Curve(bias=bias, weights=slopes)


def _readings(outcomes: list[Outcome]) -> int:
    return sum(bool(each.features) for each in outcomes)


def support(outcomes: Outcomes, max_error: float) -> str:
    """What the checks show of the main value's error rate, and how many more it would take to back `max_error`."""
    found = outcomes.by_name[outcomes.main]
    accepted, wrong = _accepted_and_wrong(found)
    bound = error_bound(wrong, accepted)
    shown = f"Of {len(found)} checks, {accepted} are accepted and {wrong} of those wrong."
    if bound <= max_error:
        return f"{shown} That backs an error rate of {max_error:.2%}: Wilson's one-sided 95% bound is {bound:.2%}."
    lacking = bisect_left(range(10**9), True, key=lambda more: error_bound(wrong, accepted + more) <= max_error)
    checks = f", or about {math.ceil(lacking * len(found) / accepted)} more checks" if accepted else ""
    backed = (
        f"That backs an error rate of {bound:.2%} (Wilson's one-sided 95% bound)" if accepted else "That backs no rate"
    )
    unfitted = FEWEST_READINGS - _readings(found)
    return (
        f"{shown} {backed}. To back {max_error:.2%} takes {lacking} more accepted with no error{checks}."
        + f" Fitting the confidences takes {FEWEST_READINGS} readings, which is {unfitted} more." * (unfitted > 0)
    )


def unfair_sample_warning(outcomes: Outcomes) -> str | None:
    """Returns a warning if the model, calibrated as it came, accepts too few of these checks."""
    found = outcomes.by_name[outcomes.main]
    accepted, _ = _accepted_and_wrong(found)
    if len(found) < FEWEST_READINGS / 2 or accepted >= _SUSPICIOUSLY_FEW_ACCEPTED * len(found):
        return None
    return (
        f"The model that you start from accepts only {accepted} of these {len(found)} checks. If they were chosen"
        " because they were referred, they are no fair sample, and the new threshold will not hold for your checks."
    )


def calibration_table(calibration: Calibration, outcomes: Outcomes, names: list[str]) -> str:
    headings = ("field", "dataset", "labelled", "threshold", "accepted", "of those wrong", "error bound")
    return aligned(
        [
            headings,
            *(row for name in names for row in _rows(calibration, outcomes.curve_of(name), outcomes.by_name[name])),
        ]
    )


def _rows(calibration: Calibration, name: str, outcomes: list[Outcome]) -> Iterator[tuple[str, ...]]:
    """A check whose words and figures disagree is wrong if accepted, and is not among those labelled."""
    threshold = calibration.curve(name).step(calibration.max_error).threshold
    for dataset in dict.fromkeys(each.example.dataset for each in outcomes):
        own = [each for each in outcomes if each.example.dataset == dataset]
        accepted, wrong = _accepted_and_wrong(own)
        figures = sum(each.label is not None for each in own), threshold, accepted, wrong
        yield name, str(dataset), *map(str, figures), f"{error_bound(wrong, accepted):.2%}"


def _accepted_and_wrong(outcomes: list[Outcome]) -> tuple[int, int]:
    return sum(each.accepted for each in outcomes), sum(each.accepted and not each.right for each in outcomes)
