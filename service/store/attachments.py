"""The pictures of stored checks, and their backs and coupons, which may come later than the check."""

from uuid import uuid4

from sqlalchemy import Connection, delete, insert, select

from checkreader.app.decision.pairing import Role, attach
from checkreader.app.output.pictures import Slip
from checkreader.app.output.snapshot import Snapshot, pixels_of
from checkreader.app.schema.errors import InputError, UsageError
from checkreader.app.schema.records import Record, is_whole_check
from checkreader.service.store.batches import touch_open_batch
from checkreader.service.store.items import Item, image_of, item_of, not_found, require_unsent
from checkreader.service.store.ledger import amend
from checkreader.service.store.tables import attachments, pages


def add_page(connection: Connection, batch_id: str, snapshot: Snapshot, slips: int = 1) -> str:
    page = {"id": uuid4().hex, "batch_id": batch_id, "checks": slips}
    connection.execute(insert(pages), page | {name: getattr(snapshot, name) for name in ("image", "width", "height")})
    return str(page["id"])


def add_picture(connection: Connection, item_id: str, page_id: str | None, is_back: bool) -> None:
    connection.execute(insert(attachments), {"item_id": item_id, "page_id": page_id, "is_back": is_back})


def attach_to(connection: Connection, item_id: str, slip: Record, role: Role, page_id: str | None) -> Record:
    """Returns the check's record with the slip in it."""
    if role != "enclosure":
        connection.execute(delete(attachments).where(attachments.c.item_id == item_id, attachments.c.is_back))
    if role != "unpaired":
        add_picture(connection, item_id, page_id, is_back=role == "back")
    return amend(connection, item_id, lambda record: attach(record, slip, role))


def replace_back(connection: Connection, item_id: str, slips: list[Record], snapshot: Snapshot) -> None:
    """Gives an item the back that a person scanned for it."""
    require_unsent(item := item_of(connection, item_id))
    touch_open_batch(connection, batch_id := item.batch_id)
    if len(slips) > 1 or is_whole_check(slips[0]):
        raise UsageError("The picture shows several slips, or the front of a check. Scan the back by itself.")
    attach_to(connection, item_id, slips[0], "back", add_page(connection, batch_id, snapshot))


_ATTACHED = select(pages.c.image, pages.c.width).outerjoin_from(attachments, pages, attachments.c.page_id == pages.c.id)


def front_of(connection: Connection, item: Item) -> Slip:
    """Raises InputError for an item without one."""
    if not item.width:
        raise InputError("no_image", "There is no picture of it.")
    return Slip.on(pixels_of(image_of(connection, item.id)[0]), item.record.polygon, item.width)


def back_of(connection: Connection, item: Item) -> Slip:
    """Raises InputError for an item without one."""
    row = connection.execute(_ATTACHED.where(attachments.c.item_id == item.id, attachments.c.is_back)).first()
    if not (item.record.back and row and row.image):
        raise InputError("no_image", "There is no picture of its back.")
    return Slip.on(pixels_of(row.image), item.record.back.polygon, row.width)


def enclosure_of(connection: Connection, item_id: str, number: int) -> bytes:
    """Returns the whole page of the one with this number, counted from 1."""
    query = _ATTACHED.where(attachments.c.item_id == item_id, ~attachments.c.is_back).order_by(attachments.c.number)
    if not (image := connection.scalar(query.offset(number - 1).limit(1))):
        raise not_found("enclosure")
    return image
