from decimal import Decimal

import pytest
from made_records import collated, made

from checkreader.app.batch.export import record_writer
from checkreader.app.output.columns import Columns
from checkreader.app.output.totals import Totals
from checkreader.app.schema.records import CashLetterItem, Source

LINE = "⑆012345672⑆ 0012345⑈ 0101"


def totalled(*records, total=None, count=None):
    totals = Totals(total and Decimal(total), count, finished=True)
    for record in collated(*records):
        totals.add(record)
    return totals


def keyed(kind, amount):
    blanks = dict.fromkeys(("sequence", "routing", "on_us", "auxiliary_on_us", "business_date"), "")
    return Source(x9=CashLetterItem(kind=kind, amount=amount, **blanks))


def test_only_accepted_and_referred_checks_make_up_each_currencys_total():
    totals = totalled(
        made("a", "0.10", micr=LINE),
        made("b", "0.20"),
        made("c", "5.00", status="referred"),
        made("d", None, status="referred"),
        made("again", "0.10", micr=LINE),
        made("e", "700.00", country="in"),
        made("f", "9.00", source=keyed("return", "9.00")),
        made("g", None, source=keyed("credit", "80.00"), status="referred", reasons=["not_a_check"]),
        made("ticket", None, status="referred", reasons=["not_a_check"], country=None),
    )
    assert [(*row[:3], f"{row.total:.2f}", row.without_amount) for row in totals.rows()] == [
        ("USD", "accepted", 2, "0.30", 0),
        ("USD", "referred", 2, "5.00", 1),
        ("USD", "all checks", 4, "5.30", 1),
        ("USD", "duplicates", 1, "0.10", 0),
        ("USD", "returns", 1, "9.00", 0),
        ("USD", "credits", 1, "80.00", 0),
        ("INR", "accepted", 1, "700.00", 0),
        ("INR", "referred", 0, "0.00", 0),
        ("INR", "all checks", 1, "700.00", 0),
    ]
    assert totals.remarks() == ["Referred as not a check, and in no total: 1"]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({}, {}, True),
        ({}, {"micr": LINE.replace(" ", "") + " ⑇0000001000⑇"}, True),
        ({}, {"amount": "11.00"}, False),
        ({}, {"date": "2026-04-04"}, False),
        ({}, {"micr": LINE.replace("0101", "0102")}, False),
        ({"micr": None}, {"micr": None}, False),
        ({"amount": None}, {"amount": None}, False),
    ],
)
def test_a_duplicate_has_the_same_line_amount_and_date(first, second, same):
    usual = {"amount": "10.00", "micr": LINE}
    original, later = collated(made("a", **usual | first), made("b", **usual | second))
    assert original.status == "accepted"
    assert (later.reasons, later.duplicate_of) == ((["duplicate"], Source(path="a")) if same else ([], None))


@pytest.mark.parametrize(
    ("total", "said"),
    [
        ("157.00", "The USD total, 157.00, matches the expected 157.00."),
        ("151.00", "  It would balance if a were 11.00, not 17.00."),
        ("201.00", "  It would balance if a were 11.00, not 17.00, and b were 90.00, not 40.00."),
        ("57.00", "  It would balance if c (100.00) were left out."),
        ("157.01", "  No other reading of one or two checks closes the gap."),
    ],
)
def test_the_gap_to_the_slip_is_explained(total, said):
    checks = made("a", "17.00", ["11.00"]), made("b", "40.00", ["90.00"]), made("c", "100.00", ["700.00"])
    assert totalled(*checks, total=total).remarks()[-1] == said


def test_a_check_without_an_amount_is_named_when_money_is_missing():
    remarks = totalled(made("a", "5.00"), made("b", None, status="referred"), total="9.00", count=3).remarks()
    assert remarks[0] == "The count of checks, 2, is 1 short of the expected 3."
    assert remarks[-1] == "  No amount was read in: b."


def foreign(name, amount, currency=None):
    return made(name, amount, country=None, currency=currency, status="referred", flags=["foreign"])


def test_totals_go_by_the_currency_and_never_add_two():
    totals = totalled(
        foreign("a", "1.00", "EUR"),
        made("b", "2.00", country="gb"),
        made("c", "4.00", country="ca", currency="USD"),
        made("d", "8.00", country="ca"),
        made("e", "16.00"),
        foreign("f", "32.00"),
        foreign("g", "64.00"),
        total="20.00",
        count=7,
    )
    sums = [(row.currency, row.total) for row in totals.rows() if row.group == "all checks"]
    assert sums == [("USD", 20), ("CAD", 8), ("GBP", 2), ("EUR", 1)]
    assert totals.remarks() == [
        "Foreign checks of no known currency, in no total: 2",
        "The count of checks, 7, matches the expected 7.",
        "The USD total, 20.00, matches the expected 20.00.",
    ]


def test_a_check_that_does_not_tell_counts_towards_the_slip_and_a_foreign_one_is_only_offered():
    totals = totalled(made("a", "5.00"), made("b", "2.00", country=None), foreign("c", "30.00"), total="37.00")
    assert totals.remarks()[1:] == [
        "The USD total, 7.00, is 30.00 short of the expected 37.00.",
        "  Checks of no known currency that are counted in it: 1.",
        "  It would balance if c (30.00) were counted too.",
    ]


def test_a_warning_about_the_file_is_in_the_row_and_counted():
    record = made("a", "5.00", source=Source(warnings=["It is cut short."]))
    for style in ("table", "csv", "jsonl"):
        with record_writer((shown := []).append, style, Columns(), None, Totals()) as write:
            write(record)
        assert "It is cut short." in shown[-1]
    assert totalled(record, made("b", "1.00")).remarks() == ["Items with a warning about their file: 1"]
