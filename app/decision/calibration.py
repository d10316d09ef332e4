"""From scores to probabilities of being right, and from a wanted error rate to a threshold."""

import math
from collections.abc import Sequence

from pydantic import BaseModel

from checkreader.app.schema.options import Options

# However good the average is, one value may be at most this many times as risky as the wanted rate.
_RISKIEST = 4
_ONE_SIDED_95 = 1.645


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-5), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def error_bound(wrong: int, count: int, deviations: float = _ONE_SIDED_95) -> float:
    """Wilson's upper bound on the true error rate, by default at 95% confidence."""
    if not count:
        return 1
    square = deviations**2
    return (wrong + square / 2 + deviations * math.sqrt(wrong * (1 - wrong / count) + square / 4)) / (count + square)


class Step(BaseModel):
    """What a threshold did on the calibration checks, out of fold."""

    threshold: float
    accepted: int
    wrong: int


class Curve(BaseModel):
    """A logistic model. Unfitted, it takes its first feature for the log-odds."""

    bias: float = 0
    weights: list[float] = [1]
    steps: list[Step] = []
    inherited: bool = False  # it was fitted before the networks were retrained

    def confidence(self, features: Sequence[float]) -> float:
        odds = self.bias + sum(weight * feature for weight, feature in zip(self.weights, features, strict=False))
        return 1 / (1 + math.exp(-max(odds, -30)))

    def step(self, max_error: float) -> Step:
        """The lowest threshold whose error bound is within the rate, or else the lowest whose errors were.

        If there is none, each value must be that sure by itself, and surer than the errors that were seen.
        """
        clean = [step for step in self.steps if step.wrong <= max_error * step.accepted]
        within = [step for step in clean if step.accepted and 1 - step.threshold <= _RISKIEST * max_error]
        backed = [step for step in within if error_bound(step.wrong, step.accepted) <= max_error]
        above_errors = min((step.threshold for step in clean), default=0)
        unproven = Step(threshold=max(1 - max_error, above_errors), accepted=0, wrong=0)
        return min(backed or within, key=lambda step: step.threshold, default=unproven)


class Calibration(BaseModel):
    max_error: float = 0.01
    curves: dict[str, Curve] = {}  # for the amount, and for each field

    def curve(self, name: str) -> Curve:
        return self.curves.get(name) or Curve()

    def warning(self, max_error: float, name: str = "amount") -> str | None:
        """Says so if the calibration checks are too few, or too often wrong, to back a rate."""
        if self.curve(name).inherited:
            return f"The model cannot back an error rate: it was retrained, and {name} has not been calibrated since."
        step = self.curve(name).step(max_error)
        if (bound := error_bound(step.wrong, step.accepted)) <= max_error:
            return None
        backed = f"they back {bound:.2%} at that threshold" if step.accepted else "no threshold reached it on them"
        return f"The model's calibration checks cannot back an error rate of {max_error:.2%}: {backed}."

    def warning_for(self, options: Options) -> str | None:
        name = document.key_of(options.main_field) if (document := options.definition) else options.main_field
        return self.warning(options.max_error, name) if options.max_error else None
