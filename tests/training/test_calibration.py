from pathlib import Path

import numpy as np
import pytest

from checkreader import Reader
from checkreader.app.decision.calibration import Calibration, Curve, error_bound
from checkreader.app.models.model import load_model
from checkreader.training.data.examples import Example
from checkreader.training.evaluation.curve_fitting import calibrate, fit_out_of_fold, support, unfair_sample_warning
from checkreader.training.evaluation.outcomes import Outcome, Outcomes


def observed(form, score, right, accepted=True):
    example = Example(Path(), "row 2", Path(), {"form": str(form)})
    return Outcome(example, "5.00", "5.00", bool(right), 0.5, accepted, [float(score)])


def test_overconfident_scores_become_probabilities():
    random = np.random.default_rng(0)
    scores = random.uniform(-4, 12, 4000)
    right = random.random(4000) < 1 / (1 + np.exp(1 - 0.5 * scores))
    curve, confidences = fit_out_of_fold(list(map(observed, range(4000), scores, right)), Curve())
    assert [curve.bias, *curve.weights] == pytest.approx([-1, 0.5], abs=0.1)
    step = curve.step(0.05)
    assert step.wrong == (~right[confidences >= step.threshold]).sum()
    assert error_bound(step.wrong, step.accepted) <= 0.05


def test_a_few_wrong_labels_cast_no_doubt_on_other_amounts_and_still_count_as_errors():
    random = np.random.default_rng(0)
    scores = random.uniform(-4, 14, 4000)
    right = (random.random(4000) < 1 / (1 + np.exp(-scores))) & (random.random(4000) > 0.005)
    found = {name: list(map(observed, range(4000), scores, right)) for name in ("amount", "date")}
    calibrate(calibration := Calibration(), Outcomes("model", "amount", 4000, by_name=found))
    amount, plain = calibration.curves["amount"], calibration.curves["date"]
    assert plain.weights[0] < 0.85 and amount.weights == pytest.approx([1], abs=0.1)
    assert amount.steps[-1].wrong > 0


def test_a_form_is_judged_by_a_curve_that_never_saw_it():
    always_wrong = [observed("odd", 5, False)] * 100
    curve, confidences = fit_out_of_fold(always_wrong + [observed(number, 5, True) for number in range(100)], Curve())
    assert curve.confidence([5]) == pytest.approx(0.5, abs=0.05)
    assert confidences[:100].min() > 0.99


def test_checks_of_one_form_are_still_judged_by_fitted_curves():
    _, confidences = fit_out_of_fold([observed("one", 5, number % 2) for number in range(200)], Curve())
    assert confidences == pytest.approx(0.5, abs=0.05)


def outcomes(accepted, referred):
    found = [observed(0, 5, True)] * accepted + [observed(0, 0, False, accepted=False)] * referred
    return Outcomes("model", "amount", len(found), by_name={"amount": found})


def test_too_few_checks_say_what_they_support_and_how_many_are_missing():
    sentence = support(outcomes(100, 100), 0.01)
    assert "backs an error rate of 2.63%" in sentence
    assert "168 more accepted with no error, or about 336 more checks" in sentence
    assert "more" in support(outcomes(267, 0), 0.01) and "more" not in support(outcomes(268, 0), 0.01)


def test_a_sample_of_referred_checks_gets_a_warning():
    assert "no fair sample" in unfair_sample_warning(outcomes(1, 99))
    assert not unfair_sample_warning(outcomes(50, 50))


@pytest.mark.slow
def test_the_command_refits_one_field_and_keeps_the_rest(run, tmp_path):
    for name, count in (("few", 5), ("enough", 70)):
        run("synth", "-o", tmp_path / name, "--field", "micr", "--count", count)
    output = tmp_path / "mine.safetensors"
    result = run("calibrate", tmp_path / "few", "--field", "micr", "-o", output)
    assert result.exit_code == 2 and "takes 50 readings" in result.stderr and not output.exists()

    (tmp_path / "enough/micr-000001.png").write_text("damaged")
    command = "calibrate", tmp_path / "enough", "--field", "micr", "-o", output, "--max-error", 0.2
    result = run(*command)
    assert result.exit_code == 1 and "micr-000001" in result.stderr and "backs an error rate of 20" in result.stdout
    before, after = load_model(), load_model(output)
    curves = after.calibration.curves
    assert [name for name in curves if curves[name] != before.calibration.curves.get(name)] == ["micr"]
    assert (after.calibration.max_error, after.history["parent"]) == (0.2, before.name)
    assert Reader(output).read(tmp_path / "few", field="micr")[0].model == after.name
    assert run(*command).exit_code == 2
