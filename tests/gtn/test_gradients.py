import math

import pytest
import torch
from enumeration import graphs
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from checkreader import gtn
from checkreader.gtn import Graph, Semiring


@pytest.mark.parametrize("semiring", Semiring)
@settings(max_examples=30)
@given(data=st.data())
@pytest.mark.slow
def test_gradcheck_through_composition(semiring, data):
    first, second = (gtn.union(data.draw(graphs(semiring)), gtn.chain([1], semiring=semiring)) for _ in range(2))
    # Weights with no ties, at which the maximum has no derivative.
    chance = torch.Generator().manual_seed(0)
    weights = [
        torch.randn(len(g.arcs), generator=chance, dtype=torch.float64).requires_grad_() for g in (first, second)
    ]

    def score(a, b):
        return gtn.forward_score(gtn.compose(first.with_weights(a), second.with_weights(b)))

    assert torch.autograd.gradcheck(score, weights)


@given(graphs())
def test_viterbi_gradient_marks_one_best_path(graph):
    assume(len(graph.arcs) and gtn.viterbi_path(graph))
    graph.weights.requires_grad_()
    score = gtn.viterbi_score(graph)
    score.backward()
    assert set(graph.weights.grad.tolist()) <= {0, 1}
    assert (graph.weights.grad * graph.weights).sum() == score


@pytest.mark.parametrize("target", [[], [1], [1, 1], [2, 1, 3], [3, 3, 3, 1]])
def test_ctc_rebuilt_from_the_primitives(target):
    scores = torch.randn(9, 4, generator=torch.Generator().manual_seed(1), dtype=torch.float64, requires_grad=True)
    # A state is the label last read; a label is written when it differs from that one.
    merge = Graph.from_arcs([(a, b, b, 0 if a == b else b) for a in range(4) for b in range(4)], range(4))
    frames = gtn.trellis(scores)
    frames.arcs[:, 2:] += 1
    merge.arcs[:, 2] += 1
    ours = gtn.crf_loss(gtn.compose(frames, merge), gtn.chain(target))
    labels = torch.tensor(target, dtype=torch.long)
    theirs = torch.nn.functional.ctc_loss(scores.log_softmax(1), labels, (9,), (len(target),), reduction="sum")
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(torch.autograd.grad(ours, scores), torch.autograd.grad(theirs, scores))


@pytest.mark.parametrize("target", [[], [2], [2, 2], [3, 2, 4], [4, 4, 4, 2]])
def test_the_ctc_graph_gives_torchs_loss(target):
    scores = torch.randn(9, 5, generator=torch.Generator().manual_seed(1), dtype=torch.float64, requires_grad=True)
    keep = torch.ones(9, 5, dtype=torch.bool).index_fill(1, torch.tensor(0), False).numpy()
    ours = gtn.crf_loss(gtn.trellis(scores, keep), gtn.ctc(target, blank=1))
    labels = torch.tensor(target, dtype=torch.long) - 1
    theirs = torch.nn.functional.ctc_loss(scores[:, 1:].log_softmax(1), labels, (9,), (len(target),), reduction="sum")
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(torch.autograd.grad(ours, scores), torch.autograd.grad(theirs, scores))


@pytest.mark.parametrize("final", [[], [2]])
def test_no_path_gives_infinity_and_zero_gradients(final):
    weights = torch.tensor([1.0, -math.inf], requires_grad=True)
    graph = Graph.from_arcs([(0, 1, 1), (1, 2, 2)], final, weights)
    assert gtn.viterbi_path(graph) is None
    assert len(gtn.prune(graph, 5).arcs) == 0
    results = [gtn.forward_score(graph), gtn.viterbi_score(graph), -gtn.crf_loss(graph, gtn.chain([1, 2]))]
    for result in results:
        assert result.item() == -math.inf
        assert torch.autograd.grad(result, weights)[0].tolist() == [0, 0]
