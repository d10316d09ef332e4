"""Checks on which the locator is no help, or misleads."""

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

from checkreader.app.reading import page_lines
from checkreader.app.reading.zones import PROPOSED_REGIONS, LocatorView
from checkreader.segmentation.box import Box
from checkreader.segmentation.locator import Proposal
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import Finding, Slip
from checkreader.training.synth.checks import draw_check
from checkreader.training.synth.rng import Rng

WORDS = "Two hundred forty-seven and 35/100"


def printed(figures, words=WORDS, notice=""):
    check = Image.new("L", (1200, 550), 240)
    pen = ImageDraw.Draw(check)
    texts = {(50, 40): "Acme Supply", (1060, 40): "1042", (750, 110): "03/04/2026", (50, 205): "Pay to   Blue Market"}
    for place, text in (texts | {(960, 205): figures, (50, 280): words, (50, 370): notice}).items():
        pen.text(place, text, 20, font_size=32)
    for line in [(170, 245, 900, 245), (50, 322, 950, 322), (650, 440, 1150, 440)]:
        pen.line(line, 20, 2)
    return check


@pytest.fixture
def without_locator(monkeypatch):
    monkeypatch.setattr(LocatorView, "of", lambda maps, page: LocatorView.blank())


def test_the_lines_of_the_page_suffice(reader, without_locator):
    (record,) = reader.read(printed("$247.35"))
    assert (record.fields.courtesy_amount.value, record.fields.legal_amount.value) == ("247.35", "247.35")
    assert record.amount.accepted


def test_words_that_the_locator_misses_still_contradict_the_figures(reader, without_locator):
    assert "amount_mismatch" in reader.read(printed("$947.35"))[0].reasons


def test_another_line_never_replaces_figures_that_differ(reader):
    assert "amount_mismatch" in reader.read(printed("$947.35", notice="$247.35"))[0].reasons


def test_with_no_words_a_limit_is_not_the_amount(reader, without_locator):
    assert reader.read(printed("$247.35", "", "NOT VALID OVER $500.00"))[0].amount.value == "247.35"


def test_with_no_words_a_second_sum_is_not_the_amount(reader, without_locator):
    assert reader.read(printed("$247.35", "", "$500.00"))[0].amount.value == "247.35"


@pytest.mark.parametrize(
    "rows", [["Two hundred forty-seven", "and 35/100"], ["Two hundred", "forty-seven", "and 35/100"]]
)
def test_words_run_over_rows(reader, rows):
    check = printed("$247.35", rows[0])
    for number, row in enumerate(rows[1:]):
        ImageDraw.Draw(check).text((50, 332 + 48 * number), row, 20, font_size=32)
    assert reader.read(check)[0].fields.legal_amount.value == "247.35"


@pytest.mark.parametrize(("words", "is_sure"), [("Two hundred forty", False), ("Two hundred forty and 00/100", True)])
def test_words_that_stop_short_are_never_sure(reader, words, is_sure):
    crop = Image.new("L", (520, 50), 240)
    ImageDraw.Draw(crop).text((10, 5), words, 20, font_size=32)
    result = reader.read(crop, field="legal_amount")[0].fields.legal_amount
    assert (result.value, result.confidence > 0.5) == ("240.00", is_sure)


@pytest.mark.parametrize(("words", "caption", "number"), [("", "NOT VALID OVER", "$500.00"), (WORDS, "Fund", "48213")])
def test_another_number_that_the_locator_takes_for_the_figures(reader, monkeypatch, words, caption, number):
    def misled(maps, page, seen=LocatorView.of):
        view, figures = seen(maps, page), PROPOSED_REGIONS.index("courtesy_amount")
        box = Box(350, 375, 475, 405).scaled(page.width / 1200)
        left, top, right, bottom = np.array(box) / np.tile(page[2:], 2) * np.tile(view.presence.shape[:0:-1], 2)
        view.presence[figures] = 0
        view.presence[figures, int(top) : int(bottom) + 1, int(left) : int(right) + 1] = 1
        others = [pair for pair in view.proposals if pair[0] != figures]
        return LocatorView(view.presence, [*others, (figures, Proposal(box, torch.tensor(3.0)))])

    monkeypatch.setattr(LocatorView, "of", misled)
    check = printed("$247.35", words)
    ImageDraw.Draw(check).text((325, 370), caption, 20, font_size=32, anchor="ra")
    ImageDraw.Draw(check).text((350, 370), number, 20, font_size=32)
    assert reader.read(check)[0].fields.courtesy_amount.value == "247.35"


def test_a_crowded_check_is_referred_before_any_line_is_read(reader, monkeypatch):
    check = printed("$247.35")
    for x in range(20, 1150, 72):
        for y in (5, 22, 85, 102, 155, 172, 189, 335, 352, 369, 386, 403, 460, 477, 494, 511, 528):
            ImageDraw.Draw(check).text((x, y), f"{x + y}", 20, font_size=13)
    read = []
    monkeypatch.setattr(page_lines, "read_lines", lambda *arguments: read.append(arguments))
    (record,) = reader.read(check)
    assert "too_complex" in record.reasons and not read


@pytest.mark.parametrize("number", range(3))
@pytest.mark.slow
def test_the_stubs_of_a_check_get_no_record(reader, library, number):
    sample = draw_check(library, Rng("stubs", number), style="business", with_stubs=True)
    (record,) = reader.read(sample.image)
    assert record.looks_like is None and record.fields.micr.value


@pytest.mark.parametrize(("right", "records"), [(250, 1), (1200, 2)])
def test_a_scrap_beside_a_check_is_no_back(reader, monkeypatch, check, right, records):
    page = Image.new("L", (1200, 1200), 240)
    page.paste(Image.open(check[0]).resize((1200, 550)))
    page.paste(20, (60, 800, 200, 900))
    ImageDraw.Draw(page).text((700, 700), "For deposit only\n0044712093" * (records - 1), 20, font_size=36)
    whole = Page.whole(np.array(page))
    parts = [Slip(whole.within(Box(0, 0, 1200, 550)), {"check": 1}, 0)]
    parts.append(Slip(whole.within(Box(0, 600, right, 1150)), {"back": 1}, 0))
    monkeypatch.setattr(
        "checkreader.app.reading.page_graph.find_slips", lambda *_: [Finding(Slip(whole, {}, 0), parts)]
    )
    assert len(reader.read(page)) == records


def test_pay_to_proves_a_check_that_the_finder_takes_for_a_ticket(reader, monkeypatch):
    def as_ticket(finder, images):
        return [Finding(Slip(Page.whole(image), {"deposit_ticket": 1}, 0), []) for image in images]

    monkeypatch.setattr("checkreader.app.reading.page_graph.find_slips", as_ticket)
    (record,) = reader.read(printed("$247.35", ""))
    assert (record.looks_like, record.amount.value) == (None, "247.35")
