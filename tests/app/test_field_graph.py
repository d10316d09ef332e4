"""The field graph and the two amounts, on arcs whose scores are made up so that each case is exact."""

import itertools
import math

import numpy as np
import pytest
import torch
from spelling import swept

from checkreader.app.decision.amount import joint_amount
from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, DATE, LEGAL_AMOUNT, FiguresKind
from checkreader.app.grammars.interpretation import FiguresInterpretation
from checkreader.app.reading.field_arcs import Choices, FieldArc
from checkreader.app.reading.field_graph import FieldGraph
from checkreader.app.reading.readings import ArcReading, CheckReading, FieldReading
from checkreader.app.reading.recognition import BySweep
from checkreader.app.reading.recognizers import Answer
from checkreader.segmentation.box import Box
from checkreader.segmentation.framing import Row
from checkreader.segmentation.page import Page

PAGE = Page.whole(np.zeros((100, 100), np.uint8))


def arc(kind, *pieces):
    """Each piece is a row of its own."""
    rows = tuple(Row(PAGE, Box(0, 10 * piece, 50, 10 * piece + 8), kind.framing) for piece in pieces)
    return FieldArc(kind, rows, (None,) * len(rows), frozenset(pieces))


def field(kind, *arcs):
    """Each arc is its pieces, its text and its probability."""
    readings = []
    for piece, text, probability in arcs:
        scores = BySweep(swept(text))
        if isinstance(kind, FiguresKind):
            interpretation = FiguresInterpretation(scores.graph(), kind.grammar())
        else:
            interpretation = kind.grammar().interpret(scores.scores)
        readings.append(
            ArcReading(
                arc(kind, *np.atleast_1d(piece).tolist()),
                {kind.recognizers[0]: Answer(scores, interpretation, kind.recognizers[0].untrained)},
                probability,
            )
        )
    return FieldReading(kind, readings, 1 - sum(each.probability for each in readings))


def joined(figures, words):
    return joint_amount(CheckReading({"courtesy_amount": figures, "legal_amount": words}))


@pytest.mark.parametrize("seed", range(8))
def test_each_choice_has_its_share_of_the_paths_that_use_no_ink_twice(seed):
    rng, fields = np.random.default_rng(seed), []
    for kind in (COURTESY_AMOUNT, LEGAL_AMOUNT, DATE):
        arcs = [arc(kind, *rng.choice(4, rng.integers(1, 3), replace=False).tolist()) for _ in range(3)]
        fields.append(Choices(kind, arcs, torch.tensor(rng.normal(size=5)).float().log_softmax(0)))
    expected = np.zeros((3, 5))
    for path in itertools.product(range(5), repeat=3):
        ink = [piece for own, at in zip(fields, path, strict=True) if at < 3 for piece in own.arcs[at].pieces]
        if len(ink) == len(set(ink)):
            expected[range(3), path] += math.exp(sum(own.scores[at] for own, at in zip(fields, path, strict=True)))
    graph = FieldGraph(fields)
    shares = graph.probabilities(graph.composed(torch.zeros(15)))
    np.testing.assert_allclose(shares, expected / expected.sum(1, keepdims=True), atol=1e-5)


@pytest.mark.parametrize(("piece_of_words", "is_acceptable"), [(1, True), (0, False)])
def test_one_imprint_is_not_two_witnesses(piece_of_words, is_acceptable):
    figures = field(COURTESY_AMOUNT, (0, "$120.50", 0.45))
    words = field(LEGAL_AMOUNT, (piece_of_words, "120 DOLS 50 CTS", 0.55))
    joint = joined(figures, words)
    assert (joint.value, joint.acceptable) == ("120.50", is_acceptable)


def test_a_copy_of_the_amount_does_not_stand_in_for_figures_that_differ():
    figures = field(COURTESY_AMOUNT, (0, "$720.50", 0.55), (1, "$120.50", 0.45))
    assert not joined(figures, field(LEGAL_AMOUNT, (2, "One hundred twenty and 50/100", 1))).acceptable


@pytest.mark.parametrize(
    ("other", "chance", "is_acceptable"), [("$1,720.50", 0.1, False), ("$1,720.50", 0.01, True), ("$35.00", 0.1, True)]
)
def test_a_likelier_copy_does_not_hide_figures_with_a_digit_added(other, chance, is_acceptable):
    figures = field(COURTESY_AMOUNT, (0, other, chance), (1, "$120.50", 1 - chance))
    words = field(LEGAL_AMOUNT, (2, "One hundred twenty and 50/100", 1))
    assert joined(figures, words).acceptable == is_acceptable


@pytest.mark.parametrize(("figures", "is_acceptable"), [("2,476.15", True), ("476.15", False)])
@pytest.mark.parametrize("whole", [0.3, 0.7])
def test_a_part_of_the_words_neither_confirms_nor_contradicts(figures, whole, is_acceptable):
    rest = "four hundred seventy-six and 15/100"
    words = field(LEGAL_AMOUNT, ((1, 2), f"Two thousand {rest}", whole), (2, rest, 1 - whole))
    assert joined(field(COURTESY_AMOUNT, (0, figures, 1)), words).acceptable == is_acceptable
