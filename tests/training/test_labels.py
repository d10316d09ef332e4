import openpyxl
import pytest

from checkreader import CheckReaderError
from checkreader.app.inputs.typed import parse_money
from checkreader.training.data.datasets import Dataset
from checkreader.training.data.label_values import parse_date


@pytest.fixture
def labels(tmp_path):
    for name in ("a.png", "b.png"):
        (tmp_path / name).touch()

    def read(text, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return [(example.path.name, example.values) for example in Dataset([tmp_path])]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "file,amount\na.png,1234.50\nb.png,\n",
        "\ufeffFile;AMOUNT\r\na.png;1234,5\r\nb.png;\r\n",
        'March deposits\n\n file , Amount ,note\n\na.png, "$1,234.50",x\n,,\nb.png\n',
        "File,Amount ($)\na.png,1234.50\n",
        "amount\tfile\r1234.5\ta.png\r\tb.png\r",
        "sep=;\nfile;amount\na.png;1.234,50\nfile;amount\na.png;1234.50\nb.png;\n",
    ],
)
def test_ways_of_saving_give_the_same_labels(labels, text):
    assert labels(text) == [("a.png", {"amount": "1234.50"})]


@pytest.mark.parametrize(
    ("text", "value"),
    [("1,234", "1234.00"), ("Rs. 1,25,000/-", "125000.00"), (".75", "0.75"), ("1\u00a0234,50 $", "1234.50")],
)
def test_spellings_of_money(text, value):
    assert parse_money(text) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,amount\n\na.png,1.234\n", "row 3: '1.234' is not clearly an amount"),
        ("file,amount\na.png,-5.00\n", "row 2: '-5.00'"),
        ("file,amount\na.png,1,234.50\n", "row 2: it has more cells"),
        ("file,amount,memo\na.png,29,926.15,\n", "row 2: it has more cells"),
        ("file,amount,\na.png,29,926.15\n", "row 2: '926.15' stands under no heading"),
        ("file,amount\nc.png,5\n", "row 2: there is no image 'c.png'"),
        ("file,amount\na.png,5\na.png,6\n", "row 3: a.png has other labels in row 2"),
        ("file,digits\na.png,1.2E+11\n", "row 2: '1.2E.11' is not digits"),
        ("name,amount\na.png,5\n", "column named file"),
        ("file,amount,Amount\na.png,5,6\n", "two columns named amount"),
    ],
)
def test_problems_name_their_row_and_cause(labels, text, message):
    with pytest.raises(CheckReaderError, match=message):
        labels(text)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_the_encodings_of_spreadsheets_read_alike(labels, encoding):
    assert labels("file,amount,payee\na.png,5,Café Müller\n", encoding) == [
        ("a.png", {"amount": "5.00", "payee": "Café Müller"})
    ]


@pytest.mark.parametrize(
    "text", ["2026-03-14", "2026/3/14", "3/14/26", "14.03.2026", "14-Mar-26", "March 14, 2026", "2026-03-14 00:00:00"]
)
def test_spellings_of_dates(text):
    assert parse_date(text) == "2026-03-14"


@pytest.mark.parametrize(("text", "message"), [("3/4/26", "could be"), ("46095", "not a date"), ("2/30/26", "not a")])
def test_an_ambiguous_date_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse_date(text)


def test_labels_may_be_a_workbook_and_an_unknown_column_is_named(tmp_path):
    (tmp_path / "a.png").touch()
    book = openpyxl.Workbook()
    book.active.append(["File", "Amount", "Paid to"])
    book.active.append(["a.png", 1234.5, "Acme"])
    book.save(tmp_path / "labels.xlsx")
    dataset = Dataset([tmp_path])
    assert dataset[0].values == {"amount": "1234.50"}
    assert "ignored: 'Paid to'" in dataset.warnings.lines()[0]
