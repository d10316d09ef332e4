"""What each choice of the design gains on crops of digits: ways to decode, and ways to train LeNet-5."""

import argparse
import copy
import math
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from checkreader.app.grammars.field_kinds import DIGITS
from checkreader.app.grammars.interpretation import Interpretation, Recognizer
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.models.model import Model, load_model
from checkreader.app.pipeline import read_fields
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.recognizers import Request
from checkreader.app.reading.segmenting import segment_crop
from checkreader.recognizer.lenet import LeNet5
from checkreader.training.data.datasets import Dataset
from checkreader.training.evaluation.outcomes import Outcome
from checkreader.training.evaluation.read_rates import Ranking
from checkreader.training.loop import Schedule, train
from checkreader.training.material.library import Library, load_material
from checkreader.training.pretrain.recipe import RECIPE

# Of DIGITS.recognizers.
RECOGNIZERS = {"Cuts": slice(2, 3), "Sweep": slice(0, 1), "Recurrent": slice(1, 2), "All": slice(0, 3)}


class Viterbi:
    """A value counts by its best path alone, against the best paths of its rivals."""

    def __init__(self, interpretation: Interpretation) -> None:
        self.best = interpretation.best
        self._total = np.logaddexp.reduce([path.score for path in self.best.values()])

    def probability(self, output: str) -> float:
        return math.exp(self.best[output].score - self._total) if output in self.best else 0


class NormalizedLeNet5(LeNet5):
    """Each candidate's probabilities add up to one, so a bad one cannot score low for every class."""

    def forward(self, windows: Tensor) -> Tensor:
        return super().forward(windows).log_softmax(1)


@torch.no_grad()
def interpreted(model: Model, crops: Dataset) -> list[list[Interpretation]]:
    def every_opinion(check: CheckReading) -> list[Request]:
        return [Request(arc.candidate, recognizer) for arc in check.arcs() for recognizer in DIGITS.recognizers]

    checks = (segment_crop(model, crop.item().content, DIGITS) for crop in crops)
    readings = (read_fields(model, [check], [every_opinion])[0].fields["digits"] for check in checks)
    return [[reading.candidates[0].interpretations[each] for each in DIGITS.recognizers] for reading in readings]


def best_value(readings: Sequence, recognizers: Sequence[Recognizer]) -> tuple[str | None, float]:
    values = sorted({value for reading in readings for value in reading.best} - {"", SOMETHING_ELSE})

    def pooled(value: str) -> float:
        views = zip(readings, recognizers, strict=True)
        return math.prod(max(view.probability(value), own.floor) ** own.weight for view, own in views)

    return max(((value, pooled(value)) for value in values), key=lambda pair: pair[1], default=(None, 0))


def cells(crops: Dataset, readings: Sequence[Sequence], recognizer: str) -> str:
    which, outcomes = RECOGNIZERS[recognizer], []
    for crop, each in zip(crops, readings, strict=True):
        (value, confidence), label = best_value(each[which], DIGITS.recognizers[which]), crop.values["digits"]
        outcomes.append(Outcome(crop, label, value, value == label, confidence, False, []))
    ranking, right = Ranking(outcomes), np.mean([each.right for each in outcomes])
    return f"{right:.1%} | {ranking.read_rate(0.01):.1%} | {ranking.read_rate(0.05):.1%}"


def trained_anew(library: Library, minutes: float) -> Iterator[tuple[str, LeNet5]]:
    """Each way gets the same time in all, and the recipe's learning rates."""

    def after(name: str, start: LeNet5, thirds: int, kind: type[LeNet5] = LeNet5) -> LeNet5:
        stage, lenet = next(stage for stage in RECIPE if stage.name == name), kind()
        lenet.load_state_dict(start.state_dict())
        schedule = Schedule(10**9, stage.learning_rate, 20 * thirds * minutes, warm_up_steps=20)
        with tempfile.TemporaryDirectory() as folder:
            train(stage.task(lenet, library, 0), schedule, Path(folder, f"{name}.safetensors"), 0)
        return lenet

    torch.manual_seed(0)
    untrained = LeNet5()
    yield "Independent: isolated characters", after("characters", untrained, 3)
    characters = after("characters", untrained, 1)
    yield "Sequential: then the segmenter's candidates", after("candidates", characters, 2)
    candidates = after("candidates", characters, 1)
    yield "Global: then values, through the graphs", after("global-cuts", candidates, 1)
    yield "Global, with scores normalized per character", after("global-cuts", candidates, 1, NormalizedLeNet5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crops", type=Path, help="A dataset of crops with `digits`")
    parser.add_argument("--material", type=Path, help="Without it, nothing is trained")
    parser.add_argument("--minutes", type=float, default=9, help="For each way of training; it takes 3 times as long")
    options = parser.parse_args()
    torch.set_num_threads(1)
    crops, model = Dataset([options.crops], DIGITS), load_model()
    print(f"| Of {len(crops)} crops | Right | Read at 1% error | Read at 5% error |")
    forward = interpreted(model, crops)
    for name, readings in {"forward": forward, "Viterbi": [list(map(Viterbi, each)) for each in forward]}.items():
        for recognizer in RECOGNIZERS:
            print(f"| {recognizer}, {name} | {cells(crops, readings, recognizer)} |", flush=True)
    for name, lenet in trained_anew(load_material(options.material), options.minutes) if options.material else ():
        (variant := copy.deepcopy(model)).lenet = lenet
        print(f"| {name} | {cells(crops, interpreted(variant, crops), 'Cuts')} |", flush=True)


if __name__ == "__main__":
    main()
