from pathlib import Path

import numpy as np
import pytest

from checkreader.app.model import load_model
from checkreader.training.calibration import Observation, fit_out_of_fold
from checkreader.training.labels import Example


def observed(form, score, right):
    return Observation(Example(Path(), Path(), {"form": str(form)}), [float(score)], bool(right))


def test_overconfident_scores_become_probabilities():
    random = np.random.default_rng(0)
    scores = random.uniform(-4, 12, 4000)
    right = random.random(4000) < 1 / (1 + np.exp(1 - 0.5 * scores))
    curve, confidences = fit_out_of_fold(list(map(observed, range(4000), scores, right)))
    assert [curve.bias, *curve.weights] == pytest.approx([-1, 0.5], abs=0.1)
    step = curve.step(0.05)
    assert step.wrong == (~right[confidences >= step.threshold]).sum() <= 0.05 * step.accepted


def test_a_form_is_judged_by_a_curve_that_never_saw_it():
    always_wrong = [observed("odd", 5, False)] * 100
    curve, confidences = fit_out_of_fold(always_wrong + [observed(number, 5, True) for number in range(100)])
    assert curve.confidence([5]) == pytest.approx(0.5, abs=0.05)
    assert confidences[:100].min() > 0.99


def test_the_command_refits_one_field_and_keeps_the_rest(run, tmp_path):
    for name, count in (("few", 5), ("enough", 70)):
        run("synth", "-o", tmp_path / name, "--field", "micr", "--count", count)
    output = tmp_path / "mine.safetensors"
    result = run("calibrate", tmp_path / "few", "--field", "micr", "-o", output)
    assert result.exit_code == 2 and "takes 50" in result.stderr and not output.exists()
    assert "micr" in run("calibrate", tmp_path / "enough", "--field", "micr", "-o", output).stdout
    before, after = load_model().calibration.curves, load_model(output).calibration.curves
    assert [name for name in after if after[name] != before.get(name)] == ["micr"]
    assert run("calibrate", tmp_path / "enough", "--field", "micr", "-o", output).exit_code == 2
