import csv
import os
from urllib.parse import unquote

import openpyxl
import pypdfium2
import pytest
from iif_checker import transactions_in
from made_deposits import read_as, scanned
from PIL import Image

from checkreader import CheckReaderError, export

ODD_NAME = '=<b>"Zoë"\t& Sons;\nŁódź'


@pytest.fixture
def checks(tmp_path):
    first, second = scanned(tmp_path, read_as("1234.50", payer="Ann Lee"), read_as("0.07", serial="0102"), backs=False)
    second.payer_id, second.payer_name = "007", ODD_NAME
    return first, second


def test_columns_are_chosen_ordered_and_renamed(checks, tmp_path):
    export(checks, tmp_path / "gifts.csv", columns="payer_id=Donor, Amount, date,model")
    assert list(csv.reader((tmp_path / "gifts.csv").read_text().splitlines())) == [
        ["Donor", "amount", "date", "model"],
        ["", "1234.50", "2026-03-04", "made"],
        ["007", "0.07", "2026-03-04", "made"],
    ]
    with pytest.raises(CheckReaderError, match="Did you mean payer_id"):
        export(checks, tmp_path / "gifts.csv", columns="payerid")


def test_columns_that_hide_an_undecided_row_give_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="referred or failed: 1"):
        export([read_as(), read_as("5.00", "low_confidence")], tmp_path / "gifts.csv", columns="amount")


def test_each_row_links_to_its_check_cut_out_and_upright(checks, tmp_path):
    checks[1].polygon = [(300, 0), (300, 275), (200, 275), (200, 0)]  # it lies on its side
    export(checks, tmp_path / "out" / "gifts.xlsx", columns="payer_name", images=tmp_path / "out" / "the pictures")
    _, *rows = openpyxl.load_workbook(tmp_path / "out" / "gifts.xlsx")["Checks"].rows
    links = [unquote(image.hyperlink.target).replace("\\", "/") for _, image in rows]
    assert not any(map(os.path.isabs, links))  # so that the folder can be moved
    assert [Image.open(tmp_path / "out" / link).size for link in links] == [(600, 275), (275, 100)]
    assert (rows[1][0].value, rows[1][0].data_type) == (ODD_NAME, "s")


def test_a_quickbooks_deposit_balances_and_names_stay_in_their_cells(checks, tmp_path):
    books = {"deposit_account": "First Bank", "income_account": "Gifts"}
    export(checks, tmp_path / "monday.iif", settings={"books": books}, business_date="2026-03-09")
    header, _, _, *lines, end = ((tmp_path / "monday.iif").read_bytes().decode("cp1252").split("\r\n"))[:-1]
    rows = [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]
    assert [tuple(row[name] for name in ("!TRNS", "DATE", "ACCNT", "AMOUNT", "DOCNUM", "NAME")) for row in rows] == [
        ("TRNS", "03/09/2026", "First Bank", "1234.57", "", ""),
        ("SPL", "03/09/2026", "Gifts", "-1234.50", "0101", "Ann Lee"),
        ("SPL", "03/09/2026", "Gifts", "-0.07", "0102", "<b>Zoë & Sons, Lódz"),
    ]
    assert end == "ENDTRNS"


@pytest.mark.parametrize(
    ("name", "for_quickbooks", "printed"),
    [
        ("Иван Петров", "Ivan Petrov", "Иван Петров"),
        ("山田", "ShanTian", "山田"),
        ("राम", "ram", "ram"),
        (
            "-Acme: The Very Long Name of a Holding Company",
            "Acme The Very Long Name of a Holding Comp",
            "-Acme: The Very",
        ),
    ],
)
def test_a_name_fits_quickbooks_and_is_printed_legibly(tmp_path, name, for_quickbooks, printed):
    for suffix in ("iif", "pdf"):
        export([read_as().model_copy(update={"payer_name": name})], tmp_path / f"monday.{suffix}")
    assert transactions_in((tmp_path / "monday.iif").read_bytes())[0][1]["NAME"] == for_quickbooks
    assert printed in pypdfium2.PdfDocument(tmp_path / "monday.pdf")[0].get_textpage().get_text_range()


def test_the_books_take_no_check_of_an_unknown_currency(tmp_path):
    with pytest.raises(CheckReaderError, match=r"2.00.png: Its currency is not known"):
        export([read_as("1.00"), read_as("2.00", country=None)], tmp_path / "monday.iif")


def test_quickbooks_gets_no_name_that_may_be_misread(tmp_path):
    export([read_as(payer="Ann Lec", sure=0.5)], tmp_path / "monday.iif")
    cells = (tmp_path / "monday.iif").read_text().splitlines()[-2].split("\t")
    assert (cells[5], cells[9]) == ("", "Ann Lec")


def test_a_deposit_for_the_books_takes_one_currency_and_nothing_undecided(tmp_path):
    records = [read_as("1.00"), read_as("2.00", country="ca"), read_as("3.00", "low_confidence")]
    with pytest.raises(CheckReaderError, match=r"(?s)2.00.png: It is in CAD.*3.00.png: It is undecided"):
        export(records, tmp_path / "monday.iif")
    with pytest.raises(CheckReaderError, match="no checks"):
        export([], tmp_path / "monday.iif")
    assert not list(tmp_path.iterdir())


def test_a_listing_has_totals_and_pictures_and_marks_what_is_undecided(checks, tmp_path):
    others = [read_as("1.00", serial=f"{number}") for number in range(12)]
    export([*checks, *others, read_as("5.00", "low_confidence", country="ca")], tmp_path / "monday.pdf")
    first, last = pypdfium2.PdfDocument(tmp_path / "monday.pdf")
    assert '=<b>"Zoë"?& Sons;?Łódź (007)' in first.get_textpage().get_text_range()
    assert len(list(first.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) == 2
    text = last.get_textpage().get_text_range()
    assert all(each in text for each in ("14 checks 1,246.57 USD", "1 check 5.00 CAD", "To review", "provisional"))
