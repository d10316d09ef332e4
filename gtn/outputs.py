"""The probabilities of a graph's outputs, for asking about many of them."""

from collections.abc import Sequence

import numpy as np

from checkreader.gtn.graph import EPSILON, OUTPUT, SOURCE, TARGET, Graph, Semiring
from checkreader.gtn.kernels import kernel
from checkreader.gtn.scores import distances, require_additive


class OutputDistribution:
    """What `exp(-crf_loss)` gives for a chain, without gradients and without a composition for each output.

    Arcs that carry no more than `least` of the forward score are left out.
    """

    def __init__(self, graph: Graph, least: float = 0) -> None:
        require_additive(graph)
        before, after = distances(graph, Semiring.LOG)
        self.total = float(after[0])
        self._walk = _random_walk(graph.arcs, graph.values(), graph.final, graph.sorted_arcs, before, after, least)

    def probability(self, output: Sequence[int]) -> float:
        return _chance_of_writing(*self._walk, np.array(output, np.int32))


@kernel
def _random_walk(
    arcs: np.ndarray, weights: np.ndarray, final: np.ndarray, order: np.ndarray,
    before: np.ndarray, after: np.ndarray, least: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    """The arcs in order, the chance of taking each from its source, and each state's chance of ending there."""
    numbers = np.full(len(final), -1, np.int32)
    numbers[0] = 0
    moves, chances, endings = np.empty((len(order), 4), np.int32), np.empty(len(order)), np.zeros(len(final))
    endings[0] = np.exp(-after[0]) if final[0] else 0
    count, states, cut_off = 0, 1, after[0] + np.log(least)
    for arc in order:
        source, target = arcs[arc, SOURCE], arcs[arc, TARGET]
        onwards = weights[arc] + after[target]
        if numbers[source] < 0 or not before[source] + onwards > cut_off:
            continue
        if numbers[target] < 0:
            numbers[target], endings[states] = states, np.exp(-after[target]) if final[target] else 0
            states += 1
        moves[count, SOURCE], moves[count, TARGET] = numbers[source], numbers[target]
        moves[count, OUTPUT], chances[count] = arcs[arc, OUTPUT], np.exp(onwards - after[source])
        count += 1
    return moves[:count], chances[:count], endings[:states]


@kernel
def _chance_of_writing(moves: np.ndarray, chances: np.ndarray, endings: np.ndarray, output: np.ndarray) -> float:
    reached = np.zeros((len(endings), len(output) + 1))  # by state, and by how much of the output is written
    least, most = np.full(len(endings), len(output) + 1), np.full(len(endings), -1)  # the bounds of the latter
    reached[0, 0], least[0], most[0], total = 1, 0, 0, 0.0
    for move in range(len(moves)):
        source, target, label = moves[move, SOURCE], moves[move, TARGET], moves[move, OUTPUT]
        for written in range(least[source], most[source] + 1):
            if label == EPSILON or (written < len(output) and output[written] == label):
                then = written + (label != EPSILON)
                reached[target, then] += reached[source, written] * chances[move]
                least[target], most[target] = min(least[target], then), max(most[target], then)
    for state in range(len(endings)):
        total += reached[state, -1] * endings[state]
    return total
