"""The tables of payers, issued checks and invoices. An upload is matched with its own, or else the standing ones."""

import json
import threading
import time
from collections import OrderedDict
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy import Connection, delete, insert, select, update

from checkreader.app.inputs.typed import printable
from checkreader.app.matching.invoices import InvoiceTable
from checkreader.app.matching.issued import IssuedList
from checkreader.app.matching.payers import PayerTable
from checkreader.app.matching.tables import Tables
from checkreader.app.matching.user_table import UserTable
from checkreader.service.store.tables import uploads, user_tables

Table = TypeVar("Table", bound=UserTable)
LEFT_OFF = ""  # in place of the id of a table that an upload is never to be matched with
_MOST_IN_MEMORY = 9
_IDS = [uploads.c[f"{option}_id"] for option in Tables._fields]
_IS_STANDING = user_tables.c.standing_since.is_not(None)
# By the hash of their rows, so they hold for any store. Indexing a long one takes seconds.
_IN_MEMORY: OrderedDict[str, UserTable] = OrderedDict()
_ONE_AT_A_TIME = threading.Lock()


class StandingTable(BaseModel):
    name: str
    rows: int
    standing_since: datetime


def keep(connection: Connection, table: UserTable) -> str:
    """Stores the table unless it is there, and returns its id."""
    if not connection.scalar(select(user_tables.c.id).where(user_tables.c.id == table.digest)):
        about = {"id": table.digest, "option": table.option, "name": printable(table.name), "rows": len(table.rows)}
        connection.execute(insert(user_tables), about | {"content": table.as_json})
    return _in_memory(table.digest, table).digest


def set_standing(connection: Connection, option: str, table: UserTable | None) -> None:
    connection.execute(
        update(user_tables).where(user_tables.c.option == option, _IS_STANDING), {"standing_since": None}
    )
    if table:
        its = user_tables.c.id == keep(connection, table)
        connection.execute(
            update(user_tables).where(its), {"standing_since": time.time(), "name": printable(table.name)}
        )
    delete_unused(connection)


def standing_tables(connection: Connection) -> dict[str, StandingTable]:
    rows = connection.execute(select(*user_tables.c["option", "name", "rows", "standing_since"]).where(_IS_STANDING))
    return {row.option: StandingTable(**row._asdict()) for row in rows}


def ids_for(connection: Connection, own: Tables) -> dict[str, str | None]:
    """Returns an upload's columns for its tables, and stores those."""
    standing = standing_ids(connection)
    return {
        f"{option}_id": keep(connection, table) if table else standing.get(option)
        for option, table in own._asdict().items()
    }


def or_standing(connection: Connection, own: Tables) -> Tables:
    standing = standing_ids(connection)
    return Tables(
        own.payer_table or _stored(connection, PayerTable, standing.get(PayerTable.option)),
        own.issued or _stored(connection, IssuedList, standing.get(IssuedList.option)),
        own.invoices or _stored(connection, InvoiceTable, standing.get(InvoiceTable.option)),
    )


def tables_of(connection: Connection, upload_id: str) -> Tables:
    row = connection.execute(select(*_IDS).where(uploads.c.id == upload_id)).one()
    return Tables(
        _stored(connection, PayerTable, row.payer_table_id),
        _stored(connection, IssuedList, row.issued_id),
        _stored(connection, InvoiceTable, row.invoices_id),
    )


def delete_unused(connection: Connection) -> None:
    unused = (user_tables.c.id.not_in(select(each).where(each.is_not(None))) for each in _IDS)
    connection.execute(delete(user_tables).where(~_IS_STANDING, *unused))


def standing_ids(connection: Connection) -> dict[str, str]:
    return {
        row.option: row.id for row in connection.execute(select(*user_tables.c["option", "id"]).where(_IS_STANDING))
    }


def _stored(connection: Connection, kind: type[Table], table_id: str | None) -> Table | None:
    if not table_id:
        return None
    if not (table := _IN_MEMORY.get(table_id)):
        table = kind(
            json.loads(
                connection.execute(select(user_tables.c.content).where(user_tables.c.id == table_id)).scalar_one()
            )
        )
    table = _in_memory(table_id, table)
    assert isinstance(table, kind)
    return table


def _in_memory(table_id: str, table: UserTable) -> UserTable:
    with _ONE_AT_A_TIME:
        table = _IN_MEMORY.setdefault(table_id, table)
        _IN_MEMORY.move_to_end(table_id)
        if len(_IN_MEMORY) > _MOST_IN_MEMORY:
            _IN_MEMORY.popitem(last=False)
        return table
