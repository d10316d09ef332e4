import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from checkreader import CheckReaderError, Reader
from checkreader.app.models.plugging import plug
from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.training.synth.figure_crops import digits_field
from checkreader.training.synth.rng import Rng

CHARACTERS = [*"0123456789", "中"]


def save_recognizer(folder, text, characters=CHARACTERS):
    """A network that says the same of every line."""
    frames = np.eye(len(CHARACTERS) + 2, dtype=np.float32)[
        [each for c in text for each in (CHARACTERS.index(c) + 1, 0)]
    ]
    node = helper.make_node("Constant", [], ["frames"], value=numpy_helper.from_array(frames[None]))
    line = helper.make_tensor_value_info("line", TensorProto.FLOAT, [1, 3, 48, None])
    graph = helper.make_graph(
        [node], "same", [line], [helper.make_tensor_value_info("frames", TensorProto.FLOAT, None)]
    )
    network = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (folder / "lines.onnx").write_bytes(network.SerializeToString())
    (folder / "characters.txt").write_bytes("\r\n".join(characters).encode("utf-8-sig"))


def test_a_plugged_in_recognizer_has_a_say_and_needs_its_folder_no_more(tmp_path, reader, library):
    crop = digits_field(library, Rng("plugged"))
    alone = reader.read(crop.image, field="digits")[0].fields.digits
    confidences = []
    for text in (alone.value, "7" + alone.value):
        save_recognizer(tmp_path, text)
        plug(tmp_path, SHIPPED_MODEL, tmp_path / "mine.safetensors")
        (tmp_path / "lines.onnx").unlink()
        with pytest.warns(UserWarning, match="not been calibrated"):
            (record,) = Reader(tmp_path / "mine.safetensors").read(crop.image, field="digits", max_error=0.01)
        confidences.append(record.fields.digits.confidence)
    assert confidences[0] >= alone.confidence > 0.5 > confidences[1]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "lines.onnx").unlink(), "one .onnx file"),
        (lambda folder: (folder / "lines.onnx").write_bytes(b"no network"), "cannot serve"),
        (lambda folder: save_recognizer(folder, "1", "012"), "13 classes, but 3 characters"),
    ],
)
def test_a_folder_that_will_not_do_is_refused_with_the_cause(tmp_path, spoil, cause):
    save_recognizer(tmp_path, "1")
    spoil(tmp_path)
    with pytest.raises(CheckReaderError, match=cause):
        plug(tmp_path, SHIPPED_MODEL, tmp_path / "mine.safetensors")
    assert not (tmp_path / "mine.safetensors").exists()


def test_the_command_writes_a_new_model_only(run, tmp_path):
    save_recognizer(tmp_path, "1")
    first, second = (run("plug", tmp_path, "-o", tmp_path / "mine.safetensors") for _ in range(2))
    assert first.exit_code == 0 and "not calibrated" in first.stderr
    assert second.exit_code == 2 and "exists" in second.stderr
