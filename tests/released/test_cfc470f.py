"""What the release cfc470f wrote is opened and finished, by commands, HTTP and the library alone.

`cfc470f/write_fixtures.py` made the fixtures. Answers may gain keys and columns, but keep the released ones.
"""

import csv
import hashlib
import io
import json
import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file
from serving import assert_problem, real_server, wait_until

from checkreader import Reader

FIXTURES = Path(__file__).parent / "cfc470f"
RELEASED_MODEL = "checkreader-0.3-edc5f1cb937a"
ON_ONE_CORE = "--workers", 1, "--device", "cpu"
QUEUED = (
    "--queue --database store.sqlite --review-share 0 --duplex --payer-table payers.csv --country us --max-error 0.02"
    " --require date --allow unsigned --refer-on unmatched_payer --business-date 2026-03-04"
)
# Sentences for people, which a later release may word otherwise.
PROSE = {"hints", "message", "messages", "notes", "remarks", "summary", "warnings"}
pytestmark = pytest.mark.slow


def unpack(name, folder):
    with tarfile.open(FIXTURES / f"{name}.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (path := folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def text_of(path):
    return Path(path).read_text("utf-8")


def assert_keeps(released, today, place="answer"):
    """Each released key, at any depth, has its released value."""
    if isinstance(released, dict):
        assert released.keys() <= today.keys(), place
        for key in released.keys() - PROSE:
            assert_keeps(released[key], today[key], f"{place}.{key}")
    elif isinstance(released, list):
        assert len(today) == len(released), place
        for number, pair in enumerate(zip(released, today, strict=True)):
            assert_keeps(*pair, f"{place}[{number}]")
    else:
        assert today == released, place


def assert_keeps_rows(released, today):
    """The release exported an undecided or confirmed item's `status` as it was read. It may follow `state` instead."""
    for old, new in zip(released := rows_of(released), today := rows_of(today), strict=True):
        assert list(new)[: len(old)] == list(old)
        as_on_the_page = old["state"].replace("waiting", "referred")
        assert new.pop("status") in (old.pop("status"), old["state"], as_on_the_page)
    assert_keeps(released, today)


@pytest.mark.filterwarnings("ignore:.*[Cc]alibrate")
def test_a_model_reads_and_keeps_its_weights_and_plugged_recognizer_when_it_is_saved(run, here):
    unpack("model", here)
    released = lines_of(text_of("records.jsonl"))
    records = Reader("mine.safetensors", "cpu").read("crops", field="courtesy_amount")
    assert [each.model for each in records] == [each["model"] for each in released]
    assert [each.amount.value for each in records] == [each["amount"]["value"] for each in released]

    options = "--field", "courtesy_amount", "--model", "mine.safetensors", "--device", "cpu"
    # Calibrating takes 50 readings, and a crop may give none.
    assert run("synth", "-o", "sample", "--count", 64, "--field", "courtesy_amount").exit_code == 0
    assert run("calibrate", "sample", "-o", "copy.safetensors", *options).exit_code == 0
    saved = {tensor.numpy().tobytes() for tensor in load_file("copy.safetensors").values()}
    assert Path("recognizer/lines.onnx").read_bytes() in saved
    for name, tensor in load_file("mine.safetensors").items():
        if ".classes." not in name and not name.startswith("grammars."):  # those may have gained rows
            assert tensor.numpy().tobytes() in saved, name


def test_a_training_goes_on_by_its_plan_from_its_checkpoint(run, here):
    unpack("training", here)
    stopped = load_file("mine.checkpoints/train.safetensors")["network/model.sweep.features.0.0.weight"]
    result = run("train", "crops", "--field", "digits", "-o", "mine.safetensors", "--device=cpu", "--resume", "--force")
    assert result.exit_code == 0 and not Path("mine.checkpoints").exists()
    with safe_open("mine.safetensors", "pt") as file:
        history, learned = json.loads(file.metadata()["training"]), file.get_tensor("sweep.features.0.0.weight")
    assert history["steps"] == 3  # the plan's six passes; the default is twenty
    # The fixture's networks are mostly zeros, so it is plain that these weights come from it.
    torch.testing.assert_close(learned.float(), stopped, atol=0.01, rtol=0)


@pytest.fixture
def batches(here, workers_here):
    """A journal knows its scans by their real paths, and its result file by the time of its last change."""
    unpack("batches", here)
    for name in ("plain.csv", "queued.jsonl"):
        with closing(sqlite3.connect(f".{name}.journal")) as journal, journal:
            for (path,) in journal.execute("SELECT path FROM pages").fetchall():
                journal.execute("UPDATE pages SET path = ? WHERE path = ?", (bytes(Path.cwd()) + path, path))
            (state,) = journal.execute("SELECT results FROM run").fetchone()
        os.utime(name, ns=(int(state.split()[1]),) * 2)


def test_a_batch_is_finished_and_knows_its_earlier_checks(run, batches):
    fronts, before = [f"scans/{number}-front.png" for number in (1, 2, 3, 4)], rows_of(text_of("plain.csv"))
    command = "read", *fronts, "-o", "plain.csv", "--resume", *ON_ONE_CORE
    assert "other options" in run(*command, "--allow", "duplicate").stderr
    result = run(*command)
    assert result.exit_code == 0 and "before-resume" not in result.stderr
    rows = rows_of(text_of("plain.csv"))
    assert_keeps(before, rows[:2])
    assert [(row["file"], row["value"], "duplicate" in row["reasons"]) for row in rows[2:]] == [
        (fronts[2], "29926.15", False),
        (fronts[3], "7000.00", True),
    ]


def move_the_last_upload_to(scan):
    """The run stopped with a scan in the store but not in the journal. The release keyed it by its real path."""
    pixels = np.asarray(Image.open(scan))
    digest = hashlib.sha256(repr((pixels.shape, None)).encode() + pixels.tobytes()).hexdigest()[:32]
    page = hashlib.blake2b(repr((bytes(scan.resolve()), 1, 1, digest, None)).encode(), digest_size=16).hexdigest()
    with closing(sqlite3.connect("store.sqlite")) as store, store:
        old, batch = store.execute("SELECT id, batch_id FROM uploads ORDER BY rowid DESC").fetchone()
        new = hashlib.sha256(f"run {batch} {page}".encode()).hexdigest()
        store.execute("UPDATE uploads SET id = ? WHERE id = ?", (new, old))
        store.execute("UPDATE readings SET upload_id = ? WHERE upload_id = ?", (new, old))


def test_a_queued_batch_that_stopped_before_a_back_is_finished_in_its_store(run, batches):
    move_the_last_upload_to(Path("scans/2-back.png"))
    before = lines_of(text_of("queued.jsonl"))
    assert run("read", "scans", "-o", "queued.jsonl", "--resume", *ON_ONE_CORE, *QUEUED.split()).exit_code == 0
    assert run("export", "-o", "all.jsonl", "--database", "store.sqlite").exit_code == 0
    records, items = lines_of(text_of("queued.jsonl")), lines_of(text_of("all.jsonl"))
    assert_keeps(before[0], records[0])
    for found in (records, [item["record"] for item in items]):
        assert [each["amount"]["value"] for each in found] == ["7000.00", "622.60", "29926.15", "7000.00"]
        assert [each["model"] for each in found[:2]] == [RELEASED_MODEL] * 2
        assert [each["payer_id"] for each in found] == [None, "D1", None, None]
        assert [each["back"]["source"]["path"] for each in found[:3]] == [f"scans/{n}-back.png" for n in (1, 2, 3)]
        assert [len(each.get("enclosures", ())) for each in found] == [0, 1, 0, 0]
    assert len({item["batch_id"] for item in items}) == 1
    assert [item["duplicate_of"] for item in items] == [None, None, None, items[0]["id"]]


def test_a_store_is_exported_as_the_release_did(run, here):
    unpack("store", here)
    ids = json.loads(text_of("answers/ids.json"))

    def export(batch, *options):
        assert run("export", "--database", "store.sqlite", "--batch", ids[batch], *options).exit_code == 0

    for batch in ("closed", "open", "sample"):
        export(batch, "-o", f"{batch}.csv")
        assert_keeps_rows(text_of(f"answers/{batch}.csv"), text_of(f"{batch}.csv"))
        export(batch, "-o", f"{batch}.jsonl")
        assert_keeps(lines_of(text_of(f"answers/{batch}.jsonl")), lines_of(text_of(f"{batch}.jsonl")), batch)
    export("closed", "-o", "closed.iif", "--settings", "office.toml", "--business-date", "2026-03-04")
    assert Path("closed.iif").read_bytes() == Path("answers/closed.iif").read_bytes()


def assert_answers_as_released(client, ids):
    for path, released in json.loads(text_of("answers/routes.json")).items():
        assert_keeps(released, client.get(path).json(), path)
    for name, part in (("split", "image"), ("split", "back"), ("matched", "back"), ("matched", "enclosures/1")):
        released = Path(f"answers/{name}-{part.replace('/', '-')}.jpg").read_bytes()
        assert client.get(f"/v1/items/{ids[name]}/{part}").content == released, (name, part)


def assert_retries_change_nothing(client):
    before = client.get("/v1/items").json()["items"]
    for retry in json.loads(text_of("answers/retries.json")):
        files = [(part, (Path(name).name, Path(name).read_bytes())) for part, name in retry["files"]]
        response = client.post(retry["path"], files=files or None, headers=retry["headers"], **retry["request"])
        assert response.is_success, response.text
        ids = {key: value for key, value in retry["answer"].items() if key in ("id", "batch_id", "item_ids") and value}
        assert ids and ids.items() <= response.json().items()
    assert client.get("/v1/items").json()["items"] == before


def test_a_server_answers_as_the_release_did_reads_its_inbox_and_finishes_the_review(here):
    unpack("store", here)
    ids = json.loads(text_of("answers/ids.json"))
    with real_server(here, *ON_ONE_CORE, "--settings", "office.toml", "--review-share", 0) as client:

        def decide(item_id, action="decision", **body):
            version = client.get(f"/v1/items/{item_id}").json()["version"]
            return client.post(f"/v1/items/{item_id}/{action}", json={"version": version, **body})

        wait_until(lambda: not client.get(f"/v1/batches/{ids['late']}").json()["being_read"])
        assert_answers_as_released(client, ids)
        assert_retries_change_nothing(client)

        # The inbox held a new scan of a check in the closed batch, whose payer a reviewer had chosen.
        (late,) = client.get(f"/v1/batches/{ids['late']}").json()["items"]
        assert (late["value"], late["external_id"], late["duplicate_of"]) == ("7000.00", "B-2", ids["split"])
        assert late["values"]["payer_id"] == "D2" and "unexpected_payee" in late["flags"] and late["record"]["back"]

        # A correction is held against the payees and the issued list that its upload came with.
        undone = ids["undone"]
        assert {"unexpected_payee", "issue_mismatch"} <= set(client.get(f"/v1/items/{undone}").json()["flags"])
        assert decide(undone, values={"amount": "29926.10", "payee": "Another", "payer_id": "D1"}).is_success
        assert set(client.get(f"/v1/items/{undone}").json()["flags"]) <= {"stale_date"}

        assert_problem(decide(ids["matched"], "undo"), 409, "closed")
        assert decide(ids["left_out"], "undo").is_success
        assert decide(ids["sampled"], values={"amount": "59.54"}).is_success
        for item_id in (ids["duplicate"], late["id"]):
            assert decide(item_id, verdict="rejected", reason="Scanned twice").is_success
        assert client.post("/v1/review/next", json={"desk": "one"}).json()["item"] is None
        totals = client.get(f"/v1/batches/{ids['open']}").json()["totals"]
    counted = {each["currency"]: each["total"] for each in totals if each["group"] == "all checks"}
    assert counted == {"USD": "32100.19", "INR": "8000000.00"}
