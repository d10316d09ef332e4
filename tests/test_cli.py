import csv
import json
import re
import shutil
import subprocess
import sys

import pytest

from checkreader.training.synth.dataset import FIELD_DRAWERS


@pytest.mark.slow
def test_the_installed_command_reads_beside_a_users_own_app(check, tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit('shadowed')")
    command = [sys.executable, "-m", "checkreader", "read", check[0], "--format", "jsonl"]
    record = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    assert record["amount"]["value"] == check[1]
    assert list(record) == [
        "schema_version", "source", "status", "reasons", "messages", "flags", "obstacles", "retake", "country",
        "currency", "amount", "fields", "polygon", "back", "payer_id", "payer_matched_by", "fingerprint", "model",
        "error",
    ]  # fmt: skip
    keys = {"value", "text", "confidence", "accepted", "polygon", "alternatives"}
    assert len(record["fields"]) == 11 and all(set(field) >= keys for field in record["fields"].values())


def test_a_failed_file_gives_status_1_and_the_run_goes_on(run, workers_here, check):
    result = run("read", "missing.png", check[0])
    assert result.exit_code == 1
    assert "no such file" in result.stdout and check[1] in result.stdout
    assert result.stderr.startswith("1 accepted, 0 referred, 1 failed\n")


@pytest.mark.slow
def test_csv_keeps_a_file_name_as_text(run, workers_here, check, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(check[0], "=1+1.png")
    assert run("read", "=1+1.png", "-o", "out.CSV").exit_code == 0
    (row,) = csv.DictReader((tmp_path / "out.CSV").read_text().splitlines())
    assert (row["file"], row["value"]) == ("'=1+1.png", check[1])


def test_the_slips_figures_are_compared(run, workers_here, check):
    said = run("read", check[0], "--expect-total", "$7,000", "--expect-count", 2).stderr
    assert "matches the expected 7000.00" in said and "1 short of the expected 2" in said


def test_results_are_not_overwritten_unasked(run, workers_here, check, tmp_path):
    output = tmp_path / "results.jsonl"
    output.write_text("earlier")
    assert (run("read", check[0], "-o", output).exit_code, output.read_text()) == (2, "earlier")
    run("read", check[0], "-o", output, "--overwrite")
    assert json.loads(output.read_text())["amount"]["value"] == check[1]


@pytest.mark.parametrize(
    "options",
    [
        ("--field", "colour"),
        ("--model", "missing"),
        ("--device", "abacus"),
        ("--allow", "nothing"),
        ("--payees", "missing.txt"),
        ("--expect-total", "a lot"),
    ],
)
def test_a_wrong_call_gives_status_2(run, workers_here, check, options):
    result = run("read", check[0], *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert options[1] in result.stderr


@pytest.mark.slow
def test_the_options_of_the_decision(run, workers_here, check, tmp_path):
    (tmp_path / "payees.txt").write_text("Somebody Else\n")
    options = ("--payees", tmp_path / "payees.txt", "--business-date", "1990-01-01", "--refer-on", "post_dated")
    result = run("read", check[0], *options, "--max-error", 0.00001, "--format", "jsonl")
    assert json.loads(result.stdout)["reasons"] == ["unexpected_payee", "post_dated", "low_confidence"]
    assert "Warning" in result.stderr
    assert "Warning" not in run("read", check[0], "--max-error", 0.01).stderr


@pytest.mark.slow
def test_cuda_without_a_gpu_is_an_error(run, check, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = run("read", check[0], "--device", "cuda")
    assert result.exit_code == 2 and "no CUDA GPU" in result.stderr


def test_explain_is_one_page_with_every_stage(run, check, tmp_path):
    image = shutil.copy(check[0], tmp_path / "<b>.png")
    assert run("explain", image, "-o", tmp_path / "why.html").exit_code == 0
    page = (tmp_path / "why.html").read_text("utf-8")
    for part in (check[1], "Field graph", "<polygon", "Cuts", "Recognition graph", "<circle", "legal_amount"):
        assert part in page
    assert "<b>" not in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


@pytest.mark.parametrize("options", [("--style", "indian"), *(("--field", field) for field in FIELD_DRAWERS)])
@pytest.mark.slow
def test_synth_is_repeatable_and_labelled(run, tmp_path, options):
    def written(name, seed):
        assert run("synth", "-o", tmp_path / name, "--count", 3, "--seed", seed, *options).exit_code == 0
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    files = written("first", 1)
    assert files == written("again", 1) != written("other", 2)
    rows = list(csv.DictReader(files.pop("labels.csv").decode().splitlines()))
    assert {row["file"] for row in rows} == set(files)
    assert all(row[options[1] if options[0] == "--field" else "micr"] for row in rows)
    assert run("synth", "-o", tmp_path / "first").exit_code == 2


def test_pretrain_does_not_replace_a_model(run, tmp_path):
    (tmp_path / "mine.safetensors").touch()
    result = run("pretrain", "-o", tmp_path / "mine.safetensors", "--material", tmp_path)
    assert result.exit_code == 2 and "--resume" in result.stderr
