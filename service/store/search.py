"""Finding items, and following their changes."""

from contextlib import suppress
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field
from sqlalchemy import ColumnElement, Connection, and_, false, or_, select

from checkreader.app.inputs.typed import folded, printable
from checkreader.app.schema.errors import UsageError
from checkreader.service.store.answers import Answer
from checkreader.service.store.corrections import parse_amount
from checkreader.service.store.item_state import State
from checkreader.service.store.items import ID_PATTERN, Item, items_where, read_with
from checkreader.service.store.tables import batches, item_states, ledger, readings

Line = Annotated[str, Field(max_length=200), AfterValidator(printable)]


class Search(BaseModel):
    q: Line = Field("", description="Part of the payer's or the payee's name, the amount, or the check number")
    state: State | None = None
    batch: str | None = Field(None, pattern=ID_PATTERN)
    external_id: Line | None = None
    cursor: str | None = Field(None, pattern="^[0-9]{1,18}$", description="Only what changed after that answer")
    order: Literal["changed", "newest"] = Field("changed", description="The last change last, or the newest item first")
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(100, ge=1, le=1000)


class Found(Answer):
    items: list[Item]
    more: bool = Field(description="The limit cut the list short")
    cursor: str = Field(description="Send it back for the rest, and for later changes")


def find_items(connection: Connection, search: Search, made_by: str | None = None) -> Found:
    """With `made_by`, it looks only in the batches that that caller started."""
    own = [item_states.c.batch_id.in_(select(batches.c.id).where(batches.c.created_by == made_by))] * bool(made_by)
    by_change = search.order == "changed"
    if search.cursor and not by_change:
        raise UsageError("A cursor follows changes, so it cannot go with order=newest. Use offset.")
    order = item_states.c.sequence if by_change else item_states.c.number.desc()
    found = list(
        items_where(connection, *_conditions(search), *own, offset=search.offset, limit=search.limit + 1, order=order)
    )
    items, more = found[: search.limit], len(found) > search.limit
    last = items[-1].sequence if more and by_change else connection.scalar(select(ledger.c.sequence))
    return Found(items=items, more=more, cursor=str(last))


def _conditions(search: Search) -> list[ColumnElement[bool]]:
    conditions = [_matching(search.q.strip())] if search.q.strip() else []
    if search.state:
        conditions.append(item_states.c.state == search.state)
    if search.batch:
        conditions.append(item_states.c.batch_id == search.batch)
    if search.external_id is not None:
        conditions.append(read_with(readings.c.external_id == search.external_id))
    if search.cursor:
        conditions.append(item_states.c.sequence > int(search.cursor))
    return conditions


def _matching(text: str) -> ColumnElement[bool]:
    words = folded(text).split()
    ways = [and_(*(item_states.c.names.contains(word) for word in words)) if words else false()]
    with suppress(ValueError):
        ways.append(item_states.c.cents == int(100 * Decimal(parse_amount(text))))
    return or_(*ways, item_states.c.check_number == text.lstrip("#0 "))
