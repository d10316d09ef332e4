import pytest
from made_deposits import read_as

from checkreader.app.decision.assess import assess
from checkreader.app.matching.tables import Tables
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.options import Options

HEADER = "Check No.;Amount;Account;Payee;Void"


@pytest.fixture
def against(tmp_path):
    def apply(record, *rows):
        (tmp_path / "issued.csv").write_text("\n".join(["Issued in March", "", HEADER, *rows]), "utf-8")
        return assess(record, Options(), tables=Tables.read(None, tmp_path / "issued.csv", None, pytest.fail))

    return apply


@pytest.mark.parametrize(
    ("rows", "reasons"),
    [
        (["101;$1,234.50;12345;Ann Lee;"], []),
        (["000101;1234.5;;LEE, ANN;no", ";;;;", "Total;1234.50"], []),
        (["101;5.00;999;;", "101;1234.50;12345;;"], []),
        (["102;1234.50;;;"], ["not_issued"]),
        (["101;1234.50;999;;"], ["not_issued"]),
        (["101;1234.50;;;", "101;;;;x"], ["not_issued"]),
        (["101;VOID;;;"], ["not_issued"]),
        (["101;234.50;;;"], ["issue_mismatch"]),
        (["101;1234.50;;Ann Leeds;"], ["issue_mismatch"]),
    ],
)
def test_a_check_is_held_against_its_entry(against, rows, reasons):
    record = against(read_as("1234.50", payee="Ann Lee"), *rows)
    assert (record.reasons, record.status) == (reasons, "referred" if reasons else "accepted")


@pytest.mark.parametrize("payee", [None, "Ann Lee or Bob Ray", "A. Lee"])
def test_a_payee_that_is_missing_added_to_or_cut_down_is_not_confirmed(against, payee):
    assert against(read_as("5.00", payee=payee), "101;5;;Ann Lee;").reasons == ["issue_mismatch"]


def test_the_list_never_helps_to_read_an_amount(against):
    altered = read_as("900.00", "low_confidence", others=["100.00"])
    record = against(altered.model_copy(deep=True), "101;100.00;;;")
    assert (record.amount, record.fields) == (altered.amount, altered.fields)
    assert record.messages[-1] == "Check 101 was issued for 100.00, and reads 900.00."
    assert against(altered, "101;900.00;;;").reasons == ["low_confidence"]


def test_the_serial_in_the_line_goes_before_another_printed_number(against):
    assert against(read_as("5.00", check_number="707"), "707;5;;;").reasons == ["not_issued"]
    assert against(read_as("5.00", check_number="50101"), "50101;5;;;").reasons == []


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("102;1.234;;;", "row 5: '1.234' is not clearly an amount"),
        ("102;5;;;maybe", "row 5: 'maybe' under void"),
        (";5;;;", "row 5: it has no check number"),
        ("101;6;;;", "row 5: check 101 has another amount in row 4"),
    ],
)
def test_an_unclear_row_is_named_with_its_cause(against, row, cause):
    with pytest.raises(UsageError, match=cause):
        against(read_as(), "101;5;;;", row)


@pytest.fixture
def listed(tmp_path):
    """Returns each check's number, amount and whether it is void."""

    def read(*lines):
        (tmp_path / "issued.csv").write_text("\n".join(lines), "utf-8")
        table = Tables.read(None, tmp_path / "issued.csv", None, lambda warning: None).issued
        return [(row[0], row[1], bool(row[-1])) for row in table.rows]

    return read


@pytest.mark.parametrize(
    "lines",
    [
        ["CheckNumber,CheckAmount,IsVoid", "101,1300.25,false", "102,5.00,true"],
        ["Check #,Amount,Issue Type", "101,1300.25,I", "102,5.00,V"],
        ["Check #,Amount,Status", "101,1300.25,Cleared", "102,5.00,Voided"],
        ["Check #,Amount,Memo", "101,1300.25,Avoid late fees", "102,0.00,VOID: lost in the mail"],
        ["Serial,Amount,Void", "0000000101,0000130025,", "0000000102,0000000500,Y"],
        ["Num,Amount,Payee", "EFT,-80.00,Power", '101,"-1,300.25",Ann', "Debit,-3.00,Shop", "102,0.00,VOID"],
        ["Num,Amount,Payee", '101,"($1,300.25)",Ann', "DEP,900.00,", "102,(5.00),**VOID**"],
    ],
)
def test_a_register_is_read_as_programs_export_it(listed, lines):
    assert listed(*lines) == [("101", "1300.25", False), ("102", "", True)]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["Check #,Amount,Record Type", "101,5.00,C"], "'C' under record type may mean a void check"),
        (["Check #,Amount", "101,0000130025", "102,5.00"], "may be dollars or cents"),
        (["Check #,Amount", "101,-5.00", "102,5.00"], "'-5.00' is negative"),
        (["Check #,Payee", "101,Ann"], "lacks a column named amount"),
        (["Amount,Payee", "5,Ann"], "lacks a column named check_number"),
    ],
)
def test_what_may_mean_two_things_is_refused(listed, lines, cause):
    with pytest.raises(UsageError, match=cause):
        listed(*lines)
