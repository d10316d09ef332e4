"""Small random graphs, and what they mean, worked out by listing every path."""

import math

import torch
from hypothesis import strategies as st

from checkreader.gtn import Graph, Semiring


@st.composite
def graphs(draw, semiring=Semiring.LOG):
    """Acyclic, rich in epsilons, with states numbered in no useful order."""
    size = draw(st.integers(1, 5))
    names = [0, *draw(st.permutations(range(1, size)))]
    labels = st.integers(0, 2)
    ends = [(names[a], names[b]) for b in range(size) for a in range(b)]
    arcs = draw(st.lists(st.tuples(st.sampled_from(ends), labels, labels), max_size=9)) if ends else []
    weights = [draw(st.integers(-24, 24)) / 8 for _ in arcs]
    final = draw(st.sets(st.sampled_from(names)))
    rows = [(*pair, reads, writes) for pair, reads, writes in arcs]
    return Graph.from_arcs(rows, final, torch.tensor(weights, dtype=torch.float64), semiring)


def paths(graph, state=0, longest=40):
    """Every path as (inputs, outputs, weight)."""
    found = [((), (), graph.semiring.one)] if graph.final[state] else []
    for (source, target, reads, writes), weight in zip(graph.arcs.tolist(), graph.weights.tolist(), strict=True):
        if source == state and longest:
            step = ((reads,) if reads else (), (writes,) if writes else (), weight)
            found += [joined(step, rest, graph.semiring) for rest in paths(graph, target, longest - 1)]
    return found


def times(first, second, semiring):
    return first * second if semiring is Semiring.REAL else first + second


def joined(first, second, semiring):
    return first[0] + second[0], first[1] + second[1], times(first[2], second[2], semiring)


def total(weights, semiring):
    if semiring is Semiring.REAL:
        return sum(weights)
    if not weights:
        return -math.inf
    return max(weights) if semiring is Semiring.TROPICAL else math.log(sum(map(math.exp, weights)))
