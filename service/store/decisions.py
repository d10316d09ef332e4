"""Recording what people decide, each decision once."""

import hashlib
import time
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import Connection, insert, select

from checkreader.app.decision.corrections import corrected
from checkreader.app.decision.duplicates import Traces
from checkreader.app.output.deposit import Part
from checkreader.app.schema.errors import CheckReaderError, UsageError
from checkreader.app.schema.fields import Values
from checkreader.app.schema.flags import WAIVABLE_FLAGS
from checkreader.app.schema.records import InvoiceRow, main_reading
from checkreader.service.store import payers
from checkreader.service.store.batches import touch_open_batch
from checkreader.service.store.corrections import parsed, parsed_splits, parsed_where_sound
from checkreader.service.store.desks import DeskName, hold
from checkreader.service.store.duplicates import Relative, Subject, relatives_of
from checkreader.service.store.events import decision_in_force, decisions_in_force
from checkreader.service.store.funds import known_fund
from checkreader.service.store.invoice_rows import MOST_ROWS, parsed_rows
from checkreader.service.store.items import Item, item_of, require_unsent
from checkreader.service.store.ledger import settle
from checkreader.service.store.search import Line
from checkreader.service.store.tables import events, readings


class Seen(BaseModel):
    version: int = Field(description="The item's version that the reviewer saw")


class Undo(Seen):
    desk: DeskName | None = Field(None, description="Keep the reopened item for this desk")


class Decision(Seen):
    verdict: Literal["confirmed", "rejected"] = "confirmed"
    values: Values = Field({}, description="Each field that the reviewer vouches for; null for a blank one")
    splits: list[Part] = Field([], max_length=50, description="Funds with amounts that add up to the check's")
    applied: list[InvoiceRow] | None = Field(
        None,
        max_length=MOST_ROWS,
        exclude_if=lambda rows: rows is None,
        description="The invoices that it pays. Without them, it is applied by its stub, its memo or its amount",
    )
    reason: Line | None = Field(None, description="Why it is left out")
    despite: list[str] = Field(
        [],
        max_length=50,
        exclude_if=lambda flags: not flags,
        description=f"Let it go to the bank despite these: {', '.join(WAIVABLE_FLAGS)}",
    )
    despite_duplicate: bool = Field(False, description="Decide so though it is the same check as another item")
    ask_about_duplicates: bool = Field(
        False, description="Also answer 409 for confirming a flagged duplicate, and for leaving out a check's last copy"
    )


class Author(NamedTuple):
    name: str
    key: str | None = None  # a retry has the same


def decide(connection: Connection, item_id: str, decision: Decision, author: Author) -> Item:
    item = item_of(connection, item_id)
    if _is_retry(connection, item, decision, author):
        return item
    _require_as_seen(connection, item, decision)
    event: dict[str, object]
    if decision.verdict == "rejected":
        values = item.corrections | _without_payer(parsed_where_sound(item.record, decision.values))
        _ask_about_the_last_copy(connection, item, decision)
        event = {"corrections": values, "reason": decision.reason or None, "distinct_from": []}
        event["splits"] = [part.model_dump() for part in item.splits]  # for when it is brought back
        applied = item.applied if item.applied_by == "reviewer" else None
    else:
        values = (item.corrections if item.state == "rejected" else {}) | parsed(item.record, decision.values)
        if not values.get(main := main_reading(item.record)[0]):
            raise UsageError(f"To confirm the item, give its {main.replace('_', ' ')}.")
        if other := set(decision.despite).difference(WAIVABLE_FLAGS):
            raise UsageError(f"{other.pop()!r} cannot be waived. Choose from {', '.join(WAIVABLE_FLAGS)}.")
        splits = [
            {"fund": known_fund(connection, part.fund), "amount": part.amount}
            for part in parsed_splits(decision.splits, values)
        ]
        values |= {"fund": known_fund(connection, values["fund"])} if "fund" in values else {}
        values = _with_payers_name(connection, item, values)
        distinct_from = _told_apart(connection, item, values, decision)
        event = {"corrections": values, "splits": splits, "distinct_from": distinct_from, "despite": decision.despite}
        applied = None if decision.applied is None else parsed_rows(connection, item, values, decision.applied)
    event["applied"] = None if applied is None else [row.model_dump() for row in applied]
    return _append(connection, item, decision, author, event | {"action": decision.verdict})


