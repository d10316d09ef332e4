"""Composition: feeding one graph's outputs to another's inputs."""

import numpy as np
import torch
from torch import Tensor

from checkreader.gtn.graph import EPSILON, INPUT, OUTPUT, SOURCE, TARGET, Graph, Semiring, as_floats, shared_semiring
from checkreader.gtn.kernels import kernel, put_row, with_room

_FIRST_ARC = 4
_USUAL_ARCS = 32_768


class GraphTooLargeError(ValueError):
    """A composition passed its limit on arcs."""


def compose(first: Graph, second: Graph, max_arcs: int = 50_000_000) -> Graph:
    """Has exactly one path for each pair of paths where `first` writes what `second` reads.

    States that lead to no final state are dropped, so a result with no path is a lone start state.
    A running kernel cannot be interrupted, so it gives up with GraphTooLargeError past `max_arcs`.
    """
    semiring = shared_semiring([first, second])
    parts = first.arcs, *first.outgoing, first.final, second.arcs, *second.outgoing, second.sorted_inputs, second.final

    def within(room: int) -> tuple[np.ndarray, np.ndarray] | None:
        if (found := _compose(*parts, min(room, max_arcs))) is None and room >= max_arcs:
            raise GraphTooLargeError(f"The composition has more than {max_arcs} arcs.")
        return found

    return from_rows(*with_room(within, _USUAL_ARCS), first.weights, second.weights, semiring)


def from_rows(rows: np.ndarray, final: np.ndarray, first: Tensor, second: Tensor, semiring: Semiring) -> Graph:
    """A kernel's arcs, each followed by its places in the two tensors of weights, without their dead ends."""
    arcs, origins, final = _trim(rows, final)
    if all(each.dtype == torch.float32 and each.is_cpu and not each.requires_grad for each in (first, second)):
        combined = _combined(as_floats(first), as_floats(second), origins, semiring is Semiring.REAL)
        return Graph(arcs, torch.from_numpy(combined), final, semiring, origins)
    weights = semiring.times(_picked(first, origins[:, 0], semiring), _picked(second, origins[:, 1], semiring))
    return Graph(arcs, weights, final, semiring, origins)


@kernel
def _combined(first: np.ndarray, second: np.ndarray, origins: np.ndarray, multiplies: bool) -> np.ndarray:
    """The same weights as torch gives, several times sooner, where no gradient is wanted."""
    weights = np.empty(len(origins), np.float32)
    for arc in range(len(origins)):
        one = first[origins[arc, 0]] if origins[arc, 0] >= 0 else np.float32(multiplies)
        other = second[origins[arc, 1]] if origins[arc, 1] >= 0 else np.float32(multiplies)
        weights[arc] = one * other if multiplies else one + other
    return weights


def _picked(weights: Tensor, arcs: np.ndarray, semiring: Semiring) -> Tensor:
    """Returns the arcs' weights, where -1 is no arc. It does not copy the weights, which may be far more."""
    if not len(weights):
        return weights.new_full(arcs.shape, semiring.one)
    picked = weights.index_select(0, torch.from_numpy(np.maximum(arcs, 0)).to(weights.device))
    return picked.masked_fill_(torch.from_numpy(arcs < 0).to(weights.device), semiring.one)


