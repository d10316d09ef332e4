"""Tables of open invoices, and which of them a check pays."""
# ruff: noqa: E501

import io

import pytest
from made_deposits import in_words, paying
from made_records import collated

from checkreader import CheckReaderError
from checkreader.app.decision.messages import explained
from checkreader.app.inputs.table_files import SentFile
from checkreader.app.matching.invoices import InvoiceTable
from checkreader.app.matching.payers import PayerTable
from checkreader.app.matching.tables import Tables

OPEN = """invoice,amount,customer
INV-1001,120.15,Acme Supply
INV-1002,80.35,Acme Supply
INV-1013,300.25,Acme Supply:Roof
CM-77,-20.05,Acme Supply
INV-1004,55.55,Bolt Works
INV-1005,250.00,Cole Rentals
INV-1105,250.00,Cole Rentals
INV-1006,250.00,Dana Park
"""
ACME = {"payer": "Acme Supply Inc"}


def table_of(text, warn=lambda warning: None):
    return InvoiceTable.read(SentFile("open.csv", io.BytesIO(text.encode())), warn)


def applied(*records, table=OPEN, **tables):
    return collated(*records, tables=Tables(invoices=table_of(table), **tables))


@pytest.mark.parametrize(
    ("check", "by", "rows"),
    [
        (paying("200.50", "INV-1001 120.15", "1002 80.35"), "stub", "INV-1001 120.15, INV-1002 80.35"),
        (paying("100.10", "1NV 1OO1 120.15", "CM-77 -20.05"), "stub", "INV-1001 120.15, CM-77 -20.05"),
        (paying("120.15", "INV-1001 120.15", memo="1002", **ACME), "stub", "INV-1001 120.15"),
        # The misread number is another customer's invoice.
        (paying("80.35", "INV-1004 80.35", **ACME), "stub", "INV-1002 80.35"),
        (paying("200.50", "INV-1001 120.15", "- 80.35"), "stub", "INV-1001 120.15, INV-1002 80.35"),
        (paying("200.50", "1001 126.15", "1002 80.35"), "stub", "INV-1001 120.15, INV-1002 80.35"),
        (paying("250.00", "IMV-1105 250.00", payer="Cole Rentals"), "stub", "INV-1105 250.00"),
        (paying("250.00", memo="Apt 1006, inv. #1105", payer="Cole Rentals"), "memo", "INV-1105 250.00"),
        (paying("200.50", memo="1001/1002"), "memo", "INV-1001 120.15, INV-1002 80.35"),
        (paying("200.50", memo="1001 and 1?82", **ACME), "memo", "INV-1001 120.15, INV-1002 80.35"),
        (paying("400.35", memo="March 2026", **ACME), "amount", "INV-1001 120.15, INV-1013 300.25, CM-77 -20.05"),
        (paying("55.55", "- 55.55", payer="Bolt Worls"), "amount", "INV-1004 55.55"),
    ],
)
def test_a_check_is_applied_by_its_stub_then_its_memo_then_its_amount(check, by, rows):
    (record,) = applied(check)
    assert (in_words(record.applied), record.applied_by, record.unapplied, record.flags) == (rows, by, "0.00", [])


@pytest.mark.parametrize(
    ("check", "offers"),
    [
        (paying("250.00", payer="Cole Rentals"), ["INV-1005 250.00", "INV-1105 250.00"]),
        # One invoice has the number, and another the amount.
        (paying("80.35", "INV-1001 80.35", **ACME), ["INV-1001 80.35", "INV-1002 80.35"]),
        (paying("80.35", memo="1013", **ACME), ["INV-1013 80.35", "INV-1002 80.35"]),
        # Neighbours owe the same, and nothing says who paid.
        (paying("250.00", "INV-1006 250.00"), ["INV-1006 250.00", "INV-1005 250.00"]),
        # It may be last month's bill, paid again.
        (paying("250.00", "INV-1906 250.00", payer="Dana Park"), ["INV-1006 250.00"]),
        (paying("55.55", memo="Invoice 2877", payer="Bolt Works"), ["INV-1004 55.55"]),
        (paying("20.00", memo="Unit 1004", payer="Ann Lee"), ["INV-1004 20.00"]),
        (paying("55.55"), ["INV-1004 55.55"]),
        (paying("150.00", memo="1001, 1002", **ACME), ["INV-1001 120.15, INV-1002 29.85"]),
        # The credit that it takes is not open, so the invoice would get more than was paid.
        (paying("110.15", "INV-1001 120.15", "DAMAGE -10.00"), ["INV-1001 120.15"]),
        (paying("7.00", **ACME), []),
    ],
)
def test_a_doubtful_answer_is_offered_and_not_applied(check, offers):
    (record,) = applied(check)
    assert (record.applied, record.unapplied, record.status) == ([], check.amount.value, "accepted")
    assert list(map(in_words, record.invoice_offers)) == offers and record.flags == ["unapplied"]


