import random

import numpy as np
import pytest
from PIL import Image, ImageDraw
from ways import FORMATS, PLACEMENTS, saved, sheet_of

from checkreader.segmentation.box import Box
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import Finding, Slip
from checkreader.training.data.datasets import Dataset
from checkreader.training.synth.backs_and_tickets import draw_back, draw_deposit_ticket
from checkreader.training.synth.rng import Rng

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def checks(examples):
    return [(Image.open(each.path).convert("RGB"), each.values["amount"]) for each in Dataset([examples])]


@pytest.mark.parametrize("way", FORMATS | PLACEMENTS)
def test_the_way_of_saving_or_placing_does_not_change_the_amount(reader, checks, way):
    for number, (image, amount) in enumerate(checks[:2]):
        file = (FORMATS | PLACEMENTS)[way](image, random.Random(number))
        assert [record.amount.value for record in reader.read(file)] == [amount]


@pytest.mark.parametrize(("count", "columns"), [(3, 1), (4, 2)])
def test_each_check_on_a_page_has_its_record_in_reading_order(reader, checks, count, columns):
    images, amounts = zip(*checks[:count], strict=True)
    records = reader.read(sheet_of(list(images), random.Random(0), columns))
    assert [(record.source.item, record.amount.value) for record in records] == list(enumerate(amounts, 1))


def test_bare_paper_beside_a_check_gets_no_record(reader, checks, monkeypatch):
    image, amount = checks[0]
    (sheet := Image.new("L", (image.width, 2 * image.height), 255)).paste(image)
    whole, (width, height) = Page.whole(np.asarray(sheet)), image.size
    halves = {"check": Box(0, 0, width, height), "back": Box(0, height, width, 2 * height)}
    seen = Finding(Slip(whole, {}), [Slip(whole.within(box), {kind: 1}, 0) for kind, box in halves.items()])
    monkeypatch.setattr("checkreader.app.reading.page_graph.find_slips", lambda finder, images: [seen])
    assert [record.amount.value for record in reader.read(sheet)] == [amount]


@pytest.mark.parametrize("degrees", [-12, 4, 90, 187, 270])
def test_polygons_map_back_to_the_input(reader, checks, degrees):
    def placed(image, ground):
        table = Image.new("L", (2200, 1600), ground)
        table.paste(image, (400, 500))
        return table.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=ground)

    def filled(polygon, size):
        mask = Image.new("L", size)
        ImageDraw.Draw(mask).polygon(polygon, fill=255)
        return mask

    image, amount = checks[0]
    (upright,), (record,) = reader.read(image), reader.read(table := placed(image, 60))
    assert record.amount.value == amount
    figures = (each.fields.courtesy_amount.polygon for each in (upright, record))
    for (own, found), least in [((upright.polygon, record.polygon), 0.85), (figures, 0.5)]:
        expected, got = np.asarray(placed(filled(own, image.size), 0)) > 0, np.asarray(filled(found, table.size)) > 0
        assert (expected & got).sum() / (expected | got).sum() > least


def test_deposit_tickets_are_referred_even_with_duplex(reader, library):
    tickets = [draw_deposit_ticket(library, Rng("ticket", seed), 1200) for seed in range(8)]
    records = [record for ticket in tickets for record in reader.read(ticket, duplex=True)]
    assert [(each.reasons, each.looks_like) for each in records] == [(["not_a_check"], "deposit_ticket")] * 8


def test_backs_are_referred_unless_they_pair_with_a_check(reader, library, checks):
    (front, amount), blank = checks[0], Image.new("L", checks[0][0].size, 250)
    backs = [blank, *(Image.fromarray(draw_back(library, Rng("back", seed), 1200)) for seed in range(6))]
    file = saved(backs[0], "TIFF", save_all=True, append_images=[*backs[1:], front.copy()])
    assert [record.reasons for record in reader.read(file)] == [["not_a_check"]] * 7 + [[]]
    paired = saved(front.copy(), "TIFF", save_all=True, append_images=backs[1:3])
    records = reader.read(paired, duplex=True)
    assert [(each.amount.value, each.back and each.back.source.page) for each in records] == [(amount, 2), (None, None)]


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(("wording", "kind"), [("FOR DEPOSIT ONLY", "back"), ("WITH OUR THANKS", "other")])
def test_wording_tells_a_back_that_the_finder_misses(reader, monkeypatch, wording, kind, turns):
    monkeypatch.setattr("checkreader.segmentation.slips.detections", lambda maps: [])
    stamp, slip = Image.new("L", (500, 500), 255), Image.new("L", (1200, 550), 255)
    ImageDraw.Draw(stamp).text((30, 150), f"{wording}\nSpringfield Hardware", 0, font_size=40)
    slip.paste(stamp.rotate(90 * turns), (650, 25))
    assert [record.looks_like for record in reader.read(slip)] == [kind]