@kernel
def _compose(
    arcs_a: np.ndarray, order_a: np.ndarray, begin_a: np.ndarray, final_a: np.ndarray,
    arcs_b: np.ndarray, order_b: np.ndarray, begin_b: np.ndarray, labels_b: np.ndarray, final_b: np.ndarray, room: int,
) -> tuple[np.ndarray, np.ndarray] | None:  # fmt: skip
    """A state is a pair of states and a flag that says `b` has moved alone since the last match.

    Between two matches, all of a's epsilons come before all of b's. Without that rule every way of
    interleaving them would be a path, and the forward score would count one pair of paths many times.
    """
    rows, states = np.empty((room, 6), np.int32), np.empty((room + 1, 4), np.int32)  # last, the next in its slot
    final, slots = np.empty(room + 1, np.bool_), np.zeros(room // 4 + 1, np.int32)  # states count from 1 there
    states[0], slots[_slot(0, 0, 0, len(slots))] = (0, 0, 0, -1), 1
    source, state_count, count = 0, 1, 0
    while source < state_count:
        a, b, b_moved, first_row = states[source, 0], states[source, 1], states[source, 2], count
        final[source], a_can_wait, a_has_epsilon = final_a[a] and final_b[b], final_a[a], False
        first_b, past_b = begin_b[b], begin_b[b + 1]
        for slot in range(begin_a[a], begin_a[a + 1]):
            arc_a = order_a[slot]
            label = arcs_a[arc_a, OUTPUT]
            if label == EPSILON:
                a_has_epsilon = True
                if not b_moved:
                    if count == room:
                        return None
                    rows[count, _FIRST_ARC], rows[count, _FIRST_ARC + 1], count = arc_a, -1, count + 1
                continue
            a_can_wait, place, high = True, first_b, past_b
            while place < high:
                middle = (place + high) // 2
                place, high = (middle + 1, high) if labels_b[middle] < label else (place, middle)
            while place < past_b and labels_b[place] == label:
                if count == room:
                    return None
                rows[count, _FIRST_ARC], rows[count, _FIRST_ARC + 1] = arc_a, order_b[place]
                count, place = count + 1, place + 1
        while a_can_wait and first_b < past_b and labels_b[first_b] == EPSILON:
            if count == room:
                return None
            rows[count, _FIRST_ARC], rows[count, _FIRST_ARC + 1] = -1, order_b[first_b]
            count, first_b = count + 1, first_b + 1

        for row in range(first_row, count):
            arc_a, arc_b = rows[row, _FIRST_ARC], rows[row, _FIRST_ARC + 1]
            to_a, to_b, reads, writes = a, b, EPSILON, EPSILON
            if arc_a >= 0:
                to_a, reads = arcs_a[arc_a, TARGET], arcs_a[arc_a, INPUT]
            if arc_b >= 0:
                to_b, writes = arcs_b[arc_b, TARGET], arcs_b[arc_b, OUTPUT]
            flag = int(arc_a < 0 and a_has_epsilon)
            slot = _slot(to_a, to_b, flag, len(slots))
            target = slots[slot] - 1
            while target >= 0 and (states[target, 0] != to_a or states[target, 1] != to_b or states[target, 2] != flag):
                target = states[target, 3]
            if target < 0:
                target, state_count = state_count, state_count + 1
                put_row(states, target, to_a, to_b, flag, slots[slot] - 1)
                slots[slot] = state_count
            put_row(rows, row, source, target, reads, writes)
        source += 1
    return rows[:count], final[:state_count]


@kernel
def _slot(a: int, b: int, flag: int, slots: int) -> int:
    """Hashes a state. Such a table is several times faster than numba's dictionary."""
    return ((((a * 0x9E3779B1 + b) * 2 + flag) * 0x2545F491 >> 16) & 0xFFFFFFFF) * slots >> 32


@kernel
def _trim(rows: np.ndarray, final: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Keeps the start, and the states from which a final state can be reached. Returns arcs, origins and flags."""
    latest_into, earlier = np.full(len(final), -1, np.int32), np.empty(len(rows), np.int32)
    for arc in range(len(rows)):
        earlier[arc], latest_into[rows[arc, TARGET]] = latest_into[rows[arc, TARGET]], arc
    alive, waiting, waits, count = final.copy(), np.empty(len(final), np.int32), 0, 0
    for state in range(len(final)):
        waiting[waits], waits = state, waits + final[state]
    while waits:
        arc, waits = latest_into[waiting[waits - 1]], waits - 1
        while arc >= 0:
            source = rows[arc, SOURCE]
            if not alive[source]:
                alive[source], waiting[waits], waits = True, source, waits + 1
            arc, count = earlier[arc], count + 1

    count, alive[0] = count * alive[0], True
    arcs, origins = np.empty((count, _FIRST_ARC), np.int32), np.empty((count, rows.shape[1] - _FIRST_ARC), np.int32)
    numbers, kept = np.cumsum(alive) - 1, 0
    for arc in range(len(rows) if count else 0):
        if alive[rows[arc, TARGET]]:
            arcs[kept, SOURCE], arcs[kept, TARGET] = numbers[rows[arc, SOURCE]], numbers[rows[arc, TARGET]]
            arcs[kept, INPUT], arcs[kept, OUTPUT] = rows[arc, INPUT], rows[arc, OUTPUT]
            for column in range(origins.shape[1]):
                origins[kept, column] = rows[arc, _FIRST_ARC + column]
            kept += 1
    return arcs, origins, final[alive]
