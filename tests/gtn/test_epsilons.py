import pytest
import torch
from enumeration import graphs, paths
from hypothesis import given

from checkreader import gtn


@given(graphs())
def test_the_paths_stay_and_an_empty_arc_only_ends_one(graph):
    compact = gtn.without_empty_arcs(graph)
    before, after = (sorted((*path[:2], round(path[2], 6)) for path in paths(each)) for each in (graph, compact))
    assert [path[:2] for path in after] == [path[:2] for path in before]
    assert [path[2] for path in after] == pytest.approx([path[2] for path in before], abs=1e-4)
    empty = compact.arcs[~compact.arcs[:, 2:].any(1)]
    assert not set(empty[:, 1]) & set(compact.arcs[:, 0])


def test_gradients_reach_the_arcs_that_were_folded():
    weights = torch.zeros(3, requires_grad=True)
    graph = gtn.Graph.from_arcs([(0, 1, 0), (1, 2, 5), (0, 2, 6)], [2], weights)
    gtn.forward_score(gtn.without_empty_arcs(graph)).backward()
    assert weights.grad.tolist() == pytest.approx([0.5, 0.5, 0.5])


def test_a_cycle_of_empty_arcs_is_a_clear_error():
    with pytest.raises(ValueError, match="cycle"):
        gtn.without_empty_arcs(gtn.closure(gtn.chain([])))
