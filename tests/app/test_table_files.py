import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from checkreader import CheckReaderError
from checkreader.app.inputs.table_files import SentFile, read_list, read_table
from checkreader.app.schema.defaults import MOST_ENTRIES

COLUMNS = ("check_number", "amount", "memo")
NAMES = ["Acme Supply, Inc.", "Joan Smith"]


def sent(content):
    return SentFile("mine", io.BytesIO(content.encode() if isinstance(content, str) else content))


def table(content, warn=pytest.fail):
    return [(row.number, row.problem or row.cells) for row in read_table(sent(content), COLUMNS, [["amount"]], warn)]


def workbook(*sheets, formats=()):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    for cell, form in formats:
        sheet[cell].number_format = form
    book.save(file := io.BytesIO())
    return file.getvalue()


@given(st.lists(st.text('a ,;"\n', max_size=6), max_size=4), st.sampled_from(",;\t|"))
def test_any_cell_that_a_spreadsheet_writes_is_read_back(memos, delimiter):
    rows = [[str(number), "1,250.00", memo] for number, memo in enumerate(memos)]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([COLUMNS, *rows])
    assert [cells for _, cells in table(text.getvalue())] == [
        dict(zip(COLUMNS, map(str.strip, row), strict=True)) for row in rows
    ]


@pytest.mark.parametrize("heading", ["Amount ($)", "AMOUNT [USD]", "amount_usd", "Amount in Rs.", "Amount:"])
def test_headings_as_people_write_them(heading):
    assert table(f"Check #,{heading}\n7,5.00\n") == [(2, {"check_number": "7", "amount": "5.00"})]


def test_a_heading_that_may_mean_something_else_is_named_and_not_guessed():
    warnings = []
    assert table("amount,Memo (old)\n5,x\n", warnings.append) == [(2, {"amount": "5"})]
    assert "'Memo (old)'" in warnings[0]
    with pytest.raises(CheckReaderError, match="column named amount"):
        table("memo,Amount (cents)\nx,500\n")


@pytest.mark.parametrize(
    "rows",
    ['2,5,"rent\n3,6,x\n', '2,5,"rent\n3,6,"x"\n', '2,5,"\n3,6,"\n4,7,x\n', '2,5,"rent\n' + "3,6,x\n" * 30_000],
    ids=["never closed", "closed by an opening", "ditto marks", "in a long file"],
)
def test_an_unclosed_quote_is_refused_with_its_row(rows):
    with pytest.raises(CheckReaderError, match=r"row 3: .*quote"):
        table("check_number,amount,memo\n1,4,x\n" + rows)


def test_a_workbook_gives_what_its_cells_show():
    rows = [["Issued"], [], COLUMNS, [42, 0.1 + 0.2, datetime.date(2026, 3, 4), "a note"], [], [7, 12]]
    assert table(workbook([["A cover sheet"]], rows, formats=[("A4", "00000")])) == [
        (4, {"check_number": "00042", "amount": "0.3", "memo": "2026-03-04"}),
        (6, {"check_number": "7", "amount": "12"}),
    ]


def test_a_damaged_workbook_or_another_archive_is_named():
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "")
    for content in (workbook([COLUMNS])[:-200], other.getvalue()):
        with pytest.raises(CheckReaderError, match="mine cannot be read as xlsx"):
            table(content)


@pytest.mark.parametrize(
    "content",
    [
        "Acme Supply, Inc.\nJoan Smith",
        'name,city,id\n"Acme Supply, Inc.",Salem,1\nJoan Smith,Bend,2\n',
        "Donors\n\nID;Name\n1;Acme Supply, Inc.\n2;Joan Smith\n3;\n",
        workbook([[name] for name in NAMES]),
        workbook([["Id", "Name"], *enumerate(NAMES)]),
    ],
    ids=["lines", "csv", "titled", "xlsx column", "xlsx table"],
)
def test_a_list_is_lines_or_a_column(content):
    assert read_list(sent(content)) == NAMES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Acme,Salem,1\nJoan Smith,Bend,2\n", "several columns"),
        ("Acme, Salem, 1\nJoan Smith, Bend, 2\n", "several columns"),
        ("donor\tcity\nAcme\tSalem\n", "several columns"),
        (workbook([["Acme", "Salem"]]), "several columns"),
        ("name,city\nAcme, Inc.,Salem\n", "row 2: it has more cells"),
        ("a\n" * (MOST_ENTRIES + 1), "too long"),
    ],
    ids=range(6),
)
def test_a_list_that_would_match_no_one_is_refused(content, message):
    with pytest.raises(CheckReaderError, match=message):
        read_list(sent(content))
