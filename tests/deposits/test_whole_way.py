"""From scans to a deposit with the real networks."""

import csv
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from x9_checker import faults_in

from checkreader import CheckReaderError, Reader, gtn

SETTINGS = """
duplex = true
business_date = "2003-11-20"  # or the check is stale
queue = true
review_share = 0
workers = 1
device = "cpu"
database = "store.sqlite"
payer_table = "donors.csv"
columns = "payer_id=Donor,amount,endorsed"

[export]
batch = "last"

[bank]
destination_routing = "123456780"
origin_routing = "123456780"
"""


def printed(*lines, size=(90, 520), scale=1.5):
    paper = np.full(size, 250, np.uint8)
    for row, line in enumerate(lines, 1):
        cv2.putText(paper, line, (20, round(42 * scale * row)), cv2.FONT_HERSHEY_SIMPLEX, scale, 20, 2, cv2.LINE_AA)
    return paper


@pytest.mark.slow
def test_a_week_of_scans_becomes_a_deposit(run, workers_here, reader, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CHECKREADER_SETTINGS", "office.toml")
    Path("office.toml").write_text(SETTINGS)
    Path("donors.csv").write_text("id,name,routing,account\nD1,,12489680,26961944")
    Path("scans").mkdir()
    size = cv2.imread(shutil.copy(examples / "check-000002.png", "scans/1-front.png"), 0).shape
    cv2.imwrite("scans/1-back.png", np.rot90(printed("FOR DEPOSIT ONLY", "ACME SUPPLY", size=size[::-1], scale=1.2)))
    stub = "Please return this portion with your payment", "Due date 03/04/2026", "Amount enclosed $622.60"
    cv2.imwrite("scans/2.png", printed(*stub, size=size, scale=1.1))

    result = run("read", "scans", "-o", "week.csv", "--images", "scans/cut")
    assert result.exit_code == 0 and "Sides of coupons and stubs: 1" in result.stderr
    (row,) = csv.DictReader(Path("week.csv").read_text().splitlines())
    assert Path(row.pop("image")).is_file() and row == {"Donor": "D1", "amount": "622.60", "endorsed": "True"}
    for name, start in {
        "dep.iif": b"!TRNS",
        "dep.pdf": b"%PDF",
        "dep.x937": b"\0\0\0\x50",
        "dep.csv": b"Donor",
    }.items():
        assert run("export", "-o", name).exit_code == 0 and Path(name).read_bytes().startswith(start)
    assert "exists" in run("export", "-o", "dep.iif").stderr

    assert faults_in(Path("dep.x937").read_bytes()) == []
    (check,) = reader.read("dep.x937")
    assert (check.status, check.amount.value, check.source.x9.on_us) == ("accepted", "622.60", "26961944/52599")
    assert check.back.endorsed
    assert run("explain", "dep.x937", "--item", 1, "-o", "why.html").exit_code == 0
    assert "has no item 2" in run("explain", "dep.x937", "--item", 2, "-o", "why.html").stderr


def test_a_blank_back_is_unendorsed(reader):
    (back,) = reader.read(np.rot90(printed("ENDORSE HERE", size=(1200, 550), scale=0.6)))
    assert (back.looks_like, back.endorsed) == ("back", False)


def test_a_crop_is_read_against_a_pattern_or_words(reader):
    crop = printed("INV-20481")
    found = reader.read_line(crop, pattern=r"INV-\d{5}")
    assert found.value == "INV-20481" and found.confidence > 0.5
    assert reader.read_line(crop, pattern=r"[A-Z]{2}\d\d").value is None
    assert reader.read_line(printed("Building Fund"), words=["General", "Building fund"]).value == "Building fund"
    assert reader.read_line(printed("Building FUND")).value == "Building FUND"
    assert reader.read_line(crop, words=["General", "Building fund"]).value is None
    with pytest.raises(CheckReaderError, match="not supported"):
        reader.read_line(crop, pattern=r"(?=I)\w+")


def test_a_recognition_graph_composes_with_a_callers_own(reader):
    graph = reader.recognition_graph(printed("2048"))

    def score(text):
        arcs = [(at, at + 1, ord(each), ord(each)) for at, each in enumerate(text)]
        return gtn.forward_score(gtn.compose(graph, gtn.Graph.from_arcs(arcs, [len(text)])))

    assert score("2048") > score("2043") + 2


def test_the_environment_names_the_model(run, monkeypatch, check):
    monkeypatch.setenv("CHECKREADER_MODEL", "missing.safetensors")
    with pytest.raises(CheckReaderError, match="missing"):
        Reader()
    assert "missing.safetensors" in run("ocr", check[0]).stderr
