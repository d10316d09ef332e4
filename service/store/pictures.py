"""The stored pictures of an item: its front, its back and what came with it."""

from sqlalchemy import Connection, select

from checkreader.app.errors import InputError
from checkreader.app.output.pictures import Slip
from checkreader.app.output.snapshot import pixels_of
from checkreader.service.store.items import Item, image_of, not_found
from checkreader.service.store.tables import attachments, pages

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
