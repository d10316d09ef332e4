"""Composition with a trellis that follows only the likeliest states, for graphs too large to compose whole."""

import heapq

import numpy as np
import torch
from torch import Tensor

from checkreader.gtn.composition import as_table, from_rows
from checkreader.gtn.graph import EPSILON, INPUT, OUTPUT, TARGET, Graph
from checkreader.gtn.kernels import kernel
from checkreader.gtn.scores import require_additive

_BLANK = 0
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
    weights = graph.weights.detach().to("cpu", torch.float32).contiguous().numpy()
    steps = scores.detach().cpu().double().contiguous().numpy()
    rows, final = _search(steps, graph.arcs, weights, *graph.outgoing, graph.final, float(beam), width, merges)
    found = from_rows(rows, final, scores.flatten(), graph.weights, graph.semiring)
    if not merges or graph.largest_input < scores.shape[1]:
        return found
    assert found.origins is not None
    backed_off = torch.from_numpy(found.origins[:, 2] / np.float32(-_STEPS_OF_A_COST))
    return Graph(found.arcs, found.weights + backed_off.to(found.weights), found.final, origins=found.origins[:, :2])


@kernel
def _search(
    scores: np.ndarray, arcs: np.ndarray, weights: np.ndarray, order: np.ndarray, begin: np.ndarray,
    final: np.ndarray, beam: float, width: int, merges: bool,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """A node is a state of the graph at one step, with the class last read, and whether it has rested since.

    Epsilons are taken at once after a label and never after a rest, so that no path is counted twice.
    `latest` holds each state's latest node at even and odd steps, which leads to its others of that step.
    """
    classes, shift = scores.shape[1], 0 if merges else 1
    latest, tried = np.full((2, len(final)), -1, np.int32), np.full(classes + 1, -1)
    latest[0, 0] = 0
    nodes, best = [(0, 0, _BLANK, 0, -1)], [0.0]  # state, step, class, rested, and the state's node before it
    rows, moves = [(0, 0, 0, 0, 0, 0, 0)][:0], [(0, 0, 0.0)][:0]
    following, ends = [0], [0][:0]
    for step in range(len(scores) + 1):
        # The best goes first, and so sets a bar that spares the others most of their arcs.
        active, least = _best_first(following, best, beam, width)
        following, place, is_end = [0][:0], 0, step == len(scores)
        # The scores with which the best nodes of the next step began. Nothing under `bar` can be among them.
        leading, bar = [0.0][:0], -np.inf
        while place < len(active):
            node = active[place]
            place += 1
            if best[node] < least:
                continue
            state, _, last, rested, _ = nodes[node]
            if is_end and final[state]:
                ends.append(node)

            moves.clear()  # each is an arc or -1, a class or -1, and the cost of backing off
            can_read = begin[state] < begin[state + 1] and arcs[order[begin[state + 1] - 1], INPUT] != EPSILON
            if merges and not is_end and (final[state] or can_read):
                moves.append((-1, _BLANK, 0.0))
                if last != _BLANK:
                    moves.append((-1, last, 0.0))
            source, cost, needed = state, 0.0, bar - best[node]
            while source >= 0:
                first, past, source = begin[source], begin[source + 1], -1
                for slot in range(first, past):
                    arc, label = order[slot], arcs[order[slot], INPUT]
                    if label == EPSILON:
                        if first == begin[state] and not rested:
                            moves.append((arc, -1, 0.0))
                    elif is_end:
                        break
                    elif label - shift == classes:
                        source, cost = arcs[arc, TARGET], cost - weights[arc]
                    elif tried[label] != node and weights[arc] + scores[step, label - shift] - cost >= needed:
                        moves.append((arc, label, cost))
                for slot in range(first, past if source >= 0 else first):
                    tried[arcs[order[slot], INPUT]] = node

            for arc, label, cost in moves:
                target, score, reads, writes = state, best[node], EPSILON, EPSILON
                if arc >= 0:
                    target, score = arcs[arc, TARGET], score + weights[arc] - cost
                    reads, writes = arcs[arc, INPUT], arcs[arc, OUTPUT]
                then, origin, read = step, -1, last
                if label >= 0:
                    if arc >= 0 and label == last:
                        continue
                    score, then, origin = score + scores[step, label - shift], step + 1, step * classes + label - shift
                    read, bar = label if merges else _BLANK, max(bar, score - beam)
                    if not score >= bar or score == -np.inf:
                        continue
                has_epsilon = begin[target] < begin[target + 1] and arcs[order[begin[target]], INPUT] == EPSILON
                rests, newest = int(arc < 0 and has_epsilon), int(latest[then % 2, target])
                if newest >= 0 and nodes[newest][1] != then:
                    newest = -1
                reached = newest
                while reached >= 0 and (nodes[reached][2] != read or nodes[reached][3] != rests):
                    reached = nodes[reached][4]
                if reached < 0:
                    reached = latest[then % 2, target] = len(nodes)
                    nodes.append((target, then, read, rests, newest))
                    best.append(score)
                    (active if then == step else following).append(reached)
                    if then > step:
                        heapq.heappush(leading, score)
                        if len(leading) > width:
                            bar = max(bar, heapq.heappop(leading))
                best[reached] = max(best[reached], score)
                rows.append((node, reached, reads, writes, origin, arc, int(cost * _STEPS_OF_A_COST)))

    flags = np.zeros(len(nodes), np.bool_)
    for node in ends:
        flags[node] = True
    return as_table(rows, 7), flags


@kernel
def _best_first(nodes: list[int], best: list[float], beam: float, width: int) -> tuple[list[int], float]:
    """Returns the nodes that the beam and the width keep, and the least score that they ask for."""
    kept, least = [0][:0], -np.inf
    for node in nodes:
        if best[node] < least:
            continue
        place = len(kept)
        kept.append(node)
        while place and best[kept[place - 1]] < best[node]:
            kept[place] = kept[place - 1]
            place -= 1
        kept[place] = node
        least = max(best[kept[0]] - beam, best[kept[width - 1]] if len(kept) >= width else -np.inf)
    return kept, least
