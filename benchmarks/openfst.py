"""Composition and forward score beside OpenFst's, on the graphs that reading the figures of real crops makes."""

import argparse
import math
import time
from collections.abc import Callable
from pathlib import Path

import pywrapfst as openfst
import torch

from checkreader import gtn
from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, DIGITS
from checkreader.app.models.model import load_model
from checkreader.app.pipeline import read_images
from checkreader.training.data.datasets import Dataset


def converted(graph: gtn.Graph, arc_type: str = "log") -> openfst.VectorFst:
    """OpenFst's weights are costs, so signs flip."""
    fst = openfst.VectorFst(arc_type)
    fst.add_states(graph.state_count)
    fst.set_start(0)
    for (source, target, reads, writes), weight in zip(graph.arcs.tolist(), graph.weights.tolist(), strict=True):
        fst.add_arc(source, openfst.Arc(reads, writes, openfst.Weight(fst.weight_type(), -weight), target))
    for state in graph.final.nonzero()[0]:
        fst.set_final(state)
    return fst.arcsort()


def openfst_score(fst: openfst.VectorFst, delta: float = 1e-6) -> float:
    costs = openfst.shortestdistance(fst, delta=delta, reverse=True)
    return -float(costs[fst.start()]) if costs else -math.inf


def afresh(graph: gtn.Graph) -> gtn.Graph:
    """Returns the graph without the orders of arcs that an earlier use has left with it."""
    return gtn.Graph(graph.arcs, graph.weights, graph.final)


def best_time(work: Callable, inputs: Callable[[], list]) -> tuple[list, float]:
    """The results, and the microseconds for one in the best of five runs."""
    times = []
    for things in (inputs() for _ in range(5)):
        started = time.process_time()
        results = list(map(work, things))
        times.append(time.process_time() - started)
    return results, 1e6 * min(times) / len(results)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crops", type=Path)
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    torch.set_num_threads(1)
    model, examples = load_model(), list(Dataset([options.crops], DIGITS))[: options.count]
    images = [example.item().content for example in examples]
    crops = [check.fields["courtesy_amount"].candidates[0] for (check,) in read_images(model, images, COURTESY_AMOUNT)]
    grammar = model.grammar(COURTESY_AMOUNT)
    graphs = [each.recognition for crop in crops for each in crop.interpretations.values()]
    their_grammar, their_graphs = converted(grammar), [converted(graph).arcsort("olabel") for graph in graphs]

    ours, composing = best_time(lambda graph: gtn.compose(graph, grammar), lambda: list(map(afresh, graphs)))
    theirs, their_composing = best_time(lambda fst: openfst.compose(fst, their_grammar), lambda: their_graphs)
    scores, scoring = best_time(lambda graph: gtn.forward_score(graph).item(), lambda: list(map(afresh, ours)))
    their_scores, their_scoring = best_time(openfst_score, lambda: theirs)
    torch.testing.assert_close(scores, their_scores, rtol=1e-4, atol=1e-2)

    print(f"{len(graphs)} graphs, with {sum(len(graph.arcs) for graph in ours) / len(ours):.0f} arcs once composed")
    print("| Microseconds | checkreader | OpenFst |")
    print(f"| Composition | {composing:.0f} | {their_composing:.0f} |")
    print(f"| Forward score | {scoring:.0f} | {their_scoring:.0f} |")


if __name__ == "__main__":
    main()
