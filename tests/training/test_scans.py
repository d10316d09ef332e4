import gc
import weakref
from dataclasses import replace

import cv2
import numpy as np
import pytest

from checkreader.training.material import scans
from checkreader.training.material.unipen import is_held_out
from checkreader.training.stream import Stream
from checkreader.training.synth import scan_crops
from checkreader.training.synth.rng import Rng

TRAINED, HELD_OUT = (next(name for name in map(str, range(99)) if is_held_out(name) == held) for held in (False, True))


@pytest.fixture
def found(tmp_path, monkeypatch):
    digit = cv2.circle(np.zeros((28, 28), np.uint8), (14, 14), 8, 255, 2)
    monkeypatch.setattr(scans, "mnist_half", lambda *_: ([digit], [0], [7]))
    (folder := tmp_path / "ink/register").mkdir(parents=True)
    cv2.imwrite(folder / "a.png", cv2.putText(np.full((64, 120), 220, np.uint8), "258", (20, 44), 0, 1, 40, 2))
    rows = [("Müller  &amp; Söhne", TRAINED), ("258", TRAINED), ("Москва", TRAINED), ("Other hand", HELD_OUT)]
    lines = ["file,text,writer", *(f"a.png,{text},{writer}" for text, writer in rows)]
    (folder / "labels.csv").write_text("\n".join(lines), "utf-8")
    return lambda held_out: scans.scans_in(tmp_path, held_out)


def test_scans_are_spelled_in_the_alphabet_and_split_by_writer(found):
    assert [scan.text for (scan,) in (*found(False).lines, *found(False).numbers)] == ["Muller & Sohne", "258"]
    assert [scan.text for (scan,) in found(True).lines] == ["Other hand"]


@pytest.mark.parametrize("draw", [scan_crops.scanned_number, scan_crops.scanned_digits])
def test_numbers_made_of_scans_say_what_their_labels_do(found, library, reader, draw):
    crops = [draw(replace(library, scans=found(False)), Rng(seed)) for seed in range(8)]
    assert sum(reader.read(crop.image, field="digits")[0].fields.digits.text == crop.text for crop in crops) >= 5


def test_a_stream_keeps_no_more_than_its_memory():
    alive = []

    def draw(rng):
        alive.append(weakref.ref(sample := np.array([rng.random()])))
        return sample

    stream = Stream(draw, 0, uses=3, memory=10)
    for number in range(100):
        stream.batch(number, 6)
    gc.collect()
    assert len(alive) == 200 and sum(each() is not None for each in alive) == 11
