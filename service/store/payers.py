"""The payers that reviewers may choose, and those that they chose for an account. A choice outlasts its batch."""

from itertools import takewhile

from sqlalchemy import Connection, delete, insert, select

from checkreader.app.matching.accounts import accounts_of
from checkreader.app.matching.payers import Choice, PayerTable
from checkreader.app.matching.tables import NO_TABLES
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.records import Payer, Record
from checkreader.service.store.events import decision_in_force
from checkreader.service.store.items import Item, not_found
from checkreader.service.store.tables import payer_choices, readings
from checkreader.service.store.user_tables import or_standing, tables_of

_MOST_CHOICES = 200  # of one account, as a bill-paying service's may have


def choices_for(connection: Connection, record: Record) -> list[Choice]:
    """Returns the latest first, back to one that took the payer away."""
    if not (accounts := list(map(str, accounts_of(record)))):
        return []
    query = select(payer_choices).where(payer_choices.c.account.in_(accounts))
    rows = connection.execute(query.order_by(payer_choices.c.made_at.desc()).limit(_MOST_CHOICES)).all()
    chosen = takewhile(lambda row: row.payer_id, rows)
    return [Choice(Payer(id=row.payer_id, name=row.payer_name), row.name_read) for row in chosen]


def remember(connection: Connection, item: Item) -> None:
    """Keeps the choice in the item's standing decision, and no earlier one of it."""
    connection.execute(delete(payer_choices).where(payer_choices.c.item_id == item.id))
    decision, final, name = decision_in_force(item.history), item.final, item.record.fields.payer
    is_chosen = decision and decision.action == "confirmed" and "payer_id" in decision.corrections
    if decision and is_chosen and (final.payer_id or item.record.payer_id):
        facts = {"payer_id": final.payer_id, "payer_name": final.payer_name, "name_read": name and name.value}
        for account in accounts_of(final):
            its = {"account": str(account), "item_id": item.id, "made_at": decision.made_at.timestamp()}
            connection.execute(insert(payer_choices), facts | its)


def forget(connection: Connection, payer_id: str | None) -> None:
    connection.execute(delete(payer_choices).where(*[payer_choices.c.payer_id == payer_id] * (payer_id is not None)))


def tables_for(connection: Connection, item_id: str | None) -> list[PayerTable]:
    """Returns the item's own payer table, and the standing one, which may have gained a payer since."""
    upload_id = item_id and connection.scalar(select(readings.c.upload_id).where(readings.c.id == item_id))
    if item_id and not upload_id:
        raise not_found("item")
    own, standing = tables_of(connection, upload_id) if upload_id else NO_TABLES, or_standing(connection, NO_TABLES)
    return list(dict.fromkeys(filter(None, [own.payer_table, standing.payer_table])))


def name_of(connection: Connection, item: Item, payer_id: str) -> str | None:
    """Returns the payer's name in the table. Raises UsageError if there is a table, and it lacks the id."""
    if payer_id == item.final.payer_id:
        return item.final.payer_name
    tables = tables_for(connection, item.id)
    found = (
        *(table.payer(payer_id) for table in tables),
        *(each for each in item.record.payer_offers if each.id == payer_id),
    )
    if not (payer := next(filter(None, found), None)) and tables:
        raise UsageError(f"The payer table has no id {payer_id!r}. Choose a payer from it, or add this one to it.")
    return payer.name if payer else None
