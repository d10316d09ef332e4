"""A check's money, entered against its invoices."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from checkreader.app.matching.invoices import Invoice, InvoiceTable, amount_of, cents_of
from checkreader.app.matching.payers import PayerTable
from checkreader.app.matching.remitting import MOST_OFFERS, Answer, Paid, Payment, Shares
from checkreader.app.schema.records import InvoiceRow, PaidInvoice, Record, is_whole_check

NOT_APPLIED = {name: Record.model_fields[name].default for name in (
    "applied", "unapplied", "applied_by", "invoices", "invoice_offers",
)}  # fmt: skip


class OtherPayments(NamedTuple):
    """What the checks that come before this one have paid."""

    paid: Paid = lambda _: {}
    kept: Record | None = None  # how this one stood when it was sent or its batch was closed


NO_PAYMENTS = OtherPayments()


def apply_payment(
    record: Record, table: InvoiceTable | None, keyed: Sequence[InvoiceRow] | None, others: OtherPayments
) -> None:
    """Enters what the check pays in its record. `keyed` are a person's rows, which stand as they are."""
    if others.kept:
        for name in (*NOT_APPLIED, "payer_id", "payer_name", "payer_matched_by"):
            setattr(record, name, getattr(others.kept, name))
    elif table and is_payment(record):
        if record.payer_matched_by == "invoice":  # it must not bear itself out
            record.payer_id = record.payer_name = record.payer_matched_by = None
        payment = Payment(record, table, others.paid)
        if keyed is not None:
            _enter(record, payment, Answer(_shares_of(keyed, payment), "reviewer"))
        else:
            _enter(record, payment, payment.answer() if cents_of(record.amount.value) else Answer())


def tell_payer(record: Record, payers: PayerTable | None) -> None:
    """Enters the customer of the check's invoices as its payer, unless it has one."""
    owners = {(each.payer_id, (each.customer or "").partition(":")[0]) for each in record.invoices}
    if not record.payer_id and len(owners) == 1 and any(owner := owners.pop()):
        payer_id, name = owner
        listed = payers.named(name) if payers and not payer_id else []
        record.payer_id = payer_id or (listed[0] if len(listed) == 1 else name)
        record.payer_name, record.payer_matched_by = name or None, "invoice"


def is_payment(record: Record) -> bool:
    return is_whole_check(record) and not (record.source.x9 and record.source.x9.kind != "check")


def payments_of(record: Record) -> dict[str, Counter[str]]:
    """Returns the cents that the check pays, by account and by the invoice's key."""
    paid: dict[str, Counter[str]] = defaultdict(Counter)
    for each in record.invoices:
        invoice = Invoice(each.invoice, cents_of(each.open), each.payer_id or "", each.customer or "", each.date or "")
        paid[invoice.account][invoice.key] += cents_of(each.applied)
    return paid


def fault_of(invoice: PaidInvoice) -> str | None:
    """Returns the flag that the check's payment of this invoice calls for."""
    meant, left = abs(cents_of(invoice.meant)), abs(cents_of(invoice.open)) - abs(cents_of(invoice.paid_before))
    if meant > left:
        return "paid_twice" if cents_of(invoice.paid_before) else "overpaid"
    return "short_paid" if meant < left and cents_of(invoice.open) > 0 else None


def _shares_of(rows: Sequence[InvoiceRow], payment: Payment) -> Shares:
    """A newer table may lack an invoice that a person has keyed."""
    shares: Counter[Invoice] = Counter()
    for row in rows:
        number, cents = row.invoice or "", cents_of(row.amount)
        shares[next(iter(payment.keyed(number, cents)), Invoice(number, cents, "", "", ""))] += cents
    return shares


def _enter(record: Record, payment: Payment, answer: Answer) -> None:
    cents, applied, offers = cents_of(record.amount.value), answer.shares, answer.offers
    if answer.by != "reviewer":
        applied = {each: _up_to(meant, payment.balance(each), each) for each, meant in answer.shares.items()}
        is_other_money = any(each.currency not in ("", record.currency or each.currency) for each in applied)
        if is_other_money or not 0 <= sum(applied.values()) <= cents:  # as when a credit is taken that is not open
            applied, offers = {}, offers or [answer.shares]
    record.applied, record.unapplied = _rows_of(applied), amount_of(cents - sum(applied.values()))
    record.applied_by = answer.by if record.applied or answer.by == "reviewer" else None
    record.invoice_offers = [_rows_of(each) for each in offers[:MOST_OFFERS] if each]
    record.invoices = [
        PaidInvoice(
            invoice=each.number,
            open=amount_of(each.cents),
            paid_before=amount_of(each.cents - payment.balance(each)),
            meant=amount_of(meant),
            applied=amount_of(applied.get(each, 0)),
            **{name: getattr(each, name) or None for name in ("payer_id", "customer", "date")},
        )
        for each, meant in answer.shares.items()
    ]


def _up_to(meant: int, balance: int, invoice: Invoice) -> int:
    return max(min(meant, balance), 0) if invoice.cents > 0 else min(max(meant, balance), 0)


def _rows_of(shares: Shares) -> list[InvoiceRow]:
    return [InvoiceRow(invoice=each.number, amount=amount_of(cents)) for each, cents in shares.items() if cents]
