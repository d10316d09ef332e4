"""The two ways from a line to a recognition graph. Each network sees many lines at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from checkreader.app.reading.batching import pages_at_once
from checkreader.gtn import Graph
from checkreader.recognizer.graphs import cuts_graph, sweep_graph
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.recurrent import Recurrent
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.cuts import Segmentation
from checkreader.segmentation.windows import windows

BEAM = 10.0
# For each page that the device takes at once. More would fall out of a processor's cache.
_MOST_COLUMNS, _MOST_WINDOWS = 2400, 64


@dataclass(frozen=True)
class ByCuts:
    segmentation: Segmentation
    scores: Tensor

    def graph(self, beam: float = BEAM) -> Graph:
        _, first, last = self.segmentation.candidates.T
        return cuts_graph(self.segmentation.graph, self.scores, first == last, beam)


@dataclass(frozen=True)
class BySweep:
    scores: Tensor

    def graph(self, beam: float = BEAM) -> Graph:
        return sweep_graph(self.scores, beam)


def score_windows(lenet: LeNet5, shown: np.ndarray) -> Tensor:
    most = _MOST_WINDOWS * pages_at_once(lenet.classes.weight.device)
    return torch.cat([lenet.score(batch) for batch in np.split(shown, range(most, len(shown), most))])


def recognize_by_cuts(
    lenet: LeNet5,
    lines: Sequence[np.ndarray],
    cuts: Sequence[Segmentation],
    score: Callable[[LeNet5, np.ndarray], Tensor] = score_windows,
) -> list[ByCuts]:
    if not lines:
        return []
    shown = [windows(line, cut.pieces, cut.candidates) for line, cut in zip(lines, cuts, strict=True)]
    scores = score(lenet, np.concatenate(shown)).split([len(part) for part in shown])
    return [ByCuts(*pair) for pair in zip(cuts, scores, strict=True)]


def recognize_by_sweep(sweep: Sweep, lines: Sequence[np.ndarray], of_figures: bool = False) -> list[BySweep]:
    """Returns the scores of a replicated network, or of the recurrent one, which is told what the lines are."""
    most = _MOST_COLUMNS * pages_at_once(sweep.classes.weight.device)
    rows: list[list[np.ndarray]] = []
    for line in lines:
        if not rows or sum(each.shape[1] for each in (*rows[-1], line)) > most:
            rows.append([])
        rows[-1].append(line)
    scored = (
        sweep.read(row, [of_figures] * len(row)) if isinstance(sweep, Recurrent) else sweep.score(row) for row in rows
    )
    return [BySweep(scores) for row in scored for scores in row]
