import copy

import cv2
import numpy as np
import pytest
import torch

from checkreader import gtn
from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, FIELD_KINDS
from checkreader.app.models.model import load_model
from checkreader.app.reading import early_exit
from checkreader.app.reading.locating import locate
from checkreader.app.reading.recognition import BySweep, recognize_by_sweep
from checkreader.app.reading.recognizers import RecognizerCalls
from checkreader.app.reading.segmenting import segment_zones, zones_on
from checkreader.recognizer.alphabet import ALPHABET, encode
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import Slip
from checkreader.training import loop
from checkreader.training.data.datasets import Dataset
from checkreader.training.global_loss import graded
from checkreader.training.losses import figures_loss
from checkreader.training.retrain import task
from checkreader.training.retrain.rehearsal import Rehearsal
from checkreader.training.retrain.split import Split
from checkreader.training.retrain.task import Learner, Verdict
from checkreader.training.selective_backward import sweep_sparingly
from checkreader.training.synth.dataset import write_dataset
from checkreader.training.targets import target


@pytest.fixture(scope="module")
def parent():
    return load_model(device="cpu")


def amounts_alone(examples, folder, relabel=lambda amount: amount):
    rows = [f"{example.path},{relabel(example.values['amount'])}" for example in Dataset([examples])]
    (folder / "labels.csv").write_text("\n".join(["file,amount", *rows]))
    return Split(Dataset([folder]), most_held_out=1)


@pytest.mark.parametrize("in_bfloat16", [False, True])
@pytest.mark.slow
def test_amounts_alone_move_every_part_of_the_chain(parent, examples, library, tmp_path, monkeypatch, in_bfloat16):
    monkeypatch.setattr(task, "_WEIGHT_OF_REHEARSAL", 0)
    monkeypatch.setattr(loop, "_has_fast_bfloat16", lambda device: in_bfloat16)
    monkeypatch.setattr("checkreader.training.optimizer._WEIGHT_DECAY", 0)
    monkeypatch.setattr(task, "_CHECKS_PER_BATCH", 1)  # bfloat16 is ten times slower where it is emulated
    # These checks are plain, and further recognizers learn only where they are asked.
    monkeypatch.setattr(early_exit, "_amounts_agree", lambda *_: False)
    monkeypatch.setattr(early_exit, "_sureness", lambda arc: 0)
    learner = Learner(parent, amounts_alone(examples, tmp_path), library, seed=0)
    loop.train(loop.Task(learner, learner.task().loss, True), loop.Schedule(1, 1e-3), tmp_path / "checkpoint", 0)
    before, after = parent.state_dict(), learner.model.state_dict()
    for name in (
        "roles.embed.0.weight", "roles.fit", "lenet.features.0.weight", "sweep.features.0.0.weight",
        "text.features.0.0.weight", "grammars.courtesy_amount.reads", "grammars.courtesy_amount.writes",
        "recurrent.onwards.weight_hh_l0", "pooling.votes", "pooling.amount",
    ):  # fmt: skip
        assert not torch.equal(before[name], after[name]), name
    assert torch.equal(before["grammars.digits.reads"], after["grammars.digits.reads"])


@pytest.mark.slow
def test_a_label_that_the_check_contradicts_teaches_nothing(parent, examples, library, tmp_path, monkeypatch):
    monkeypatch.setattr(task, "_WEIGHT_OF_REHEARSAL", 0)
    learner = Learner(parent, amounts_alone(examples, tmp_path, lambda amount: "9876543.21"), library, seed=0).eval()
    assert learner.task().loss(0).item() == 0
    assert learner.verdicts[:, [Verdict.UNEXPLAINED, Verdict.CONTRADICTED]].sum() == 3


@pytest.mark.parametrize("name", FIELD_KINDS)
@pytest.mark.slow
def test_a_true_label_explains_each_kind_of_crop(parent, library, tmp_path, name):
    write_dataset(library, tmp_path, 12, seed=0, field=name)
    learner = Learner(parent, Split(Dataset([tmp_path], FIELD_KINDS[name]), 1), library, seed=0).eval()
    assert learner.task().loss(0).isfinite()
    assert learner.verdicts[:, Verdict.LEARNED].sum() >= 9


