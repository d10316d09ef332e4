"""The routes of what a server works with: its settings, its model, and the standing tables."""

import io
from typing import Any, Literal, get_args

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from checkreader.app.inputs.folders import SIDE
from checkreader.app.inputs.settings import Bank, Books
from checkreader.app.inputs.table_files import SentFile
from checkreader.app.inputs.typed import MICR_KEYS
from checkreader.app.matching.tables import KINDS
from checkreader.app.schema.fields import KEYED_FIELDS
from checkreader.app.schema.flags import CAUSES, LeaveOutAs
from checkreader.app.schema.formats import EXPORT_FORMATS
from checkreader.service.http.logs import tell
from checkreader.service.http.problems import Problem
from checkreader.service.routes.access import Owner
from checkreader.service.routes.routing import api_router
from checkreader.service.runtime.context import Parts, Server
from checkreader.service.store import user_tables
from checkreader.service.store.answers import Answer
from checkreader.service.store.audit import note
from checkreader.service.store.funds import fund_names
from checkreader.service.store.office import store_settings
from checkreader.service.store.user_tables import StandingTable
from checkreader.service.uploads.receiving import FILES_IN_THE_BODY, NoParameters, received

router = api_router("Setup")
Option = Literal["payer_table", "issued", "invoices"]


class Setup(Answer):
    model: str | None = Field(description="Null while the first one is loading")
    payer_table: StandingTable | None
    issued: StandingTable | None
    invoices: StandingTable | None
    bank: str | None = Field(description="Where cash letters go, if the settings have a bank")
    funds: list[str] = Field(description="Those of the books, and those that checks were given")
    columns: str | None = Field(description="The default for spreadsheets")
    duplex: bool = Field(description="The default for uploads")
    refer_on: list[str] = Field(description="The default for uploads")


class Schema(Answer):
    fields: dict[str, dict[str, Any]]
    causes: dict[str, dict[str, Any]] = Field(description="Flags, doubts and obstacles")
    formats: dict[str, dict[str, str]]
    leave_out_as: list[str]
    micr_keys: dict[str, str]
    side_pattern: str = Field(description="Finds the side in a file's name. A group matches for a front")


@router.get("/schema")
def get_schema() -> Schema:
    """The tables that the reader and the pages go by."""
    return Schema(
        fields={name: about._asdict() for name, about in KEYED_FIELDS.items()},
        causes={code: cause._asdict() for code, cause in CAUSES.items()},
        formats={n: {"button": f.button, "kind": f.kind, "suffix": f.suffixes[0]} for n, f in EXPORT_FORMATS.items()},
        leave_out_as=list(get_args(LeaveOutAs)),
        micr_keys=MICR_KEYS,
        side_pattern=SIDE.pattern,
    )


@router.get("/setup")
def get_setup(server: Server) -> Setup:
    settings, pool, office = server.settings, server.engine.pool, server.office()
    with server.database.reading() as connection:
        standing = user_tables.standing_tables(connection)
        funds = {name.casefold(): name for name in (*fund_names(connection), *office.books.funds)}
    bank = office.bank
    return Setup(
        model=pool.model.name if pool else None,
        payer_table=standing.get("payer_table"),
        issued=standing.get("issued"),
        invoices=standing.get("invoices"),
        bank=(bank.destination_name or bank.destination_routing) if bank else None,
        funds=list(funds.values()),
        columns=settings.office.defaults("export").get("columns"),
        duplex=settings.request_defaults.duplex,
        refer_on=list(settings.request_defaults.refer_on),
    )


class Office(Answer):
    bank: Bank | None
    books: Books
    from_file: list[str] = Field(description="Those of the two that the settings file has, which cannot be set here")


@router.get("/settings")
def get_settings(server: Server, _: Owner) -> Office:
    office, file = server.office(), server.settings.office
    return Office(bank=office.bank, books=office.books, from_file=sorted(file.model_fields_set & {"bank", "books"}))


@router.put("/settings/bank")
def put_bank(bank: Bank, server: Server, who: Owner) -> Office:
    with server.database.writing() as connection:
        store_settings(connection, server.settings.office, "bank", bank, who)
    return get_settings(server, who)


@router.put("/settings/books")
def put_books(books: Books, server: Server, who: Owner) -> Office:
    with server.database.writing() as connection:
        store_settings(connection, server.settings.office, "books", books, who)
    return get_settings(server, who)


@router.put("/tables/{option}", openapi_extra=FILES_IN_THE_BODY)
async def put_table(option: Option, request: Request, server: Server, who: Owner) -> Setup:
    """Makes a CSV or xlsx file the table that later uploads are matched with, unless they bring their own."""
    async with received(request, server, NoParameters()) as sent:
        if len(sent.files) > 1:
            raise Problem("bad_request", "Send one file.")
        with sent.files[0].open() as content:
            file = SentFile(sent.files[0].name or "The table", io.BytesIO(content.read()))
        return await run_in_threadpool(_put, server, option, file, who)


@router.delete("/tables/{option}", status_code=204)
def delete_table(option: Option, server: Server, who: Owner) -> None:
    with server.database.writing() as connection:
        user_tables.set_standing(connection, option, None)
        note(connection, who, "removed_table", option)


@router.post("/model/reload")
async def reload_model(server: Server, who: Owner) -> Setup:
    """Loads the model's file anew, in this replica. No request is lost, and a bad file leaves the old model reading."""

    def noted(name: str) -> Setup:
        with server.database.writing() as connection:
            note(connection, who, "reloaded_model", name)
        return get_setup(server)

    tell("reloaded", model=(name := (await server.engine.reload()).name))
    return await run_in_threadpool(noted, name)


def _put(server: Parts, option: str, file: SentFile, who: str) -> Setup:
    warnings: list[str] = []
    table = KINDS[option].read(file, warnings.append)
    with server.database.writing() as connection:
        user_tables.set_standing(connection, option, table)
        note(connection, who, "set_table", f"{option}: {table.name}")
    return get_setup(server).model_copy(update={"warnings": warnings})
