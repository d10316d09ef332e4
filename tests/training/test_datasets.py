import shutil
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from checkreader import CheckReaderError
from checkreader.app.grammars.field_kinds import DIGITS
from checkreader.training.data.datasets import Dataset
from checkreader.training.data.examples import is_right
from checkreader.training.retrain.split import Split
from checkreader.training.synth.cash_letter import write_cash_letter


def folder_of(folder, rows, header="file,amount"):
    """Of (name, content, labels)."""
    folder.mkdir(exist_ok=True)
    for name, content, _ in rows:
        (folder / name).write_text(content)
    (folder / "labels.csv").write_text("\n".join([header, *(f"{name},{labels}" for name, _, labels in rows)]))
    return folder


def test_a_cash_letter_labels_its_own_images(examples, tmp_path):
    checks = [(example.item().content, example.values) for example in Dataset([examples])]
    with (tmp_path / "letter").open("wb") as file:
        write_cash_letter(file, [*checks, (checks[0][0], {"amount": "0.00"})])
        file.truncate(file.tell() - 10)
    (tmp_path / "notes.txt").write_text("not a letter")
    dataset = Dataset([tmp_path])
    assert [example.values["amount"] for example in dataset] == [labels["amount"] for _, labels in checks]
    assert dataset[1].item().content.shape == checks[1][0].shape and dataset[1].place == "item 2"
    assert "more bytes than the file has" in dataset.warnings.lines()[0]
    with pytest.raises(CheckReaderError, match="Leave --field and --document out"):
        Dataset([tmp_path], DIGITS)


def test_what_is_no_dataset_is_named(examples, tmp_path):
    for path, message in ((tmp_path, "not a dataset"), (tmp_path / "none", "no file or folder")):
        with pytest.raises(CheckReaderError, match=message):
            Dataset([path])
    with pytest.raises(CheckReaderError, match="no image with labels for digits"):
        Dataset([examples], DIGITS)


def test_the_fingerprint_follows_images_and_labels_alone(tmp_path):
    def fingerprint(name, rows):
        return Dataset([folder_of(tmp_path / name, rows)]).fingerprint

    first = fingerprint("first", [("a", "one", "1"), ("b", "two", "2")])
    assert first == fingerprint("renamed", [("x", "two", "2.00"), ("y", "one", "$1")])
    assert first != fingerprint("relabelled", [("a", "one", "1"), ("b", "two", "3")])
    assert first != fingerprint("rescanned", [("a", "one", "1"), ("b", "too", "2")])


def test_one_image_counts_once_and_not_at_all_with_two_labels(tmp_path):
    rows = [("a", "one", "1,"), ("b", "one", "1,"), ("c", "two", "2,"), ("d", "two", "3,"), ("e", "3", "4,Referred")]
    dataset = Dataset([folder_of(tmp_path, rows, "file,amount,sample")])
    assert [numbers.tolist() for numbers in dataset.distinct()] == [[0], [4]]
    (warning,) = dataset.warnings.lines()
    assert "row 5" in warning and "row 4" in warning


def test_the_index_takes_no_memory_for_each_example(tmp_path):
    def peak(count):
        folder = folder_of(tmp_path / str(count), [(f"{n}.png", str(n), n) for n in range(count)])
        tracemalloc.start()
        assert len(Dataset([folder])) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    few = peak(100)
    assert peak(4000) - few < 50 * 4000


def test_another_scan_of_a_held_out_check_is_not_learned_from(examples, tmp_path):
    for number, example in enumerate(Dataset([examples])):
        shutil.copy(example.path, tmp_path / f"{number}.png")
        turned = Image.open(example.path).rotate(0.5, translate=(9, -5), fillcolor=255)
        turned.resize((900, 900 * turned.height // turned.width)).save(tmp_path / f"{number}.jpg", quality=50)
    names = [f"{number}.{kind}" for number in range(4) for kind in ("png", "jpg")]
    (tmp_path / "labels.csv").write_text("\n".join(["file,amount", *(f"{name},5" for name in names)]))
    split = Split(Dataset([tmp_path]), most_held_out=1)
    others = [split.dataset[number] for number in split.learned]
    withheld = [each.path.stem for each in others if split.is_held_out(each, np.asarray(each.item().content))]
    assert withheld == [split.held_out[0].path.stem] and len(others) == 7
    assert "334 images. That is 326 more" in split.shortage()


def test_a_micr_label_without_symbols_stands_for_the_digits():
    line = "⑆123456780⑆ 55⑉6⑈ ⑇0000010000⑇"
    assert is_right("micr", "123456780556", line) and is_right("micr", line.replace(" ", ""), line)
    assert not is_right("micr", "123456780557", line) and not is_right("micr", "⑆123456780⑆556", line)
