"""Which rows of its stubs and coupons a check pays."""

import numpy as np
import pytest
from made_deposits import read_as, slip
from made_records import collated
from PIL import Image, ImageDraw, ImageFont

from checkreader.app.decision.remittance import remittance_of
from checkreader.app.decision.stubs import ticket_of
from checkreader.app.output.totals import Totals
from checkreader.app.pipeline import read_document, read_page
from checkreader.app.schema.documents import own_document
from checkreader.app.schema.records import StubCell, StubRow


def row(invoice, *columns):
    """A column is an amount, or its readings with their chances."""
    cells = [
        StubCell(amount=amount, chance=chance, score=-1, left=0.2 * at, right=0.2 * at + 0.1)
        for at, column in enumerate(columns)
        for amount, chance in (column if isinstance(column, dict) else {column: 0.99}).items()
        if amount
    ]
    return StubRow(invoice=invoice, is_dated=False, cells=cells)


def paid(rows, amount):
    return [(each.invoice, each.amount) for each in remittance_of(rows, amount)]


STUB = [row("A1", "110.00", "10.00", "100.00"), row("A2", "50.00", "", "50.00"), row(None, "", "", "150.00")]
PAID = [("A1", "100.00"), ("A2", "50.00")]


def test_the_column_that_adds_up_is_the_net_one_and_a_second_copy_counts_once():
    assert paid(STUB, "150.00") == paid(STUB + STUB, "150.00") == PAID
    assert paid(STUB, "160.00") == [("A1", "110.00"), ("A2", "50.00")]


def test_the_sum_mends_a_digit():
    rows = [row("A1", {"108.00": 0.8, "100.00": 0.15}), row("A2", "50.00"), row("C1", "-20.00")]
    assert paid(rows, "130.00") == [*PAID, ("C1", "-20.00")]


def test_no_row_is_taken_twice_to_make_up_the_sum():
    assert paid([row("A1", "50.00"), row("A1", "50.00")], "100.00") == [("A1", "50.00")]


def test_rows_that_do_not_add_up_are_given_only_if_they_are_sure():
    assert paid([row("A1", "100.00"), row("A2", "50.00")], "140.00") == PAID
    assert paid([row("A1", {"100.00": 0.5})], "140.00") == []


def test_a_list_goes_on_over_the_enclosures():
    pages = [slip("coupon", page=2 + at, open_rows=[each]) for at, each in enumerate([row("A1", "100.00"), STUB[1]])]
    check = read_as("150.00", name="scans.tif")
    (record,) = collated(check, *pages, duplex=True)
    assert [(each.invoice, each.amount) for each in record.remittance] == PAID
    assert [each.open_rows for each in record.enclosures] == [[], []]


def sheet(*rows, height=700):
    page = Image.new("L", (1700, height), 255)
    for number, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            ImageDraw.Draw(page).text((90 + 390 * column, 70 + 60 * number), cell, 0, ImageFont.load_default(30))
    return page


@pytest.mark.slow
def test_the_stub_on_a_checks_page_is_read_and_changes_nothing_of_the_check(reader, check):
    front, rest = Image.open(check[0]).convert("L"), f"{float(check[1]) - 12.5:.2f}"
    rows = [["11/02/2026", "INV-20412", "15.00", "12.50"], ["11/16/2026", "INV-20437", rest, rest]]
    stub = sheet(["Date", "Invoice", "Original", "Payment"], *rows, [], ["", "", "Check amount", check[1]])
    page = Image.new("L", (1700, 2200), 255)
    page.paste(front.resize((1500, round(1500 * front.height / front.width))), (100, 20))
    for top in (800, 1500):
        page.paste(stub, (0, top))
    (record,) = reader.read(page)
    assert [(each.invoice, each.amount) for each in record.remittance] == [("INV-20412", "12.50"), ("INV-20437", rest)]
    assert record.amount.value == check[1]


@pytest.mark.slow
def test_a_coupon_gives_its_account_and_its_scan_line(reader, check, tmp_path):
    line = "00447120930000125001"
    rows = [["Please return this portion with your payment"], [], ["Account number", "44712093"]]
    coupon = sheet(*rows, ["Amount due", f"${check[1]}"], ["Amount enclosed"], [], [], [line])
    Image.open(check[0]).save(tmp_path / "1.png")
    coupon.save(tmp_path / "2.png")
    (record,) = reader.read(tmp_path, duplex=True)
    assert [(each.invoice, each.amount) for each in record.remittance] == [("44712093", check[1])]
    assert record.enclosures[0].scan_line == line


def test_a_deposit_ticket_gives_a_run_its_total_and_count(reader):
    page = sheet(["Deposit ticket"], ["", "Cash", "20.00"], ["", "Net deposit", "35.00"], ["Total items", "2"])
    lines = read_page(reader._model, np.asarray(page))[:2]
    ticket, totals = ticket_of(read_document(reader._model, own_document("deposit_ticket"), *lines)), Totals()
    for record in (read_as("35.00"), slip("deposit_ticket", ticket=ticket)):
        totals.add(record)
    totals.finish()
    assert totals.remarks()[-2:] == [
        "The count of checks, 1, is 1 short of the expected 2.",
        "The USD total, 35.00, matches the expected 35.00.",
    ]
