"""Nothing is reported to anyone, and what holds account numbers unasked is private."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import checkreader.service


@pytest.mark.slow
@pytest.mark.parametrize(
    "program",
    [
        ["-m", "checkreader", "read", "--workers", "1"],
        ["-c", "import sys, checkreader; print(checkreader.Reader().read(sys.argv[1])[0].status)"],
    ],
    ids=["workers", "library"],
)
@pytest.mark.slow
def test_a_reading_leaves_nothing_in_the_home_folder(program, check, tmp_path):
    # ONNX Runtime keeps quiet by itself where it sees a variable such as CI.
    kept = ("PATH", "PYTHONPATH", "SYSTEMROOT", "OMP_NUM_THREADS", "NUMBA_CACHE_DIR")
    environment = {name: os.environ[name] for name in kept if name in os.environ} | {"HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, *program, check[0]], env=environment, capture_output=True, text=True)
    assert "accepted" in done.stdout
    assert list(tmp_path.rglob("*")) == []


def test_ray_takes_its_usage_reports_for_turned_off():
    usage = pytest.importorskip("ray._common.usage.usage_lib")
    assert not usage.usage_stats_enabled()


def test_the_pages_name_no_other_site():
    for path in Path(checkreader.service.__file__).with_name("pages").iterdir():
        if path.suffix in (".js", ".css", ".html"):
            assert set(re.findall(r"https?://[^/\s\"']+", path.read_text("utf-8"))) <= {"http://www.w3.org"}, path


@pytest.mark.skipif(os.name != "posix", reason="Files have no modes here.")
def test_a_journal_is_private_and_an_older_one_becomes_so(run, workers_here, check, tmp_path):
    command, journal = ("read", check[0], "-o", tmp_path / "a.csv", "--workers", 1), tmp_path / ".a.csv.journal"
    assert run(*command).exit_code == 0
    assert journal.stat().st_mode & 0o777 == 0o600
    journal.chmod(0o644)
    assert run(*command, "--resume").exit_code == 0
    assert journal.stat().st_mode & 0o777 == 0o600
