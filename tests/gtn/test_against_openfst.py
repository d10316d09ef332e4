import pytest
from enumeration import graphs
from hypothesis import given

from checkreader import gtn

pywrapfst = pytest.importorskip("pywrapfst", reason="OpenFst comes with the openfst extra")
from openfst import converted, openfst_score  # noqa: E402


@pytest.mark.parametrize(("arc_type", "score"), [("log64", gtn.forward_score), ("standard", gtn.viterbi_score)])
@given(first=graphs(), second=graphs())
def test_scores_of_compositions_agree(arc_type, score, first, second):
    composed = pywrapfst.compose(converted(first, arc_type), converted(second, arc_type))
    expected = openfst_score(composed, delta=1e-12)
    assert score(gtn.compose(first, second)).item() == pytest.approx(expected, abs=1e-6)
