"""The routes of the review store. They are plain functions, which FastAPI runs off the event loop."""

import re
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from checkreader.service.access import Caller, needs_access
from checkreader.service.context import Server
from checkreader.service.store import batches, review
from checkreader.service.store.batches import Batch, Slip, WholeBatch
from checkreader.service.store.export import ResultFormat, write_results
from checkreader.service.store.items import ID_PATTERN, Item, State, image_of, item_of, not_found

router = APIRouter(prefix="/v1", tags=["Review"], dependencies=[needs_access])
_MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "jsonl": "application/jsonl",
}


async def _id(id: str) -> str:
    if not re.fullmatch(ID_PATTERN, id):
        raise not_found("id")
    return id


Id = Annotated[str, Depends(_id)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
Limit = Annotated[int, Query(ge=0, le=1000)]


class Batches(BaseModel):
    batches: list[Batch]


class Accuracies(BaseModel):
    models: list[review.Accuracy]


class Desk(BaseModel):
    desk: str = Field(pattern=r"^[0-9A-Za-z_-]{1,64}$", description="A name of the caller's own for where it works")
    batch: str | None = Field(None, pattern=ID_PATTERN)
    skip: list[Annotated[str, Field(pattern=ID_PATTERN)]] = Field([], max_length=1000)


@router.post("/batches", status_code=201)
def start_batch(slip: Slip, server: Server, who: Caller) -> Batch:
    """An empty batch, which several uploads can fill by its id."""
    with server.database.writing() as connection:
        return batches.batch_of(connection, batches.add_batch(connection, slip, who))


@router.get("/batches")
def list_batches(server: Server, offset: Offset = 0, limit: Limit = 100) -> Batches:
    """The newest first."""
    with server.database.reading() as connection:
        return Batches(batches=batches.newest_batches(connection, offset, limit))


@router.get("/batches/{id}")
def get_batch(
    batch_id: Id, server: Server, offset: Offset = 0, limit: Limit = 1000, state: State | None = None
) -> WholeBatch:
    """The totals are of all its items, however few are listed."""
    with server.database.reading() as connection:
        return batches.whole_batch(connection, batch_id, offset, limit, state)


@router.patch("/batches/{id}")
def change_slip(batch_id: Id, slip: Slip, server: Server) -> Batch:
    with server.database.writing() as connection:
        batches.change_batch(connection, batch_id, **slip.model_dump(exclude_unset=True))
        return batches.batch_of(connection, batch_id)


@router.get(
    "/batches/{id}/results",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
def download_results(batch_id: Id, server: Server, format: ResultFormat = "xlsx") -> Response:
    """The final results, corrections included."""
    path = server.spool / f"{uuid4().hex}.{format}"
    with server.database.reading() as connection:
        write_results(connection, path, format, batch_id)
    name, tidy_up = f"checks-{batch_id[:8]}.{format}", BackgroundTask(path.unlink)
    return FileResponse(path, media_type=_MEDIA_TYPES[format], filename=name, background=tidy_up)


@router.get("/items/{id}")
def get_item(item_id: Id, server: Server) -> Item:
    with server.database.reading() as connection:
        return item_of(connection, item_id)


@router.get("/items/{id}/image", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def get_image(item_id: Id, server: Server) -> Response:
    """The page that the item is on, in grey."""
    with server.database.reading() as connection:
        return Response(image_of(connection, item_id)[0], media_type="image/jpeg")


@router.post("/items/{id}/decision")
def decide(item_id: Id, decision: review.Decision, server: Server, who: Caller) -> Item:
    """Confirms the item with the values given, or rejects it. Answers 409 if it has changed since `version`."""
    with server.database.writing() as connection:
        return review.decide(connection, item_id, decision, who)


@router.post("/items/{id}/undo")
def undo(item_id: Id, seen: review.Seen, server: Server, who: Caller) -> Item:
    with server.database.writing() as connection:
        return review.undo(connection, item_id, seen, who)


@router.post("/review/next")
def next_item(desk: Desk, server: Server) -> review.Turn:
    """The oldest waiting item that no other desk has open. It is kept from them for five minutes."""
    with server.database.writing() as connection:
        return review.next_turn(connection, desk.desk, desk.batch, desk.skip)


@router.get("/review/accuracy")
def measured_accuracy(server: Server) -> Accuracies:
    """Each model's true error rate, from the random sample."""
    with server.database.reading() as connection:
        return Accuracies(models=review.accuracy(connection))
