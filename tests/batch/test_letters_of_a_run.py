"""Without a store, a resumed run never writes a check into a second cash letter. With one, a killed run shows."""

import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest
from made_deposits import BANK, read_as, scanned
from test_results import write
from x9_checker import parse

from checkreader.app.inputs.settings import load_settings
from checkreader.app.system.files import atomically

SETTINGS = load_settings({"bank": BANK})


@pytest.fixture
def checks(tmp_path):
    return scanned(tmp_path, *(read_as(f"{number}.00", serial=f"{number}") for number in (1, 2, 3)))


def cents_in(path):
    return [int(record["cents"]) for record in parse(path.read_bytes()) if record["kind"] == "25"]


@pytest.mark.parametrize("version", [2, 3])
def test_a_resumed_run_writes_only_new_checks_and_keeps_the_letter_before(checks, tmp_path, version):
    write(path := tmp_path / "day.x937", checks[0], settings=SETTINGS)
    if version == 2:
        with closing(sqlite3.connect(tmp_path / ".day.x937.journal")) as journal:
            journal.executescript("DROP TABLE sent; PRAGMA user_version = 2")
    write(path, checks[1], settings=SETTINGS, resume=True, warn=(warnings := []).append)
    assert (cents_in(tmp_path / "day.earlier-1.x937"), cents_in(path)) == ([100], [200]) and "earlier-1" in warnings[0]
    path.unlink()  # as when it has gone to the bank
    write(path, settings=SETTINGS, resume=True, warn=warnings.append)
    assert not path.exists() and "no new one" in warnings[1]
    write(path, checks[2], settings=SETTINGS, resume=True)
    assert cents_in(path) == [300]


def test_a_kill_between_the_journal_and_the_file_loses_no_letter(checks, tmp_path, monkeypatch):
    replace = Path.replace
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(
            Path,
            "replace",
            lambda old, new: (Mock(side_effect=SystemExit) if new.suffix == ".x937" else replace)(old, new),
        )
        write(tmp_path / "day.x937", *checks, settings=SETTINGS)
    assert not list(tmp_path.glob("*.x937"))
    write(tmp_path / "day.x937", settings=SETTINGS, resume=True, warn=lambda _: None)
    assert cents_in(tmp_path / "day.x937") == [100, 200, 300]


def test_two_writers_share_no_partial_file_and_none_has_the_banks_suffix(tmp_path):
    with atomically(path := tmp_path / "day.x937") as first, atomically(path) as second:
        first.write_text("first")
        second.write_text("second")
        assert [each.suffix for each in tmp_path.iterdir()] == [".partial"] * 2
    assert path.read_text() == "first"


def test_a_batch_whose_run_was_cut_off_is_exported_only_once_it_is_resumed(run, workers_here, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("1.png", "2.png", "3.png"):
        Path(name).write_bytes(b"")
    reading = "read", ".", "-o", "out.csv", "--field", "digits", "--workers", 1, "--queue", "--database", ".store"
    with monkeypatch.context() as patched:
        patched.setattr("checkreader.app.batch.destination.Results.add", Mock(side_effect=[None, KeyboardInterrupt]))
        assert run(*reading).exit_code == 130
    refusal = run("export", "-o", "all.csv", "--database", ".store")
    assert refusal.exit_code == 2 and "waiting for 3.png" in refusal.stderr and not Path("all.csv").exists()
    run(*reading, "--resume")
    assert run("export", "-o", "all.csv", "--database", ".store").exit_code == 0
