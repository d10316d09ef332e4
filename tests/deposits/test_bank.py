import io

import cv2
import numpy as np
import pytest
from made_deposits import BANK, ROUTING, read_as, scanned
from PIL import Image
from x9_checker import faults_in, parse

from checkreader import CheckReaderError, export
from checkreader.app.inputs import items
from checkreader.app.output import cash_letter
from checkreader.app.output.bitonal import binarized, group_4

LINES = {
    f"⑆{ROUTING}⑆ 0012345⑈ 0101": ("", "", "0012345/0101"),
    f"⑈004417⑈ ⑆{ROUTING}⑆ 12⑉345⑉6⑈": ("004417", "", "12-345-6/"),
    f"⑈7⑈ 4⑆{ROUTING}⑆ 0102 998877⑈ ⑇0000000300⑇": ("7", "4", "0102 998877/"),
}


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    amounts = ("1234.50", "0.07", "3.00")
    return scanned(
        tmp_path_factory.mktemp("scans"), *map(lambda amount, line: read_as(amount, micr=line), amounts, LINES)
    )


@pytest.fixture(scope="module")
def written(checks, tmp_path_factory):
    def write(**bank):
        path = tmp_path_factory.mktemp("bank") / "deposit.x937"
        export(checks, path, settings={"bank": BANK | bank}, business_date="2026-03-04")
        return path.read_bytes()

    return write


@pytest.mark.parametrize(
    ("bank", "start"),
    [
        ({}, "01 10 20 25"),
        ({"encoding": "ASCII", "deposit_account": "0012345", "credit_in_bundle": False}, "01 10 61 20"),
        ({"standard": "x9.100-187", "deposit_account": "0012345"}, "01 10 20 62"),
    ],
)
def test_a_cash_letter_is_sound_and_reads_back_the_same(written, monkeypatch, bank, start):
    monkeypatch.setattr(cash_letter, "_ITEMS_IN_A_BUNDLE", 2)
    data = written(**bank)
    assert faults_in(data) == [] and data[4:6] == (b"01" if "encoding" in bank else b"\xf0\xf1")
    assert " ".join(record["kind"] for record in parse(data)[:4]) == start
    *credits, first, second, third = items(data)
    assert [(each.source.x9.amount, each.source.x9.on_us) for each in credits] == [("1237.57", "0012345/")] * bool(bank)
    for item, amount, line in zip((first, second, third), ("1234.50", "0.07", "3.00"), LINES.values(), strict=True):
        x9 = item.source.x9
        assert (x9.amount, x9.routing, x9.business_date, x9.warnings) == (amount, ROUTING, "2026-03-04", [])
        assert (x9.auxiliary_on_us, x9.processing_code, x9.on_us) == line
        assert item.content.shape == item.back.shape == (550, 1200) and 0.005 < np.mean(item.back == 0) < 0.1


def test_names_stay_text_in_their_fields(written):
    data = written(origin_name="Café\n99 <Zoë> & Sons of the Long Name")
    assert (faults_in(data), parse(data)[0]["origin name"]) == ([], "Cafe 99 Zoe and So")


@pytest.mark.parametrize(("standard", "indicator", "cents"), [("x9.37", " ", 123757), ("x9.100-187", "1", 2 * 123757)])
def test_a_credit_may_have_a_code_and_count_as_an_item(written, standard, indicator, cents):
    data = written(standard=standard, deposit_account="0012345", credit_code="20", credit_is_item=True)
    _, _, bundle, credit, *_ = records = parse(data)
    assert faults_in(data, credit_is_item=True) == [] and (bundle["kind"], credit["on-us"].strip()) == (
        "20",
        "0012345/20",
    )
    assert {(int(each["items"]), int(each["cents"]), each["credits counted"]) for each in records[-3:]} == {
        (4, cents, indicator)
    }
    assert not any(item.source.x9.warnings for item in items(data))


def test_returns_go_to_a_valid_routing_number_though_the_origin_is_none(written):
    assert {each["return to"] for each in parse(written(origin_routing="999999999")) if each["kind"] == "26"} == {
        "123456780"
    }


def test_a_blank_front_is_not_sent(tmp_path):
    (record,) = scanned(tmp_path, read_as())
    cv2.imwrite(record.source.path, np.full((275, 600), 230, np.uint8))
    with pytest.raises(CheckReaderError, match="Its front is blank"):
        export([record], tmp_path / "deposit.x937", settings={"bank": BANK})


