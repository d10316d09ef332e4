"""Batches as callers see them."""

from collections import Counter
from datetime import datetime
from decimal import Decimal
from typing import get_args

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, func, select

from checkreader.app.decision.calibration import error_bound
from checkreader.app.output.totals import FundTotal
from checkreader.service.store.answers import Answer
from checkreader.service.store.awaited import awaited_names
from checkreader.service.store.batches import Slip, stored_batch
from checkreader.service.store.funds import fund_totals
from checkreader.service.store.item_state import State
from checkreader.service.store.items import Item, items_where
from checkreader.service.store.search import batches_matching
from checkreader.service.store.tables import awaited, batches, inbox, item_states, uploads
from checkreader.service.store.tally import Balance, Hint, Tally, hints_for, tallies


class Total(BaseModel):
    currency: str
    group: str
    items: int
    total: str
    without_amount: int


class Batch(Answer, Slip):
    id: str
    version: int = Field(description="It grows with each edit of the name or the slip")
    created_by: str
    created_at: datetime
    closed_by: str | None
    closed_at: datetime | None
    counts: dict[State, int]
    checks: int = Field(description="How many are counted")
    backs: int = Field(description="The pages that `duplex` took for backs")
    enclosures: int = Field(description="Those that it took for coupons and stubs")
    being_read: int = Field(description="The uploads that were answered with 202, and have no items yet")
    awaited: int = Field(description="The files that were announced and have not come")
    payer: str | None = Field(description="The first by the alphabet")
    payers: int = Field(description="How many different ones it has")
    totals: list[Total] = Field(description="Corrections included")
    balance: Balance = Field(description="`mixed`: in several currencies. `provisional`: right, but not all is decided")


class WholeBatch(Batch):
    remarks: list[str] = Field(description="How the totals stand to the slip, and the hints' texts")
    hints: list[Hint] = Field(description="What would close the gap to the slip")
    awaited_files: list[str] = Field(description="The names of the first 100")
    funds: list[FundTotal]
    offset: int = Field(description="Of the first of `items`")
    items: list[Item]


def newest_batches(
    connection: Connection, offset: int, limit: int, name: str = "", made_by: str | None = None
) -> list[Batch]:
    query = select(batches).where(*batches_matching(name), *[batches.c.created_by == made_by] * bool(made_by))
    rows = connection.execute(query.order_by(batches.c.created_at.desc()).offset(offset).limit(limit)).all()
    sums = tallies(connection, [row.id for row in rows])
    return _summaries(connection, [(row, _against_slip(sums[row.id], row)) for row in rows])


def batch_of(connection: Connection, batch_id: str) -> Batch:
    row = stored_batch(connection, batch_id)
    return _summaries(connection, [(row, _against_slip(tallies(connection, [batch_id])[batch_id], row))])[0]


def tally_of(connection: Connection, batch_id: str) -> Tally:
    """Returns the batch's totals against its slip, with the hints."""
    tally = _against_slip(tallies(connection, [batch_id])[batch_id], stored_batch(connection, batch_id))
    tally.hints = hints_for(connection, batch_id, tally)
    counts = func.count().filter(item_states.c.lacks_payer), func.count().filter(item_states.c.is_unapplied)
    its = select(*counts).where(item_states.c.batch_id == batch_id)
    tally.without_payer, tally.unapplied = connection.execute(its).one()
    return tally


def whole_batch(connection: Connection, batch_id: str, offset: int, limit: int, state: State | None) -> WholeBatch:
    """Returns some of the batch's items, with the totals of all."""
    tally = tally_of(connection, batch_id)
    conditions = [item_states.c.batch_id == batch_id, *([item_states.c.state == state] if state else [])]
    return WholeBatch(
        **dict(_summaries(connection, [(stored_batch(connection, batch_id), tally)])[0]),
        remarks=[remark.strip() for remark in tally.remarks()],
        hints=tally.hints,
        funds=fund_totals(connection, batch_id),
        offset=offset,
        awaited_files=awaited_names(connection, batch_id)[:100],
        items=list(items_where(connection, *conditions, offset=offset, limit=limit)),
    )


def offset_of(connection: Connection, batch_id: str, item_id: str, limit: int, state: State | None) -> int:
    """Returns where the page of this size starts on which an item is."""
    number = select(item_states.c.number).where(item_states.c.id == item_id).scalar_subquery()
    before = [
        item_states.c.batch_id == batch_id,
        item_states.c.number < number,
        *[item_states.c.state == state] * bool(state),
    ]
    return limit and connection.execute(select(func.count()).where(*before)).scalar_one() // limit * limit


def _against_slip(tally: Tally, batch: Row) -> Tally:
    tally.expected_total = None if batch.expected_total is None else Decimal(batch.expected_total)
    tally.expected_count, tally.backs, tally.enclosures = batch.expected_count, batch.backs, batch.enclosures
    return tally


def _summaries(connection: Connection, tallied: list[tuple[Row, Tally]]) -> list[Batch]:
    inside = item_states.c.batch_id.in_([row.id for row, _ in tallied]), item_states.c.state != "rejected"
    first, different = func.min(item_states.c.payer), func.count(item_states.c.payer.distinct())
    query = select(item_states.c.batch_id, first.label("first"), different.label("different"))
    payers = {row.batch_id: row for row in connection.execute(query.where(*inside).group_by(item_states.c.batch_id))}
    pending = select(uploads.c.batch_id).where(uploads.c.id.in_(select(inbox.c.upload_id)))
    being_read = Counter(connection.scalars(pending))
    files = select(awaited.c.batch_id, func.count(awaited.c.name.distinct())).group_by(awaited.c.batch_id)
    waiting_for = Counter({batch_id: count for batch_id, count in connection.execute(files)})  # noqa: C416
    return [
        Batch(
            **row._asdict(),
            payer=payers[row.id].first if row.id in payers else None,
            payers=payers[row.id].different if row.id in payers else 0,
            counts={state: tally.states[state] for state in get_args(State)},
            checks=tally.count,
            being_read=being_read[row.id],
            awaited=waiting_for[row.id],
            totals=[Total.model_validate(each._asdict() | {"total": f"{each.total:.2f}"}) for each in tally.rows()],
            balance=tally.balance(being_read[row.id] + waiting_for[row.id]),
        )
        for row, tally in tallied
    ]


class Accuracy(BaseModel):
    """A model's errors among the accepted checks that were drawn at random and have been reviewed."""

    model: str
    reviewed: int
    wrong: int
    error_rate: float
    error_bound: float = Field(description="The true rate is under this, at 95% confidence")


def accuracy(connection: Connection) -> list[Accuracy]:
    query = select(item_states.c.model, func.count(), func.count().filter(item_states.c.misread))
    query = query.where(item_states.c.misread.is_not(None)).group_by(item_states.c.model)
    return [
        Accuracy(model=model, reviewed=n, wrong=wrong, error_rate=wrong / n, error_bound=error_bound(wrong, n))
        for model, n, wrong in connection.execute(query.order_by(func.max(item_states.c.number)))
    ]
