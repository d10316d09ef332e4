"""Composition with a trellis that follows only the likeliest states, for graphs too large to compose whole."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from checkreader.gtn.composition import from_rows
from checkreader.gtn.graph import EPSILON, INPUT, OUTPUT, TARGET, Graph, as_floats
from checkreader.gtn.kernels import kernel, put_row, with_room
from checkreader.gtn.scores import require_additive

_BLANK = 0
_STATE, _STEP, _HISTORY, _EARLIER = range(4)  # of a node
_ARCS_OF_A_STATE, _FEWEST_STATES = 6, 64  # for a first guess at the room that a step needs
_STEPS_OF_A_COST = 4096  # so that it fits a row of integers


def beam_compose(scores: Tensor, graph: Graph, beam: float, width: int) -> Graph:
    """The paths of `graph` that read one label a step, where `scores[step, label - 1]` scores each label.

    At each step a state is dropped if it trails the best by more than `beam`, or is not among the best `width`.
    The first column of `origins` indexes the flattened scores.
    """
    return _composed(scores, graph, beam, width, merges=False)


def compose_frames(scores: Tensor, graph: Graph, beam: float, width: int) -> Graph:
    """The same for frames as CTC has them: class 0 is no label, and a label that spans several frames is read once.

    An arc that reads the label past the last class backs off: it is followed only for labels that its source has no
    arc for. Such an arc's weight gets no gradient.
    """
    return _composed(scores, graph, beam, width, merges=True)


def _composed(scores: Tensor, graph: Graph, beam: float, width: int, merges: bool) -> Graph:
    require_additive(graph)
    if graph.largest_input > scores.shape[1]:
        raise ValueError(f"The graph reads a label past the {scores.shape[1]} that have scores.")
    if width < 1:
        raise ValueError("The width must be at least 1.")
    weights, steps = as_floats(graph.weights), as_floats(scores)
    parts = graph.arcs, weights, *graph.outgoing, graph.sorted_inputs, graph.final
    search = partial(_search, steps, *parts, weights.max(initial=0), float(beam), width, merges)
    states = min(max(width, _FEWEST_STATES), len(graph.arcs) + 1)
    rows, final = with_room(search, _ARCS_OF_A_STATE * states * (len(steps) + 1))
    found = from_rows(rows, final, scores.flatten(), graph.weights, graph.semiring)
    if not merges or graph.largest_input < scores.shape[1]:
        return found
    assert found.origins is not None
    backed_off = torch.from_numpy(found.origins[:, 2] / np.float32(-_STEPS_OF_A_COST))
    return Graph(found.arcs, found.weights + backed_off.to(found.weights), found.final, origins=found.origins[:, :2])


@kernel
def _search(
    scores: np.ndarray, arcs: np.ndarray, weights: np.ndarray, order: np.ndarray, begin: np.ndarray,
    labels: np.ndarray, final: np.ndarray, most_weight: float, beam: float, width: int, merges: bool, room: int,
) -> tuple[np.ndarray, np.ndarray] | None:  # fmt: skip
    """A node is a state of the graph at one step, with the class last read, and whether it has rested since.

    Epsilons are taken at once after a label and never after a rest, so that no path is counted twice.
    `latest` holds each state's latest node at even and odd steps, which leads to its others of that step.
    """
    classes, shift = scores.shape[1], 0 if merges else 1
    latest, tried = np.zeros((2, len(final)), np.int32), np.full(classes + 1, -1)  # nodes count from 1 there
    nodes, best = np.empty((room + 1, 4), np.int32), np.zeros(room + 1, np.float32)
    rows, is_final, is_done = np.empty((room, 7), np.int32), np.zeros(room + 1, np.bool_), np.zeros(room + 1, np.bool_)
    # A move is an arc or -1, a class or -1, and the cost of backing off.
    taken, classed, costs = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    active, following = np.empty(room + 1, np.int32), np.empty(room + 1, np.int32)
    leading = np.empty(min(width, room), np.float32)  # the scores with which the next step's best nodes began
    nodes[0], latest[0, 0], following[0] = (0, 0, 2 * _BLANK, -1), 1, 0
    node_count, row_count, following_count = 1, 0, 1
    for step in range(len(scores) + 1):
        # The best goes first, and so sets a bar that spares the others most of their arcs.
        active_count, least = _best_first(following[:following_count], best, beam, width, active)
        following_count, is_end, bar = 0, step == len(scores), -np.inf
        leading[:] = -np.inf
        top = -np.inf
        for label in range(1 - shift, 0 if is_end else classes):
            top = max(top, scores[step, label])
        while active_count:
            node, active_count = active[active_count - 1], active_count - 1
            if best[node] < least or is_done[node]:
                continue
            is_done[node] = True
            state, last, rested = nodes[node, _STATE], nodes[node, _HISTORY] // 2, nodes[node, _HISTORY] % 2
            is_final[node] = is_end and final[state]

            count, first, past = 0, begin[state], begin[state + 1]
            if row_count + past - first + 2 > room:
                return None
            if merges and not is_end and (final[state] or (first < past and labels[past - 1] != EPSILON)):
                taken[0], classed[0], costs[0], taken[1], classed[1], costs[1] = -1, _BLANK, 0, -1, last, 0
                count = 1 if last == _BLANK else 2
            while first < past and labels[first] == EPSILON:
                taken[count], classed[count], costs[count] = order[first], -1, 0
                count, first = count + 1 - rested, first + 1
            cost, needed = 0.0, bar - best[node]
            while first < past and not is_end and top + most_weight - cost >= needed:
                backs_off = labels[past - 1] - shift == classes
                for slot in range(first, past - backs_off):
                    label = labels[slot]
                    if label == last or tried[label] == node or label == EPSILON:  # noqa: SIM109
                        continue
                    gain = scores[step, label - shift] - cost
                    if gain + most_weight >= needed and gain + weights[order[slot]] >= needed:
                        taken[count], classed[count], costs[count] = order[slot], label, cost
                        count += 1
                if not backs_off:
                    break
                for slot in range(first, past):
                    tried[labels[slot]] = node
                source, cost = arcs[order[past - 1], TARGET], cost - weights[order[past - 1]]
                first, past = begin[source], begin[source + 1]
                if row_count + count + past - first > room:
                    return None

            for move in range(count):
                arc, label, cost = taken[move], classed[move], costs[move]
                target, score, reads, writes = state, best[node], EPSILON, EPSILON
                if arc >= 0:
                    target, score = arcs[arc, TARGET], score + weights[arc] - cost
                    reads, writes = arcs[arc, INPUT], arcs[arc, OUTPUT]
                then, origin, read = step, -1, last
                if label >= 0:
                    score, then, origin = score + scores[step, label - shift], step + 1, step * classes + label - shift
                    read, bar = label if merges else _BLANK, max(bar, score - beam)
                    if not score >= bar or score == -np.inf:
                        continue
                rests = arc < 0 and begin[target] < begin[target + 1] and labels[begin[target]] == EPSILON
                history, newest = 2 * read + rests, latest[then % 2, target] - 1
                if newest >= 0 and nodes[newest, _STEP] != then:
                    newest = -1
                reached = newest
                while reached >= 0 and nodes[reached, _HISTORY] != history:
                    reached = nodes[reached, _EARLIER]
                if reached < 0:
                    reached, node_count = node_count, node_count + 1
                    put_row(nodes, reached, target, then, history, newest)
                    best[reached], latest[then % 2, target] = score, node_count
                    if then > step:
                        following[following_count], following_count = reached, following_count + 1
                        bar = max(bar, _replace_least(leading, score))
                if then == step:  # next, before a worse way into it sets the scores of what follows
                    active[active_count], active_count = reached, active_count + 1
                best[reached] = max(best[reached], score)
                put_row(rows, row_count, node, reached, reads, writes)
                rows[row_count, 4], rows[row_count, 5], rows[row_count, 6] = origin, arc, cost * _STEPS_OF_A_COST
                row_count += 1
    return rows[:row_count], is_final[:node_count]


@kernel
def _replace_least(heap: np.ndarray, score: float) -> float:
    """Puts a score in the place of the heap's least, and returns that."""
    least, place = heap[0], 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= score:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = score
    return min(least, score)


@kernel
def _best_first(nodes: np.ndarray, best: np.ndarray, beam: float, width: int, kept: np.ndarray) -> tuple[int, float]:
    """Stacks the nodes that the beam and the width keep, the best on top. Returns how many, and the least score."""
    count, least = 0, -np.inf
    for node in nodes:
        if best[node] < least:
            continue
        place, count = count, count + 1
        while place and best[kept[place - 1]] < best[node]:
            kept[place] = kept[place - 1]
            place -= 1
        kept[place] = node
        least = max(best[kept[0]] - beam, best[kept[width - 1]] if count >= width else -np.inf)
        while best[kept[count - 1]] < least:
            count -= 1
    kept[:count] = kept[:count][::-1].copy()
    return count, least
