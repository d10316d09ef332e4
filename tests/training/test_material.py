import gzip
import json
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from PIL import ImageFont

from checkreader import CheckReaderError
from checkreader.training.material.download import Sources, fetch_material
from checkreader.training.material.library import load_material
from checkreader.training.material.unipen import is_held_out

POINTS = """.COORD T X Y
.WRITER_ID {writer}
.PEN_DOWN
0 10 50
1 10 30
2 10 10
.PEN_UP
.PEN_DOWN
3 20 50
4 30 50
5 30 40
.PEN_UP
6 35 45
.PEN_DOWN
7 40 50
8 40 10
"""
SEGMENTS = {
    "1a": '.SEGMENT CHARACTER 0 OK "1"\n.SEGMENT CHARACTER 1:1-3:0 ? "7"\n.SEGMENT CHARACTER 3 BAD "9"',
    "1d": '.SEGMENT CHARACTER 0,3 OK "\\""',
    "7": '.SEGMENT WORD 0-3 GOOD "lot"',
}
TRAINING_WRITER, HELD_OUT_WRITER = (
    next(name for name in map(str, range(99)) if is_held_out(f"abc:{name}") == held) for held in (False, True)
)


def idx(array):
    kind = {"uint8": 8, ">i4": 12}[str(array.dtype)]
    return gzip.compress(bytes([0, 0, kind, array.ndim]) + np.array(array.shape, ">i4").tobytes() + array.tobytes())


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == self.server.cut_short:
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
            self.wfile.write(b"half")
        else:
            super().do_GET()


@pytest.fixture
def origin(tmp_path):
    """A loopback server with small stand-ins for the public originals, in their formats."""
    site, unipen = tmp_path / "site", tmp_path / "train_r01_v07"
    site.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=site))
    server.requests, server.cut_short = [], None
    url = f"http://127.0.0.1:{server.server_port}/"

    ones = np.zeros((3, 28, 28), np.uint8)
    ones[:, 4:24, 13:16] = 255
    for half, extended in (("train", "train"), ("t10k", "test")):
        (site / f"{half}-images-idx3-ubyte.gz").write_bytes(idx(ones))
        (site / f"{half}-labels-idx1-ubyte.gz").write_bytes(idx(np.ones(3, np.uint8)))
        rows = np.array([[1, 0, writer, 0, 0, 0, 0, 0] for writer in (5, 5, 8, 9)], ">i4")
        (site / f"qmnist-{extended}-labels-idx2-int.gz").write_bytes(idx(rows))
    for writer in (TRAINING_WRITER, HELD_OUT_WRITER):
        texts = {f"data/{kind}/abc": f".INCLUDE abc/{writer}.dat\n{text}\n" for kind, text in SEGMENTS.items()}
        for folder, text in {**texts, "include/abc": POINTS.format(writer=writer)}.items():
            (unipen / folder).mkdir(parents=True, exist_ok=True)
            (unipen / folder / f"{writer}.dat").write_text(text)
    with tarfile.open(site / "unipen.tgz", "w:gz") as tar:
        tar.add(unipen, unipen.name)
    entries = [{"key": name, "size": 1, "links": {"content": url + name}} for name in ("notes.pdf", "unipen.tgz")]
    (site / "record").write_text(json.dumps({"entries": entries}))
    (site / "font.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    (site / "css").write_text(f"@font-face {{ src: url({url}font.ttf) format('truetype'); }}")

    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server, Sources(url, url, url + "record", url + "css?family=", ("Alex Brush", "Cutive Mono"))
    server.shutdown()
    server.server_close()


def test_the_originals_are_fetched_once_and_load(origin, tmp_path):
    server, sources = origin
    folder = fetch_material(tmp_path / "cache", sources)
    library = load_material(folder)
    assert [sorted(script) for script in library.pen_characters] == [['"', "1", "7"]]
    assert [list(script) for script in library.pen_words] == [["lot"]]
    assert [len(script["1"]) for script in library.scanned_digits] == [2, 1]
    for script in (library.scanned_digits[0], library.handwriting_fonts[0], library.micr_fonts[0]):
        heights = script["1"][0]().points[:, 1]
        assert (heights.min(), heights.max()) == pytest.approx((-1, 0), abs=0.06)
    server.requests.clear()
    fetch_material(folder, sources)
    assert server.requests == []


def test_segments_take_the_pen_down_points_that_they_name(origin, tmp_path):
    arrays = np.load(fetch_material(tmp_path / "cache", origin[1]) / "unipen/chars.npz")
    strokes = np.split(arrays["dxy"].cumsum(0), arrays["stroke_len"].cumsum()[:-1])
    assert arrays["n_strokes"][:3].tolist() == [1, 2, 1]
    assert [stroke.tolist() for stroke in strokes[:3]] == [[[0, 0], [0, 20], [0, 40]], [[0, 0], [0, 10]], [[10, 0]]]


@pytest.mark.slow
def test_a_broken_download_leaves_nothing_and_is_taken_up_again(origin, tmp_path):
    server, sources = origin
    server.cut_short = "/unipen.tgz"
    with pytest.raises(CheckReaderError, match=r"unipen\.tgz failed"):
        fetch_material(tmp_path / "cache", sources)
    assert list((tmp_path / "cache/unipen").iterdir()) == []
    server.cut_short, server.requests = None, []
    assert load_material(fetch_material(tmp_path / "cache", sources)).pen_words
    assert not any("ubyte" in path for path in server.requests)


def test_a_wrong_folder_says_what_it_lacks(tmp_path):
    with pytest.raises(CheckReaderError, match=r"unipen/chars\.npz"):
        load_material(tmp_path)
