import io
import zipfile
from types import SimpleNamespace

import openpyxl
import pytest
from made_deposits import ROUTING, read_as

from checkreader.app.decision.assess import assess
from checkreader.app.decision.second_payer import second_payer_in
from checkreader.app.matching.payers import AccountHistory, Choice, PayerTable, match_payer
from checkreader.app.matching.tables import Tables
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Alternative, Payer
from checkreader.segmentation.box import Box

HEADER = "id,name,routing,account"
ROWS = [("D1", "John Smith", "11000015", "12345"), ("D2", "Acme Supply, Inc.", "", "")]


@pytest.fixture
def table(tmp_path):
    def read(*lines, warn=pytest.fail):
        (tmp_path / "payers.csv").write_text("\n".join(lines), "utf-8")
        return PayerTable.read(tmp_path / "payers.csv", warn)

    return read


def named(*names):
    return PayerTable([(f"D{number}", name, "", "") for number, name in enumerate(names, 1)])


def outcome(table, choices=(), names=(), **reading):
    match = match_payer(read_as(**reading), table, AccountHistory(choices, names))
    return (match.payer.id, match.by) if match.payer else [offer.id for offer in match.offers]


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, f"D1,John Smith,{ROUTING},0012345", 'D2,"Acme Supply, Inc.",,'],
        [
            "Donors 2026",
            "",
            "ACCOUNT #;Name;Routing No.;Donor ID",
            "12345;John  Smith;11000015;D1",
            ";;;",
            ";Acme Supply, Inc.;;D2",
        ],
        [
            "\ufeffid\tname\trouting\taccount",
            f"D1\tJohn Smith\t'{ROUTING}\t001-2345",
            "D2\tAcme Supply, Inc.",
            "Total\t2",
        ],
        [HEADER, 'D1,John Smith,11000015.0,"12,345"', 'D2,"Acme Supply, Inc.",,'],
    ],
)
def test_a_table_is_read_as_users_save_it(table, lines):
    assert table(*lines).rows == ROWS


def test_a_workbook_with_numbers_for_accounts_is_the_same_table(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Donors"], [], HEADER.split(","), ["D1", "John Smith", 11000015, 12345], ["D2", "Acme Supply, Inc."]):
        book.active.append(row)
    book.save(tmp_path / "payers.xlsx")
    assert PayerTable.read(tmp_path / "payers.xlsx", pytest.fail).rows == ROWS


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("D2,Ann Lee,,1.23457E+11", "row 3: a spreadsheet has rounded"),
        ("D2,Ann Lee,,****1234", "row 3: .* is not a number"),
        (",Ann Lee,,", "row 3: it has no id"),
        ("D2,,,", "row 3: it has neither"),
        ("D2,Lee, Ann,,5", "row 3: it has more cells"),
    ],
)
def test_an_unclear_row_is_named_with_its_cause(table, row, cause):
    with pytest.raises(UsageError, match=cause):
        table(HEADER, "D1,John Smith,,", row)


def test_a_payer_called_total_is_no_line_of_totals(table):
    assert [row[0] for row in table("id,name", "D1,Total", "D2,Total Wine", "Total,2").rows] == ["D1", "D2"]


@pytest.mark.parametrize(
    ("listed", "printed"),
    [
        ("John Smith", "JOHN A. SMITH"),
        ("John Smith", "Mr. & Mrs. John Smith"),
        ("Mary Smith", "John and Mary Smith"),
        ("John & Mary Smith", "Mary Smith or John Smith"),
        ("Smith, John", "Dr. John Smith, M.D."),
        ("John A. Smith", "J. A. Smith"),
        ("John Smith", "J. Smith"),
        ("John Smith", "John A, Smith"),
        ("José Peña", "Jose Pena"),
        ("Acme Supply", "ACME SUPPLY, L.L.C."),
        ("Patrick O'Neil", "Patrick ONeil"),
    ],
)
def test_a_name_is_matched_in_its_usual_forms(listed, printed):
    assert outcome(named(listed, "Ann Lee"), payer=printed) == ("D1", "name")


@pytest.mark.parametrize(
    ("listed", "printed"),
    [
        (["John Smith", "John Smith"], "John Smith"),
        (["John Smith", "Jane Smith"], "J. Smith"),
        (["John Smith", "Mary Smith"], "John & Mary Smith"),
        (["John Smith"], "John Smith, Jr."),
        (["John A. Smith"], "John B. Smith"),
        (["John & Mary Smith"], "John & Ann Smith"),
        (["John Smith"], "J. D. Smith"),
        (["John Smith"], "Joan Smith"),
        (["Acme Supply Inc"], "Acme Supply LLC"),
        (["Lodge 1024"], "Lodge 1025"),
    ],
)
def test_a_doubtful_name_is_offered_and_not_matched(listed, printed):
    assert outcome(named(*listed), payer=printed) == [f"D{number + 1}" for number in range(len(listed))]


def test_an_unsure_reading_may_have_a_letter_wrong_unless_that_gives_another_name():
    assert outcome(named("Margaret Hamilton"), payer="Margaret Hamiltom", sure=0.4) == ("D1", "name")
    assert outcome(named("John Robertson", "Joan Lee"), payer="Joan Robertson", sure=0.4) == ["D1"]
    assert outcome(named("Allison Wood"), payer="Allison Good", sure=0.6) == ["D1"]
    record = read_as(payer="Eric Lane", sure=0.6)
    record.fields.payer.alternatives = [Alternative(value="Erin Long", confidence=0.3)]
    assert not named("Eric Lane", "Erin Long").match(record).payer


