"""Removing the empty arcs that union, concatenation and closure leave, which a search would walk at every step."""

import numpy as np
import torch

from checkreader.gtn.graph import EPSILON, INPUT, OUTPUT, TARGET, Graph
from checkreader.gtn.kernels import kernel
from checkreader.gtn.scores import require_additive


def without_empty_arcs(graph: Graph) -> Graph:
    """The same paths, with each run of arcs that read and write nothing folded into the arc after it.

    A run that ends a path becomes one empty arc, since a final state has no weight.
    """
    require_additive(graph)
    rows, runs, final = _folded(graph.arcs, *graph.outgoing, graph.final)
    owners, arcs = torch.from_numpy(runs).to(graph.weights.device).T
    weights = graph.weights.new_zeros(len(rows)).index_add(0, owners, graph.weights[arcs])
    return Graph(rows, weights, final, graph.semiring)


@kernel
def _folded(
    arcs: np.ndarray, order: np.ndarray, begin: np.ndarray, final: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns the new arcs, pairs of a new arc and an old one that is part of it, and flags. State 1 is a new end."""
    states, numbers = [0, -1], np.full(len(final), -1)
    rows, runs, run = [0][:0], [0][:0], np.empty(len(final) + 2, np.int64)
    numbers[0] = source = 0
    while source < len(states):
        waiting = [(states[source], 0, -1)][: source != 1]  # a state, the length of the run to it, and its last arc
        while waiting:
            reached, length, last = waiting.pop()
            if length > len(final):
                raise ValueError("The graph has a cycle of empty arcs.")
            run[length] = last  # the run is run[1 : length + 1]
            for slot in range(begin[reached] - (length > 0 and final[reached]), begin[reached + 1]):
                target, reads, writes, parts = 1, EPSILON, EPSILON, length
                if slot >= begin[reached]:
                    arc = order[slot]
                    old_target, reads, writes = arcs[arc, TARGET] + 0, arcs[arc, INPUT], arcs[arc, OUTPUT]
                    if reads == EPSILON and writes == EPSILON:
                        waiting.append((old_target, length + 1, arc))
                        continue
                    if numbers[old_target] < 0:
                        numbers[old_target] = len(states)
                        states.append(old_target)
                    target, run[length + 1], parts = numbers[old_target], arc, length + 1
                for part in run[1 : parts + 1]:
                    runs.extend((len(rows) // 4, part))
                rows.extend((source, target, reads, writes))
        source += 1
    flags = np.array([state < 0 or final[state] for state in states])
    return np.array(rows).reshape(-1, 4), np.array(runs).reshape(-1, 2), flags
