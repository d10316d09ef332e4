"""Checks on whole pages, and pages with none. These pages are not drawn as training draws them."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from checkreader.app.models.model import load_model
from checkreader.app.pipeline import read_images
from checkreader.app.reading.anchors import anchors_in
from checkreader.app.reading.outlines import Outline
from checkreader.app.reading.page_graph import OutlineArc, PageGraph, best_path
from checkreader.app.reading.page_slips import slips_of
from checkreader.app.reading.picture_lines import MARKS, PlacedLine
from checkreader.app.reading.slip_model import SLIP_KINDS
from checkreader.segmentation.box import Box
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import Slip

LETTER, PAPER = (1275, 1650), Box(0, 1100, 1275, 1650)
VIEW = Page.whole(np.zeros(LETTER[::-1], np.uint8))


def typed(rows, size=LETTER, pitch=60):
    page = Image.new("L", size, 255)
    for number, row in enumerate(rows):
        ImageDraw.Draw(page).text((90, 80 + pitch * number), row, 0, font_size=22)
    return page


@pytest.fixture(scope="module")
def voucher(check):
    """A stub over a check, as a copier gives them: with no edge to see."""
    page = typed(
        [f"Invoice {20400 + 7 * row}        03/0{row % 9 + 1}/2026        {95 + 31 * row}.40" for row in range(16)]
    )
    picture = np.asarray(Image.open(check[0]).convert("L").resize((1275, 550)))
    paper = cv2.morphologyEx(picture, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))
    page.paste(Image.fromarray(cv2.divide(picture, paper, scale=290)), (0, 1100))
    return page


@pytest.fixture
def without_finder(monkeypatch):
    monkeypatch.setattr("checkreader.segmentation.slips.detections", lambda maps: [])


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.slow
def test_its_micr_line_finds_a_check_in_any_turn(reader, check, voucher, without_finder, turns):
    (record,) = reader.read(np.rot90(voucher, turns))
    assert record.amount.value == check[1] and "overlapping" not in record.flags
    found = cv2.fillConvexPoly(np.zeros_like(np.rot90(voucher, turns), order="C"), np.int32(record.polygon), 1)
    rows = np.rot90(found, -turns).mean(1)
    assert rows[1140:1620].min() > 0.9 and not rows[:1020].any()


def test_its_words_find_a_check_whose_micr_line_is_covered(reader, check, voucher, without_finder):
    page = voucher.copy()
    page.paste(255, (0, 1570, *LETTER))
    (record,) = reader.read(page)
    assert (record.looks_like, record.amount.value) == (None, check[1])
    assert Box.around(np.array(record.polygon)).overlap(PAPER) > 0.6


def test_the_lines_of_the_stub_are_kept(voucher):
    ((slip,),) = read_images(load_model(device="cpu").requires_grad_(False), [np.asarray(voucher)])
    beside = " ".join(line.text for line in slip.lines_beside)
    assert "20414" in beside and "⑆" not in beside


def test_a_letter_that_names_a_sum_gives_one_record_and_no_amount(reader):
    rows = [
        "Acme Supply",
        "March 4, 2026",
        "Dear Ms Lane,",
        "We enclose our check for two hundred dollars, as agreed on",
    ]
    (record,) = reader.read(typed([*rows, "the phone, in order to settle the invoice.", "Total $200.00", "Sincerely,"]))
    assert (record.reasons, record.amount.value) == (["not_a_check"], None)


def test_a_white_back_on_white_glass_has_all_its_ink_in_its_outline(reader):
    page = Image.new("L", LETTER, 255)
    page.paste(
        typed(["For deposit only", "Acme Supply", "0044712093"], (410, 900), 45).rotate(90, expand=True), (60, 300)
    )
    (record,) = reader.read(page)
    outline, ink = Box.around(np.array(record.polygon)), Box.around(np.argwhere(np.asarray(page) < 128)[:, ::-1])
    assert (record.looks_like, record.endorsed) == ("back", True)
    assert outline.joined(ink) == outline and outline.height < 600


def line(text, box, *marks):
    shown = np.array([name in marks for name in MARKS], np.float32)
    return PlacedLine(Box(*box).corners, text, float("micr" in marks), shown, view=None, line=None)


def test_the_parts_of_a_micr_line_are_one_anchor_and_give_the_scale():
    words = line("Ten dollars", (100, 200, 300, 220), "words")
    parts = [line("⑆123456780⑆", (100, 400, 320, 420), "micr"), line("0012345⑈", (400, 401, 560, 421), "micr")]
    far_off = line("Six dollars", (100, 1200, 300, 1220), "words")
    micr, other = anchors_in([words, *parts, far_off], VIEW)
    assert (micr.box, micr.inch, micr.is_micr) == ((100, 400, 560, 421), 160, True)
    assert (other.box.top, other.is_micr) == (1200, False)
    assert anchors_in([words, *parts], VIEW.turned(2)) == []


def arc(top, bottom, fit, kind="check", chance=1):
    kinds = dict.fromkeys(SLIP_KINDS, 0) | {"other": 1 - chance} | {kind: chance}
    return OutlineArc(Outline(Slip(VIEW.within(Box(0, top, 1200, bottom)), {}), "finder"), None, kinds, fit)


def test_the_best_path_takes_the_outlines_that_score_most_together():
    both, upper, lower, rival = arc(0, 1000, 0.9), arc(0, 500, 0.8), arc(500, 1000, 0.7), arc(50, 500, 0.6)
    assert best_path([lower, both, rival, upper, arc(1100, 1600, 0.9, "other")]) == [upper, lower]
    assert best_path([both, arc(0, 500, 0.4), arc(500, 1000, 0.4)]) == [both]
    assert best_path([]) == []


@pytest.mark.parametrize(
    ("kinds", "records"),
    [([], ["other"]), (["coupon", "deposit_ticket"], ["coupon"]), (["back", "coupon", "back"], ["back", "back"])],
)
def test_a_page_with_no_check_has_one_record_unless_it_shows_backs(kinds, records, monkeypatch):
    monkeypatch.setattr("checkreader.app.reading.page_slips.is_blank", lambda page: False)
    path = [arc(500 * row, 500 * row + 450, 0.9 - row / 10, kind) for row, kind in enumerate(kinds)]
    graph = PageGraph(type("Picture", (), {"lines": []}), [arc(0, 1650, 0.1, "other"), *path], path)
    assert [slip.check.other for slip in slips_of(None, graph)] == records