def test_short_over_and_twice_paid_invoices_show():
    checks = [
        paying("100.00", "INV-1001 120.15", "INV-1001 -20.15", **ACME),
        paying("120.15", memo="1001", serial="2", **ACME),
        paying("60.00", memo="1004", serial="3", payer="Bolt Works"),
        paying("55.55", serial="4", payer="Bolt Works"),
    ]
    told = [(in_words(each.applied), *(explained(flag, each) for flag in each.flags)) for each in applied(*checks)]
    assert told == [
        ("INV-1001 100.00", "Invoice INV-1001 is paid short: 100.00 of 120.15."),
        (
            "INV-1001 20.15",
            "100.00 fits no invoice.",
            "Invoice INV-1001 is paid twice: other checks have paid 100.00 of its 120.15.",
        ),
        ("INV-1004 55.55", "4.45 fits no invoice.", "Invoice INV-1004 is overpaid: 60.00 for 55.55."),
        ("", "55.55 fits no invoice.", "Invoice INV-1004 is paid twice: other checks have paid 55.55 of its 55.55."),
    ]


def test_what_one_check_has_paid_settles_the_next_and_a_copy_pays_nothing():
    first, rest = (
        paying("100.00", memo="1005", payer="Cole Rentals"),
        paying("150.00", serial="2", payer="Cole Rentals"),
    )
    _, copy, last = applied(first, first, rest)
    assert "duplicate" in copy.flags and (in_words(last.applied), last.flags) == ("INV-1005 150.00", [])


def test_an_invoice_tells_who_paid():
    check, payers = paying("300.25", memo="INV-1013"), PayerTable([("A7", "Acme Supply", "", "")])
    (alone,), (listed,) = applied(check), applied(check, payer_table=payers)
    assert (alone.payer_id, alone.payer_name, alone.payer_matched_by) == ("Acme Supply", "Acme Supply", "invoice")
    assert (listed.payer_id, listed.flags) == ("A7", [])


def test_a_payers_id_goes_before_a_namesake_and_other_money_is_not_applied():
    table = "invoice,amount,payer_id,customer,currency\n1,5.25,A1,Ann Lee,USD\n2,5.25,A2,Ann Lee,USD\n3,7.25,A2,,CAD"
    payers = PayerTable([("A2", "Ann Lee", "11000015", "12345")])
    first, second = applied(paying("5.25"), paying("7.25", serial="2"), table=table, payer_table=payers)
    assert (in_words(first.applied), second.applied, second.unapplied) == ("2 5.25", [], "7.25")


def test_the_keys_are_there_only_with_a_table():
    (without,), (within,) = collated(paying("1.00")), applied(paying("1.00"))
    assert not {"applied", "unapplied"} & without.model_dump().keys()
    assert within.model_dump(include={"applied", "unapplied"}) == {"applied": [], "unapplied": "1.00"}


