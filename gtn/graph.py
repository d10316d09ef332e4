"""The one graph type: a weighted transducer, of which an acceptor is the case with equal labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from checkreader.gtn.kernels import kernel

EPSILON = 0
SOURCE, TARGET, INPUT, OUTPUT = range(4)
_FEW_ARCS = 32  # from one state: inserting each in its place is then the quickest sort


class Semiring(Enum):
    """How weights combine along a path, and across paths. In all three, higher is better."""

    LOG = 0  # added along a path, log-sum-exp across
    TROPICAL = 1  # added along a path, maximum across
    REAL = 2  # multiplied along a path, added across

    @property
    def one(self) -> float:
        """The weight of an arc that changes nothing."""
        return 1.0 if self is Semiring.REAL else 0.0

    def times(self, first: Tensor, second: Tensor) -> Tensor:
        return first * second if self is Semiring.REAL else first + second


@dataclass(frozen=True, eq=False)
class Graph:
    """State 0 is the start. Label 0 is epsilon. Gradients flow to `weights`.

    `arcs` has a row of (source, target, input, output) per arc, and `final` a flag per state.
    `origins` has a column per graph that an operation made this one from, with the arc that each
    arc came from, or -1 for none. Whatever is attached to arcs follows by indexing with it.
    """

    arcs: np.ndarray
    weights: Tensor
    final: np.ndarray
    semiring: Semiring = Semiring.LOG
    origins: np.ndarray | None = None

    def __post_init__(self) -> None:
        # The kernels do not check bounds, so nothing malformed may reach them.
        object.__setattr__(self, "arcs", np.ascontiguousarray(self.arcs, np.int32).reshape(-1, 4))
        object.__setattr__(self, "final", np.ascontiguousarray(self.final, np.bool_))
        if self.weights.shape != (len(self.arcs),):
            raise ValueError(f"{len(self.arcs)} arcs need as many weights, not {tuple(self.weights.shape)}.")
        if not len(self.final):
            raise ValueError("A graph needs a start state.")
        if not _are_within(self.arcs, len(self.final)):
            raise ValueError(f"Labels cannot be negative, and states must be from 0 to {len(self.final) - 1}.")

    @classmethod
    def from_arcs(
        cls,
        arcs: Iterable[Sequence[int]],
        final: Iterable[int],
        weights: Tensor | Sequence[float] | None = None,
        semiring: Semiring = Semiring.LOG,
    ) -> "Graph":
        """Arcs are (source, target, input, output), or (source, target, label) for an acceptor."""
        rows = np.array([(*arc, arc[2]) if len(arc) == 3 else arc for arc in arcs], np.int32).reshape(-1, 4)
        ends = list(final)
        flags = np.zeros(max([rows[:, :INPUT].max(initial=0), *ends]) + 1, np.bool_)
        flags[ends] = True
        if not isinstance(weights, Tensor):
            weights = torch.tensor([semiring.one] * len(rows) if weights is None else weights, dtype=torch.float32)
        return cls(rows, weights, flags, semiring)

    @property
    def state_count(self) -> int:
        return len(self.final)

    def with_weights(self, weights: Tensor) -> "Graph":
        graph = replace(self, weights=weights)
        vars(graph)["outgoing"] = self.outgoing  # the arcs are the same, so they are sorted once
        return graph

    def values(self) -> np.ndarray:
        """The weights as the kernels take them."""
        return _as_array(self.weights, np.float64)

    @cached_property
    def largest_input(self) -> int:
        return int(self.arcs[:, INPUT].max(initial=0))

    @cached_property
    def outgoing(self) -> tuple[np.ndarray, np.ndarray]:
        """Arc numbers sorted by source and then input label, and where each state's arcs begin among them."""
        return _by_source_and_input(self.arcs, self.state_count)

    @cached_property
    def sorted_inputs(self) -> np.ndarray:
        """The input labels in the order of `outgoing`, where a search finds them side by side."""
        return self.arcs[self.outgoing[0], INPUT]

    @cached_property
    def sorted_arcs(self) -> np.ndarray:
        """The arcs that the start leads to, each after all the arcs into its source."""
        order, acyclic = _topological(self.arcs, *self.outgoing)
        if not acyclic:
            raise ValueError("The graph has a cycle, so its paths cannot be scored. Compose it with an acyclic one.")
        return order


def as_floats(weights: Tensor) -> np.ndarray:
    return _as_array(weights, np.float32)


def _as_array(weights: Tensor, precision: type[np.floating]) -> np.ndarray:
    if weights.requires_grad or weights.dtype != torch.float32 or not weights.is_cpu:
        weights = weights.detach().cpu().double()
    return np.ascontiguousarray(weights.numpy(), precision)


def shared_semiring(graphs: Iterable[Graph]) -> Semiring:
    semirings = {graph.semiring for graph in graphs}
    if len(semirings) != 1:
        raise ValueError("The operation needs at least one graph, and all in the same semiring.")
    return semirings.pop()


@kernel
def _are_within(arcs: np.ndarray, states: int) -> bool:
    least = most = 0
    for arc in range(len(arcs)):
        least = min(least, arcs[arc, SOURCE], arcs[arc, TARGET], arcs[arc, INPUT], arcs[arc, OUTPUT])
        most = max(most, arcs[arc, SOURCE], arcs[arc, TARGET])
    return least >= 0 and most < states


@kernel
def _by_source_and_input(arcs: np.ndarray, states: int) -> tuple[np.ndarray, np.ndarray]:
    begin = np.zeros(states + 1, np.int64)
    for arc in range(len(arcs)):
        begin[arcs[arc, SOURCE] + 1] += 1
    begin = np.cumsum(begin)
    order, free = np.empty(len(arcs), np.int64), begin.copy()
    for arc in range(len(arcs)):
        order[free[arcs[arc, SOURCE]]] = arc
        free[arcs[arc, SOURCE]] += 1
    for state in range(states):
        first, past = begin[state], begin[state + 1]
        if past - first > _FEW_ARCS:
            own = order[first:past]
            order[first:past] = own[np.argsort(arcs[own, INPUT], kind="mergesort")]
            continue
        for unsorted in range(first + 1, past):
            arc, place = order[unsorted], unsorted
            while place > first and arcs[order[place - 1], INPUT] > arcs[arc, INPUT]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = arc
    return order, begin


@kernel
def _topological(arcs: np.ndarray, order: np.ndarray, begin: np.ndarray) -> tuple[np.ndarray, bool]:
    unseen_inputs = np.zeros(len(begin) - 1, np.int64)
    reachable = 0
    waiting = [0]
    while waiting:
        state = waiting.pop()
        for place in range(begin[state], begin[state + 1]):
            target = arcs[order[place], TARGET]
            reachable += 1
            unseen_inputs[target] += 1
            if unseen_inputs[target] == 1 and target != 0:
                waiting.append(target)

    result = np.empty(reachable, np.int64)
    count = 0
    if unseen_inputs[0] == 0:
        waiting.append(0)
    while waiting:
        state = waiting.pop()
        for place in range(begin[state], begin[state + 1]):
            target = arcs[order[place], TARGET]
            result[count] = order[place]
            count += 1
            unseen_inputs[target] -= 1
            if unseen_inputs[target] == 0:
                waiting.append(target)
    return result, count == reachable
