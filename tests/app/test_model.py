import os

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from checkreader import CheckReaderError, Reader
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.inputs import items
from checkreader.app.models import model_file
from checkreader.app.models.inference_model import inference_copy
from checkreader.app.models.model import load_model
from checkreader.app.models.model_file import Architecture, ModelFile
from checkreader.app.pipeline import read_images, read_item
from checkreader.app.reading.recognition import recognize_by_sweep
from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.app.schema.options import Options
from checkreader.recognizer.alphabet import ALPHABET, encode
from checkreader.recognizer.onnx_lstm import RuntimeLstm
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.line import LINE_HEIGHT
from checkreader.segmentation.page import Page


def test_the_shipped_model_is_small_and_knows_this_alphabet():
    assert SHIPPED_MODEL.stat().st_size <= 25_000_000
    stated = ModelFile.read(SHIPPED_MODEL).networks
    assert stated["text"].classes == list(ALPHABET)
    assert stated == load_model(device="cpu").architectures()


@pytest.mark.slow
def test_a_model_survives_saving(tmp_path):
    model = load_model(device="cpu")
    model.save(tmp_path / "copy.safetensors")
    copy = load_model(tmp_path / "copy.safetensors", "cpu")
    torch.testing.assert_close(copy.state_dict(), model.state_dict())
    assert (copy.title, copy.history, copy.calibration) == (model.title, model.history, model.calibration)


def test_a_model_keeps_its_own_shapes(tmp_path):
    model = load_model(device="cpu")
    model.text = Sweep(channels=(4, 6, 8), width=10)
    model.save(tmp_path / "narrow")
    copy = load_model(tmp_path / "narrow", "cpu")
    torch.testing.assert_close(copy.text.state_dict(), model.text.state_dict(), atol=1e-3, rtol=0)
    assert copy.warning is None


def test_networks_and_classes_that_a_model_lacks_come_from_the_shipped_one(tmp_path):
    shipped = ModelFile.read(SHIPPED_MODEL)
    tensors = {key: tensor for key, tensor in shipped.tensors.items() if not key.startswith("finder.")}
    networks = {name: each for name, each in shipped.networks.items() if name != "finder"}
    classes = [name for name in reversed(networks["text"].classes) if name != "₹"]
    networks["text"] = Architecture(networks["text"].shape, classes)
    tensors["text.classes.weight"] = tensors["text.classes.weight"][encode("".join(classes))]
    tensors["text.classes.bias"] = tensors["text.classes.bias"][encode("".join(classes))] + 1
    ModelFile(tensors, networks, shipped.facts).write(tmp_path / "old")

    expected = load_model(device="cpu").state_dict()
    expected["text.classes.bias"][encode(ALPHABET.replace("₹", ""))] += 1
    torch.testing.assert_close(load_model(tmp_path / "old", "cpu").state_dict(), expected)
    with pytest.warns(UserWarning, match="finder, text. Calibrate it again"):
        Reader(tmp_path / "old", "cpu")


def test_a_character_that_no_file_has_learned_is_never_read(tmp_path, monkeypatch):
    file = ModelFile.read(SHIPPED_MODEL)
    classes = [name for name in file.networks["text"].classes if name != "e"]
    file.networks["text"] = Architecture(file.networks["text"].shape, classes)
    for key in ("text.classes.weight", "text.classes.bias"):
        file.tensors[key] = file.tensors[key][encode("".join(classes))]
    file.write(tmp_path / "model")
    monkeypatch.setattr("checkreader.app.models.model.SHIPPED_MODEL", tmp_path / "model")
    line = np.random.default_rng(0).random((LINE_HEIGHT, 200), np.float32)
    with torch.no_grad():
        (scores,) = load_model(tmp_path / "model", "cpu").text.score([line])
    assert scores.softmax(1)[..., encode("e")].max() < 1e-6


@pytest.mark.parametrize("stranger", ["ß", "7"])
def test_a_model_with_another_alphabet_is_refused(tmp_path, stranger):
    file = ModelFile.read(SHIPPED_MODEL)
    file.networks["text"].classes[ALPHABET.index("1")] = stranger
    file.write(tmp_path / "model")
    with pytest.raises(CheckReaderError, match="another alphabet"):
        load_model(tmp_path / "model")


def test_so_is_one_of_the_first_format(tmp_path):
    tensors = {"weight": torch.zeros(1)}
    facts = {"format": "checkreader-model", "format_version": "1", "alphabet": "0123456789"}
    save_file(tensors, tmp_path / "model", facts | {"checksum": model_file._checksum(tensors, facts)})
    with pytest.raises(CheckReaderError, match="another alphabet"):
        load_model(tmp_path / "model")


