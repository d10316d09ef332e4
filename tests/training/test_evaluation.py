import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from checkreader.app.models.model import load_model
from checkreader.training.data.examples import Example
from checkreader.training.evaluation.outcomes import Outcome
from checkreader.training.evaluation.read_rates import score, wilson_interval


def scored(readings):
    """Of (value, confidence) pairs whose label is 5.00."""
    example = Example(Path(), "row 2", Path(), {})
    outcomes = [Outcome(example, "5.00", value, value == "5.00", sure, sure > 0.9, []) for value, sure in readings]
    return score(outcomes, "amount")


def test_scores():
    result = scored([("5.00", 0.99), ("5.00", 0.98), ("5.00", 0.97), ("500.00", 0.97), ("6.00", 0.5), (None, 0)])
    assert (result.right, result.accepted, result.accepted_wrong, result.off_by_ten_or_hundred) == (3, 4, 1, 1)
    assert result.read_rate["0.01"] == pytest.approx(2 / 6, abs=1e-4)


def test_wilsons_interval_has_its_textbook_values():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_a_read_rate_is_uncertain_where_the_checks_are_too_few_for_its_error_rate():
    result = scored([("5.00", 1 - number / 1000) for number in range(400)] + [("6.00", 0.1)] * 100)
    low, high = result.read_rate_interval["0.01"]
    assert 0.74 < low < result.read_rate["0.01"] == 0.8 < high < 0.86
    assert result.read_rate_interval["0.001"][0] == 0


@pytest.fixture
def dataset(check, tmp_path):
    for name in ("a", "<b>"):
        shutil.copy(check[0], tmp_path / f"{name}.png")
    (tmp_path / "c.png").touch()
    (tmp_path / "labels.csv").write_text(f"file,amount,country\na.png,{check[1]},us\n<b>.png,0.01,us\nc.png,5,<i>\n")
    return tmp_path


@pytest.mark.slow
def test_a_wrong_label_and_a_bad_image_are_counted(run, dataset):
    result = run("evaluate", dataset, "--format", "json", "--items", dataset / "items.csv")
    report = json.loads(result.stdout)
    assert result.exit_code == 1 and "c.png" in result.stderr
    assert [report["fields"]["amount"][key] for key in ("labelled", "right", "accepted_wrong")] == [3, 1, 1]
    assert report["countries"]["us"]["amount"]["accuracy"] == 0.5
    rows = csv.DictReader((dataset / "items.csv").read_text().splitlines())
    assert [(Path(row["file"]).name, row["status"], row["amount_read"], row["amount_right"]) for row in rows] == [
        ("a.png", "accepted", "7000.00", "yes"),
        ("<b>.png", "accepted", "7000.00", "no"),
        ("c.png", "failed", "", "no"),
    ]
    assert "33.3% (6-79)" in run("evaluate", dataset).stdout


@pytest.mark.slow
def test_the_report_shows_two_models_their_plots_and_their_errors(run, dataset):
    other = load_model()
    other.title = "<u>$other^$"
    other.save(dataset / "other.safetensors")
    run("evaluate", dataset, "-o", dataset / "report.html", "--compare", dataset / "other.safetensors")
    page = (dataset / "report.html").read_text("utf-8")
    for part in ("Read rate against error", "Calibration", "&lt;b&gt;.png", "&lt;u&gt;$other", "The file is empty."):
        assert part in page
    assert page.count("Labelled <b>0.01</b>") == page.count("data:image/jpeg") == 2
    assert "<b>.png" not in page and "<i>" not in page and not re.search("<h[13]>[^/]*<u>", page)
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
