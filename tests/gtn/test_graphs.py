from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from enumeration import graphs
from hypothesis import given

from checkreader import gtn
from checkreader.gtn import Graph, Semiring


def test_epsilons_on_both_sides_are_counted_once():
    deletes, inserts = gtn.chain([1, 2, 3], []), gtn.chain([], [4, 5, 6])
    assert gtn.forward_score(gtn.compose(deletes, inserts)).item() == 0


def test_a_cycle_is_a_clear_error():
    with pytest.raises(ValueError, match="cycle"):
        gtn.forward_score(gtn.closure(gtn.chain([1])))


def test_semirings_do_not_mix():
    with pytest.raises(ValueError, match="same semiring"):
        gtn.compose(gtn.chain([1]), gtn.chain([1], semiring=Semiring.REAL))


@pytest.mark.parametrize("arc", [(0, 2, 1, 1), (-1, 1, 1, 1), (0, 1, -1, 1)])
def test_malformed_arcs_never_reach_a_kernel(arc):
    with pytest.raises(ValueError, match="states must be"):
        Graph(np.array([arc]), torch.zeros(1), np.array([False, True]))


def test_composition_stops_at_its_limit():
    wide = gtn.trellis(torch.zeros(50, 20))
    with pytest.raises(gtn.GraphTooLargeError):
        gtn.compose(wide, wide, max_arcs=100)


@given(graphs())
def test_any_graph_is_drawn_with_its_labels_as_text(graph):
    looped = gtn.union(gtn.closure(graph), Graph.from_arcs([(0, 0, 1)], [0]))
    picture = ElementTree.fromstring(gtn.draw(looped, name=lambda label: f"<{label}>"))
    texts = [element.text for element in picture.findall("{*}text")]
    assert len(texts) == len(looped.arcs) + looped.state_count
    assert "<1> / 0.0" in texts