ACCOUNTS = PayerTable([ROWS[0], ("D1", "John Smith", "11000015", "777777"), ("D2", "Ann Lee", "11000015", "999999")])


@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        ({"payer": None}, ("D1", "account")),
        ({"payer": "Smith Family Trust", "account": "777777"}, ("D1", "account")),
        ({"payer": "John Smith", "account": "0012346", "sure": 0.5}, ("D1", "account")),  # a digit is misread
        ({"payer": "Ann Lee", "account": "555555"}, ("D2", "name")),  # she has a new account
        ({"payer": "Ann Lee"}, ["D2", "D1"]),  # a bill-paying service has one account for all
        ({"payer": "Bob Ray", "account": "0012346"}, []),
        ({"payer": "A. Lee", "account": "555555"}, ["D2"]),
        ({"payer": None, "micr": "⑆123456780⑆ 0012345⑈ 0101"}, []),
    ],
)
def test_the_account_goes_first_and_a_name_can_put_it_in_doubt(reading, expected):
    assert outcome(ACCOUNTS, **reading) == expected


def test_a_shared_account_takes_the_name_to_tell_its_holders_apart():
    table = PayerTable([ROWS[0], ("D2", "Ann Lee", *ROWS[0][2:])])
    assert (outcome(table, payer="Ann Lee"), outcome(table, payer=None)) == (("D2", "account"), ["D1", "D2"])


def test_a_reviewers_choice_holds_for_the_same_name_on_the_account():
    chosen, table = [Choice(Payer(id="D1", name="Ann Lee"), "Lee Bakery")], named("Ann Lee")
    assert outcome(table, chosen, payer="Lee Bakery") == outcome(table, chosen, payer=None) == ("D1", "account")
    assert outcome(table, chosen, payer="Bob Ray") == ["D1"]
    assert outcome(named("Someone Else"), chosen, payer="Lee Bakery") == []  # another table's D1


def test_an_unmatched_check_is_flagged_and_referred_only_on_request():
    tables = Tables(named("Ann Lee"))
    plain, asked = (
        assess(read_as(payer="Bob Ray"), Options(refer_on=more), tables=tables) for more in ((), ("unmatched_payer",))
    )
    assert (plain.status, plain.flags, asked.status) == ("accepted", ["unmatched_payer"], "referred")
    assert assess(read_as(payer="Ann Lee"), Options(), tables=tables).payer_name == "Ann Lee"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_envelope_numbers_and_names_in_two_columns_are_read_in_any_usual_encoding(tmp_path, encoding):
    text = "Envelope #,FirstName,Last Name,Company\n7,José,Peña,\n8,Renée,Müller,\n9,,,O’Neil Supply\n"
    (tmp_path / "payers.csv").write_text(text, encoding)
    rows = PayerTable.read(tmp_path / "payers.csv", pytest.fail).rows
    assert [row[:2] for row in rows] == [("7", "José Peña"), ("8", "Renée Müller"), ("9", "O’Neil Supply")]


def test_a_row_past_the_end_of_any_sheet_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "name"], ["D1", "Ann Lee"]):
        book.active.append(row)
    book.save(sound := io.BytesIO())
    with zipfile.ZipFile(sound) as source, zipfile.ZipFile(tmp_path / "payers.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'<row r="2"', b'<row r="2000000000"'))
    with pytest.raises(UsageError, match="a row beyond the last"):
        PayerTable.read(tmp_path / "payers.xlsx", pytest.fail)


def test_a_payers_very_name_outranks_a_like_one_that_has_the_account():
    table = PayerTable([("D1", "Gary Carlton", *ROWS[0][2:]), ("D2", "Mary Carlson", "", "")])
    assert outcome(table, payer="Mary Carlson") == ["D2", "D1"]
    assert outcome(table, payer="Gary Carlton") == ("D1", "account")


def test_an_account_that_has_brought_other_names_matches_nobody_by_itself():
    assert outcome(ACCOUNTS, names=["John Smith", "J. Smith"], payer=None) == ("D1", "account")
    assert outcome(ACCOUNTS, names=["John Smith", "Bob Ray"], payer=None) == ["D1"]
    assert outcome(ACCOUNTS, names=["John Smith", "Bob Ray"], payer="John Smith") == ("D1", "account")
    assert outcome(ACCOUNTS, payer="Bob Ray") == ["D1"]


@pytest.mark.parametrize("listed", ["van der Berg, Anna", "Anna Vanderberg", "Pieter & Anna van der Berg"])
def test_a_surname_may_have_several_words(listed):
    assert outcome(named(listed, "Anna Berg"), payer="Anna van der Berg") == ("D1", "name")


def test_the_second_holders_line_counts():
    record = read_as(payer="Peter Quill", payer_address="12 Elm Street", bank="First Bank")

    def lines(*placed):
        return [SimpleNamespace(text=text, corners=Box(x, y, x + 90, y + 12).corners) for text, x, y in placed]

    record.fields.payer.polygon = [(10, 10), (110, 10), (110, 24), (10, 24)]
    beside = [("Peter Quill", 10, 11), ("Mary Ross", 300, 26), ("1001", 500, 11), ("1 Bank Plaza", 300, 40)]
    record.second_payer = second_payer_in(
        lines(*beside, ("or Ann Lee", 10, 26), ("12 Elm Street", 10, 41)), record.fields
    )
    assert (record.second_payer, named("Ann Lee").match(record).payer.id) == ("Ann Lee", "D1")
    assert second_payer_in(lines(*beside, ("12 Elm Street", 10, 26), ("Ann Lee", 10, 41)), record.fields) is None
