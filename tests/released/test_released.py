"""What the first release wrote and offered still works. `7f94314/write_fixtures.py` made the fixtures."""

import csv
import hashlib
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from serving import StandIn, assert_problem, stand_in_server
from surface import REQUIRES, surface
from torch import nn

from checkreader import Reader
from checkreader.app.models import model as model_module
from checkreader.app.models.model import Model, load_model
from checkreader.app.schema.flags import REFERRING_FLAGS
from checkreader.app.system import files
from checkreader.app.upgrade.model import FIRST_SHIPPED_MODEL
from checkreader.service.store.database import Database
from checkreader.training.checkpoint import Checkpoint
from checkreader.training.retrain import gate

HERE = Path(__file__).parent
QUEUED = (
    "--queue --database store.sqlite --review-share 1 --country us --max-error 0.02 --require date --allow unsigned"
    " --refer-on post_dated --business-date 2026-03-04 --payees payees.txt"
)


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    def into_the_working_folder(name):
        files.unpack(HERE / "7f94314" / f"{name}.tar.xz", tmp_path)

    monkeypatch.chdir(tmp_path)
    return into_the_working_folder


@pytest.fixture
def upgraded(monkeypatch):
    """Whatever is shipped today, the defaults are not the release's: other flags, and a model with another network."""

    def load_later_model(*arguments):
        model = load_model(*arguments)
        if model.is_shipped:
            model.name, model.calibration.max_error = "later", 0.03
            model._modules = {"added": nn.Linear(2, 2), **model._modules}
        return model

    monkeypatch.setattr(model_module, "load_model", load_later_model)
    monkeypatch.setattr("checkreader.app.schema.options.REFERRING_FLAGS", (*REFERRING_FLAGS, "bad_routing"))


