"""Composition: feeding one graph's outputs to another's inputs."""

import numpy as np
import torch
from torch import Tensor

from checkreader.gtn.graph import EPSILON, INPUT, OUTPUT, SOURCE, TARGET, Graph, Semiring, shared_semiring
from checkreader.gtn.kernels import kernel

_FIRST_ARC = 4
_FIRST_SLOTS = 1024


class GraphTooLargeError(ValueError):
    """A composition passed its limit on arcs."""


def compose(first: Graph, second: Graph, max_arcs: int = 50_000_000) -> Graph:
    """Has exactly one path for each pair of paths where `first` writes what `second` reads.

    States that lead to no final state are dropped, so a result with no path is a lone start state.
    A running kernel cannot be interrupted, so it gives up with GraphTooLargeError past `max_arcs`.
    """
    semiring = shared_semiring([first, second])
    rows, final = _compose(
        first.arcs, *first.outgoing, first.final, second.arcs, *second.outgoing, second.final, max_arcs
    )
    if len(rows) > max_arcs:
        raise GraphTooLargeError(f"The composition has more than {max_arcs} arcs.")
    return from_rows(rows, final, first.weights, second.weights, semiring)


def from_rows(rows: np.ndarray, final: np.ndarray, first: Tensor, second: Tensor, semiring: Semiring) -> Graph:
    """A kernel's arcs, each followed by its places in the two tensors of weights, without their dead ends."""
    rows, final = _trim(rows, final)
    origins = rows[:, _FIRST_ARC:]
    weights = semiring.times(_picked(first, origins[:, 0], semiring), _picked(second, origins[:, 1], semiring))
    return Graph(rows[:, :_FIRST_ARC], weights, final, semiring, origins)


def _picked(weights: Tensor, arcs: np.ndarray, semiring: Semiring) -> Tensor:
    """Returns the arcs' weights, where -1 is no arc. It does not copy the weights, which may be far more."""
    if not len(weights):
        return weights.new_full(arcs.shape, semiring.one)
    picked = weights.index_select(0, torch.from_numpy(np.maximum(arcs, 0)).to(weights.device))
    return picked.masked_fill_(torch.from_numpy(arcs < 0).to(weights.device), semiring.one)


@kernel
def _compose(
    arcs_a: np.ndarray, order_a: np.ndarray, begin_a: np.ndarray, final_a: np.ndarray,
    arcs_b: np.ndarray, order_b: np.ndarray, begin_b: np.ndarray, final_b: np.ndarray,
    max_arcs: int,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """A state is a pair of states and a flag that says `b` has moved alone since the last match.

    Between two matches, all of a's epsilons come before all of b's. Without that rule every way of
    interleaving them would be a path, and the forward score would count one pair of paths many times.
    """
    states = [(0, 0, 0)]
    table = _hash_table(states, _FIRST_SLOTS)
    rows = [(0, 0, 0, 0, 0, 0)][:0]
    moves = [(0, 0)][:0]
    source = 0
    while source < len(states) and len(rows) <= max_arcs:
        a, b, b_moved = states[source]
        moves.clear()
        a_can_wait = final_a[a]
        a_has_epsilon = False
        for slot in range(begin_a[a], begin_a[a + 1]):
            arc_a = order_a[slot]
            label = arcs_a[arc_a, OUTPUT]
            if label == EPSILON:
                a_has_epsilon = True
                if not b_moved:
                    moves.append((arc_a, -1))
                continue
            a_can_wait = True
            place, high = begin_b[b], begin_b[b + 1]
            while place < high:
                middle = (place + high) // 2
                place, high = (middle + 1, high) if arcs_b[order_b[middle], INPUT] < label else (place, middle)
            while place < begin_b[b + 1] and arcs_b[order_b[place], INPUT] == label:
                moves.append((arc_a, order_b[place]))
                place += 1
        place = begin_b[b]
        while a_can_wait and place < begin_b[b + 1] and arcs_b[order_b[place], INPUT] == EPSILON:
            moves.append((-1, order_b[place]))
            place += 1

        while 2 * (len(states) + len(moves)) > len(table):
            table = _hash_table(states, 4 * len(table))
        for arc_a, arc_b in moves:
            to_a = arcs_a[arc_a, TARGET] if arc_a >= 0 else a
            to_b = arcs_b[arc_b, TARGET] if arc_b >= 0 else b
            flag = 1 if arc_a < 0 and a_has_epsilon else 0
            slot = _hash(to_a, to_b, flag) & (len(table) - 1)
            while table[slot] >= 0 and states[table[slot]] != (to_a, to_b, flag):
                slot = (slot + 1) & (len(table) - 1)
            if table[slot] < 0:
                table[slot] = len(states)
                states.append((to_a, to_b, flag))
            reads = arcs_a[arc_a, INPUT] if arc_a >= 0 else EPSILON
            writes = arcs_b[arc_b, OUTPUT] if arc_b >= 0 else EPSILON
            rows.append((source, table[slot], reads, writes, arc_a, arc_b))
        source += 1

    final = np.empty(len(states), np.bool_)
    for number, (a, b, _) in enumerate(states):
        final[number] = final_a[a] and final_b[b]
    return as_table(rows, 6), final


@kernel
def as_table(rows: list[tuple[int, ...]], columns: int) -> np.ndarray:
    table = np.empty((len(rows), columns), np.int32)
    for number, row in enumerate(rows):
        for column in range(columns):
            table[number, column] = row[column]
    return table


@kernel
def _hash(a: int, b: int, flag: int) -> int:
    return ((a * 0x9E3779B1 + b) * 2 + flag) * 0x2545F491 >> 16


@kernel
def _hash_table(states: list[tuple[int, int, int]], slots: int) -> np.ndarray:
    """Returns the states' numbers by open addressing, which is several times faster than numba's dictionary."""
    table = np.full(slots, -1, np.int32)
    for number, (a, b, flag) in enumerate(states):
        slot = _hash(a, b, flag) & (slots - 1)
        while table[slot] >= 0:
            slot = (slot + 1) & (slots - 1)
        table[slot] = number
    return table


@kernel
def _trim(rows: np.ndarray, final: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keeps the start, and the states from which a final state can be reached."""
    latest_into = np.full(len(final), -1)
    earlier = np.empty(len(rows), np.int64)
    for arc in range(len(rows)):
        earlier[arc] = latest_into[rows[arc, TARGET]]
        latest_into[rows[arc, TARGET]] = arc
    alive = final.copy()
    waiting = [state for state in range(len(final)) if final[state]]
    while waiting:
        arc = latest_into[waiting.pop()]
        while arc >= 0:
            if not alive[rows[arc, SOURCE]]:
                alive[rows[arc, SOURCE]] = True
                waiting.append(rows[arc, SOURCE])
            arc = earlier[arc]

    has_path, alive[0] = alive[0], True
    numbers, count = np.cumsum(alive) - 1, 0
    for arc in range(len(rows) if has_path else 0):
        if alive[rows[arc, TARGET]]:
            rows[count, SOURCE], rows[count, TARGET] = numbers[rows[arc, SOURCE]], numbers[rows[arc, TARGET]]
            for column in range(INPUT, rows.shape[1]):
                rows[count, column] = rows[arc, column]
            count += 1
    return rows[:count].copy(), final[alive]
