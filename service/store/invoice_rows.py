"""The invoices that a person keys for a check, and what the desk shows of them."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from checkreader.app.decision.messages import explained
from checkreader.app.matching.applying import fault_of
from checkreader.app.matching.invoices import amount_of, cents_of, parse_cents
from checkreader.app.matching.names import parse_name, resemble
from checkreader.app.matching.remitting import Payment
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.fields import Values
from checkreader.app.schema.flags import PAYMENT_FLAGS
from checkreader.app.schema.records import InvoiceRow, PaidInvoice, Record
from checkreader.service.store.items import Item
from checkreader.service.store.ledger import assessed_with, payment_with
from checkreader.service.store.questions import Question

MOST_ROWS = 1000
_MOST_SUGGESTED = 50
_MOST_CENTS = 10**14
_FAULTS = {"short_paid": "short", "overpaid": "overpaid", "paid_twice": "paid twice"}


class ShownRow(BaseModel):
    invoice: str
    amount: str
    note: str = Field(description="Its customer, and what is open")
    fault: str | None = Field(default=None, description="The flag that it raises")


class Application(BaseModel):
    rows: list[ShownRow]
    summary: str
    is_whole: bool = Field(description="No money is left")
    offers: list[list[InvoiceRow]] = Field(description="The answers that fit, of which none is sure")
    open: list[ShownRow] = Field(description="The payer's open invoices")


def parsed_rows(connection: Connection, item: Item, values: Values, typed: Sequence[InvoiceRow]) -> list[InvoiceRow]:
    """Returns the rows as the table spells them. A blank amount is what is open, or left. Raises UsageError."""
    if not (payment := payment_with(connection, item.id, values)):
        raise UsageError("The item was matched with no invoices. Load them in Setup, and match its batch again.")
    known = {row.invoice for row in item.final.applied or ()}
    given = [_parsed_row(row, payment, known) for row in typed if f"{row.invoice or ''}{row.amount}".strip()]
    if len({(number, (cents or balance) < 0) for number, cents, balance in given}) < len(given):
        raise UsageError("An invoice has two rows. Give it one.")
    whole = cents_of(values.get("amount"))
    left = whole - sum(min(balance, 0) if cents is None else cents for _, cents, balance in given)
    rows = []
    for number, cents, balance in given:
        if cents is None:
            cents = balance if balance < 0 else max(min(balance, left), 0)
            left -= max(cents, 0)
        if not cents:
            raise UsageError(f"Nothing is left for invoice {number}. Give its amount, or empty its row.")
        rows.append(InvoiceRow(invoice=number, amount=amount_of(cents)))
    if not 0 <= left <= whole:
        raise UsageError(f"The invoices add up to {amount_of(whole - left)}, and the check is for {amount_of(whole)}.")
    return rows


def application_of(connection: Connection, item: Item, values: Values, final: Record) -> Application | None:
    if not (payment := payment_with(connection, item.id, values)):
        return None
    unpaid = ((each, balance) for each in payment.own if (balance := payment.balance(each)))
    by = {"stub": "by the stub", "memo": "by the memo", "amount": "by the amount", "reviewer": "by hand"}
    is_whole = not cents_of(final.unapplied)
    return Application(
        rows=[
            ShownRow(invoice=each.invoice, amount=each.applied, note=_note(each), fault=fault_of(each))
            for each in final.invoices
        ],
        summary=f"Applied {by[final.applied_by]}"
        if is_whole and final.applied_by
        else f"{final.unapplied} is unapplied",
        is_whole=is_whole,
        offers=(final if final.applied_by != "reviewer" else assessed_with(connection, item.id, values)).invoice_offers,
        open=[
            ShownRow(invoice=each.number, amount=amount_of(balance), note=each.date)
            for each, balance in islice(unpaid, _MOST_SUGGESTED)
        ],
    )


def questions_about_rows(final: Record, as_read: Record) -> Iterator[Question]:
    """A mistyped number is often another's invoice, and seldom has the right amount."""
    payers = (
        as_read.fields.payer and as_read.fields.payer.value,
        final.payer_matched_by != "invoice" and final.payer_name,
    )
    names = [parse_name(name) for name in payers if name]
    for each in final.invoices:
        customer = parse_name((each.customer or "").partition(":")[0])
        is_same_id = final.payer_matched_by != "invoice" and each.payer_id and each.payer_id == final.payer_id
        if names and each.customer and not (is_same_id or any(resemble(name, customer) for name in names)):
            yield Question(
                text=f"Invoice {each.invoice} is of {each.customer}. Does this check pay it?", field="applied"
            )
    if faults := [explained(flag, final) for flag in PAYMENT_FLAGS if flag in final.flags]:
        yield Question(text=" ".join(faults), field="applied")


def _parsed_row(row: InvoiceRow, payment: Payment, known: set[str | None]) -> tuple[str, int | None, int]:
    """Returns the invoice's number, the cents if there are any, and what is open."""
    number = " ".join((row.invoice or "").split())
    try:
        cents = parse_cents(row.amount) if row.amount.strip() else None
    except ValueError as error:
        raise UsageError(f"Invoice {number}: {error}.") from error
    if abs(cents or 0) >= _MOST_CENTS:
        raise UsageError(f"The amount for invoice {number} is too large for a check.")
    if not (found := payment.keyed(number, cents)) and number in known:
        return number, cents, 0
    if len(found) != 1:
        several = f"Several invoices have the number {number}. Give its prefix or its amount, or say who paid."
        raise UsageError(several if found else f"No open invoice has the number {number!r}.")
    if cents and (cents < 0) != (found[0].cents < 0):
        raise UsageError(f"{found[0].number}: the amount of a credit is negative, and that of an invoice is not.")
    return found[0].number, cents, payment.balance(found[0])


def _note(invoice: PaidInvoice) -> str:
    before = f"{invoice.paid_before} paid before" if cents_of(invoice.paid_before) else ""
    parts = invoice.customer or invoice.payer_id, f"{invoice.open} open", before, _FAULTS.get(fault_of(invoice) or "")
    return " · ".join(filter(None, parts))
