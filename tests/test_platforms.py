"""What differs among the systems and versions that the reader runs on."""

import io
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from numba.core import caching

from checkreader.app.system.files import unpack
from checkreader.cli.shared import results
from checkreader.gtn.kernels import kernel


def test_kernels_run_where_no_folder_can_be_written(monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    with pytest.warns(UserWarning, match="NUMBA_CACHE_DIR"):
        double = kernel(lambda number: 2 * number)
    assert double(21) == 42


def test_an_archive_writes_only_plain_files_inside_its_folder(tmp_path):
    with tarfile.open(tmp_path / "archive", "w") as tar:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, ".."
        tar.addfile(link)
        for name in ("data/a", "../b", str(tmp_path / "c")):
            member = tarfile.TarInfo(name)
            member.size = 4
            tar.addfile(member, io.BytesIO(b"text"))
    unpack(tmp_path / "archive", tmp_path / "out")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "archive", "data", "out"]
    assert (tmp_path / "out/data/a").read_text() == "text"


def test_a_clone_whose_links_became_files_imports(tmp_path):
    root = Path(__file__).parents[1]
    shutil.copytree(root / "checkreader", tmp_path / "checkreader", symlinks=True)
    (link := tmp_path / "checkreader/app").unlink()
    link.write_text("../app")
    shutil.copytree(root / "app/schema", tmp_path / "app/schema")
    shutil.copy(root / "app/__init__.py", tmp_path / "app")
    program = "import checkreader.app.schema.errors as errors; print(errors.__file__)"
    found = subprocess.run([sys.executable, "-S", "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert found.stdout.strip() == str(tmp_path / "app/schema/errors.py"), found.stderr


def test_results_are_utf8_whatever_the_code_page(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252", write_through=True))
    with results(None, overwrite=False) as stream:
        stream.write("₹ ⑆")
    assert written.getvalue().decode() == "₹ ⑆"
