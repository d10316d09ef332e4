"""The bank and the books as they were set in the browser. A settings file goes before them."""

from sqlalchemy import Connection, delete, insert, select

from checkreader.app.inputs.settings import Bank, Books, Settings
from checkreader.app.schema.errors import CheckReaderError
from checkreader.service.store.audit import note
from checkreader.service.store.funds import spell_funds
from checkreader.service.store.tables import funds, office

_KINDS: dict[str, type[Bank | Books]] = {"bank": Bank, "books": Books}


def with_stored(connection: Connection, file: Settings) -> Settings:
    rows = connection.execute(select(office).where(office.c.name.not_in(file.model_fields_set)))
    return file.model_copy(update={row.name: _KINDS[row.name].model_validate_json(row.content) for row in rows})


def store_settings(connection: Connection, file: Settings, name: str, table: Bank | Books, who: str) -> None:
    if name in file.model_fields_set:
        raise CheckReaderError(
            "conflict", f"The server's settings file has the {name}, and goes first. Change it there."
        )
    connection.execute(delete(office).where(office.c.name == name))
    connection.execute(insert(office), {"name": name, "content": table.model_dump_json()})
    if isinstance(table, Books):
        connection.execute(delete(funds))
        spell_funds(connection, table.funds)
    note(connection, who, "changed_settings", name)
