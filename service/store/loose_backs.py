"""Backs that paired with nothing. They wait as items, until a person gives each to its check or leaves it out."""

from itertools import islice

from sqlalchemy import Connection, select

from checkreader.app.schema.errors import CheckReaderError
from checkreader.service.store.attachments import attach_to
from checkreader.service.store.decisions import Author, Decision, decide
from checkreader.service.store.items import Item, item_of, items_where, require_unsent
from checkreader.service.store.tables import item_states, readings

_MOST_OFFERED = 100


def loose_backs(connection: Connection, batch_id: str) -> list[Item]:
    slips = items_where(connection, item_states.c.batch_id == batch_id, item_states.c.group == "not checks")
    return list(islice(filter(_is_loose_back, slips), _MOST_OFFERED))


def take_back(connection: Connection, item_id: str, back_id: str, who: str) -> None:
    item, back = item_of(connection, item_id), item_of(connection, back_id)
    require_unsent(item)
    if not _is_loose_back(back) or back.batch_id != item.batch_id or back_id == item_id:
        raise CheckReaderError("conflict", "That is no loose back of this batch, or another check has got it.")
    reason = f"The back of {item.record.source}"[:200]
    decide(
        connection,
        back_id,
        Decision.model_validate({"version": back.version, "verdict": "rejected", "reason": reason}),
        Author(who),
    )
    attach_to(
        connection,
        item_id,
        back.record,
        "back",
        connection.scalar(select(readings.c.page_id).where(readings.c.id == back_id)),
    )


def _is_loose_back(item: Item) -> bool:
    return item.state == "waiting" and item.record.looks_like in ("back", "other") and bool(item.width)
