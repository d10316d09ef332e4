"""The routes of payers, and of the choices that are remembered for accounts."""

from typing import Annotated

from fastapi import Query
from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from checkreader.app.inputs.typed import printable
from checkreader.app.schema.records import Payer
from checkreader.service.routes.access import Caller, Owner
from checkreader.service.routes.routing import Limit, Offset, api_router
from checkreader.service.runtime.context import Server
from checkreader.service.store import payers
from checkreader.service.store.answers import Answer
from checkreader.service.store.audit import note
from checkreader.service.store.items import ID_PATTERN
from checkreader.service.store.search import Line

router = api_router("Setup")
_MOST_FOUND = 8
_Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(printable)
]


class PayerSearch(BaseModel):
    q: Line = Field("", description="An id, or words of a name")
    item: str | None = Field(None, pattern=ID_PATTERN, description="Also look in the table that this item came with")


class Payers(Answer):
    payers: list[Payer]
    has_table: bool = Field(description="Without one, a reviewer may give any id")


class NewPayer(BaseModel):
    name: _Name
    id: _Name | None = Field(None, description="Default: the name")


class Choices(Answer):
    choices: list[payers.Remembered]


@router.get("/payers")
def search_payers(search: Annotated[PayerSearch, Query()], server: Server) -> Payers:
    with server.database.reading() as connection:
        tables = payers.tables_for(connection, search.item)
    found = {payer.id: payer for table in reversed(tables) for payer in table.search(search.q, _MOST_FOUND)}
    return Payers(payers=list(found.values())[:_MOST_FOUND], has_table=bool(tables))


@router.delete("/payers/choices", status_code=204)
def forget_choices(
    server: Server, who: Owner, payer_id: Annotated[Line | None, Query(description="Only this payer's")] = None
) -> None:
    """Forgets which payers reviewers chose for accounts."""
    with server.database.writing() as connection:
        payers.forget(connection, payer_id)
        note(connection, who, "forgot_choices", payer_id or "all")


@router.post("/payers", status_code=201)
def add_payer(new: NewPayer, server: Server, who: Caller) -> Payers:
    """Adds a payer to the standing table, until that is replaced."""
    with server.database.writing() as connection:
        return Payers(payers=[payers.add_payer(connection, new.name, new.id, who)], has_table=True)


@router.get("/payers/choices")
def list_choices(
    server: Server,
    q: Annotated[Line, Query(description="Part of a name or an id")] = "",
    offset: Offset = 0,
    limit: Limit = 100,
) -> Choices:
    """The payers that reviewers chose for accounts, the latest first."""
    with server.database.reading() as connection:
        return Choices(choices=payers.remembered_choices(connection, q, offset, limit))
