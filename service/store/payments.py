"""What stored checks have paid on each invoice."""

from collections import Counter
from collections.abc import Mapping

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, or_, select

from checkreader.service.store.tables import batches, invoice_payments, item_states, readings, sent_checks

_RETURNS = item_states.alias()
_IS_RETURNED = exists().where(_RETURNS.c.return_of == readings.c.id, _RETURNS.c.state != "rejected")
_IS_FINAL = or_(batches.c.closed_at.is_not(None), exists().where(sent_checks.c.item_id == readings.c.id))
_OF_ITEMS = invoice_payments.join(readings).join(batches)
_PAYMENTS = select(*invoice_payments.c["invoice", "cents"]).select_from(_OF_ITEMS).where(~_IS_RETURNED)


class PaidBefore:
    """Tells what the checks before one have paid, and notes which accounts it was asked about."""

    def __init__(self, connection: Connection, number: int = 2**31 - 1) -> None:
        self._connection, self._number = connection, number
        self.accounts: set[str] = set()

    def __call__(self, account: str) -> Counter[str]:
        """A check that was sent, or is in a closed batch, always comes first."""
        self.accounts.add(account)
        comes_first = readings.c.number != self._number, or_(readings.c.number < self._number, _IS_FINAL)
        paid: Counter[str] = Counter()
        for row in self._connection.execute(_PAYMENTS.where(invoice_payments.c.account == account, *comes_first)):
            paid[row.invoice] += row.cents
        return paid


def keep_payments(
    connection: Connection, number: int, paid: Mapping[str, Mapping[str, int]], asked: set[str]
) -> dict[int, str]:
    """Stores what an item pays. If that has changed, it returns the later items that it bears on."""
    its = invoice_payments.c.number == number
    before = {
        tuple(row) for row in connection.execute(select(*invoice_payments.c["account", "invoice", "cents"]).where(its))
    }
    rows = {(account, key, cents) for account, each in paid.items() for key, cents in each.items() if cents}
    rows |= {(account, "", 0) for account in asked}
    if rows == before:
        return {}
    connection.execute(delete(invoice_payments).where(its))
    if rows:
        names = "number", "account", "invoice", "cents"
        connection.execute(insert(invoice_payments), [dict(zip(names, (number, *row), strict=True)) for row in rows])
    changed = {account for account, _, cents in rows ^ before if cents}
    return _asking(connection, invoice_payments.c.account.in_(changed), readings.c.number > number) if changed else {}


def paying_alike(connection: Connection, chosen: ColumnElement[bool]) -> dict[int, str]:
    """Returns the items that the payments of the chosen readings bear on."""
    theirs = invoice_payments.alias()
    accounts = select(theirs.c.account).where(
        theirs.c.number.in_(select(readings.c.number).where(chosen).correlate(None))
    )
    return _asking(connection, invoice_payments.c.account.in_(accounts))


def _asking(connection: Connection, *conditions: ColumnElement[bool]) -> dict[int, str]:
    """Returns the ids of the items that may still change, by their numbers."""
    query = select(*readings.c["number", "id"]).select_from(_OF_ITEMS).where(*conditions, ~_IS_FINAL)
    return {row.number: row.id for row in connection.execute(query)}
