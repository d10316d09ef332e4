"""What each recognizer and each way of decoding gives on crops of digits."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from checkreader.app.grammars.field_kinds import DIGITS
from checkreader.app.grammars.interpretation import Interpretation, Vote
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.models.model import Model, load_model
from checkreader.app.pipeline import read_fields
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.recognizers import Request
from checkreader.app.reading.segmenting import segment_crop
from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.training.data.datasets import Dataset
from checkreader.training.evaluation.outcomes import Outcome
from checkreader.training.evaluation.read_rates import Ranking

# Of DIGITS.recognizers.
RECOGNIZERS = {"Cuts": [2], "Sweep": [0], "Recurrent": [1], "All but the cuts": [0, 1], "All": [0, 1, 2]}


class Viterbi:
    """A value counts by its best path alone, against the best paths of its rivals."""

    def __init__(self, interpretation: Interpretation) -> None:
        self.best = interpretation.best
        self._total = np.logaddexp.reduce([path.score for path in self.best.values()])

    def probability(self, output: str) -> float:
        return math.exp(self.best[output].score - self._total) if output in self.best else 0


@torch.no_grad()
def interpreted(model: Model, crops: Dataset) -> list[list[Interpretation]]:
    def every_opinion(check: CheckReading) -> list[Request]:
        return [Request(arc.candidate, recognizer) for arc in check.arcs() for recognizer in DIGITS.recognizers]

    checks = (segment_crop(model, crop.item().content, DIGITS) for crop in crops)
    readings = (read_fields(model, [check], [every_opinion])[0].fields["digits"] for check in checks)
    return [[reading.candidates[0].interpretations[each] for each in DIGITS.recognizers] for reading in readings]


def best_value(readings: Sequence, votes: Sequence[Vote]) -> tuple[str | None, float]:
    values = sorted({value for reading in readings for value in reading.best} - {"", SOMETHING_ELSE})

    def pooled(value: str) -> float:
        views = zip(readings, votes, strict=True)
        return math.prod(max(view.probability(value), own.floor) ** own.weight for view, own in views)

    return max(((value, pooled(value)) for value in values), key=lambda pair: pair[1], default=(None, 0))


def cells(crops: Dataset, readings: Sequence[Sequence], votes: Sequence[Vote], which: list[int]) -> str:
    outcomes = []
    for crop, each in zip(crops, readings, strict=True):
        value, confidence = best_value([each[n] for n in which], [votes[n] for n in which])
        label = crop.values["digits"]
        outcomes.append(Outcome(crop, label, value, value == label, confidence, False, []))
    ranking, right = Ranking(outcomes), np.mean([each.right for each in outcomes])
    return f"{right:.1%} | {ranking.read_rate(0.01):.1%} | {ranking.read_rate(0.05):.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crops", type=Path, help="A dataset of crops with `digits`")
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    options = parser.parse_args()
    torch.set_num_threads(1)
    crops, model = Dataset([options.crops], DIGITS), load_model(options.model)
    print(f"| Of {len(crops)} crops | Right | Read at 1% error | Read at 5% error |")
    forward, table = interpreted(model, crops), model.pooling.table()
    votes = [table[DIGITS.pool, each] for each in DIGITS.recognizers]
    for name, readings in {"forward": forward, "Viterbi": [list(map(Viterbi, each)) for each in forward]}.items():
        for recognizer, which in RECOGNIZERS.items():
            print(f"| {recognizer}, {name} | {cells(crops, readings, votes, which)} |", flush=True)


if __name__ == "__main__":
    main()