def test_a_network_without_all_its_tensors_is_refused(tmp_path):
    file = ModelFile.read(SHIPPED_MODEL)
    del file.tensors["text.classes.bias"]
    file.write(tmp_path / "model")
    with pytest.raises(CheckReaderError, match="parts do not fit"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        (None, "not a checkreader model"),
        ({"format": "checkreader-model", "format_version": "3"}, "newer checkreader"),
        ({"format": "checkreader-model", "format_version": "1"}, "damaged"),
    ],
)
def test_foreign_newer_and_incomplete_models_are_refused(tmp_path, facts, message):
    save_file(dict(list(load_file(SHIPPED_MODEL).items())[:3]), tmp_path / "model", facts)
    with pytest.raises(CheckReaderError, match=message):
        load_model(tmp_path / "model")


def test_a_truncated_model_is_refused(tmp_path):
    (tmp_path / "model").write_bytes(SHIPPED_MODEL.read_bytes()[:50_000])
    with pytest.raises(CheckReaderError, match="cannot be read"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-999] + bytes([data[-999] ^ 1]) + data[-998:], lambda data: data.replace(b"0.01", b"0.09", 1)],
    ids=["a weight", "the error rate"],
)
def test_one_changed_byte_is_noticed(tmp_path, damage):
    (tmp_path / "model").write_bytes(damage(SHIPPED_MODEL.read_bytes()))
    with pytest.raises(CheckReaderError, match="checksum"):
        load_model(tmp_path / "model")


def test_a_pickle_is_refused_and_not_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save(Trap(), tmp_path / "model")
    with pytest.raises(CheckReaderError, match="cannot be read"):
        load_model(tmp_path / "model")
    assert not (tmp_path / "ran").exists()


def test_grammar_weights_change_the_reading(check):
    model, image = load_model(device="cpu"), next(items(check[0])).content
    model.grammars["courtesy_amount"].writes.detach()[encode(SOMETHING_ELSE)] = 5
    with torch.no_grad():
        assert read_images(model, [image])[0][0].fields["courtesy_amount"].best is None


@pytest.mark.slow
def test_the_8_bit_networks_decide_as_the_floats_do(examples):
    """benchmarks/precision.py does the same for hundreds."""

    def decision(model, item):
        ((record, _),) = read_item(model, item, Options())
        fields = (record.amount, record.fields.date, record.fields.micr, record.fields.check_number)
        return record.status, record.flags, [field.value for field in fields]

    floats = load_model(device="cpu")
    integers = inference_copy(floats)
    for item in items(examples):
        assert decision(integers, item) == decision(floats, item)


def test_a_fused_detector_finds_the_same_lines(check):
    model, page = load_model(device="cpu"), Page.whole(next(items(check[0])).content).preview
    plain, quick = (each.detector.lines(page) for each in (model, inference_copy(model)))
    overlaps = [max(line.box.overlap(other.box) for other in quick) for line in plain if line.certainty > 0.8]
    assert len(overlaps) > 5 and min(overlaps) > 0.9


def test_a_model_is_fused_without_a_change_to_torch_that_other_threads_would_see():
    model, seen, call = load_model(device="cpu"), [], torch.nn.Module.__call__
    model.text.features.register_forward_pre_hook(lambda *_: seen.append(torch.nn.Module.__call__))
    inference_copy(model)
    assert seen == [call]


@pytest.mark.parametrize("network", ["text", "recurrent"])
@pytest.mark.parametrize("prepared", [lambda model: model, inference_copy], ids=["plain", "fused"])
def test_lines_end_to_end_score_as_they_do_alone(network, prepared):
    sweep, noise = getattr(prepared(load_model(device="cpu")), network), np.random.default_rng(0)
    lines = [noise.random((LINE_HEIGHT, width), np.float32) for width in (37, 200, 9)]
    with torch.no_grad():
        for line, together in zip(lines, recognize_by_sweep(sweep, lines), strict=True):
            torch.testing.assert_close(together.scores, recognize_by_sweep(sweep, [line])[0].scores, atol=1e-3, rtol=0)


def test_a_model_from_before_the_votes_were_learned_keeps_those_that_it_was_calibrated_with(tmp_path):
    older = load_model(device="cpu")
    assert older.pooling.votes.any()
    del older.pooling
    older.save(tmp_path / "older.safetensors")
    model = load_model(tmp_path / "older.safetensors", "cpu")
    assert not (model.warning or model.pooling.votes.any() or model.pooling.amount.any())


def test_the_runtime_s_lstm_is_torch_s():
    torch.manual_seed(0)
    lstm, frames = torch.nn.LSTM(12, 5).requires_grad_(False), torch.randn(9, 3, 12)
    torch.testing.assert_close(RuntimeLstm(lstm)(frames)[0], lstm(frames)[0])
