"""The votes of the recognizers, and of the figures and the words, are learned with the pooling that reading uses."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from made_readings import field
from spelling import swept

from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, DATE, DIGITS, LEGAL_AMOUNT
from checkreader.app.grammars.words import words_grammar
from checkreader.app.models.model import load_model
from checkreader.app.pipeline import read_images
from checkreader.app.reading.pooling import Pooling
from checkreader.app.reading.readings import ArcReading
from checkreader.app.reading.recognizers import RecognizerCalls
from checkreader.app.reading.segmenting import segment_crop
from checkreader.training import losses
from checkreader.training.global_loss import graded
from checkreader.training.pretrain.global_stage import LEARNERS, global_task
from checkreader.training.targets import target
from checkreader.training.value_loss import amount_loss, log_pooled, pooling_loss


def read_as(pooling, kind, *readings):
    """An arc that each of the kind's recognizers reads in its own way."""
    arcs, votes = [field(kind, places).candidates[0] for places in readings], pooling.table()
    pairs = zip(kind.recognizers, arcs, strict=False)
    answers = {each: arc.answers[each]._replace(vote=votes[kind.pool, each]) for each, arc in pairs}
    return ArcReading(arcs[0].candidate, answers)


def after_a_step(pooling, loss):
    loss.backward()
    torch.optim.SGD(pooling.parameters(), 1e-5).step()
    return pooling


def test_training_pools_as_reading_does():
    pooling, values = Pooling(), ["17.00", "11.00", "19.00", "5.00"]
    pooling.votes.detach().normal_(0, 0.01, generator=torch.Generator().manual_seed(0))
    arc = read_as(pooling, COURTESY_AMOUNT, ["1", {"7": 0.8, "1": 0.2}], ["1", {"7": 0.3, "9": 0.7}], "11")
    assert log_pooled(pooling, arc, values).tolist() == pytest.approx([math.log(arc.pooled(x)) for x in values], 1e-5)


@pytest.mark.parametrize(("label", "winner", "loser"), [("2026-03-14", 0, 1), ("2026-03-17", 1, 0)])
def test_the_recognizer_that_was_right_gains_weight(label, winner, loser):
    pooling = Pooling()
    arc = read_as(pooling, DATE, ["3/1", {"4": 0.9, "7": 0.1}, "/26"], ["3/1", {"4": 0.1, "7": 0.9}, "/26"])
    votes = after_a_step(pooling, pooling_loss(pooling, arc, target("date", label))).table()
    gains = [votes["date", each].weight / each.untrained.weight for each in DATE.recognizers]
    assert gains[winner] > 1.001 > 0.999 > gains[loser]


def test_a_label_that_no_recognizer_found_teaches_no_vote():
    arc = read_as(pooling := Pooling(), COURTESY_AMOUNT, "17", "11")
    assert not pooling_loss(pooling, arc, target("amount", "95.00")).requires_grad


@pytest.mark.parametrize(("label", "is_wrong_in_figures"), [("20.00", True), ("70.00", False)])
def test_the_field_that_rules_out_the_amount_gets_a_higher_floor(label, is_wrong_in_figures):
    figures, words, pooling = field(COURTESY_AMOUNT, "70.00"), field(LEGAL_AMOUNT, "Twenty and 00/100"), Pooling()
    before = pooling.join().detach()
    gains = after_a_step(pooling, amount_loss(pooling, figures, words, label, {})).join() / before
    assert (gains[2] > 1, gains[3] < 1) == (is_wrong_in_figures, is_wrong_in_figures)


def test_training_reads_a_line_as_reading_does(monkeypatch):
    monkeypatch.setattr(losses, "_SLOPE_UNDER_THE_FLOOR", 0)
    grammar, scores = replace(words_grammar(), vocabulary=None), swept("Six", {"t": 0.7, " ": 0.3}, "y only")
    loss = losses.line_loss(scores, grammar, target("amount", "60.00")).loss
    assert math.exp(-loss) == pytest.approx(grammar.interpret(scores).probability("60.00"), 1e-3)


@pytest.mark.parametrize(("blur", "readings"), [(0.1, 2), (7, 3)])
def test_training_asks_the_recognizers_that_reading_asks(blur, readings):
    crop = cv2.putText(np.full((60, 200), 255, np.uint8), "3858", (10, 45), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 0, 3)
    crop, model = cv2.GaussianBlur(crop, (0, 0), blur), load_model(device="cpu").requires_grad_(False)
    ((read,),) = read_images(model, [crop], DIGITS)
    (taught,) = graded(model, [segment_crop(model, crop, DIGITS)], [{"digits": "3858"}], RecognizerCalls())
    assert list(taught.reading.arcs()[0].answers) == list(read.arcs()[0].answers) == [*DIGITS.recognizers[:readings]]


@pytest.mark.slow
def test_the_global_stage_reaches_every_network_of_the_chain(library):
    task = global_task(load_model(device="cpu"), library, 0)
    task.loss(0).backward()
    reached = {
        name for name, weight in task.network.named_parameters() if weight.grad is not None and weight.grad.any()
    }
    assert {name.partition(".")[0] for name in reached} == set(LEARNERS)
    assert {"pooling.votes", "pooling.amount", "roles.fit", "lenet.features.0.weight"} <= reached


def test_no_length_of_training_gives_one_reading_a_veto():
    pooling = Pooling()
    pooling.amount.detach().copy_(torch.tensor([9, 9, -9, -9, -9]))
    assert pooling.join().tolist() == pytest.approx([5, 5, 1e-6, 1e-4 / 300, 1e-5], 1e-3)
