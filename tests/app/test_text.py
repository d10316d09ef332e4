from dataclasses import replace
from pathlib import Path

import cv2
import matplotlib
import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from spelling import swept

from checkreader import CheckReaderError, gtn
from checkreader.app.grammars.field_kinds import ON_A_CHECK, TEXT
from checkreader.app.grammars.free_text import TextGrammar
from checkreader.app.grammars.language import language_model, language_score
from checkreader.app.grammars.text import Lexicon, lexicon_of, text_grammar
from checkreader.app.inputs.table_files import entries_of
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.readings import ArcReading, FieldReading
from checkreader.app.reading.recognition import BySweep
from checkreader.app.reading.recognizers import Answer
from checkreader.gtn.beam import compose_frames
from checkreader.recognizer.alphabet import ALPHABET, encode

NAMES = ["Acme Supply, Inc.", "Joan Smith", "Café Ott & Sons"]


def read(*line):
    reading = text_grammar().interpret(swept(*line))
    return [reading.shown(output) for output in reading.best], reading


def test_free_text_keeps_its_case_doubled_letters_and_rivals():
    shown, reading = read(" Hall  1", {"3": 0.7, "8": 0.3}, " ")
    assert shown[:2] == ["Hall 13", "Hall 18"]
    assert reading.probability("hall 18") == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        (["Kum", {"o": 0.7, "a": 0.3}, "r"], "Kumar"),
        (["J", {"0": 0.8, "o": 0.2}, "hnson"], "Johnson"),
        (["ins", {"n": 0.8, "u": 0.2}, "rance"], "insurance"),
        (["SANDWI", {"c": 0.9, "C": 0.1}, "H SHOP"], "SANDWICH SHOP"),
        (["Vijay ", {"k": 0.6, "K": 0.4}, "umar"], "Vijay Kumar"),
    ],
)
def test_the_language_settles_a_doubtful_letter(line, meant):
    assert read(*line)[0][0] == meant


@pytest.mark.parametrize(
    "text", ["Jhonsen Smiht", "Xqzt Wvbk", "McDonald & Co., Inc.", "Inv #A7-00Z", "P.V.D. Rao", ""]
)
def test_what_is_clearly_written_comes_out_as_itself(text):
    assert read(text)[0][0] == text


def test_a_reading_that_the_beam_has_lost_gets_its_exact_probability():
    scores = swept(" Hal", {"l": 0.5, " ": 0.5}, "  1", {"3": 1, "8": 3e-5})
    narrow, wide = (replace(text_grammar(), beam=beam, width=999).interpret(scores) for beam in (9, 15))
    assert "hall 18" in wide.best.keys() - narrow.best.keys()
    assert narrow.probability("hall 18") == pytest.approx(wide.probability("hall 18"), rel=0.05)


def test_opinions_that_each_miss_another_letter_give_the_whole_name():
    name, answers = "Vennela Sudha Kopuganti", {}
    for recognizer, place in zip(TEXT.recognizers, (3, 10, 15, 22), strict=True):
        scores = BySweep(swept(name[:place], {"z": 1}, name[place + 1 :]))
        answers[recognizer] = Answer(scores, text_grammar().interpret(scores.scores), recognizer.untrained)
    field = FieldReading(TEXT, [ArcReading(FieldArc.of_crop(TEXT, np.full((40, 99), 255, np.uint8)), answers)], 0)
    assert field.shown(field.best) == name and field.confidence < 0.01


def test_a_scribble_gets_a_low_confidence(reader):
    for seed in range(5):
        steps = np.random.default_rng(seed).normal((7, 0), (9, 1), (40, 2))
        points = np.stack([20 + steps[:, 0].cumsum(), 30 + 11 * steps[:, 1]], 1).astype(np.int32)
        scribble = cv2.polylines(np.full((60, 360), 240, np.uint8), [points], False, 40, 2, cv2.LINE_AA)
        assert reader.read(scribble, field="text")[0].fields.text.confidence < 0.1


def test_only_free_text_has_a_language():
    weighed = {kind.name for kind in ON_A_CHECK if kind.recognizers and isinstance(kind.grammar(), TextGrammar)}
    assert weighed == {"payee", "payer", "bank", "payer_address", "memo"}


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (["ACME SUPPLY INC"], NAMES[0]),
        (["Cafe Ott and Sons"], NAMES[2]),
        (["Jo", {"u": 0.8, "a": 0.2}, "n Smith"], NAMES[1]),
    ],
)
def test_a_listed_name_is_found(line, name):
    assert Lexicon(NAMES).match(swept(*line))[0] == name


@pytest.mark.parametrize("line", ["John Smith", "Joan Smithers", "Joan", "Acme Supply Inc and Joan Smith", ""])
def test_a_name_that_is_not_on_the_list_is_not_bent_to_it(line):
    assert Lexicon(NAMES).match(swept(line)) is None


def test_a_list_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "names.csv"
    path.write_bytes('\ufeff"Acme Supply, Inc.",,\r\n\r\n  Joan   Smith ;\r\nCafé Ott & Sons\r\nJoan Smith'.encode())
    assert lexicon_of(entries_of(path, "lexicon")).entries == NAMES


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\n\n", "empty"), (b"\x81\x8d\x00", "UTF-8"), ("Ott".encode("utf-16-le"), "UTF-8"), (b"x" * 201, "200")],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "names").write_bytes(content)
    with pytest.raises(CheckReaderError, match=message):
        lexicon_of(entries_of(tmp_path / "names", "lexicon"))


@pytest.mark.parametrize("text", ["Café", "Müller\nZoë"])
def test_a_list_as_windows_saves_it_is_read(tmp_path, text):
    (tmp_path / "names").write_bytes(text.encode("cp1252"))
    assert list(entries_of(tmp_path / "names", "lexicon")) == text.split()


@pytest.mark.parametrize("text", ["acme supply co.", "12 elm st, apt 4b", "xqzt & sons", "a"])
def test_a_text_scores_as_its_path_through_the_language_model(text):
    frames = torch.full((2 * len(text) + 1, len(ALPHABET)), -torch.inf)
    frames[::2, 0] = frames[2 * torch.arange(len(text)) + 1, encode(text)] = 0
    graph = compose_frames(frames, language_model(), 99, 99)
    assert language_score(text) == pytest.approx(gtn.viterbi_score(graph).item(), abs=0.01)


@pytest.mark.parametrize(
    ("spelled", "shown"), [("Mu\u0308ller", "Müller"), ("JOSE\u0301 Nun\u0303ez", "JOSÉ Nuñez"), ("B\u0308ob", "Bob")]
)
def test_an_accent_is_shown_on_its_letter_and_is_no_part_of_the_value(spelled, shown):
    frames = torch.full((2 * len(spelled) + 1, len(ALPHABET)), -20.0)
    frames[::2, 0] = frames[range(1, len(frames), 2), encode(spelled)] = 0
    reading = text_grammar().interpret(frames)
    assert reading.likeliest.isascii() and reading.shown(reading.likeliest) == shown


def test_printed_accents_are_read(reader):
    line = Image.new("L", (400, 70), 245)
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 34)
    ImageDraw.Draw(line).text((10, 12), "René Müller", 20, font)
    assert reader.read_line(line).value == "René Müller"
