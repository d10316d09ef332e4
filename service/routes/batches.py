"""The routes of batches. They are plain functions, which FastAPI runs off the event loop."""

from typing import Annotated
from uuid import uuid4

from fastapi import Query
from pydantic import BaseModel, Field

from checkreader.app.schema.errors import InputError
from checkreader.app.schema.records import Record, Source
from checkreader.service.routes.access import Access, Caller, Owner
from checkreader.service.routes.routing import Id, IdempotencyKey, Limit, Offset, api_router, id_from
from checkreader.service.runtime.context import Server
from checkreader.service.store import batches
from checkreader.service.store.answers import Answer
from checkreader.service.store.audit import Act, newest_acts
from checkreader.service.store.awaited import announce, note_arrival
from checkreader.service.store.batches import Slip, SlipEdit
from checkreader.service.store.intake import Rules, Upload, queue
from checkreader.service.store.item_state import State
from checkreader.service.store.items import ID_PATTERN, Item, item_of
from checkreader.service.store.loose_backs import loose_backs
from checkreader.service.store.rematching import match_again
from checkreader.service.store.search import Line
from checkreader.service.store.summaries import Batch, WholeBatch, batch_of, newest_batches, offset_of, whole_batch

router = api_router("Batches")


class Batches(Answer):
    batches: list[Batch]


class Files(BaseModel):
    files: list[Annotated[str, Field(max_length=1000)]] = Field(description="Their names, as they will be sent")


class Items(Answer):
    items: list[Item]


class Acts(Answer):
    acts: list[Act]


class Refusal(BaseModel):
    file: Line
    cause: Line


@router.post("/batches", status_code=201)
def start_batch(slip: Slip, server: Server, who: Access, idempotency_key: IdempotencyKey = None) -> Batch:
    """An empty batch, which several uploads can fill by its id."""
    with server.database.writing() as connection:
        return batch_of(
            connection, batches.add_batch(connection, slip, who.name, id_from(who.own_key(idempotency_key)))
        )


@router.get("/batches")
def list_batches(
    server: Server,
    who: Access,
    offset: Offset = 0,
    limit: Limit = 100,
    q: Annotated[Line, Query(description="Words of the name, the total or the day")] = "",
) -> Batches:
    """The newest first."""
    with server.database.reading() as connection:
        return Batches(batches=newest_batches(connection, offset, limit, q, who.only_own))


@router.get("/batches/{id}")
def get_batch(
    batch_id: Id,
    server: Server,
    offset: Offset = 0,
    limit: Limit = 1000,
    state: State | None = None,
    at: Annotated[
        str | None, Query(pattern=ID_PATTERN, description="An item whose page to give, in place of `offset`")
    ] = None,
) -> WholeBatch:
    """The totals are of all its items, however few are listed."""
    with server.database.reading() as connection:
        offset = offset_of(connection, batch_id, at, limit, state) if at else offset
        return whole_batch(connection, batch_id, offset, limit, state)


@router.patch("/batches/{id}")
def change_slip(batch_id: Id, edit: SlipEdit, server: Server, who: Caller) -> Batch:
    """Renames it, or changes the slip's figures. Answers 409 if someone else has since `version`."""
    with server.database.writing() as connection:
        batches.edit_slip(connection, batch_id, edit, who)
        return batch_of(connection, batch_id)


@router.post("/batches/{id}/close")
def close_batch(batch_id: Id, server: Server, who: Caller) -> Batch:
    """A closed batch takes no item and no decision, and its totals stay as they are."""
    with server.database.writing() as connection:
        batches.close_batch(connection, batch_id, who)
        return batch_of(connection, batch_id)


@router.post("/batches/{id}/reopen")
def reopen_batch(batch_id: Id, server: Server, who: Owner) -> Batch:
    with server.database.writing() as connection:
        batches.reopen_batch(connection, batch_id, who)
        return batch_of(connection, batch_id)


@router.delete("/batches/{id}", status_code=204)
def delete_batch(batch_id: Id, server: Server, who: Owner) -> None:
    """Removes it for good, with its images and its history."""
    batches.delete_batch(server.database, batch_id, who)


@router.post("/batches/{id}/refusals", status_code=201)
def note_refusal(
    batch_id: Id, refusal: Refusal, server: Server, who: Caller, idempotency_key: IdempotencyKey = None
) -> Item:
    """Keeps a file that could not be uploaded in sight, as a failed item."""
    record = Record.failed(Source(path=refusal.file), InputError("refused", refusal.cause), model="")
    upload = Upload(
        f"refusal {batch_id} {idempotency_key or uuid4()}",
        id_from(repr(refusal)) or "",
        who,
        batch_id,
        files=[refusal.file],
    )
    with server.database.writing() as connection:
        return item_of(connection, queue(connection, upload, [([record], None)], Rules()).item_ids[0])


@router.post("/batches/{id}/awaited", status_code=204)
def await_files(batch_id: Id, announced: Files, server: Server) -> None:
    """Names files that are about to be uploaded. The batch is not exported or closed until they have come."""
    with server.database.writing() as connection:
        batches.touch_open_batch(connection, batch_id)
        note_arrival(connection, batch_id, announced.files)  # as when an upload that was cut off starts again
        announce(connection, batch_id, announced.files)


@router.delete("/batches/{id}/awaited", status_code=204)
def give_up_files(batch_id: Id, server: Server, who: Caller) -> None:
    """Goes on without the files that never came. The audit trail names them."""
    with server.database.writing() as connection:
        batches.give_up_files(connection, batch_id, who)


@router.post("/batches/{id}/match")
def match_batch(batch_id: Id, server: Server, who: Caller) -> Batch:
    """Holds its checks against the standing tables, as when one was loaded after they were read."""
    with server.database.writing() as connection:
        match_again(connection, batch_id, who)
        return batch_of(connection, batch_id)


@router.get("/batches/{id}/loose-backs")
def list_loose_backs(batch_id: Id, server: Server) -> Items:
    """The backs that paired with no check."""
    with server.database.reading() as connection:
        return Items(items=loose_backs(connection, batches.stored_batch(connection, batch_id).id))


@router.get("/audit")
def list_acts(
    server: Server,
    _: Owner,
    batch: Annotated[str | None, Query(pattern=ID_PATTERN)] = None,
    offset: Offset = 0,
    limit: Limit = 100,
) -> Acts:
    """Who closed, reopened, deleted, wrote or replaced what, the newest first. It outlasts the batches."""
    with server.database.reading() as connection:
        return Acts(acts=newest_acts(connection, batch, offset, limit))