@pytest.mark.parametrize(
    ("name", "label", "right", "wrong"),
    [
        ("date", "2026-03-04", ["n 03 04 26", "n 04 03 2026", "y 2026 03 04", "d 04 03 26"], ["m 04 03 2026"]),
        ("micr", "12 34", ["⑆12⑆3⑉4⑈", "1234⑇0000000100⑇"], ["⑆123⑆", "12⑇34"]),
        ("payee", "José  Ltd", ["JOSE LTD", "joseltd"], ["Josa Ltd"]),
        ("check_number", "101", ["101", "000101"], ["1010"]),
    ],
)
def test_a_target_has_one_path_for_each_right_output(name, label, right, wrong):
    def paths(output):
        return gtn.forward_score(gtn.compose(gtn.chain(encode(output)), target(name, label))).exp().item()

    assert [paths(output) for output in right + wrong] == [1] * len(right) + [0] * len(wrong)


def test_a_value_lost_to_pruning_still_has_a_gradient():
    scores = torch.full((3, len(ALPHABET)), -60.0)
    scores[:, 0] = 0
    one, seven = encode("17")
    scores[1, 0], scores[1, one], scores[1, seven] = -60, 0, -20
    scores.requires_grad_()
    miss = figures_loss(BySweep(scores), COURTESY_AMOUNT.grammar(), target("amount", "7.00"))
    miss.loss.backward()
    assert (miss.loss.item(), miss.rival) == (pytest.approx(20, abs=0.01), "1.00")
    assert scores.grad[1, [one, seven]].tolist() == pytest.approx([1, -1], abs=0.01)
    assert figures_loss(BySweep(scores), COURTESY_AMOUNT.grammar(), target("amount", "12345.00")).loss.isinf()


def test_scoring_sparingly_gives_the_plain_gradient(parent):
    lines = [np.random.default_rng(width).random((40, width), np.float32) for width in (200, 60, 90)]

    def gradient(recognize):
        _, second, third = recognize(parent.sweep, lines)
        loss = second.scores.log_softmax(1)[:, 5].mean() + third.scores.log_softmax(1)[:, 7].mean()
        return torch.autograd.grad(loss, parent.sweep.features[0][0].weight)

    torch.testing.assert_close(gradient(sweep_sparingly), gradient(recognize_by_sweep), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("network", ["roles", "lenet", "sweep", "text"])
def test_rehearsal_pulls_a_network_back_to_its_parent(parent, library, network):
    model = copy.deepcopy(parent)
    rehearsal, weight = Rehearsal(model, parent, [network], library, seed=0), getattr(model, network).classes.weight
    assert rehearsal.loss(0).item() == pytest.approx(0, abs=1e-3)
    drift = 0.5 * weight.std().item() * torch.randn(weight.shape, generator=torch.Generator().manual_seed(0))
    weight.detach().add_(drift)
    assert (torch.autograd.grad(rehearsal.loss(0), weight)[0] * drift).sum() > 0.01


def test_the_value_finds_figures_in_a_strange_place_and_never_takes_them_for_words(parent):
    image = np.full((600, 1400), 255, np.uint8)
    for text, place in (("1,234.56", (60, 110)), ("4,871.00", (1000, 300)), ("Example Holdings", (60, 400))):
        cv2.putText(image, text, place, cv2.FONT_HERSHEY_SIMPLEX, 1.6, 0, 3)
    with torch.no_grad():
        located = locate(parent, Slip(Page.whole(image), {}), is_upright=True)
        zones = zones_on(parent, located)
    model, labels = copy.deepcopy(parent), {"courtesy_amount": "1234.56", "legal_amount": "1234.56"}
    optimizer, shares = torch.optim.Adam(model.roles.parameters(), 3e-4), []
    for _ in range(2):
        (check,) = graded(model, [segment_zones(model, located.page, zones, 1e-9)], [labels], RecognizerCalls())
        figures = check.best("courtesy_amount")
        assert figures.candidate.polygon.mean(0) == pytest.approx((160, 95), abs=30)
        assert check.best("legal_amount") is None
        shares.append(figures.probability)
        check.loss().backward()
        optimizer.step()
    assert shares[1] > 1.2 * shares[0]