def undo(connection: Connection, item_id: str, seen: Undo, author: Author) -> Item:
    """Takes back the last decision that stands. The history keeps both."""
    item = item_of(connection, item_id)
    if _is_retry(connection, item, seen, author):
        return item
    _require_as_seen(connection, item, seen)
    if not (stack := decisions_in_force(item.history)):
        raise CheckReaderError("conflict", "The item has no decision to undo.")
    if seen.desk:
        hold(connection, seen.desk, item.id, on_screen=True)
    values = stack[-2].corrections if len(stack) > 1 else {}
    return _append(connection, item, seen, author, {"action": "undone", "corrections": values, "distinct_from": []})


def _without_payer(values: Values) -> Values:
    return {name: value for name, value in values.items() if name not in ("payer_id", "payer_name")}


def _with_payers_name(connection: Connection, item: Item, values: Values) -> Values:
    """The name is kept with the decision, since the table that gave it may be replaced."""
    if "payer_id" not in values:
        return _without_payer(values)
    payer = payers.payer_typed(connection, item, text) if (text := values["payer_id"]) else None
    return values | {"payer_id": payer.id if payer else None, "payer_name": payer.name if payer else None}


def _is_retry(connection: Connection, item: Item, request: Seen, author: Author) -> bool:
    query = select(events.c.fingerprint).where(events.c.item_id == item.id, events.c.key == author.key)
    before = connection.scalar(query) if author.key else None
    if before and before != _fingerprint(request):
        raise CheckReaderError("key_reused", "This Idempotency-Key was used for another decision on the item.")
    return bool(before)


def _fingerprint(request: Seen) -> str:
    return hashlib.sha256(f"{type(request).__name__} {request.model_dump_json()}".encode()).hexdigest()


def _require_as_seen(connection: Connection, item: Item, seen: Seen) -> None:
    require_unsent(item)
    touch_open_batch(connection, item.batch_id)
    if item.version != seen.version:
        who = item.history[-1].made_by if item.history else "Someone"
        raise CheckReaderError("conflict", f"{who} changed this item since you saw it. Look at it again.")


def twins_of(connection: Connection, item: Item, values: Values) -> list[Relative]:
    number = connection.execute(select(readings.c.number).where(readings.c.id == item.id)).scalar_one()
    subject = Subject(item.id, number, _distinct_from(item))
    traces = Traces.of(corrected(item.record, values), item.record)
    return [each for each in relatives_of(connection, traces, subject) if each.relation == "twin"]


def _distinct_from(item: Item) -> list[str]:
    return decision.distinct_from if (decision := decision_in_force(item.history)) else []


def _told_apart(connection: Connection, item: Item, values: Values, decision: Decision) -> list[str]:
    """Returns the twins that this decision calls other checks. Raises if the reviewer has yet to be asked."""
    # A later twin that is held waits for a decision of its own.
    rivals = [
        twin for twin in twins_of(connection, item, values) if twin.precedes or not (twin.is_left_out or twin.is_held)
    ]
    if rivals and not decision.despite_duplicate:
        known = [] if decision.ask_about_duplicates else twins_of(connection, item, item.corrections)
        if news := [twin for twin in rivals if twin not in known]:
            raise CheckReaderError("duplicate", f"With these values it is the same check as {news[0].place}.")
        rivals = [twin for twin in rivals if twin.precedes]
    return [*_distinct_from(item), *(twin.id for twin in rivals)]


def _ask_about_the_last_copy(connection: Connection, item: Item, decision: Decision) -> None:
    if decision.ask_about_duplicates and not decision.despite_duplicate and item.state != "rejected":
        twins = twins_of(connection, item, item.corrections)
        if twins and all(twin.is_left_out for twin in twins):
            message = f"Its other copy, {twins[0].place}, is left out already, so this check would not count at all."
            raise CheckReaderError("last_copy", message)


def _append(connection: Connection, item: Item, request: Seen, author: Author, event: dict[str, object]) -> Item:
    made = {"made_by": author.name, "made_at": time.time(), "key": author.key, "fingerprint": _fingerprint(request)}
    connection.execute(insert(events), event | made | {"item_id": item.id, "version": item.version})
    settle(connection, item.id)
    payers.remember(connection, decided := item_of(connection, item.id))
    return decided
