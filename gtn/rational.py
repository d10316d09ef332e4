"""Building graphs from smaller ones: what grammars are written with."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import torch
from torch import Tensor

from checkreader.gtn.graph import EPSILON, Graph, Semiring, shared_semiring


def chain(
    inputs: Sequence[int],
    outputs: Sequence[int] | None = None,
    weight: float | None = None,
    semiring: Semiring = Semiring.LOG,
) -> Graph:
    """The graph with one path, which reads `inputs` and writes `outputs` (by default the same)."""
    pairs = list(zip_longest(inputs, inputs if outputs is None else outputs, fillvalue=EPSILON)) or [(EPSILON, EPSILON)]
    weights = [semiring.one if weight is None else weight] + [semiring.one] * (len(pairs) - 1)
    arcs = [(state, state + 1, *pair) for state, pair in enumerate(pairs)]
    return Graph.from_arcs(arcs, [len(pairs)], weights, semiring)


def trellis(scores: Tensor, keep: np.ndarray | None = None, semiring: Semiring = Semiring.LOG) -> Graph:
    """The acceptor of any label at each step, from scores as (step, label). `keep` masks the arcs to make."""
    steps, labels = np.nonzero(np.ones(scores.shape, np.bool_) if keep is None else keep)
    arcs = np.stack([steps, steps + 1, labels, labels], axis=1)
    return Graph(arcs, scores[steps, labels], np.arange(len(scores) + 1) == len(scores), semiring)


def ctc(labels: Sequence[int], blank: int, semiring: Semiring = Semiring.LOG) -> Graph:
    """The acceptor of every way to spread `labels` over frames: each may last, with blanks before and after it.

    Label 0 is epsilon, so the blank needs another number.
    """
    if blank == EPSILON or {blank, EPSILON} & set(labels):
        raise ValueError("The blank must be no label, and neither may be 0, which is epsilon.")
    frames = [blank, *(each for label in labels for each in (label, blank))]
    arcs = [(state, state, label) for state, label in enumerate(frames)]
    arcs += [(state - 1, state, frames[state]) for state in range(1, len(frames))]
    arcs += [
        (state - 2, state, frames[state]) for state in range(3, len(frames), 2) if frames[state] != frames[state - 2]
    ]
    ends = range(max(len(frames) - 2, 0), len(frames))
    return Graph.from_arcs([(*arc, arc[2]) for arc in arcs], ends, semiring=semiring)


def union(*graphs: Graph) -> Graph:
    """The paths of all the graphs."""
    starts = _starts(graphs, first=1)
    final = np.concatenate([[False], *(graph.final for graph in graphs)])
    return _linked(graphs, starts, [(0, start) for start in starts], final)


def concatenate(*graphs: Graph) -> Graph:
    """A path of each graph, one after another."""
    starts = _starts(graphs, first=0)
    links = [
        (start + end, following)
        for graph, start, following in zip(graphs, starts, starts[1:], strict=False)
        for end in np.flatnonzero(graph.final).tolist()
    ]
    final = np.concatenate([graph.final & (place == len(graphs)) for place, graph in enumerate(graphs, start=1)])
    return _linked(graphs, starts, links, final)


def closure(graph: Graph) -> Graph:
    """Any number of the graph's paths, one after another, or none."""
    links = [(0, 1), *((1 + end, 0) for end in np.flatnonzero(graph.final).tolist())]
    return _linked([graph], [1], links, np.arange(graph.state_count + 1) == 0)


def _starts(graphs: Sequence[Graph], first: int) -> list[int]:
    return np.cumsum([first, *(graph.state_count for graph in graphs)])[:-1].tolist()


def _linked(graphs: Sequence[Graph], starts: list[int], links: Sequence[tuple[int, int]], final: np.ndarray) -> Graph:
    """The graphs side by side, their states renumbered from `starts`, with epsilon arcs for `links`."""
    semiring = shared_semiring(graphs)
    arcs = [graph.arcs + np.array([start, start, 0, 0]) for graph, start in zip(graphs, starts, strict=True)]
    arcs.append(np.array([(*link, EPSILON, EPSILON) for link in links], np.int64).reshape(-1, 4))
    weights = torch.cat([*(graph.weights for graph in graphs), graphs[0].weights.new_full((len(links),), semiring.one)])
    origins = np.full((len(weights), len(graphs)), -1, np.int32)
    row = 0
    for column, graph in enumerate(graphs):
        origins[row : row + len(graph.arcs), column] = np.arange(len(graph.arcs))
        row += len(graph.arcs)
    return Graph(np.concatenate(arcs), weights, final, semiring, origins)
