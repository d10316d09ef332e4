import threading
from itertools import count, islice

import pytest
import torch

from checkreader.app.system.cores import core_count
from checkreader.app.system.ordered_map import ordered_map
from checkreader.app.system.threads import two_threads


def test_results_keep_their_order_when_a_later_one_is_ready_first():
    second_done = threading.Event()

    def work(number):
        if number == 0:
            assert second_done.wait(60)
        second_done.set()
        return number

    assert list(ordered_map(work, range(9), 2)) == list(range(9))


def test_an_endless_stream_is_read_only_a_little_ahead():
    stream = count()
    assert list(islice(ordered_map(abs, stream, 2), 5)) == [0, 1, 2, 3, 4]
    assert next(stream) <= 9


def test_two_threads_share_torchs_cores_and_give_them_back():
    cores = torch.get_num_threads()
    with two_threads() as threads:
        assert threads * torch.get_num_threads() <= cores
    assert torch.get_num_threads() == cores


@pytest.mark.parametrize(
    ("files", "is_limited"),
    [
        ({"cpu.max": "50000 100000\n"}, True),
        ({"cpu.max": "max 100000\n"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, False),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, files, is_limited):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert core_count(tmp_path) == (1 if is_limited else 64)
