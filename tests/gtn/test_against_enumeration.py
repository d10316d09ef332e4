import math

import pytest
from enumeration import graphs, joined, paths, times, total
from hypothesis import given
from hypothesis import strategies as st

from checkreader import gtn
from checkreader.gtn import Semiring

every_semiring = pytest.mark.parametrize("semiring", Semiring)


@every_semiring
@given(data=st.data())
def test_forward_score_sums_all_paths(semiring, data):
    graph = data.draw(graphs(semiring))
    assert gtn.forward_score(graph).item() == pytest.approx(total([path[2] for path in paths(graph)], semiring))


@every_semiring
@given(data=st.data())
@pytest.mark.slow
def test_composition_has_one_path_per_matching_pair(semiring, data):
    first, second = data.draw(graphs(semiring)), data.draw(graphs(semiring))
    expected = [(a[0], b[1], times(a[2], b[2], semiring)) for a in paths(first) for b in paths(second) if a[1] == b[0]]
    assert sorted(paths(gtn.compose(first, second))) == sorted(expected)


@given(graphs(), graphs())
def test_composed_arcs_know_their_origins(first, second):
    composed = gtn.compose(first, second)
    for (_, _, reads, writes), (a, b) in zip(composed.arcs, composed.origins, strict=True):
        assert reads == (first.arcs[a, 2] if a >= 0 else gtn.EPSILON)
        assert writes == (second.arcs[b, 3] if b >= 0 else gtn.EPSILON)


@every_semiring
@given(data=st.data())
@pytest.mark.slow
def test_union_and_concatenation(semiring, data):
    first, second = data.draw(graphs(semiring)), data.draw(graphs(semiring))
    assert sorted(paths(gtn.union(first, second))) == sorted(paths(first) + paths(second))
    pairs = [joined(a, b, semiring) for a in paths(first) for b in paths(second)]
    assert sorted(paths(gtn.concatenate(first, second))) == sorted(pairs)


@given(graphs(), st.integers(0, 2))
def test_closure_repeats(graph, repeats):
    marked = gtn.concatenate(gtn.chain([9], []), graph)
    counter = gtn.concatenate(gtn.chain([]), *[gtn.concatenate(gtn.chain([9]), ANY_OF_1_AND_2)] * repeats)
    expected = [((), (), 0.0)]
    for _ in range(repeats):
        expected = [joined(a, b, Semiring.LOG) for a in expected for b in paths(marked)]
    assert sorted(paths(gtn.compose(counter, gtn.closure(marked)), longest=99)) == sorted(expected)


ANY_OF_1_AND_2 = gtn.Graph.from_arcs([(0, 0, 1), (0, 0, 2)], [0])


@given(graphs(), st.integers(1, 6))
def test_best_paths(graph, count):
    found = gtn.best_paths(graph, count)
    assert [path.score for path in found] == sorted((path[2] for path in paths(graph)), reverse=True)[:count]
    assert len({tuple(path.arcs) for path in found}) == len(found)
    for path in found:
        assert (tuple(path.inputs), tuple(path.outputs), path.score) in paths(graph)
    assert gtn.viterbi_score(graph).item() == (found[0].score if found else -math.inf)


@given(graphs(), st.integers(1, 6))
def test_best_distinct_outputs(graph, count):
    best = {outputs: weight for _, outputs, weight in sorted(paths(graph), key=lambda path: path[2])}
    found = gtn.best_paths(graph, count, distinct=True)
    assert [path.score for path in found] == sorted(best.values(), reverse=True)[:count]
    assert len({tuple(path.outputs) for path in found}) == len(found)
    assert all(best[tuple(path.outputs)] == path.score for path in found)


@given(graphs(), st.sampled_from([0, 0.5, 2, math.inf]))
def test_pruning_keeps_exactly_the_arcs_of_paths_within_the_beam(graph, beam):
    every = gtn.best_paths(graph, 1000)
    close = [path for path in every if path.score >= every[0].score - beam]
    pruned = gtn.prune(graph, beam)
    assert set(pruned.origins[:, 0]) == {arc for path in close for arc in path.arcs}
    assert {(tuple(path.inputs), tuple(path.outputs), path.score) for path in close} <= set(paths(pruned))
    assert set(paths(pruned)) <= set(paths(graph))
