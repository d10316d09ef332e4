"""Writes the fixtures beside it. It runs on commit 7f94314 only, and they never change.

git worktree add ../released 7f94314
PYTHONPATH=../released:../released/tests:../released/tests/service python tests/released/7f94314/write_fixtures.py
"""

import json
import os
import shutil
import sqlite3
import tarfile
import tempfile
from contextlib import chdir, closing, suppress
from pathlib import Path
from unittest.mock import patch

import torch
from PIL import Image, ImageOps
from serving import StandIn, scan, stand_in_server
from typer.testing import CliRunner

import checkreader
from checkreader.app.batch.results import Results
from checkreader.app.model import load_model
from checkreader.cli import cli
from checkreader.service.store.database import Database
from checkreader.training import loop
from checkreader.training.retrain import gate
from checkreader.training.retrain.task import Learner

HERE, EXAMPLES = Path(__file__).resolve().parent, Path(checkreader.__file__).resolve().parents[1] / "examples"
QUEUED = (
    "--queue --database store.sqlite --review-share 1 --country us --max-error 0.02 --require date --allow unsigned"
    " --refer-on post_dated --business-date 2026-03-04 --payees payees.txt"
)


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


@torch.no_grad()
def model():
    """It reads figures with weights of about three bits, and is blind to all else."""
    mine = load_model(device="cpu")
    mine.title, mine.calibration.max_error, mine.history = "mine", 0.02, {"command": "train"}
    for network in (mine.finder, mine.locator, mine.text):
        thin(network)
    for weight in (*mine.sweep.parameters(), *mine.lenet.parameters()):
        if weight.dim() > 1 and weight.numel() > 20_000:
            step = 2 ** (0.6 * weight.std()).log2().round()
            weight.copy_((weight / step).round() * step + 0)
    mine.save(Path("mine.safetensors"))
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

    def noting(self, network, *arguments, plain=loop.Optimizer.__init__):
        plain(self, network, *arguments)
        names = {weight: name for name, weight in network.named_parameters()}
        Path("adam.json").write_text(json.dumps([names[weight] for weight in self.adam.param_groups[0]["params"]]))

    run("synth -o crops --count 4 --seed 0 --field digits")
    gate._GENERATED_CROPS, loop._SECONDS_BETWEEN_CHECKPOINTS = 3, 0
    with (
        patch.object(Learner, "__init__", thinned),
        patch.object(loop.Optimizer, "__init__", noting),
        stopping(loop, "_set_gradients", 2),
        suppress(KeyboardInterrupt),
    ):
        run("train crops --field digits -o mine.safetensors --passes 6 --device cpu")


def batches():
    """Two runs that stopped after two of four scans. The last scan repeats the first."""
    Path("scans").mkdir()
    for name, example in zip("abc", sorted(EXAMPLES.glob("*.png")), strict=False):
        (image := Image.open(example).convert("L")).thumbnail((1000, 1000))
        ImageOps.posterize(image, 4).save(f"scans/{name}.png", optimize=True)
    shutil.copy("scans/a.png", "scans/d.png")
    Path("payees.txt").write_text("Somebody  Else\nAnother\n")
    for output, options in (("plain.csv", ""), ("queued.jsonl", QUEUED)):
        with stopping(Results, "add", 2):
            run(f"read scans -o {output} --workers 1 --device cpu {options}")
        with closing(sqlite3.connect(f".{output}.journal", isolation_level=None)) as journal:
            for number, path in journal.execute("SELECT rowid, path FROM pages").fetchall():
                journal.execute("UPDATE pages SET path = ? WHERE rowid = ?", (b"/scans/" + path[-5:], number))
            journal.execute("VACUUM")


def store():
    """An upload with a key, of which one item is corrected and one waits."""
    with closing(Database("store.sqlite")) as database, stand_in_server(database, Path(), StandIn()) as client:
        Path("1.png").write_bytes(scan(10, "referred"))
        Path("2.png").write_bytes(scan(20, "referred"))
        answer = client.post(
            "/v1/checks?queue=true&country=US&allow=unsigned&payees=Ann",
            files=[("file", (name, Path(name).read_bytes())) for name in ("1.png", "2.png")],
            headers={"Idempotency-Key": "first"},
        ).json()
        client.post(f"/v1/items/{answer['item_ids'][0]}/decision", json={"version": 1, "values": {"amount": "12.50"}})
        Path("answer.json").write_text(json.dumps(answer))


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    os.environ["LOGNAME"] = "clerk"
    for write in (store, model, training, batches):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write()
            with tarfile.open(HERE / f"{write.__name__}.tar.xz", "w:xz") as archive:
                archive.add(".", filter=anonymous)
