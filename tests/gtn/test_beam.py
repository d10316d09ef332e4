import math

import pytest
import torch
from enumeration import graphs, paths
from hypothesis import given
from hypothesis import strategies as st

from checkreader import gtn


def rounded(graph):
    return sorted((inputs, outputs, round(weight, 6)) for inputs, outputs, weight in paths(graph))


@given(graphs(), st.integers(0, 3))
def test_without_pruning_it_is_composition_with_a_trellis(graph, steps):
    scores = torch.arange(2 * steps, dtype=torch.float64).reshape(steps, 2) / 4
    padded = torch.nn.functional.pad(scores, (1, 0), value=-math.inf)
    whole = gtn.compose(gtn.trellis(padded, padded.isfinite().numpy()), graph)
    assert rounded(gtn.beam_compose(scores, graph, math.inf, 1000)) == rounded(whole)


@pytest.mark.parametrize(("beam", "width", "kept"), [(9, 9, 3), (1.5, 9, 2), (9, 1, 1)])
def test_the_beam_and_the_width_drop_the_worst(beam, width, kept):
    graph = gtn.Graph.from_arcs([(0, 1, 3), (0, 2, 2), (0, 3, 1)], [1, 2, 3])
    found = gtn.best_paths(gtn.beam_compose(torch.tensor([[0.0, -1, -2]]), graph, beam, width), 9)
    assert [path.outputs for path in found] == [[1], [2], [3]][:kept]


def test_gradients_reach_the_scores_and_the_graph():
    loop = gtn.closure(gtn.union(gtn.chain([1]), gtn.chain([2, 1])))

    def total(scores, weights):
        return gtn.forward_score(gtn.beam_compose(scores, loop.with_weights(weights), math.inf, 99))

    torch.manual_seed(0)
    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in ((4, 2), len(loop.arcs))]
    assert torch.autograd.gradcheck(total, inputs)


def test_a_label_without_a_score_is_refused():
    with pytest.raises(ValueError, match="label past"):
        gtn.beam_compose(torch.zeros(1, 2), gtn.chain([3]), 1, 1)
