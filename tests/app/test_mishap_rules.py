"""The rules that turn what was seen and read into flags, on made-up readings."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch
from made_readings import decided, made_check, record_of

from checkreader.app.decision.cancellations import says_cancelled
from checkreader.app.decision.limits import printed_limit
from checkreader.app.decision.micr_faults import is_whole_line
from checkreader.app.reading import page_slips
from checkreader.app.reading.blank_places import blank_place
from checkreader.app.reading.inspection import Inspection
from checkreader.app.reading.outlines import Outline, Picture
from checkreader.app.reading.overprints import is_repeated
from checkreader.app.reading.page_graph import OutlineArc, PageGraph, best_path
from checkreader.app.reading.slip_evidence import ReadOutline
from checkreader.app.reading.slip_model import OVERLAP_FEATURES, SlipModel
from checkreader.segmentation.box import Box
from checkreader.segmentation.framing import Row
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import Slip


def seeing(detection, written=()):
    return replace(made_check(written), inspection=Inspection(anywhere={detection: 0.99}))


@pytest.mark.parametrize(
    "lines",
    ["VOID", "** Void **", "V0ID VOID VOlD", "MEMO void", "SAMPLE - VOID", "Cancelled", "CANCELED", "NON-NEGOTIABLE",
     "N@N-NEGOTIABE", "Not negotiable", "Advice only - this is not a check", "VOID AFTER 90 DAYS|VOID"],
)  # fmt: skip
def test_these_cancel_a_check(lines):
    assert decided(printed=lines.split("|")).reasons == ["void"]


@pytest.mark.parametrize(
    "lines",
    ["VOID AFTER 90 DAYS", "Void|after 180 days", "Void if altered", "THIS CHECK IS VOID|WITHOUT A BLUE BACKGROUND",
     "Non-negotiable after 6 months", "Negotiable without charge in Canada", "Avoid", "Cancelled order 17 refund"],
)  # fmt: skip
def test_these_do_not(lines):
    assert not says_cancelled(lines.split("|"), has_pantograph=False, may_be_crossed=False)


def test_a_crossing_and_a_pantograph_cancel_nothing():
    indian = {"micr": "⑈083654⑈  500025033⑆  31", "check_number": ""}
    assert "void" not in decided(indian, printed=["NOT NEGOTIABLE"]).flags
    assert "void" in decided(indian, printed=["NON-NEGOTIABLE"]).flags
    assert record_of(replace(seeing("pantograph"), wording=("VOID", "VOID"))).flags == []


@pytest.mark.parametrize(
    ("lines", "cents"),
    [
        ("NOT VALID OVER $500.00", 50000),
        ("Not valid over$1,000", 100000),
        ("NOT VALID OVER $10.000", 1000000),
        ("VOID IF OYER US $ 493.06", 49306),
        ("NOT GOOD FOR MORE THAN|1042|$25", 2500),
        ("Not to exceed Seven Thousand Six Hundred Dollars", 760000),
        ("Not over Rs. 1,25,000/-", 12500000),
        ("Valid upto Rs 10 lacs", 100000000),
        ("Valid upto Rs 10 lacs at non-home branches", None),
        ("Two signatures required over $500", None),
        ("Not valid over $500 without two signatures", None),
        ("Not valid over 90 days", None),
        ("Not valid after 12/31/2026", None),
        ("Not valid after|$120.00", None),
        ("Credit limit $500.00", None),
        ("Check no. 1042", None),
    ],
)
def test_a_printed_limit(lines, cents):
    assert printed_limit(lines.split("|")) == cents


def test_an_amount_may_reach_its_limit():
    assert decided(printed=["VOID IF OVER $120.50"]).reasons == []
    assert decided(printed=["VOID IF OVER $120.49"]).reasons == ["over_limit"]


@pytest.mark.parametrize(
    ("line", "number"),
    [("⑆123456780⑆ 4407712093⑈ 1507", "1507"), ("⑈001507⑈ ⑆123456780⑆ 4407712093⑈", "1507"),
     ("⑈318⑈ ⑆12345⑉678⑆ 440⑉771⑉2⑈", "318"), ("⑈083654⑈ 500025033⑆ 31", None),
     ("⑈100342⑈ 12⑉3456⑆ 44077120⑈", "100342")],
)  # fmt: skip
def test_a_line_that_is_torn_at_either_end_is_not_whole(line, number):
    assert is_whole_line(line, number)
    starts = [line[:end].strip() for end in range(1, len(line) - line.endswith(" 1507") * 5)]
    assert not any(is_whole_line(start, number) for start in starts)
    assert not any(is_whole_line(line[start:], number) for start in range(2, 5))


def test_a_missing_line_or_payee_informs():
    record = decided({"micr": "", "payee": ""})
    assert (record.status, record.flags) == ("accepted", ["incomplete_micr", "no_payee"])
    record = decided({"micr": "⑆123456780⑆  0012345⑈  010", "check_number": "1012"})
    assert (record.flags, record.fields.micr.accepted) == (["incomplete_micr"], False)


@pytest.mark.parametrize(
    ("detection", "flag"),
    [("covered", "obscured"), ("place_for_words", "words_missing"), ("blank_place", "words_missing"),
     ("second_slip", "overlapping"), ("poor", "poor_image")],
)  # fmt: skip
def test_a_mishap_vetoes_the_amount_unless_it_is_allowed(detection, flag):
    check = seeing(detection, {"legal_amount": ""})
    record = record_of(check, max_error=0.49)
    assert (record.reasons, record.amount.accepted, record.amount.confidence) == ([flag], False, 0.5)
    record = record_of(check, allow=[flag])
    assert (record.status, record.flags, record.amount.accepted) == ("accepted", [flag], True)


def test_figures_stand_alone_only_in_print_and_with_no_caption_of_words():
    for caption in ("DOLLARS", "PAY", "Pay exactly:", "THE SUMOr", "U.S. Dollars", "Written amount"):
        assert decided({"legal_amount": ""}, printed=[caption]).reasons == ["words_missing"]
    assert decided({"legal_amount": ""}, printed=["Pay to the order of", "NET PAY", "Dollars Cts"]).reasons == []
    check = made_check({"legal_amount": ""})
    arcs = check.fields["courtesy_amount"].candidates
    arcs[0] = replace(arcs[0], candidate=replace(arcs[0].candidate, by_hand=0.9))
    assert record_of(check).reasons == ["words_missing"]
    arcs[0] = replace(arcs[0], candidate=replace(arcs[0].candidate, by_hand=0.6))  # as an italic font is
    assert record_of(check).reasons == []


@pytest.mark.parametrize(("chance", "records", "warned"), [(0.02, 1, False), (0.2, 1, True), (0.4, 2, False)])
def test_a_slip_like_a_check_is_never_passed_over_in_silence(chance, records, warned, monkeypatch):
    monkeypatch.setattr(page_slips, "overlap_evidence", lambda *_: np.zeros(OVERLAP_FEATURES))
    page, arcs = Page.whole(np.zeros((600, 600), np.uint8)), []
    for top, check in ((0, 1), (300, chance)):
        outline = Outline(Slip(page.within(Box(0, top, 600, top + 275)), {}), "finder")
        arcs.append(OutlineArc(outline, ReadOutline(None, made_check()), {"check": check, "other": 1 - check}, 0.9))
    kept = page_slips.slips_of(
        SimpleNamespace(slips=SlipModel()), PageGraph(Picture(None, [], []), arcs, best_path(arcs))
    )
    assert (len(kept), any("not read" in each for each in record_of(kept[0].check).source.warnings)) == (
        records,
        warned,
    )


@pytest.mark.parametrize(
    ("figures", "words", "is_broken", "reasons"),
    [
        ("20.50", "twenty and 50/100", True, ["obscured"]),
        ("$20.50", "twenty and 50/100", True, []),
        ("7.50", "-seven and 50/100", False, ["obscured"]),
        ("$20", "Twenty dollars and", False, ["obscured"]),
        ("$2000", "Two thousand", False, []),
    ],
)
def test_amounts_that_agree_may_both_have_lost_an_end(figures, words, is_broken, reasons):
    check = made_check({"courtesy_amount": figures, "legal_amount": words})
    assert record_of(replace(check, inspection=Inspection(anywhere={"broken_rule": is_broken}))).reasons == reasons


@pytest.mark.parametrize(
    ("words", "cover", "flags"), [(1, 0.25, []), (1, 0.45, ["obscured"]), (0.3, 0.25, ["obscured"])]
)
def test_less_of_a_cover_need_be_seen_beside_words_that_are_hard_to_read(words, cover, flags):
    check = made_check()
    arcs = check.fields["legal_amount"].candidates
    arcs[0] = replace(arcs[0], probability=words)
    page = Page.whole(np.zeros((400, 900), np.uint8)).within(Box(100, 100, 800, 300))
    assert record_of(replace(check, inspection=Inspection(page, np.full((28, 64), cover)))).flags[:1] == flags


@pytest.mark.parametrize(("ink_begins", "flags"), [(2, ["obscured"]), (25, ["obscured"]), (150, [])])
def test_a_row_that_leaves_the_picture_is_cut_off_only_if_its_ink_nears_the_edge(ink_begins, flags):
    check, page = made_check(), Page.whole(np.zeros((400, 900), np.uint8))
    for field in check.fields.values():
        for place, arc in enumerate(field.candidates):
            box = Box(-200 if field.kind.name == "legal_amount" else 200, 200, 600, 240)
            row, ink = Row(page, box, field.kind.framing), box._replace(left=ink_begins)
            field.candidates[place] = replace(arc, candidate=replace(arc.candidate, rows=(row,), detected=(ink,)))
    assert record_of(replace(check, inspection=Inspection(page))).flags == flags


@pytest.mark.parametrize(("tone", "places", "repeated"), [(215, 12, True), (215, 1, False), (0, 1, False)])
def test_only_a_faint_word_all_over_the_paper_is_its_pattern(tone, places, repeated):
    paper = np.full((400, 900), 255, np.uint8)
    for x, y in list(np.ndindex(4, 3))[:places]:
        cv2.putText(paper, "VOID", (30 + 220 * x, 90 + 130 * y), cv2.FONT_HERSHEY_SIMPLEX, 2, tone, 5)
    paper[20::60, 40::90] = 252  # specks, which are alike too
    assert is_repeated(Page.whole(paper), np.array([(85.0, 70)])) == repeated


@pytest.mark.parametrize(("figures", "reasons"), [("$120.50", []), ("***120.50", []), ("120.50", ["words_missing"])])
def test_figures_with_a_guard_stand_alone_where_no_place_for_words_is_blank(figures, reasons):
    assert record_of(seeing("place_for_words", {"legal_amount": "", "courtesy_amount": figures})).reasons == reasons


@pytest.mark.parametrize(
    ("row", "rule", "is_blank"), [(12, 0, False), (17, 0, True), (12, 250, False), (12, 600, True)]
)
def test_a_place_for_words_is_a_long_rule_or_lies_apart_from_the_writing(row, rule, is_blank):
    paper, logits = np.full((400, 900), 255, np.uint8), torch.full((28, 64), -5.0)
    cv2.putText(paper, "Acme Supply Company", (100, 188), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 3)
    paper[260:262, 100 : 100 + rule], logits[row, 8:28] = 0, 5
    assert (blank_place(Page.whole(paper), logits) > 0) == is_blank
