"""The two ways from a line to a recognition graph. Each network sees all the lines in one batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from checkreader.gtn import Graph
from checkreader.recognizer.graphs import cuts_graph, sweep_graph
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.cuts import Segmentation
from checkreader.segmentation.windows import windows

BEAM = 10.0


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


def recognize_by_cuts(lenet: LeNet5, lines: Sequence[np.ndarray], cuts: Sequence[Segmentation]) -> list[ByCuts]:
    if not lines:
        return []
    shown = [windows(line, cut.pieces, cut.candidates) for line, cut in zip(lines, cuts, strict=True)]
    scores = lenet.score(np.concatenate(shown)).split([len(part) for part in shown])
    return [ByCuts(*pair) for pair in zip(cuts, scores, strict=True)]


def recognize_by_sweep(sweep: Sweep, lines: Sequence[np.ndarray]) -> list[BySweep]:
    if not lines:
        return []
    scores, frames = sweep.score(lines)
    return [BySweep(line[:count]) for line, count in zip(scores, frames, strict=True)]
