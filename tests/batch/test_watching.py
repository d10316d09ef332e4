"""A folder that a scanner writes into."""

import datetime
import json
import shutil
from contextlib import closing

import pytest
from made_records import made

from checkreader.app.batch.journal import ReadPage
from checkreader.app.batch.watching import SECONDS_OF_PATIENCE, Arrivals, business_day, parse_cut_off
from checkreader.app.inputs.scans import File, Scan
from checkreader.app.schema.errors import InputError, UsageError
from checkreader.app.schema.records import Record
from checkreader.service.store.batches import close_batch
from checkreader.service.store.database import Database
from checkreader.service.store.summaries import newest_batches, whole_batch


class Folder:
    """Files that are whole if their stamp says so, and a clock."""

    def __init__(self, in_order=False):
        self.now = 0
        self.arrivals = Arrivals(in_order, lambda: self.now)

    def look(self, after, **stamps):
        self.now += after
        files = self.arrivals.ready(File(name.encode(), name, stamp) for name, stamp in stamps.items())
        return [page.scan.file.name for page in self.arrivals.whole_pages(files, map(self._read, files))]

    @staticmethod
    def _read(file):
        record = made(file.name, "5.00")
        cut_short = Record.failed(record.source, InputError("damaged_file", "It is cut short."), "made")
        return ReadPage(Scan(file, record.source), b"", [record if file.stamp == "whole" else cut_short])


def test_a_file_is_read_once_when_it_has_come_to_rest():
    folder = Folder()
    assert [folder.look(seconds, a="whole") for seconds in (0, 1, 2, 2, 100)] == [[], [], ["a"], [], []]


def test_a_file_that_is_cut_short_is_waited_for_and_fails_only_in_the_end():
    folder = Folder()
    looks = [(0, "half", "half"), (5, "half", "half"), (5, "whole", "half"), (5, "whole", "half")]
    assert [folder.look(seconds, a=a, b=b) for seconds, a, b in looks] == [[], [], [], ["a"]]
    assert [folder.look(SECONDS_OF_PATIENCE, a="whole", b="half") for _ in range(2)] == [["b"], []]


def test_with_backs_no_file_overtakes_one_that_is_being_written():
    folder = Folder(in_order=True)
    looks = [(0, "half"), (5, "half"), (5, "whole"), (5, "whole")]
    assert [folder.look(seconds, a=a, b="whole") for seconds, a in looks] == [[], [], [], ["a", "b"]]


@pytest.mark.parametrize(
    ("now", "cut_off", "day"),
    [
        ("2026-03-04 16:59", "17:00", 4),
        ("2026-03-04 17:00", "5 pm", 5),
        ("2026-03-04 23:59", None, 4),
        ("2026-03-06 17:30", "17:00", 9),
        ("2026-03-08 09:00", None, 9),
    ],
)
def test_what_comes_after_the_cut_off_goes_to_the_next_business_day(now, cut_off, day):
    assert business_day(datetime.datetime.fromisoformat(now), parse_cut_off(cut_off)) == datetime.date(2026, 3, day)


def test_a_cut_off_that_is_no_time_is_refused():
    with pytest.raises(UsageError, match="like 17:00"):
        parse_cut_off("evening")


@pytest.fixture
def watch(run, tmp_path, monkeypatch, workers_here):
    """Watches `scans`. It takes a step before each look, and stops as by Ctrl-C after the last."""
    (tmp_path / "scans").mkdir()
    monkeypatch.setattr("checkreader.app.batch.watching.SECONDS_TO_SETTLE", 0)
    monkeypatch.setattr("checkreader.cli.watch.signal.signal", lambda *_: None)

    def until_done(*steps, options=()):
        left = list(steps)

        def pause(_):
            if not left:
                raise KeyboardInterrupt
            left.pop(0)()

        monkeypatch.setattr("checkreader.cli.watch.sleep", pause)
        result = run("read", tmp_path / "scans", "--watch", "--workers", 1, "--device", "cpu", *options)
        assert result.exit_code == 0, result.output

    return until_done


@pytest.mark.slow
def test_each_file_is_read_once_through_a_stop_and_a_closed_batch_starts_the_next(watch, tmp_path, examples):
    first, second, third = sorted(examples.glob("*.png"))[:3]
    scans, results, place = tmp_path / "scans", tmp_path / "results.jsonl", str(tmp_path / "store.sqlite")
    options = ["-o", results, "--queue", "--database", place]

    def close_all():
        with closing(Database(place)) as database, database.writing() as connection:
            for batch in newest_batches(connection, 0, 9):
                close_batch(connection, batch.id, "Ann")

    watch(
        lambda: (scans / "a.png").write_bytes(first.read_bytes()[:5000]),
        lambda: shutil.copy(second, scans / "b.png"),
        lambda: shutil.copy(first, scans / "a.png"),
        options=options,
    )
    watch(close_all, lambda: shutil.copy(third, scans / "c.png"), lambda: (scans / "a.png").touch(), options=options)
    records = [json.loads(line) for line in results.read_text("utf-8").splitlines()]
    assert [(each["source"]["path"][-5:], each["error"]) for each in records] == [(f"{n}.png", None) for n in "bac"]
    with closing(Database(place)) as database, database.reading() as connection:
        stored = [whole_batch(connection, each.id, 0, 9, None) for each in newest_batches(connection, 0, 9)]
    assert [(len(each.items), each.awaited, bool(each.closed_at)) for each in stored] == [(1, 0, False), (2, 0, True)]


def test_watching_needs_somewhere_to_remember(run, tmp_path):
    assert "has to remember what it has read" in run("read", tmp_path, "--watch").output
