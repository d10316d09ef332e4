"""What differs among the systems and versions that the reader runs on."""

import io
import tarfile

import pytest
from numba.core import caching

from checkreader.app.system.files import unpack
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
