"""The payers that reviewers may choose, and those that they chose for an account. A choice outlasts its batch."""

from itertools import takewhile

from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, func, insert, or_, select

from checkreader.app.matching.accounts import accounts_of
from checkreader.app.matching.payers import MOST_NAMES, NO_HISTORY, AccountHistory, Choice, PayerTable
from checkreader.app.matching.tables import NO_TABLES
from checkreader.app.schema.errors import CheckReaderError, UsageError
from checkreader.app.schema.records import Payer, Record
from checkreader.service.store.audit import note
from checkreader.service.store.events import decision_in_force
from checkreader.service.store.items import Item, not_found
from checkreader.service.store.tables import item_states, payer_choices, readings
from checkreader.service.store.user_tables import or_standing, set_standing, standing_tables, tables_of

_MOST_CHOICES = 200  # of one account, as a bill-paying service's may have


def history_of(connection: Connection, record: Record) -> AccountHistory:
    """Returns the names that the check's account has brought, and the choices back to one that took its payer away."""
    if not (accounts := list(map(str, accounts_of(record)))):
        return NO_HISTORY
    its = item_states.c.account == accounts[0], item_states.c.name_read.is_not(None), item_states.c.state != "rejected"
    names = connection.scalars(select(item_states.c.name_read).distinct().where(*its).limit(MOST_NAMES)).all()
    query = select(payer_choices).where(payer_choices.c.account.in_(accounts))
    rows = connection.execute(query.order_by(payer_choices.c.made_at.desc()).limit(_MOST_CHOICES)).all()
    chosen = takewhile(lambda row: row.payer_id, rows)
    choices = [Choice(Payer(id=row.payer_id, name=row.payer_name), row.name_read) for row in chosen]
    return AccountHistory(choices, names)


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


def payer_typed(connection: Connection, item: Item, text: str) -> Payer:
    """Returns the payer with this id, or the only one with this very name. Raises UsageError if a table has neither.

    With no table, the text is the id, and also the name unless it has digits.
    """
    if text == item.final.payer_id:
        return Payer(id=text, name=item.final.payer_name)
    tables = tables_for(connection, item.id)
    found = [*(table.payer(text) for table in tables), *(each for each in item.record.payer_offers if each.id == text)]
    found += [table.payer(ids[0]) for table in tables if len(ids := table.named(text)) == 1]
    if payer := next(filter(None, found), None):
        return payer
    if tables:
        raise UsageError(
            f"The payer table has no id {text!r}, and no one payer of that name. Choose one, or add this one."
        )
    return Payer(id=text, name=None if any(map(str.isdecimal, text)) else text)


def add_payer(connection: Connection, name: str, payer_id: str | None, who: str) -> Payer:
    """Adds a row to the standing table. Without an id, the name serves as one."""
    table, payer = or_standing(connection, NO_TABLES).payer_table, Payer(id=payer_id or name, name=name)
    if table and (known := table.payer(payer.id)):
        if known.name != name:
            raise CheckReaderError("conflict", f"{known.name or 'Another payer'} has the id {payer.id}.")
        return known
    title = standing_tables(connection)[PayerTable.option].name if table else "Added at the desk"
    set_standing(
        connection, PayerTable.option, PayerTable([*(table.rows if table else ()), (payer.id, name, "", "")], title)
    )
    note(connection, who, "added_payer", payer.id)
    return payer


class Remembered(BaseModel):
    account: str = Field(description="Its last four digits")
    name_read: str | None
    payer_id: str
    payer_name: str | None


def remembered_choices(connection: Connection, text: str, offset: int, limit: int) -> list[Remembered]:
    """Returns those whose payer or name has this text, the latest first."""
    names = payer_choices.c["account", "name_read", "payer_id", "payer_name"]
    has_text = or_(*(column.icontains(text, autoescape=True) for column in list(names)[1:]))
    query = select(*names).where(payer_choices.c.payer_id.is_not(None), has_text).group_by(*names)
    rows = connection.execute(query.order_by(func.max(payer_choices.c.made_at).desc()).offset(offset).limit(limit))
    return [Remembered(**row._asdict() | {"account": row.account[-4:]}) for row in rows]
