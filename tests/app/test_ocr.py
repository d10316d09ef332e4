import json
from bisect import bisect_left
from difflib import SequenceMatcher
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

TITLE = "Notice to Account Holders"
LEFT = [
    "The branch on Mill Road will close at",
    "noon on Friday, 14 August, for repairs.",
    "Deposits made by then are posted today.",
]
RIGHT = [
    "Checks over $2,500.00 may be held for",
    "two business days (see page 3) while",
    "the paying bank confirms the funds.",
]
TABLE = [["Item", "Count"], ["Stamps", "12"], ["Envelopes", "250"], ["Boxes", "7"]]


@pytest.fixture(scope="module")
def page():
    """In Pillow's own font, which training never sees."""
    image = Image.new("L", (1500, 900), 250)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(30)
    pen.text((420, 60), TITLE, 10, ImageFont.load_default(50))
    for x, column in ((100, LEFT), (800, RIGHT)):
        pen.multiline_text((x, 200), "\n".join(column), 10, font, spacing=12)
    pen.text((100, 400), "Supplies that were ordered for the two counters in the first half of this year:", 10, font)
    for row, cells in enumerate(TABLE):
        for column, cell in enumerate(cells):
            x, y = 100 + 300 * column, 500 + 60 * row
            pen.rectangle((x, y, x + 300, y + 60), outline=10, width=2)
            pen.text((x + 15, y + 12), cell, 10, font)
    return image


@pytest.mark.parametrize("degrees", [0, 2])
def test_columns_are_read_in_turn_and_a_table_by_rows(reader, page, degrees):
    (result,) = reader.ocr(page.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=250))
    lines = [line.text for line in result.lines]
    expected = [TITLE, *LEFT, *RIGHT, lines[7], *(cell for row in TABLE for cell in row)]
    assert len(lines) == len(expected) and lines[7].startswith("Supplies")
    assert SequenceMatcher(None, "\n".join(lines), "\n".join(expected), autojunk=False).ratio() > 0.98
    assert np.abs(np.mean(result.lines[0].polygon, 0) - (720, 90)).max() < 30


def test_underscores_and_brackets_are_text_and_no_rules(reader):
    line, image = 'Open "gift_list.csv" and call total() on it.', Image.new("L", (900, 200), 250)
    ImageDraw.Draw(image).text((60, 80), line, 10, ImageFont.load_default(30))
    assert [each.text for each in reader.ocr(image)[0].lines] == [line]


def test_a_lexicon_leaves_other_words_and_the_punctuation_alone(reader, page):
    plain, guided = (reader.ocr(page, lexicon=words)[0] for words in (None, ["ranch", "FRIDAY", "repairs", "moon"]))
    assert [line.text for line in guided.lines[1:3]] == [line.text for line in plain.lines[1:3]] == LEFT[:2]


def test_a_lexicon_settles_a_doubtful_word(reader):
    """A letter fades from e to a. Where the reading turns, the word is read as whichever entry is on the list."""

    def page(share):
        pair, font = [Image.new("L", (900, 200), 250) for _ in "ea"], ImageFont.load_default(30)
        for image, letter in zip(pair, "ea", strict=True):
            ImageDraw.Draw(image).text((60, 70), "The order from H" + letter, 90, font)
            ImageDraw.Draw(image).text((60 + font.getlength("The order from He"), 70), "nderson came today", 90, font)
        return Image.blend(*pair, share)

    turn = bisect_left(range(32), True, key=lambda step: "Han" in reader.ocr(page(step / 32))[0].lines[0].text) / 32
    for name in ("Henderson", "Handerson"):
        lines = reader.ocr(page(turn), lexicon=[name])[0].lines
        assert [line.text for line in lines] == [f"The order from {name} came today"]
    assert "Henderson" in reader.ocr(page(0), lexicon=["Handerson"])[0].lines[0].text


def test_a_blank_page_and_noise_have_no_text(reader):
    noise = np.random.default_rng(0).integers(0, 256, (400, 600), np.uint8)
    for image in (noise, np.full((400, 600), 255, np.uint8), np.zeros((1, 1), np.uint8)):
        (result,) = reader.ocr(image)
        assert not result.lines and not result.error


@pytest.mark.slow
def test_the_command_writes_text_or_json_and_goes_on_past_a_bad_file(run, page, tmp_path):
    page.save(tmp_path / "b.png")
    (tmp_path / "a.png").touch()
    result = run("ocr", tmp_path)
    assert result.exit_code == 1 and "a.png" in result.stderr and result.stdout.startswith(f"\f{TITLE}\n")
    bad, good = json.loads(run("ocr", tmp_path, "--format", "json").stdout)
    assert (bad["error"]["code"], good["lines"][0]["text"]) == ("empty_file", TITLE)


@pytest.fixture(scope="module")
def turned(page, tmp_path_factory):
    """In colour, and lying on its side."""
    path = tmp_path_factory.mktemp("ocr") / "<a & b>.png"
    ImageOps.colorize(page.crop((0, 0, 1500, 350)), "navy", "ivory").rotate(90, expand=True).save(path)
    return path


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_is_turned_upright_and_its_words_have_their_places(reader, page, degrees):
    image = page.crop((0, 0, 1500, 350))
    (result,) = reader.ocr(image.rotate(degrees, expand=True))
    assert (result.turn, [word.text for word in result.lines[0].words]) == (degrees, TITLE.split())
    mask = Image.new("1", (result.width, result.height))
    ImageDraw.Draw(mask).polygon(result.lines[0].words[2].polygon, 1)
    left, _, right, _ = mask.rotate(-degrees, expand=True).getbbox()
    ends = [420 + ImageFont.load_default(50).getlength(text) for text in ("Notice to ", "Notice to Account")]
    assert np.abs(np.subtract((left, right), ends)).max() < 20


@pytest.mark.slow
def test_hocr_and_alto_have_the_words(run, turned, tmp_path):
    for name in ("a.hocr", "a.xml"):
        assert run("ocr", turned, "-o", tmp_path / name).exit_code == 0
    hocr, alto = (ElementTree.parse(tmp_path / name) for name in ("a.hocr", "a.xml"))
    words, strings = hocr.findall(".//{*}span[@class='ocrx_word']"), alto.findall(".//{*}TextLine/{*}String")
    assert [each.text for each in words[:4]] == [each.get("CONTENT") for each in strings[:4]] == TITLE.split()
    left, top, width, height = (int(strings[0].get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    assert words[0].get("title").startswith(f"bbox {left} {top} {left + width} {top + height};")


def test_a_searchable_pdf_keeps_the_pixels_and_has_the_text_over_them(run, turned, tmp_path):
    assert run("ocr", turned, "-o", tmp_path / "a.pdf").exit_code == 0
    (shown,) = pypdfium2.PdfDocument(tmp_path / "a.pdf")
    (image,) = shown.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    assert np.array_equal(image.get_bitmap().to_pil().convert("RGB"), Image.open(turned))
    assert shown.get_size() == pytest.approx((1500 * 0.36, 350 * 0.36))
    text = shown.get_textpage()
    assert TITLE in " ".join(text.get_text_range().split())
    # The page's own coordinates are those of the scan on its side, counted upwards.
    left, bottom, right, top = np.divide(text.get_charbox(text.search("Notice").get_next()[0]), 0.36)
    assert 55 < left < right < 125 and 400 < bottom < top < 470
