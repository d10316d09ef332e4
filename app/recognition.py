"""The two ways from a line to a recognition graph. Each network sees many lines at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from checkreader.gtn import Graph
from checkreader.recognizer.graphs import cuts_graph, sweep_graph
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.cuts import Segmentation
from checkreader.segmentation.windows import windows

BEAM = 10.0
# Larger batches take more memory, and fall out of the processor's cache.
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
    return torch.cat([lenet.score(batch) for batch in np.split(shown, range(_MOST_WINDOWS, len(shown), _MOST_WINDOWS))])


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


def recognize_by_sweep(sweep: Sweep, lines: Sequence[np.ndarray]) -> list[BySweep]:
    rows: list[list[np.ndarray]] = []
    for line in lines:
        if not rows or sum(each.shape[1] for each in (*rows[-1], line)) > _MOST_COLUMNS:
            rows.append([])
        rows[-1].append(line)
    return [BySweep(scores) for row in rows for scores in sweep.score_end_to_end(row)]
