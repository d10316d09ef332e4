import math

import pytest
from enumeration import graphs, paths
from hypothesis import given

from checkreader import gtn


@given(graphs())
def test_each_output_has_the_share_of_its_paths(graph):
    shares = dict.fromkeys([(), (1,), (2, 1), (9,)], 0)
    for _, outputs, weight in paths(graph):
        shares[outputs] = shares.get(outputs, 0) + math.exp(weight)
    distribution, total = gtn.OutputDistribution(graph), sum(shares.values())
    assert math.exp(distribution.total) == pytest.approx(total)
    for output, share in shares.items():
        assert distribution.probability(output) == pytest.approx(share and share / total)


def test_arcs_that_carry_little_are_left_out():
    distribution = gtn.OutputDistribution(gtn.union(gtn.chain([1]), gtn.chain([2], weight=-9)), least=0.001)
    assert distribution.probability([2]) == 0
    assert distribution.probability([1]) == pytest.approx(1 / (1 + math.exp(-9)))
