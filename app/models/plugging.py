"""Puts a user's line recognizer into a model file, where every command, worker and calibration then finds it."""

from pathlib import Path

from checkreader.app.models.model import load_model
from checkreader.app.schema.errors import UsageError
from checkreader.recognizer.plugged import Plugged
from checkreader.recognizer.runtime import Runtime

_LARGEST_FILE = 200_000_000


def plug(folder: Path, parent: Path, output: Path) -> None:
    """Writes the parent with the recognizer in the folder. Its calibration then backs no error rate."""
    model = load_model(parent, "cpu")
    model.plugged, model.title = _recognizer_in(folder), output.stem
    for curve in model.calibration.curves.values():
        curve.inherited = True
    model.save(output)


def _recognizer_in(folder: Path) -> Plugged:
    networks, lists = sorted(folder.glob("*.onnx")), sorted(folder.glob("*.txt"))
    if len(networks) != 1 or len(lists) > 1:
        raise UsageError(f"{folder} must hold one .onnx file, and at most one .txt file with a character on each line.")
    if networks[0].stat().st_size > _LARGEST_FILE:
        raise UsageError(f"{networks[0]} is larger than {_LARGEST_FILE // 10**6} MB.")
    try:
        onnx = networks[0].read_bytes()
        stated = Runtime(onnx).session.get_modelmeta().custom_metadata_map
        listed = lists[0].read_text("utf-8-sig") if lists else stated.get("character", "")
        return Plugged.of(onnx, [line for line in listed.split("\n") if line])
    except Exception as error:  # ONNX Runtime's errors have no base class of their own
        raise UsageError(f"{networks[0]} cannot serve as a line recognizer: {error}") from error
