"""Handing out waiting items, so that two reviewers do not key the same one."""

import time
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, func, insert, or_, select

from checkreader.service.store.answers import Answer
from checkreader.service.store.items import ID_PATTERN, Item, items_where
from checkreader.service.store.tables import batches, holds, item_states

DESK_PATTERN = "^[0-9A-Za-z_-]{1,64}$"
DeskName = Annotated[str, Field(pattern=DESK_PATTERN)]
_Id = Annotated[str, Field(pattern=ID_PATTERN)]
_SECONDS_HELD = 300


class Desk(BaseModel):
    desk: DeskName = Field(description="A name of the caller's own for where it works")
    batch: _Id | None = None
    skip: list[_Id] = Field([], max_length=1000)
    showing: _Id | None = Field(None, description="The item that the desk has open, and wants to keep")
    ahead: int = Field(0, ge=0, le=10, description="How many more to load ahead")


class Turn(Answer):
    item: Item | None
    ahead: list[Item] = Field(description="The next ones. A desk that has run out of items may take them over")
    taken: bool = Field(description="Another desk has the item open that this one is showing")
    waiting: int = Field(description="This one, the skipped ones and those at other desks included")


def next_turn(connection: Connection, desk: Desk) -> Turn:
    """Returns the oldest waiting items of open batches that no other desk has. They are kept from those for a while."""
    connection.execute(delete(holds).where(or_(holds.c.desk == desk.desk, holds.c.until < time.time())))
    is_open = item_states.c.batch_id.not_in(select(batches.c.id).where(batches.c.closed_at.is_not(None)))
    waiting = [
        item_states.c.state == "waiting",
        is_open,
        *([item_states.c.batch_id == desk.batch] if desk.batch else []),
    ]
    wanted = select(item_states.c.id).where(*waiting, item_states.c.id.not_in([*desk.skip, desk.showing or ""]))
    free = wanted.where(item_states.c.id.not_in(select(holds.c.item_id))).order_by(item_states.c.number)
    line = [*filter(None, [desk.showing]), *connection.scalars(free.limit(desk.ahead + (not desk.showing)))]
    if not line:
        loaded = item_states.c.id.in_(select(holds.c.item_id).where(~holds.c.on_screen))
        line = list(connection.scalars(wanted.where(loaded).order_by(item_states.c.number.desc()).limit(1)))
    items = {item.id: item for item in items_where(connection, item_states.c.id.in_(line))}
    for item_id in items:
        hold(connection, desk.desk, item_id, on_screen=item_id == line[0])
    holder = connection.scalar(select(holds.c.desk).where(holds.c.item_id == desk.showing))
    count = connection.execute(select(func.count()).where(*waiting)).scalar_one()
    return Turn(
        item=items.get(line[0]) if line else None,
        ahead=[items[each] for each in line[1:]],
        waiting=count,
        taken=bool(desk.showing) and holder != desk.desk,
    )


def hold(connection: Connection, desk: str, item_id: str, on_screen: bool) -> None:
    """Keeps an item for a desk, unless another has it on screen."""
    now, its = time.time(), holds.c.item_id == item_id
    connection.execute(delete(holds).where(its, or_(holds.c.desk == desk, ~holds.c.on_screen, holds.c.until < now)))
    if not connection.scalar(select(holds.c.desk).where(its)):
        new = {"item_id": item_id, "desk": desk, "on_screen": on_screen, "until": now + _SECONDS_HELD}
        connection.execute(insert(holds), new)


def leave(connection: Connection, desk: str) -> None:
    connection.execute(delete(holds).where(holds.c.desk == desk))
