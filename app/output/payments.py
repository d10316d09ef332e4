"""Applied payments as tables: one for the importers of QuickBooks Online, and a bank statement for Xero."""

from collections.abc import Iterator
from decimal import Decimal
from typing import BinaryIO, NamedTuple

from checkreader.app.inputs.settings import Settings
from checkreader.app.output.deposit import Deposit, Entry
from checkreader.app.output.rows import csv_line
from checkreader.app.schema.errors import UnfitError

_PAYMENT_COLUMNS = (
    "RefNumber", "TxnDate", "PaymentRefNumber", "Customer", "PaymentMethod", "DepositToAccount", "InvoiceApplyTo",
    "LineAmount", "PrivateNote",
)  # fmt: skip
_XERO_COLUMNS = ("Date", "Amount", "Payee", "Description", "Reference", "Cheque Number")
_MOST_XERO_LINES, _LONGEST_REFERENCE = 1000, 255


class CashRow(NamedTuple):
    invoice: str
    customer: str
    cash: Decimal
    credit: Decimal  # what credits pay of it besides


def cash_rows(entry: Entry) -> list[CashRow]:
    """Returns the invoices that the check pays. No importer takes a negative row, so credits come off the first."""
    applied = [(row.invoice or "", Decimal(row.amount)) for row in entry.record.applied or ()]
    customers = {each.invoice: each.customer for each in entry.record.invoices}
    credits, rows = sum((-amount for _, amount in applied if amount < 0), Decimal(0)), []
    for invoice, amount in (row for row in applied if row[1] > 0):
        credits -= (credit := min(credits, amount))
        rows.append(CashRow(invoice, customers.get(invoice) or entry.payer, amount - credit, credit))
    return rows


def write_payments(file: BinaryIO, deposit: Deposit, settings: Settings) -> None:
    """Writes a row for each invoice, and one with no invoice for what is left of a check."""
    _write(file, _PAYMENT_COLUMNS)
    rows = ((entry, *row) for entry in deposit.counted() for row in _payment_rows(entry))
    for number, (entry, customer, invoice, amount, remark) in enumerate(rows, 1):
        payment = f"{deposit.id[:8]}-{number}", f"{deposit.date:%m/%d/%Y}", entry.text_of("check_number"), customer
        note = _joined(remark, "" if customer else entry.text_of("payer"), entry.note, deposit.written_before)
        _write(file, (*payment, "Check", settings.books.deposit_account, invoice, amount, note))


def write_xero(file: BinaryIO, deposit: Deposit, _: Settings) -> None:
    """Writes a line for each check, and a negative one for each return. Raises UnfitError for too many."""
    lines = [*((entry, 1) for entry in deposit.counted()), *((entry, -1) for entry in deposit.returns())]
    if len(lines) > _MOST_XERO_LINES:
        raise UnfitError([f"Xero takes {_MOST_XERO_LINES:,} lines in a file. Read these checks as smaller batches."])
    _write(file, _XERO_COLUMNS)
    for entry, sign in lines:
        rows = entry.record.applied or ()
        paid = ", ".join(f"{row.invoice} {row.amount}" for row in rows)
        left = f"Unapplied {left}" if Decimal(left := entry.record.unapplied or "0") else ""
        about = _joined(entry.why_returned * (sign < 0), paid, left, "" if entry.payer else entry.text_of("payer"))
        reference = " ".join(row.invoice or "" for row in rows)[:_LONGEST_REFERENCE]
        texts = entry.payer, _joined(about, entry.note, deposit.written_before), reference
        _write(file, (f"{deposit.date:%Y/%m/%d}", sign * entry.amount, *texts, entry.text_of("check_number")))


def _payment_rows(entry: Entry) -> Iterator[tuple[str, str, Decimal, str]]:
    rows = cash_rows(entry)
    credits = ", ".join(f"{row.invoice} {row.amount}" for row in entry.record.applied or () if Decimal(row.amount) < 0)
    for row in (row for row in rows if row.cash):
        yield row.customer, row.invoice, row.cash, credits and f"Credits to apply: {credits}"
    if left := entry.amount - sum(row.cash for row in rows):
        yield rows[0].customer if rows else entry.payer, "", left, "Unapplied"


def _joined(*texts: str | None) -> str:
    return " - ".join(filter(None, texts))


def _write(file: BinaryIO, cells: tuple[object, ...]) -> None:
    file.write(csv_line(cells).encode())
