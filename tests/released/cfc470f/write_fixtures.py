"""Writes the fixtures beside it. It runs on commit cfc470f only, and they never change.

git worktree add ../released cfc470f
export PYTHONPATH=$(realpath ../released):$(realpath ../released/tests):$(realpath ../released/tests/service)
python tests/released/cfc470f/write_fixtures.py [store] [model] [training] [batches]
"""

import json
import os
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import chdir, closing, suppress
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from PIL import Image, ImageOps
from serving import real_server
from typer.testing import CliRunner

import checkreader
from checkreader.app.batch.destination import Results
from checkreader.app.model import load_model
from checkreader.cli import cli
from checkreader.training import loop
from checkreader.training.retrain import gate
from checkreader.training.retrain.task import Learner

HERE, EXAMPLES = Path(__file__).resolve().parent, Path(checkreader.__file__).resolve().parents[1] / "examples"
QUEUED = (
    "--queue --database store.sqlite --review-share 0 --duplex --payer-table payers.csv --country us --max-error 0.02"
    " --require date --allow unsigned --refer-on unmatched_payer --business-date 2026-03-04"
)
PAYERS = "id,name,routing,account\nD1,Ann Donor,012489680,26961944\nD2,Zoë Giver,,\n"
SETTINGS = '[books]\ndeposit_account = "Checking"\nincome_account = "Gifts"\nfunds = { Roof = "Gifts:Building" }\n'


def run(command):
    print(CliRunner().invoke(cli, command.split(), catch_exceptions=False).output)


