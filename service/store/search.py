"""Finding items, and following their changes."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field
from sqlalchemy import ColumnElement, Connection, and_, false, func, or_, select

from checkreader.app.inputs.typed import days_meant, folded, printable
from checkreader.app.output.totals import COUNTED
from checkreader.app.schema.errors import UsageError
from checkreader.service.store.answers import Answer
from checkreader.service.store.corrections import parse_amount
from checkreader.service.store.item_state import State
from checkreader.service.store.items import ID_PATTERN, Item, items_where, read_with
from checkreader.service.store.tables import batches, item_states, ledger, readings

Line = Annotated[str, Field(max_length=200), AfterValidator(printable)]
_MOST_WORDS = 10


class Search(BaseModel):
    q: Line = Field(
        "", description="Words, each of a name, memo, note, fund, invoice, payer id, account, amount, number or date"
    )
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
    conditions = _all_or_each(search.q, _item_has)
    if search.state:
        conditions.append(item_states.c.state == search.state)
    if search.batch:
        conditions.append(item_states.c.batch_id == search.batch)
    if search.external_id is not None:
        conditions.append(read_with(readings.c.external_id == search.external_id))
    if search.cursor:
        conditions.append(item_states.c.sequence > int(search.cursor))
    return conditions


def batches_matching(text: str) -> list[ColumnElement[bool]]:
    return _all_or_each(text, _batch_has)


def _all_or_each(text: str, has: Callable[[str], ColumnElement[bool]]) -> list[ColumnElement[bool]]:
    """An amount or a date may have spaces in it, so the whole text is tried as one word too."""
    words = text.split()[:_MOST_WORDS]
    return [or_(and_(*map(has, words)), *[has(" ".join(words))] * (len(words) > 1))] if words else []


def _item_has(word: str) -> ColumnElement[bool]:
    ways = [item_states.c.names.contains(folded(word)) if folded(word) else false()]
    ways += [item_states.c.cents == cents for cents in _cents_in(word)]
    ways += [item_states.c.date == day.isoformat() for day in days_meant(word, day_first=False)]
    return or_(*ways, item_states.c.check_number == word.lstrip("#0 "))


def _batch_has(word: str) -> ColumnElement[bool]:
    ways = [batches.c.name.icontains(word, autoescape=True)]
    for cents in _cents_in(word):
        counted = select(item_states.c.batch_id).where(item_states.c.group.in_(COUNTED))
        totals = counted.group_by(item_states.c.batch_id, item_states.c.currency).having(
            func.sum(item_states.c.cents) == cents
        )
        ways.append(batches.c.id.in_(totals))
    for day in (each for each in days_meant(word, day_first=False) if 1970 < each.year < 3000):
        start, end = (
            datetime.datetime.combine(day, time).timestamp() for time in (datetime.time.min, datetime.time.max)
        )
        ways.append(batches.c.created_at.between(start, end))
    return or_(*ways)


def _cents_in(word: str) -> list[int]:
    with suppress(ValueError):
        return [int(100 * Decimal(parse_amount(word)))]
    return []