def lines_of(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def test_no_public_name_option_or_route_is_gone_and_none_asks_for_more():
    released, today = set((HERE / "surface.txt").read_text("utf-8").splitlines()), set(surface())
    assert {line for line in released - today if REQUIRES not in line} == set()
    assert {line for line in today - released if line.partition(REQUIRES)[0] in released} == set()


@pytest.mark.filterwarnings("ignore:.*Calibrate it again")
@pytest.mark.slow
def test_a_model_keeps_its_name_and_weights_reads_and_survives_saving(unpack):
    unpack("model")
    name, labels = lines_of("records.jsonl")[0]["model"], csv.DictReader(Path("crops/labels.csv").read_text().split())
    records = Reader("mine.safetensors", "cpu").read("crops", field="courtesy_amount")
    assert [(each.model, each.amount.value) for each in records] == [(name, row["courtesy_amount"]) for row in labels]

    state = (model := load_model(Path("mine.safetensors"), "cpu")).state_dict()
    for key, stored in load_file("mine.safetensors").items():
        if ".classes." not in key and not key.startswith("grammars."):  # those may have gained rows
            assert torch.equal(state[key], stored.to(state[key])), key
    assert (model.calibration.max_error, model.history, model.is_shipped) == (0.02, {"command": "train"}, False)
    model.save(Path("copy"))
    copy = load_model(Path("copy"), "cpu")
    torch.testing.assert_close(copy.state_dict(), state, atol=1e-3, rtol=1e-3)
    assert copy.warning is None


def test_a_model_takes_a_later_network_from_the_shipped_one_and_warns(unpack, monkeypatch):
    def with_another_network(self, *arguments, plain=Model.__init__):
        plain(self, *arguments)
        self.added = nn.Linear(2, 2)

    unpack("model")
    monkeypatch.setattr(Model, "__init__", with_another_network)
    nn.init.constant_((shipped := load_model(device="cpu")).added.weight, 7)
    shipped.save(Path("shipped"))
    monkeypatch.setattr(model_module, "SHIPPED_MODEL", Path("shipped"))
    assert load_model(Path("mine.safetensors"), "cpu").added.weight.eq(7).all()
    with pytest.warns(UserWarning, match="added. Calibrate it again"):
        Reader("mine.safetensors", "cpu")


@pytest.mark.slow
def test_a_training_goes_on_with_a_later_default_model(run, unpack, upgraded, monkeypatch):
    unpack("training")
    monkeypatch.setattr(gate, "_GENERATED_CROPS", 3)
    path = Path("mine.checkpoints/train.safetensors")
    stopped, by_adam = Checkpoint.load(path), json.loads(Path("adam.json").read_text())
    numbered = {key.split("/")[1]: tensor for key, tensor in load_file(path).items() if key.endswith(".exp_avg")}
    assert stopped.step == 2 and len(numbered) > 30
    for key, tensor in numbered.items():
        assert torch.equal(stopped.optimizer[f"adam.{by_adam[int(key.split('.')[0])]}.exp_avg"], tensor)

    command = "train", "crops", "--field", "digits", "-o", "mine.safetensors", "--device", "cpu", "--resume", "--force"
    result = run(*command)
    assert result.exit_code == 0 and f"began with the model {FIRST_SHIPPED_MODEL}" in result.stdout
    mine, shipped = load_model(Path("mine.safetensors"), "cpu"), load_model(device="cpu")
    assert mine.history["steps"] > 2 and mine.history["parent"] == "later"
    # The fixture's networks are mostly zeros, so it is plain which come from it: only those that had learned.
    name = "features.0.0.weight"
    torch.testing.assert_close(
        mine.sweep.get_parameter(name), stopped.network[f"model.sweep.{name}"], atol=0.01, rtol=0
    )
    torch.testing.assert_close(mine.text.state_dict(), shipped.text.state_dict())


@pytest.fixture
def batches(unpack, workers_here, upgraded):
    unpack("batches")
    for name in ("plain.csv", "queued.jsonl"):
        with closing(sqlite3.connect(f".{name}.journal")) as journal, journal:
            for (path,) in journal.execute("SELECT path FROM pages").fetchall():
                journal.execute("UPDATE pages SET path = ? WHERE path = ?", (bytes(Path.cwd()) + path, path))
            (state,) = journal.execute("SELECT results FROM run").fetchone()
        os.utime(name, ns=(int(state.split()[1]),) * 2)  # an archive keeps no nanoseconds


def test_a_batch_is_finished_under_later_defaults(run, batches):
    def rows():
        return list(csv.reader(Path("plain.csv").read_text("utf-8-sig").splitlines()))

    command, before = ("read", "scans", "-o", "plain.csv", "--resume", "--workers", 1, "--device", "cpu"), rows()
    assert "other options" in run(*command, "--allow", "duplicate").stderr
    result = run(*command)
    assert result.exit_code == 0 and "goes on with later" in result.stderr and "before-resume" not in result.stderr
    assert [row[: len(before[0])] for row in rows()[:3]] == before
    new = [dict(zip(rows()[0], row, strict=True)) for row in rows()[3:]]
    assert [(row["file"], row["value"], "duplicate" in row["reasons"]) for row in new] == [
        ("scans/c.png", "29926.15", False),
        ("scans/d.png", "7000.00", True),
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
        store.execute("UPDATE items SET upload_id = ? WHERE upload_id = ?", (new, old))


def test_a_queued_batch_with_every_option_is_finished_in_its_store(run, batches):
    move_the_last_upload_to(Path("scans/c.png"))
    result = run("read", "scans", "-o", "queued.jsonl", "--resume", "--workers", 1, "--device", "cpu", *QUEUED.split())
    assert result.exit_code == 0
    assert [each["model"] for each in lines_of("queued.jsonl")] == [FIRST_SHIPPED_MODEL] * 3 + ["later"]
    assert run("export", "-o", "all.jsonl", "--database", "store.sqlite").exit_code == 0
    items = lines_of("all.jsonl")
    assert len({item["batch_id"] for item in items}) == 1
    assert [item["duplicate_of"] for item in items] == [None, None, None, items[0]["id"]]


def test_a_review_is_finished_and_a_retried_upload_queues_nothing_twice(unpack, tmp_path):
    unpack("store")
    first, model = json.loads(Path("answer.json").read_text()), StandIn()
    with closing(Database("store.sqlite")) as database, stand_in_server(database, tmp_path, model) as client:

        def retry(query):
            scans = [("file", (name, Path(name).read_bytes())) for name in ("1.png", "2.png")]
            return client.post(f"/v1/checks?queue=true&{query}", files=scans, headers={"Idempotency-Key": "first"})

        assert retry("country=US&allow=unsigned&payees=Ann").json()["item_ids"] == first["item_ids"]
        assert_problem(retry("country=in"), 422, "key_reused")
        waiting = client.post("/v1/review/next", json={"desk": "one"}).json()["item"]
        assert waiting["id"] == first["item_ids"][1] and not model.pages
        client.post(f"/v1/items/{waiting['id']}/decision", json={"version": 1, "values": {"amount": "21"}})
        items = client.get(f"/v1/batches/{first['batch_id']}").json()["items"]
    assert [(item["state"], item["value"]) for item in items] == [("confirmed", "12.50"), ("confirmed", "21.00")]
