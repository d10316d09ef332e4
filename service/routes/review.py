"""The routes of items and their review. They are plain functions, which FastAPI runs off the event loop."""

from typing import Annotated, Any

from fastapi import Path, Query, Response
from pydantic import BaseModel, Field

from checkreader.app.grammars.micr_parts import split_micr
from checkreader.app.output.snapshot import as_jpeg, jpeg_of
from checkreader.service.routes.access import Access, Caller
from checkreader.service.routes.routing import BINARY, Id, IdempotencyKey, api_router, id_from
from checkreader.service.runtime.context import Server
from checkreader.service.store import decisions, desks
from checkreader.service.store.answers import Answer
from checkreader.service.store.attachments import back_of, enclosure_of, front_of
from checkreader.service.store.decisions import Author, Decision, Undo
from checkreader.service.store.intake import queue_return
from checkreader.service.store.items import ID_PATTERN, Item, image_of, item_of, not_found
from checkreader.service.store.keying import Preview, Typing, preview
from checkreader.service.store.loose_backs import take_back
from checkreader.service.store.search import Found, Line, Search, find_items
from checkreader.service.store.summaries import Accuracy, accuracy

router = api_router("Review")
_A_PICTURE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {kind: {"schema": BINARY} for kind in ("application/octet-stream", "image/jpeg")}}},
}


class Accuracies(Answer):
    models: list[Accuracy]


class Return(BaseModel):
    reason: Annotated[Line, Field(min_length=1, description="As the bank gave it")]


class LooseBack(BaseModel):
    id: str = Field(pattern=ID_PATTERN)


class MicrLine(BaseModel):
    line: Line
    check_number: Line | None = None


class MicrSplit(Answer):
    routing: str | None
    account: str | None
    serial: str | None


@router.get("/items")
def search_items(search: Annotated[Search, Query()], server: Server, who: Access) -> Found:
    """Finds items in all batches, or follows their changes."""
    with server.database.reading() as connection:
        return find_items(connection, search, who.only_own)


@router.get("/items/{id}")
def get_item(item_id: Id, server: Server) -> Item:
    with server.database.reading() as connection:
        return item_of(connection, item_id)


@router.get("/items/{id}/image", **_A_PICTURE)
def get_image(item_id: Id, server: Server) -> Response:
    """The page that the item is on, in grey."""
    with server.database.reading() as connection:
        image, _ = image_of(connection, item_id)
    return Response(jpeg_of(image), media_type="image/jpeg")


@router.get("/items/{id}/back", **_A_PICTURE)
def get_back(item_id: Id, server: Server) -> Response:
    """The check's back, cut out of its page."""
    with server.database.reading() as connection:
        if not (item := item_of(connection, item_id)).record.back:
            raise not_found("back")
        back = back_of(connection, item)
        upright = back.behind(front_of(connection, item)) if item.width else None
    return Response(as_jpeg((upright or back).cut_out()), media_type="image/jpeg")


@router.get("/items/{id}/enclosures/{number}", **_A_PICTURE)
def get_enclosure(item_id: Id, number: Annotated[int, Path(ge=1, le=10**6)], server: Server) -> Response:
    """The page of a coupon or a stub that came with the check. The first is 1."""
    with server.database.reading() as connection:
        return Response(jpeg_of(enclosure_of(connection, item_id, number)), media_type="image/jpeg")


@router.post("/items/{id}/preview")
def preview_decision(item_id: Id, typing: Typing, server: Server) -> Preview:
    """What the texts that a clerk has typed would come to, and what to ask before confirming. It changes nothing."""
    with server.database.reading() as connection:
        return preview(connection, item_of(connection, item_id), typing)


@router.post("/items/{id}/decision")
def decide(
    item_id: Id, decision: Decision, server: Server, who: Caller, idempotency_key: IdempotencyKey = None
) -> Item:
    """Confirms the item with the values given, or rejects it. Answers 409 if it has changed since `version`."""
    with server.database.writing() as connection:
        return decisions.decide(connection, item_id, decision, Author(who, id_from(idempotency_key)))


@router.post("/items/{id}/undo")
def undo(item_id: Id, seen: Undo, server: Server, who: Caller, idempotency_key: IdempotencyKey = None) -> Item:
    """Takes back the last decision that stands."""
    with server.database.writing() as connection:
        return decisions.undo(connection, item_id, seen, Author(who, id_from(idempotency_key)))


@router.post("/items/{id}/loose-back")
def take_loose_back(item_id: Id, back: LooseBack, server: Server, who: Caller) -> Item:
    """Gives the check a back of its batch that paired with nothing, and leaves that item out."""
    with server.database.writing() as connection:
        take_back(connection, item_id, back.id, who)
        return item_of(connection, item_id)


@router.post("/items/{id}/return", status_code=201)
def note_return(item_id: Id, told: Return, server: Server, who: Caller) -> Item:
    """Notes that the bank has returned the check. The return is an item in a new batch, which the books get."""
    with server.database.writing() as connection:
        return item_of(connection, queue_return(connection, item_id, told.reason, who))


@router.post("/review/next")
def next_item(desk: desks.Desk, server: Server) -> desks.Turn:
    """The oldest waiting item that no other desk has open. It is kept from them for five minutes."""
    with server.database.writing() as connection:
        return desks.next_turn(connection, desk)


@router.delete("/review/desks/{desk}", status_code=204)
def leave_desk(desk: Annotated[str, Path(pattern=desks.DESK_PATTERN)], server: Server) -> None:
    """Gives the desk's items back."""
    with server.database.writing() as connection:
        desks.leave(connection, desk)


@router.post("/review/micr")
def split_line(typed: MicrLine) -> MicrSplit:
    """The parts that a MICR line would have if it were confirmed."""
    parts = split_micr(typed.line, typed.check_number)
    return MicrSplit(routing=parts.routing, account=parts.account, serial=parts.serial)


@router.get("/review/accuracy")
def measured_accuracy(server: Server) -> Accuracies:
    """Each model's true error rate, from the random sample."""
    with server.database.reading() as connection:
        return Accuracies(models=accuracy(connection))
