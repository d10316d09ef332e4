"""The files of applied payments, read back with code that shares nothing with their writers."""

import csv
import struct

import pytest
from made_deposits import BANK, paying
from made_records import collated

from checkreader import CheckReaderError, export
from checkreader.app.matching.invoices import InvoiceTable
from checkreader.app.matching.tables import Tables
from checkreader.app.schema.records import CashLetterItem

OPEN = [("INV-1", "12015", "", "Acme:Roof", ""), ("INV-2", "8035", "", "Acme", ""), ("CM-7", "-2005", "", "Acme", "")]
OPEN += [("=3+3", "5555", "", "Müller, Inc", ""), ("A" * 16 + "9", "925", "", "Long", "")]
# The widths of each record's fields, after its type.
WIDTHS = {
    "1": "2s10s10s6s4s47s", "2": "20s10s3s3s4s1s38s", "5": "3s3s7s6s20s40s", "6": "3s3s10s9s10s9s35s",
    "4": "3s3s1s2s1s16s10s10s33s", "7": "3s3s7s6s3s10s47s", "8": "3s3s7s6s4s10s1s45s", "9": "6s73s",
}  # fmt: skip


def applied(*checks):
    return collated(*checks, tables=Tables(invoices=InvoiceTable(OPEN)))


@pytest.fixture
def records():
    return applied(
        paying("180.45", "INV-1 120.15", "INV-2 80.35", "CM-7 -20.05", account="123456789012"),
        paying("60.00", "=3+3 60.00", serial="0102", payer="Muller Inc"),
        paying("7.00", serial="0103", payer="Bob Ray", sure=0.5),
    )


def written(records, path, style):
    settings = {"bank": BANK, "books": {"deposit_account": "Main", "lockbox": "4711"}}
    export(records, path, format=style, business_date="2026-03-04", settings=settings)
    return path


def table_in(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def lockbox_in(path):
    lines = path.read_bytes().split(b"\r\n")[:-1]
    fields = ((line[:1], *struct.unpack(WIDTHS[chr(line[0])], line[1:])) for line in lines)
    return [" ".join(each.decode("ascii").strip() for each in line).strip() for line in fields]


def test_the_payments_have_a_row_for_each_invoice_and_add_up_to_the_deposit(records, tmp_path):
    rows = table_in(written(records, tmp_path / "a.csv", "payments"))
    names = "PaymentRefNumber", "Customer", "InvoiceApplyTo", "LineAmount", "PrivateNote"
    assert [tuple(map(row.get, names)) for row in rows] == [
        ("0101", "Acme:Roof", "INV-1", "100.10", "Credits to apply: CM-7 -20.05"),
        ("0101", "Acme", "INV-2", "80.35", "Credits to apply: CM-7 -20.05"),
        ("0102", "Müller, Inc", "'=3+3", "55.55", ""),
        ("0102", "Müller, Inc", "", "4.45", "Unapplied"),
        ("0103", "", "", "7.00", "Unapplied - Bob Ray"),
    ]
    assert {(row["TxnDate"], row["DepositToAccount"]) for row in rows} == {("03/04/2026", "Main")}
    assert len({row["RefNumber"] for row in rows}) == 5


def test_the_statement_has_a_line_for_each_check_and_each_return(records, tmp_path):
    line = dict.fromkeys(("sequence", "routing", "on_us", "auxiliary_on_us"), "")
    (back := paying("9.00", serial="9", payer="Cy Dorn")).source.x9 = CashLetterItem(
        kind="return", amount="9.00", business_date=None, **line
    )
    rows = table_in(written([*records, back], tmp_path / "a.csv", "xero"))
    assert list(rows[0]) == ["Date", "Amount", "Payee", "Description", "Reference", "Cheque Number"]
    assert [list(row.values()) for row in rows] == [
        ["2026/03/04", "180.45", "Acme", "INV-1 120.15, INV-2 80.35, CM-7 -20.05", "INV-1 INV-2 CM-7", "0101"],
        ["2026/03/04", "60.00", "Müller, Inc", "'=3+3 55.55 - Unapplied 4.45", "'=3+3", "0102"],
        ["2026/03/04", "7.00", "", "Unapplied 7.00 - Bob Ray", "", "0103"],
        ["2026/03/04", "-9.00", "Cy Dorn", "Returned check", "", "9"],
    ]


def test_the_lockbox_file_has_each_check_with_its_invoices_and_the_totals(records, tmp_path):
    first, *rest = lockbox_in(written(records, tmp_path / "a.bai", None))
    assert first.startswith("1 00 0011000015 0123456780 ")
    assert rest == [
        "2 00110000150123456780 0000000000 400 080 0080 1",
        "5 001 000 0004711 260304 00110000150123456780",
        "6 001 001 0000018045 011000015 3456789012 000000101",
        "4 001 001 6 01 0 INV-1 0000010010 0000002005",
        "4 001 001 6 02 9 INV-2 0000008035 0000000000",
        "6 001 002 0000006000 011000015 0000012345 000000102",
        "4 001 002 6 01 9 =3+3 0000005555 0000000000",
        "6 001 003 0000000700 011000015 0000012345 000000103",
        "7 001 000 0004711 260304 003 0000024745",
        "8 001 000 0004711 260304 0003 0000024745 9",
        "9 000012",
    ]


def test_many_checks_make_several_lockbox_batches_and_no_statement(records, tmp_path):
    totals = [line for line in lockbox_in(written(records[2:] * 1001, tmp_path / "a.bai", "bai")) if line[0] in "78"]
    assert [line.split()[5:7] for line in totals] == [
        ["999", "0000699300"],
        ["002", "0000001400"],
        ["1001", "0000700700"],
    ]
    with pytest.raises(CheckReaderError, match="Xero takes 1,000 lines"):
        written(records[2:] * 1001, tmp_path / "a.csv", "xero")


@pytest.mark.parametrize(
    ("style", "check", "cause"),
    [
        *((style, paying("5.00", reasons=["low_confidence"]), "undecided") for style in ("payments", "xero", "bai")),
        ("bai", paying("9.25", "A" * 16 + "9 9.25"), "room for 16"),
        ("bai", paying("100000000.00"), "under 100 million"),
        ("qbo", paying("5.00"), "no format 'qbo'"),
    ],
)
def test_no_file_is_written_of_what_it_cannot_hold(tmp_path, style, check, cause):
    with pytest.raises(CheckReaderError, match=cause):
        written(applied(check), tmp_path / "a.csv", style)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_scan_is_applied_from_the_command_line_and_the_library(run, check, reader, workers_here, tmp_path):
    (read,) = reader.read(check[0])
    rows = [("invoice", "amount", "customer"), ("A-1", read.amount.value, read.fields.payer.value)]
    with (tmp_path / "open.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    (tmp_path / "office.toml").write_text('invoices = "open.csv"')
    assert reader.read(check[0], invoices=tmp_path / "open.csv")[0].applied[0].invoice == "A-1"
    store = "--database", tmp_path / "store.sqlite"
    queued = run("read", check[0], "--settings", tmp_path / "office.toml", "--queue", "--review-share", "0", *store)
    assert "Pays A-1." in queued.stdout
    assert run("export", "--format", "payments", "-o", tmp_path / "a.csv", *store).exit_code == 0
    assert [(row["InvoiceApplyTo"], row["LineAmount"]) for row in table_in(tmp_path / "a.csv")] == [rows[1][:2]]
