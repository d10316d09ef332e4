"""The command, as a process of its own."""

import json
import os
import pty
import resource
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from PIL import Image

from checkreader.app.system.first_run import NOTICE

COMMAND = [sys.executable, "-m", "checkreader", "read", "--device", "cpu", "--business-date", "2020-01-01"]
PAGES = 24
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def scans(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("scans")
    first, *others = (Image.open(path) for path in sorted(examples.glob("*.png")) * (PAGES // 4))
    first.save(folder / "batch.tif", save_all=True, append_images=others)
    (folder / "empty.png").touch()
    return folder


@pytest.fixture(scope="module")
def unbroken(scans):
    done = subprocess.run([*COMMAND, scans, "--format", "jsonl", "--workers", "1"], capture_output=True, text=True)
    assert (done.returncode, len(done.stdout.splitlines())) == (1, PAGES + 1)
    done.stderr = done.stderr.replace(f"{NOTICE}\n", "")
    return done


@pytest.fixture
def interruptible():
    """A shell makes its background jobs ignore Ctrl-C, and their children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def under_way(output, *arguments):
    """Returns once a few more results are written."""

    def written():
        return output.read_bytes().count(b"\n") if output.exists() else 0

    command, before = [*COMMAND, "-o", output, *arguments], written()
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    while written() < before + 2:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.01)
    return process


def test_the_summary_totals_repeated_checks_apart(unbroken):
    lines = [line.split() for line in unbroken.stderr.splitlines()]
    assert ["USD", "all", "checks", "3", "37548.75"] in lines
    assert ["USD", "duplicates", "15", "187743.75"] in lines
    assert ["INR", "all", "checks", "1", "8000000.00"] in lines


def test_resuming_after_ctrl_c_a_kill_and_a_full_disk_gives_each_item_once(scans, unbroken, tmp_path, interruptible):
    output = tmp_path / "out.jsonl"
    for send, blow, ending in [(os.killpg, signal.SIGINT, (130, True)), (os.kill, signal.SIGKILL, (-9, False))]:
        process = under_way(output, scans, "--resume", "--workers", "1")
        workers = psutil.Process(process.pid).children()
        send(process.pid, blow)
        said = process.communicate()[1]
        assert (process.returncode, "--resume" in said) == ending and "Traceback" not in said
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(workers, 1)[1])

    process = under_way(output, scans, "--resume", "--workers", "1")
    psutil.Process(process.pid).rlimit(resource.RLIMIT_FSIZE, (output.stat().st_size + 500,) * 2)
    assert "cannot be written" in process.communicate()[1] and process.returncode == 1
    assert output.read_bytes().count(b"\n") < PAGES

    resumed = subprocess.run([*COMMAND, scans, "-o", output, "--resume"], capture_output=True, text=True)
    assert output.read_text("utf-8") == unbroken.stdout and resumed.stderr.endswith(unbroken.stderr)


def test_killing_every_worker_loses_nothing(scans, unbroken, tmp_path):
    process = under_way(output := tmp_path / "out.jsonl", scans)
    for worker in psutil.Process(process.pid).children():
        if "spawn_main" in " ".join(worker.cmdline()):
            worker.kill()
    assert process.communicate()[1] == unbroken.stderr and output.read_text("utf-8") == unbroken.stdout


def test_resuming_picks_up_what_was_added_or_changed(run, workers_here, examples, tmp_path):
    def scan(number, name):
        shutil.copy(examples / f"check-00000{number}.png", tmp_path / name)

    def results():
        run("read", tmp_path, "-o", tmp_path / "out.jsonl", "--resume", "--workers", 1)
        records = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
        return [(Path(each["source"]["path"]).name, each["amount"]["value"]) for each in records]

    scan(1, "b.png"), scan(2, "c.png"), (tmp_path / "d.png").touch()
    assert results() == [("b.png", "7000.00"), ("c.png", "622.60"), ("d.png", None)]
    scan(1, "b.png"), scan(3, "c.png"), scan(4, "d.png")  # copied again, a name reused, and a scan that was not done
    assert results() == [("b.png", "7000.00"), ("c.png", "622.60"), ("c.png", "29926.15"), ("d.png", "8000000.00")]


def test_a_terminal_shows_progress_and_the_results_stay_clean(check):
    screen, terminal = pty.openpty()
    command, shown = [*COMMAND, check[0], "--format", "jsonl"], b""
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    with suppress(OSError):
        while part := os.read(screen, 4096):
            shown += part
    assert b"100%" in shown and json.loads(process.communicate()[0])["amount"]["value"] == check[1]


@pytest.fixture
def on_loopback(monkeypatch):
    """Ray would swap loopback for the machine's outward address, and ask cloud metadata servers where it runs."""
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{dead_end.getsockname()[1]}"
        monkeypatch.setenv("http_proxy", f"http://{address}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        yield address


@pytest.fixture
def cluster(on_loopback, monkeypatch):
    """The address of a Ray cluster, and its first process."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--node-ip-address=127.0.0.1", f"--port={port}", "--num-cpus=2", "--object-store-memory=200000000"]
    quiet = ["--include-dashboard=false", "--disable-usage-stats"]
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    command = [Path(sys.executable).with_name("ray"), "start", "--head", "--block", *options, *quiet]
    head = psutil.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        assert any("Ray runtime started" in line for line in head.stdout)
        yield f"127.0.0.1:{port}", head
    finally:
        for process in (*head.children(recursive=True), head):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def test_a_ray_cluster_gives_the_same_records_though_a_worker_is_killed(scans, unbroken, cluster, tmp_path):
    (address, head), output = cluster, tmp_path / "out.jsonl"
    process = under_way(output, scans, "--ray", address)
    next(each for each in head.children(recursive=True) if "ray::_Host" in " ".join(each.cmdline())).kill()
    assert output.read_bytes().count(b"\n") < PAGES
    assert process.communicate()[1].endswith(unbroken.stderr) and output.read_text("utf-8") == unbroken.stdout


def test_an_address_with_no_cluster_is_a_wrong_call(run, check, on_loopback):
    result = run("read", check[0], "--ray", on_loopback)
    assert result.exit_code == 2 and "cannot be joined" in result.stderr