EXPORTS = {
    "QuickBooks Online, Open Invoices": """Sample Holdings
Open Invoices
As of March 4

,Date,Transaction Type,Num,Terms,Due Date,Open Balance
Total Wine,,,,,,
,01/05/2026,Invoice,1001,Net 30,02/04/2026,"1,200.50"
,01/09/2026,Credit Memo,77,,01/09/2026,-20.00
,01/10/2026,Journal Entry,,,,9.00
   Roof,,,,,,
,01/07/2026,Invoice,1002,Net 30,02/06/2026,80.00
   Total for Roof,,,,,,$80.00
Total for Total Wine with sub-customers,,,,,,"$1,269.50"
Bolt,,,,,,
,01/08/2026,Invoice,1003,Net 30,02/07/2026,5.00
Total for Bolt,,,,,,$5.00
TOTAL,,,,,,"$1,274.50"

"Wednesday, March 4, 2026 09:12 AM GMT-08:00",,,,,,
""",
    "QuickBooks Desktop, Open Invoices": """,,Type,Date,Num,P. O. #,Terms,Due Date,Aging,Open Balance
Total Wine,,,,,,,,,
,Roof,,,,,,,,
,,Invoice,01/07/2026,1002,,Net 30,02/06/2026,26,80.00
,Total Roof,,,,,,,,80.00
,Total Wine - Other,,,,,,,,
,,Invoice,01/05/2026,1001,55,Net 30,02/04/2026,28,1200.50
,,Credit Memo,01/09/2026,77,,,,,-20.00
,Total Total Wine - Other,,,,,,,,1180.50
Total Total Wine,,,,,,,,,1260.50
Bolt,,,,,,,,,
,,Invoice,01/08/2026,1003,,,,,5.00
Total Bolt,,,,,,,,,5.00
TOTAL,,,,,,,,,1265.50
""",
    "QuickBooks Online, A/R Aging Detail": """,Date,Transaction Type,Num,Customer,Due Date,Amount,Open Balance
1 - 30 days past due,,,,,,,
,01/05/2026,Invoice,1001,Total Wine,02/04/2026,"2,000.00","1,200.50"
,01/07/2026,Invoice,1002,Total Wine:Roof,02/06/2026,80.00,80.00
Total for 1 - 30 days past due,,,,,,"$2,080.00","$1,280.50"
Current,,,,,,,
,01/09/2026,Credit Memo,77,Total Wine,,(20.00),(20.00)
,01/08/2026,Invoice,1003,Bolt,03/07/2026,5.00,5.00
,01/08/2026,Invoice,1004,Bolt,03/07/2026,6.00,
""",
    "Xero, the invoices' export": """ContactName,InvoiceNumber,Reference,InvoiceDate,Total,InvoiceAmountDue,LineAmount,Type,Status
Total Wine,1001,,1/5/2026,2000.0000,1200.5000,1500.0000,Sales invoice,Awaiting Payment
Total Wine,1001,,1/5/2026,2000.0000,1200.5000,500.0000,Sales invoice,Awaiting Payment
Total Wine:Roof,1002,,1/7/2026,80.0000,80.0000,80.0000,Sales invoice,Awaiting Payment
Total Wine,77,,1/9/2026,20.0000,20.0000,20.0000,Sales credit note,Awaiting Payment
Bolt,1003,,1/8/2026,5.0000,5.0000,5.0000,Sales invoice,Awaiting Payment
Bolt,1004,,1/8/2026,6.0000,0.0000,6.0000,Sales invoice,Paid
Bolt,1005,,1/8/2026,7.0000,7.0000,7.0000,Sales invoice,Draft
""",
    "Xero, Aged Receivables Detail": """Aged Receivables Detail
Invoice Date,Due Date,Invoice Number,Invoice Reference,< 1 Month,Older,Total
Total Wine,,,,,,
5 Jan 2026,4 Feb 2026,1001,,"1,200.50",-,"1,200.50"
9 Jan 2026,,77,,(20.00),-,(20.00)
Total Total Wine,,,,"1,180.50",-,"1,180.50"
Total Wine:Roof,,,,,,
7 Jan 2026,6 Feb 2026,1002,,80.00,-,80.00
Total Total Wine:Roof,,,,80.00,-,80.00
Bolt,,,,,,
8 Jan 2026,7 Feb 2026,1003,,5.00,-,5.00
Total Bolt,,,,5.00,-,5.00
Total,,,,"1,265.50",-,"1,265.50"
Percentage of total,,,,100.00%,-,100.00%
""",
    "typed": 'Invoice #;Customer;Amount ($)\n="1001";Total Wine;1.200,50\n1002.0;Total Wine:Roof;80\n77;Total Wine;20 CR\n1003;Bolt;$5\nTotal;;1265,50',
}


@pytest.mark.parametrize("name", EXPORTS)
def test_a_table_is_read_as_programs_export_it(name):
    assert sorted(
        (number, int(cents), customer) for number, cents, _, customer, *_ in table_of(EXPORTS[name]).rows
    ) == [
        ("1001", 120050, "Total Wine"),
        ("1002", 8000, "Total Wine:Roof"),
        ("1003", 500, "Bolt"),
        ("77", -2000, "Total Wine"),
    ]


def test_a_row_without_a_number_is_passed_over_aloud():
    warnings = []
    table_of(EXPORTS["QuickBooks Online, Open Invoices"], warnings.append)
    assert "no invoice number are passed over: 1, from row 9" in warnings[-1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("invoice,customer\n1,Ann", "lacks a column named amount"),
        ("invoice,amount\n1,5\nINV-2,", "row 3: '' is not clearly an amount"),
        ("invoice,amount\n1,1.234", "row 2: '1.234' is not clearly an amount"),
        ("invoice,amount\n1,5-6", "row 2: '5-6' is not clearly an amount"),
        ("invoice,amount\n1,1,234.50", "row 2: it has more cells"),
        ("invoice,amount\n1.2E+11,5", "row 2: a spreadsheet has rounded"),
        ("invoice,amount\n1,5\n1,6", "row 3: invoice 1 is in row 2 too"),
        ("num,amount,balance\n1,5,5\n2,6,11", "row 3: its balance is above its amount"),
    ],
)
def test_what_is_not_clear_is_refused_with_its_row(text, cause):
    with pytest.raises(CheckReaderError, match=cause):
        table_of(text)