def test_a_bank_that_endorses_images_takes_a_blank_back(tmp_path):
    (record,) = scanned(tmp_path, read_as(flags=["unendorsed"]))
    with pytest.raises(CheckReaderError, match="not endorsed"):
        export([record], tmp_path / "deposit.x937", settings={"bank": BANK})
    export([record], tmp_path / "deposit.x937", settings={"bank": BANK | {"virtual_endorsement": True}})
    assert faults_in((tmp_path / "deposit.x937").read_bytes()) == []


def test_the_checker_finds_what_is_broken(written):
    data = written(encoding="ascii")
    view = data.index(b"\0\0\0\x50501")
    broken = {
        "cents": data.replace(b"0000123450", b"0000123451", 1),
        "checksum": data.replace(f"{ROUTING}        0012345/".encode(), b"011000016        0012345/"),
        "out of order": data[:view] + data[view + 84 :],
        "cut short": data[:-1],
        "business date": data.replace(b"20260304", b"2026030 ", 1),
        "little-endian": data.replace(b"II*\0", b"MM\0*", 1),
    }
    for cause, each in broken.items():
        assert cause in " ".join(faults_in(each))


def test_every_unfit_item_is_named_and_no_file_is_written(tmp_path):
    unfit = {
        "It is undecided": read_as("1.00", "low_confidence"),
        "It is not an American": read_as("2.00", country="ca"),
        "It has no MICR line": read_as("3.00", micr=None),
        "The routing number is not valid": read_as("4.00", micr="⑆011000016⑆ 0012345⑈ 0101"),
        "Its MICR line has no whole account": read_as("5.00", micr=f"⑆{ROUTING}⑆ 001"),
        "The MICR line may be misread": read_as("6.00", sure=0.5),
        "The MICR line is missing or cut short": read_as("7.00", flags=["incomplete_micr"]),
        "Its MICR line is too long": read_as("8.00", account="1" * 20),
        "Its amount is too large": read_as("100000000.00"),
        "It has no back": read_as("9.00"),
    }
    records = scanned(tmp_path, *unfit.values(), read_as("10.00"))
    records[-2].back = None
    (path := tmp_path / "deposit.x937").write_bytes(b"last week's")
    with pytest.raises(CheckReaderError) as refusal:
        export(records, path, settings={"bank": BANK})
    lines = str(refusal.value).splitlines()[1:]
    assert all(f"{n}-front.png: {cause}" in line for n, (cause, line) in enumerate(zip(unfit, lines, strict=True), 1))
    assert path.read_bytes() == b"last week's"


def test_a_scan_that_is_gone_leaves_no_part_of_a_file(tmp_path):
    records = scanned(tmp_path, read_as("1.00"), read_as("2.00"))
    (tmp_path / "2-back.png").unlink()
    with pytest.raises(CheckReaderError, match=r"2-front\.png"):
        export(records, tmp_path / "out" / "deposit.x937", settings={"bank": BANK})
    assert not list((tmp_path / "out").iterdir())


def test_pale_ink_survives_patterned_paper_under_a_shadow():
    y, x = np.mgrid[:300, :900]
    ink = cv2.putText(np.zeros((300, 900), np.uint8), "1,234.56", (60, 190), cv2.FONT_HERSHEY_SIMPLEX, 5, 1, 4) > 0
    paper = (235 - 35 * (np.sin((x + y) / 1.5) > 0.3)) * np.linspace(1, 0.55, 900)
    found = binarized(np.where(ink, 0.5 * paper, paper).astype(np.uint8))
    far_from_ink = cv2.dilate(ink.astype(np.uint8), np.ones((5, 5))) == 0
    assert found[ink].mean() > 0.9 and found[far_from_ink].mean() < 0.002
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(group_4(found)))), ~found)


def test_crowded_pale_ink_is_not_taken_for_the_papers_pattern():
    ink = np.zeros((300, 900), np.uint8)
    for row in range(100, 260, 40):
        cv2.putText(ink, "1,336.88 1,336.88", (60, row), cv2.FONT_HERSHEY_SIMPLEX, 1.3, 1, 2)
    assert binarized(np.where(ink, 140, 220).astype(np.uint8))[ink > 0].mean() > 0.9
