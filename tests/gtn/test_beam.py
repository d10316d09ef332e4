import itertools
import math

import pytest
import torch
from enumeration import graphs, paths
from hypothesis import given
from hypothesis import strategies as st

from checkreader import gtn
from checkreader.gtn.beam import compose_frames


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


@given(graphs(), st.integers(0, 4))
def test_frames_are_read_as_ctc_merges_them(graph, steps):
    scores = torch.arange(3 * steps, dtype=torch.float64).reshape(steps, 3).sin()
    expected = []
    for classes in itertools.product(range(3), repeat=steps):
        labels = [label for label, _ in itertools.groupby(classes) if label]
        score = sum(scores[step, each].item() for step, each in enumerate(classes))
        expected += [(i, o, round(w + score, 6)) for i, o, w in paths(graph) if list(i) == labels]
    assert rounded(compose_frames(scores, graph, math.inf, 1000)) == sorted(expected)


def test_an_arc_backs_off_only_for_labels_that_its_source_lacks():
    arcs = [(0, 2, 1, 1), (0, 1, 3, 0), (1, 2, 1, 1), (1, 2, 2, 2)]
    graph = gtn.Graph.from_arcs(arcs, [2], [-5, -0.5, -1, -2])
    found = gtn.best_paths(compose_frames(torch.zeros(1, 3), graph, math.inf, 99), 9)
    assert [(path.outputs, path.score) for path in found] == [([2], -2.5), ([1], -5)]


def test_a_state_that_the_beam_dropped_is_taken_up_when_an_epsilon_leads_into_it():
    graph = gtn.Graph.from_arcs([(0, 2, 1, 1), (0, 1, 2, 2), (1, 2, 0, 0), (2, 3, 2, 2)], [3])
    found = gtn.beam_compose(torch.tensor([[-5.0, 0], [-5, 0]]), graph, 3, 9)
    assert gtn.viterbi_score(found) == 0
