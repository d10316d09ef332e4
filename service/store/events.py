"""What people did to an item. Events are only ever added."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, bindparam, select

from checkreader.app.output.deposit import Part
from checkreader.app.schema.fields import Values
from checkreader.app.schema.records import InvoiceRow
from checkreader.service.store.tables import events

_OF_ITEMS = select(events).where(events.c.item_id.in_(bindparam("ids"))).order_by(events.c.number)


class Change(BaseModel):
    """A decision, or the undoing of one."""

    action: Literal["confirmed", "rejected", "undone"]
    corrections: Values = Field(description="As they were after it")
    made_by: str
    made_at: datetime
    version: int = Field(description="The item's version that its author saw")
    reason: str | None = Field(None, description="Why the item was left out")
    distinct_from: list[str] = Field([], description="The items that look the same and were said to be other checks")
    despite: list[str] = Field([], description="The flags despite which it may go to the bank")
    splits: list[Part] = Field([], description="The funds that the check is split among")
    applied: list[InvoiceRow] | None = Field(None, description="The invoices that it pays, if a person keyed them")


def histories(connection: Connection, item_ids: Collection[str]) -> dict[str, list[Change]]:
    found = defaultdict(list)
    for row in connection.execute(_OF_ITEMS, {"ids": list(item_ids)}).mappings() if item_ids else ():
        found[row["item_id"]].append(Change.model_validate(dict(row)))
    return found


def decisions_in_force(history: Sequence[Change]) -> list[Change]:
    """Returns those that were not undone. The last one stands."""
    stack: list[Change] = []
    for change in history:
        stack = stack[:-1] if change.action == "undone" else [*stack, change]
    return stack


def decision_in_force(history: Sequence[Change]) -> Change | None:
    return next(reversed(decisions_in_force(history)), None)
