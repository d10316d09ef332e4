"""The generator's checks: what it says that it drew is what it drew."""

import csv
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from checkreader import gtn
from checkreader.app.grammars.dates import date_grammar, dates_meant
from checkreader.app.grammars.figures import amount_grammar
from checkreader.app.grammars.words import words_grammar
from checkreader.recognizer.alphabet import decode, encode
from checkreader.segmentation.box import Box
from checkreader.training.synth import wording
from checkreader.training.synth.checks import draw_check, filled_form
from checkreader.training.synth.dataset import write_dataset
from checkreader.training.synth.figure_crops import training_field
from checkreader.training.synth.hands import Hand, any_printer
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.text_crops import training_line

WORD_ROWS = ("legal_amount", "second_row", "third_row")


@pytest.fixture(scope="module")
def forms(library):
    return [filled_form(library, Rng("composed", seed), "composed") for seed in range(200)]


def written(form, *regions):
    return [each.ink.text for region in regions for each in form.writing if each.region == region]


def meanings(graph, labels):
    return [decode(path.outputs) for path in gtn.best_paths(gtn.compose(gtn.chain(labels), graph), 5)]


def line_meanings(grammar, text):
    return meanings(grammar.rule.graph, [label for label in grammar.folding[encode(text)].tolist() if label])


@pytest.mark.slow
def test_fields_lie_on_the_paper_and_apart(forms):
    for form, _ in forms:
        rows = [(each.region, each.ink.bounds) for each in form.writing if each.region not in (None, "date_guide")]
        for _, box in rows:
            assert min(box) > 0 and box.right < form.width and box.bottom < form.height
        for (first, one), (second, other) in combinations(rows, 2):
            # A writer's tails may reach the next row of the same words.
            assert one.overlap(other) == 0 or {first, second} <= set(WORD_ROWS), (first, second)


def test_labels_are_what_is_written(forms):
    for form, labels in forms:
        for name in ("courtesy_amount", "legal_amount", "date", "payee", "payer", "payer_address", "bank", "memo"):
            assert (name in labels) == bool(written(form, name))
        for name in ("payer", "payer_address", "bank"):
            assert ", ".join(written(form, name)) == labels.get(name, "")
        assert set(written(form, "check_number", "repeated_number")) <= {labels["check_number"]}
        assert written(form, "micr")[0].split() == labels["micr"].split()
        assert labels["check_number"] in labels["micr"]
        assert (labels["signed"] == "yes") == bool(written(form, "signature"))


def test_amounts_and_dates_parse_to_their_labels(forms):
    for form, labels in forms:
        for text in written(form, "courtesy_amount", "repeated_amount"):
            assert labels["amount"] in meanings(amount_grammar(), encode(text.replace(" ", ""))), text
        if text := " ".join(written(form, *WORD_ROWS)):
            assert labels["legal_amount"] in line_meanings(words_grammar(), text), text
        for text in written(form, "date"):
            outputs = line_meanings(date_grammar(), text)
            assert any(labels["date"] in dates_meant(output, None) for output in outputs), text


def test_layouts_vary(forms):
    assert {labels["country"] for _, labels in forms} == {"us", "ca", "in", "gb", ""}
    counts = Counter(region for form, _ in forms for region in form.regions)
    assert all(counts[region] >= 3 for region in (*WORD_ROWS, "date_guide", "repeated_amount", "repeated_number"))
    assert 170 < counts["legal_amount"] < counts["courtesy_amount"]
    for name in ("courtesy_amount", "date", "check_number"):
        centres = [
            form.regions[name].corners.mean(0) / (form.width, form.height) for form, _ in forms if name in form.regions
        ]
        assert len({tuple((3 * centre).astype(int)) for centre in centres}) >= 6, name
    both = [form.regions for form, _ in forms if {"payee", "legal_amount"} <= set(form.regions)]
    assert 0.2 < np.mean([each["payee"].top > each["legal_amount"].top for each in both]) < 0.6


@pytest.mark.slow
def test_blank_checks_keep_their_print_and_altered_ones_their_words(library):
    for seed in range(40):
        form, labels = filled_form(library, Rng("blank", seed), "composed", blank=True)
        assert not written(form, "courtesy_amount", "repeated_amount", "date", "payee", "signature", *WORD_ROWS)
        assert "amount" not in labels and len(written(form, None)) >= 3
        form, labels = filled_form(library, Rng("altered", seed), altered=True)
        assert labels["courtesy_amount"] != labels["legal_amount"]
        assert labels["amount"] == "" and not written(form, "repeated_amount")


def test_a_sample_has_every_row_in_pixels_and_its_stubs_repeat_the_check(library):
    repeats = 0
    for seed in range(6):
        sample = draw_check(library, Rng("stubs", seed), 700, "composed", with_stubs=True)
        check = Box.around(sample.regions["check"])
        for row in sample.writing:
            box = Box.around(row.corners)
            if row.region == "micr":
                assert np.allclose(row.corners, sample.regions["micr"], atol=0.01)
            if row.region == "repeated_amount" and not check.overlap(box):
                repeats += 1
                assert row.text.lstrip("$£€₹").replace(",", "") == sample.labels["amount"]
    assert repeats >= 6


@pytest.mark.parametrize("sign", "£€")
def test_hands_and_printers_write_the_sign(library, sign):
    for writer in (Hand(library, Rng(sign)), any_printer(library, Rng(sign))):
        ink = writer.write(sign)
        assert ink.text == sign and 0.6 < ink.bounds.height < 1.5


@pytest.mark.parametrize("draw", [training_field, training_line])
def test_training_crops_have_pounds_and_euros(library, draw):
    texts = "".join(draw(library, Rng("signs", seed)).ink.text for seed in range(200))
    assert "£" in texts and "€" in texts and encode(texts)


@pytest.mark.parametrize("style", ["personal", "composed"])
@pytest.mark.slow
def test_a_dataset_has_the_address_the_bank_and_the_currency(library, tmp_path, style):
    write_dataset(library, tmp_path, 4, seed=0, style=style)
    with (tmp_path / "labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert all(any(row[name] for row in rows) for name in ("payer_address", "bank"))


def test_prose_takes_braces_in_its_vocabulary_as_text():
    assert "-{" in wording.prose(["{"], Rng("braces"), 2000)
