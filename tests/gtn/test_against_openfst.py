import math

import pytest
from enumeration import graphs
from hypothesis import given

from checkreader import gtn

openfst = pytest.importorskip("pywrapfst", reason="OpenFst comes with the openfst extra")


def converted(graph, arc_type):
    """OpenFst's weights are costs, so signs flip."""
    fst = openfst.VectorFst(arc_type)
    fst.add_states(graph.state_count)
    fst.set_start(0)
    for (source, target, reads, writes), weight in zip(graph.arcs.tolist(), graph.weights.tolist(), strict=True):
        fst.add_arc(source, openfst.Arc(reads, writes, openfst.Weight(fst.weight_type(), -weight), target))
    for state in graph.final.nonzero()[0]:
        fst.set_final(state)
    return fst.arcsort()


@pytest.mark.parametrize(("arc_type", "score"), [("log64", gtn.forward_score), ("standard", gtn.viterbi_score)])
@given(first=graphs(), second=graphs())
def test_scores_of_compositions_agree(arc_type, score, first, second):
    composed = openfst.compose(converted(first, arc_type), converted(second, arc_type))
    costs = openfst.shortestdistance(composed, delta=1e-12, reverse=True)
    expected = -float(costs[composed.start()]) if costs else -math.inf
    assert score(gtn.compose(first, second)).item() == pytest.approx(expected, abs=1e-6)
