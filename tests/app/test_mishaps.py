"""Damaged, cancelled and altered checks, from their pixels. None of these mishaps is drawn as training draws it."""

import random
from dataclasses import replace

import numpy as np
import pytest
from mail_room import MISHAPS, Desk, erased, inked, lettering
from mishaps import FLAGS
from PIL import Image, ImageDraw, ImageOps
from ways import voucher

from checkreader.app.models.model import load_model
from checkreader.segmentation.box import Box
from checkreader.segmentation.slips import find_slips

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def desks(reader, examples, library):
    checks = [Image.open(path).convert("RGB") for path in sorted(examples.glob("*.png"))]
    records = [reader.read(check, business_date="2003-12-01")[0] for check in checks]
    return [Desk(check, records[number], checks[number - 1], library, None) for number, check in enumerate(checks)]


def desk_for(desks, name):
    chance = random.Random(name)
    return replace(chance.choice(desks), chance=chance)


def test_clean_checks_raise_no_flag(desks):
    assert [set(desk.record.flags) - {"stale_date", "post_dated"} for desk in desks] == [set()] * 4


# VOID in a tangle with the signature is missed about one time in five. The benchmark measures that.
@pytest.mark.parametrize("name", [name for name in MISHAPS if name != "VOID over the signature"])
def test_each_mishap_raises_its_flag(reader, desks, name):
    (draw, flags), desk = MISHAPS[name], desk_for(desks, name)
    records = reader.read(draw(desk), max_error=0.4, refer_on=["no_payee", "incomplete_micr"])
    assert records
    for record in records:
        assert set(record.reasons) & set(flags) if flags else not set(record.flags) & set(FLAGS)


@pytest.mark.parametrize("number", range(4))
def test_a_narrow_void_in_place_of_the_signature_cancels(reader, desks, number):
    desk = desk_for(desks[number : number + 1], "narrow")
    (x, y), half = desk.box("signature").corners.mean(0), 0.02 * desk.check.width
    box = Box(x, y, x, y).grown(1.5 * half, half)
    mask = lettering(desk, "VOID", True).resize((round(box.width), round(box.height)))
    assert "void" in reader.read(inked(erased("signature")(desk), mask, box, "black"))[0].flags


def test_a_washed_out_check_is_a_poor_image_though_it_can_be_read(reader, desks):
    check = desks[1].check
    (record,) = reader.read(Image.blend(check, Image.new("RGB", check.size, "white"), 0.91))
    assert (record.amount.value, record.reasons) == (desks[1].record.amount.value, ["poor_image"])


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_sum_in_the_memo_of_a_blank_check_is_never_accepted(reader, desks, by_hand):
    desk = desk_for(desks[1:2], "memo").then(erased("courtesy_amount")).then(erased("legal_amount"))
    check = inked(erased("memo")(desk), lettering(desk, "12.50", by_hand), desk.box("memo").grown(0, -6), "black")
    (record,) = reader.read(check, max_error=0.4)
    assert "words_missing" in record.reasons and not record.amount.accepted


def test_typed_stubs_are_no_second_slip(reader, desks):
    pages = [voucher(desk.check, random.Random(number)) for number, desk in enumerate(desks)]
    assert not any("overlapping" in record.flags for page in pages for record in reader.read(page))


@pytest.mark.parametrize("margins", [(330, 0, 0, 0), (0, 0, 330, 0)])
def test_a_counterfoil_is_no_second_slip(reader, desks, margins):
    for desk in desks:
        check = ImageOps.crop(desk.check.convert("L"), 16)
        sheet = ImageOps.expand(check, margins, int(np.quantile(check, 0.7)))
        pen, left = ImageDraw.Draw(sheet), 0 if margins[0] else check.width
        perforation = margins[0] or check.width
        for y in range(0, sheet.height, 14):
            pen.line((perforation, y, perforation, y + 8), 60, 2)
        for row, caption in enumerate(["No. 1042", "Date", "To", "For", "Balance", "This check"]):
            pen.text((left + 25, 30 + 90 * row), caption, 30, font_size=24)
        (record,) = reader.read(sheet)
        assert (record.amount.value, "overlapping" in record.flags) == (desk.record.amount.value, False)


def five_to_a_row(checks):
    page = Image.new("L", (3600, 100 + 390 * -(-len(checks) // 5)), 120)
    places = [(50 + number % 5 * 700, 50 + number // 5 * 390) for number in range(len(checks))]
    for check, place in zip(checks, places, strict=True):
        page.paste(check.resize((650, 295)), place)
    return np.asarray(page), [Box(x, y, x + 650, y + 295) for x, y in places]


def test_thirty_checks_in_a_photo_are_all_found(desks):
    page, places = five_to_a_row(([desk.check for desk in desks] * 8)[:30])
    (finding,) = find_slips(load_model(device="cpu").finder, [page])
    found = [Box.around(slip.page.polygon(slip.page.box)) for slip in finding.parts]
    assert [place.overlap(box) > 0.75 for place, box in zip(places, found, strict=True)] == [True] * 30


def test_slips_past_the_limit_are_referred_and_say_why(reader, desks, monkeypatch):
    monkeypatch.setattr("checkreader.app.reading.page_graph.MOST_SLIPS", 1)
    page = Image.new("L", (1500, 2100), 120)
    for number, desk in enumerate(desks[:3]):
        page.paste(desk.check.resize((1300, 590)), (100, 60 + 680 * number))
    first, *others = reader.read(page)
    assert (first.status, first.source.warnings) == ("accepted", [])
    assert [(each.reasons, each.source.item) for each in others] == [(["too_complex"], 2), (["too_complex"], 3)]
    assert all("this one was not read" in each.source.warnings[0] and each.polygon for each in others)
