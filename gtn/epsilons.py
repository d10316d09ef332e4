"""Removing the empty arcs that union, concatenation and closure leave, which a search would walk at every step."""

import torch

from checkreader.gtn.graph import EPSILON, Graph
from checkreader.gtn.scores import require_additive


def without_empty_arcs(graph: Graph) -> Graph:
    """The same paths, with each run of arcs that read and write nothing folded into the arc after it.

    A run that ends a path becomes one empty arc, since a final state has no weight.
    """
    require_additive(graph)
    order, begin = (part.tolist() for part in graph.outgoing)
    arcs, end = graph.arcs.tolist(), graph.state_count
    states, numbers = [0, end], {0: 0, end: 1}
    rows: list[tuple[int, int, int, int]] = []
    runs: list[list[int]] = []
    for source, state in enumerate(states):
        waiting: list[tuple[int, list[int]]] = [(state, [])] if state != end else []
        while waiting:
            reached, run = waiting.pop()
            if len(run) > graph.state_count:
                raise ValueError("The graph has a cycle of empty arcs.")
            if run and graph.final[reached]:
                rows.append((source, numbers[end], EPSILON, EPSILON))
                runs.append(run)
            for arc in order[begin[reached] : begin[reached + 1]]:
                _, target, reads, writes = arcs[arc]
                if reads == writes == EPSILON:
                    waiting.append((target, [*run, arc]))
                    continue
                if numbers.setdefault(target, len(states)) == len(states):
                    states.append(target)
                rows.append((source, numbers[target], reads, writes))
                runs.append([*run, arc])

    owners = torch.tensor([row for row, run in enumerate(runs) for _ in run], dtype=torch.long)
    parts = graph.weights[torch.tensor([arc for run in runs for arc in run], dtype=torch.long)]
    weights = parts.new_zeros(len(rows)).index_add(0, owners.to(parts.device), parts)
    final = [number for number, state in enumerate(states) if state == end or graph.final[state]]
    return Graph.from_arcs(rows, final, weights, graph.semiring)