def stopping(owner, name, calls):
    """Ctrl-C, after so many calls."""
    plain, left = getattr(owner, name), iter(range(calls))

    def counted(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return plain(*arguments)

    return patch.object(owner, name, counted)


@torch.no_grad()
def thin(network, channels=3):
    """Leaves a few channels of each layer. The rest are zeros that get no gradient, and so compress to nothing."""
    for name, tensor in network.state_dict().items():
        if tensor.dim() and not name.startswith("classes."):
            tensor[channels:] = name.endswith("running_var")
        if tensor.dim() > 1:
            tensor[:, channels:] = 0


def save_front(source, path, side=1000):
    """Saves a small copy of a check, and returns its rows and columns."""
    (image := Image.open(source).convert("L")).thumbnail((side, side))
    ImageOps.posterize(image, 4).save(path, optimize=True)
    return image.size[::-1]


def printed(size, *lines):
    paper = np.full(size, 250, np.uint8)
    for row, line in enumerate(lines, 1):
        cv2.putText(paper, line, (20, 44 * row), cv2.FONT_HERSHEY_SIMPLEX, 1, 20, 2, cv2.LINE_AA)
    return paper


def write_scans():
    """Three checks with their backs. The second has a coupon."""
    Path("scans").mkdir()
    for number in (1, 2, 3):
        size = save_front(EXAMPLES / f"check-00000{number}.png", f"scans/{number}-front.png")
        back = printed(size[::-1], "FOR DEPOSIT ONLY", "ACME SUPPLY", f"BRANCH {number}")
        cv2.imwrite(f"scans/{number}-back.png", np.rot90(back))
    lines = "Please return this portion with your payment", "Due date 03/04/2026", "Amount enclosed $622.60"
    cv2.imwrite("scans/2x-coupon.png", printed((400, 1000), *lines))
    Path("payers.csv").write_text(PAYERS, "utf-8")


def write_recognizer(folder):
    """A line recognizer that takes every line for a 1, though it is not sure."""
    frames = np.full((1, 24, 11), 0.05, np.float32)
    frames[0, :, 0], frames[0, 0] = 0.5, np.eye(11)[2] * 0.45 + 0.05
    node = helper.make_node("Constant", [], ["frames"], value=numpy_helper.from_array(frames))
    line = helper.make_tensor_value_info("line", TensorProto.FLOAT, [1, 3, 48, None])
    scores = helper.make_tensor_value_info("frames", TensorProto.FLOAT, None)
    graph = helper.make_graph([node], "same", [line], [scores])
    folder.mkdir()
    network = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (folder / "lines.onnx").write_bytes(network.SerializeToString())
    (folder / "characters.txt").write_text("\n".join("0123456789"))


@torch.no_grad()
def model():
    """It reads figures with weights of about three bits, is blind to all else, and carries a plugged recognizer."""
    mine = load_model(device="cpu")
    mine.title, mine.calibration.max_error, mine.history = "mine", 0.02, {"command": "train"}
    for network in (mine.finder, mine.locator, mine.text, mine.detector, mine.roles, mine.inspector, mine.recurrent):
        thin(network)
    for weight in (*mine.sweep.parameters(), *mine.lenet.parameters()):
        if weight.dim() > 1 and weight.numel() > 20_000:
            step = 2 ** (0.6 * weight.std()).log2().round()
            weight.copy_((weight / step).round() * step + 0)
    mine.save(thinned := Path("thinned.safetensors"))
    write_recognizer(Path("recognizer"))
    run(f"plug recognizer --model {thinned} -o mine.safetensors")
    thinned.unlink()
    run("synth -o crops --count 4 --seed 1 --field courtesy_amount")
    records = checkreader.Reader("mine.safetensors", "cpu").read("crops", field="courtesy_amount")
    Path("records.jsonl").write_text("".join(f"{record.model_dump_json()}\n" for record in records))


def training():
    """A run on the default model, stopped after two of its three steps."""

    def thinned(self, *arguments, plain=Learner.__init__):
        plain(self, *arguments)
        for network in self.model.children():
            if network is not self.model.grammars:
                thin(network)

    run("synth -o crops --count 4 --seed 0 --field digits")
    gate._GENERATED_CROPS, loop._SECONDS_BETWEEN_CHECKPOINTS = 3, 0
    with patch.object(Learner, "__init__", thinned), stopping(loop, "_set_gradients", 2), suppress(KeyboardInterrupt):
        run("train crops --field digits -o mine.safetensors --passes 6 --device cpu")


def batches():
    """Two runs that stopped: one after two of four checks, and one between the second check and its back."""
    write_scans()
    shutil.copy("scans/1-front.png", "scans/4-front.png")
    fronts = " ".join(f"scans/{number}-front.png" for number in (1, 2, 3, 4))
    for scans, output, options, pages in ((fronts, "plain.csv", "", 2), ("scans", "queued.jsonl", QUEUED, 3)):
        with stopping(Results, "add", pages):
            run(f"read {scans} -o {output} --workers 1 --device cpu {options}")
        with closing(sqlite3.connect(f".{output}.journal", isolation_level=None)) as journal:
            for number, path in journal.execute("SELECT rowid, path FROM pages").fetchall():
                inside = path.removeprefix(bytes(Path.cwd()))
                journal.execute("UPDATE pages SET path = ? WHERE rowid = ?", (inside, number))
            journal.execute("VACUUM")


class Office:
    """A client of the server, which notes each request that has a key, so that a test can repeat it."""

    def __init__(self, client):
        self.client, self.retries = client, []

    def send(self, path, key=None, files=(), headers=(), **request):
        headers = dict(headers) | ({"Idempotency-Key": key} if key else {})
        parts = [(part, (Path(name).name, Path(name).read_bytes())) for part, name in files]
        response = self.client.post(path, files=parts or None, headers=headers, **request)
        assert response.is_success, response.text
        if key:
            sent = {"path": path, "files": files, "headers": headers, "request": request}
            self.retries.append(sent | {"answer": response.json()})
        return response.json()

    def upload(self, batch, names, key=None, tables=(), headers=(), **options):
        files = [*(("file", f"scans/{name}.png") for name in names), *tables]
        options |= {"batch": batch, "business_date": "2026-03-04"}
        return self.send("/v1/checks", key, files, headers, params=options).get("item_ids")

    def decide(self, item, action="decision", key=None, **body):
        version = self.client.get(f"/v1/items/{item}").json()["version"]
        self.send(f"/v1/items/{item}/{action}", key, json={"version": version, **body})


def fill_closed_batch(office):
    batch = office.send("/v1/batches", json={"name": "Closed", "expected_total": "7622.60", "expected_count": 2})["id"]
    names = ["1-front", "1-back", "2-front", "2-back", "2x-coupon"]
    split, matched = office.upload(batch, names, duplex=True, refer_on="unmatched_payer")
    splits = [{"fund": "Roof", "amount": "5000.00"}, {"fund": "General", "amount": "2000.00"}]
    office.decide(split, values={"amount": "7000.00", "payer_id": "D2"}, splits=splits)
    office.decide(matched, values={"amount": "622.60", "fund": "Roof", "note": "In memory of Zoë's aunt"})
    office.send(f"/v1/batches/{batch}/close")
    return {"closed": batch}, {"split": split, "matched": matched}


def fill_open_batch(office):
    batch = office.send("/v1/batches", "batch", json={"name": "Open"})["id"]
    Path("issued.csv").write_text("check_number,amount\n628,29926.10\n")
    options = {"allow": "unsigned", "refer_on": "unmatched_payer", "payees": ["Somebody Else", "Another"]}
    (undone,) = office.upload(batch, ["3-front"], "options", [("issued", "issued.csv")], external_id="A-17", **options)
    office.decide(undone, values={"amount": "29926.51"})
    office.decide(undone, "undo")
    Path("scans/broken.png").write_bytes(b"no picture")
    names = {"duplicate": "2-front", "left_out": "4-front", "failed": "broken", "accepted": "5-front"}
    items = dict(zip(names, office.upload(batch, names.values()), strict=True))
    office.decide(items["left_out"], key="decision", verdict="rejected", reason="Not ours")
    return {"open": batch}, items | {"undone": undone}


def note_answers(client, batch_ids, item_ids):
    """Saves what the release answers, under answers/."""
    paths = ["/v1/review/accuracy", "/v1/payers?q=Giver", *(f"/v1/batches/{each}" for each in batch_ids.values())]
    paths += [f"/v1/items/{each}" for each in item_ids.values()]
    answers = {path: client.get(path).raise_for_status().json() for path in paths}
    answers["/v1/setup"] = {"payer_table": client.get("/v1/setup").json()["payer_table"]}
    Path("answers/routes.json").write_text(json.dumps(answers, indent=1))
    for name, batch in batch_ids.items():
        for suffix in ("csv", "jsonl", "iif") if name == "closed" else ("csv", "jsonl"):
            query = {"format": suffix, "business_date": "2026-03-04"}
            response = client.get(f"/v1/batches/{batch}/results", params=query).raise_for_status()
            Path(f"answers/{name}.{suffix}").write_bytes(response.content)
    for name, part in (("split", "image"), ("split", "back"), ("matched", "back"), ("matched", "enclosures/1")):
        picture = client.get(f"/v1/items/{item_ids[name]}/{part}").raise_for_status().content
        Path(f"answers/{name}-{part.replace('/', '-')}.jpg").write_bytes(picture)


def store():
    """A closed batch, an open one, a random sample, and an upload that was acknowledged but not read."""
    write_scans()
    run("synth -o made --count 3 --seed 4 --style personal")
    for number, source in enumerate([EXAMPLES / "check-000004.png", *sorted(Path("made").glob("*.png"))], 4):
        save_front(source, f"scans/{number}-front.png")
    shutil.rmtree("made")
    save_front(EXAMPLES / "check-000001.png", "scans/1-again.png", 1100)
    Path("office.toml").write_text(SETTINGS)
    Path("answers").mkdir()
    options = "--workers", 1, "--device", "cpu", "--settings", "office.toml", "--review-share"
    with real_server(Path.cwd(), *options, 0) as client:
        office = Office(client)
        client.put("/v1/tables/payer_table", files={"file": ("payers.csv", PAYERS)}).raise_for_status()
        (closed, confirmed), (opened, others) = fill_closed_batch(office), fill_open_batch(office)
    with real_server(Path.cwd(), *options, 1) as office.client:
        sample, late = (office.send("/v1/batches", json={"name": name})["id"] for name in ("Sample", "Late"))
        sampled, keyed = office.upload(sample, ["6-front", "7-front"])
        office.decide(keyed, values={"amount": "12.50"})
        batch_ids = closed | opened | {"sample": sample}
        item_ids = confirmed | others | {"sampled": sampled, "keyed": keyed}
        note_answers(office.client, batch_ids, item_ids)
        later = {"Prefer": "respond-async"}
        office.upload(late, ["1-again", "1-back"], "late", headers=later, duplex=True, payees="Ann", external_id="B-2")
    with closing(sqlite3.connect("store.sqlite", isolation_level=None)) as database:
        assert database.execute("SELECT count(*) FROM inbox").fetchone() == (1,)
        database.execute("VACUUM")
    Path("answers/ids.json").write_text(json.dumps(batch_ids | {"late": late} | item_ids, indent=1))
    Path("answers/retries.json").write_text(json.dumps(office.retries, indent=1))
    needed = {Path(name) for retry in office.retries for _, name in retry["files"]}
    for path in {Path("log"), *Path("scans").iterdir()} - needed:
        path.unlink()


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    os.environ["LOGNAME"] = "clerk"
    for write in (store, model, training, batches):
        if write.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                write()
                with tarfile.open(HERE / f"{write.__name__}.tar.xz", "w:xz") as archive:
                    archive.add(".", filter=anonymous)
