"""Stored items as callers see them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, RowMapping, select

from checkreader.app.decision.messages import explained
from checkreader.app.output.deposit import Part
from checkreader.app.output.totals import COUNTED
from checkreader.app.schema.countries import COUNTRIES
from checkreader.app.schema.errors import CheckReaderError
from checkreader.app.schema.fields import Values
from checkreader.app.schema.flags import CAUSES
from checkreader.app.schema.records import AppliedBy, InvoiceRow, MatchedBy, Record, Status
from checkreader.service.store.answers import Answer
from checkreader.service.store.corrections import editable_fields
from checkreader.service.store.events import Change, decision_in_force, histories
from checkreader.service.store.item_state import State
from checkreader.service.store.tables import batches, item_states, pages, readings, sent_checks

ID_PATTERN = "^[0-9a-f]{32}$"
_AT_ONCE = 200
_ANSWERS = {True: "yes", False: "no"}
_DATE_ORDERS = {code: {1.0: "mdy", 0.0: "dmy"}.get(country.month_first) for code, country in COUNTRIES.items()}
_RETURNS = item_states.alias()
_LAST_RETURN = (
    select(_RETURNS.c.id)
    .where(_RETURNS.c.return_of == item_states.c.id, _RETURNS.c.state != "rejected")
    .order_by(_RETURNS.c.number.desc())
    .limit(1)
    .scalar_subquery()
)
_ITEMS = (
    select(
        *item_states.c["id", "batch_id", "state", "version", "duplicate_of", "group", "final", "sequence", "return_of"],
        batches.c.name.label("batch_name"),
        sent_checks.c.letter_id.label("sent_in"),
        _LAST_RETURN.label("returned_as"),
        *readings.c["sampled", "external_id", "record"],
        *pages.c["width", "height"],
    )
    .join_from(item_states, readings)
    .join(batches, batches.c.id == readings.c.batch_id)
    .outerjoin(pages, readings.c.page_id == pages.c.id)
    .outerjoin(sent_checks, sent_checks.c.item_id == item_states.c.id)
)


class Item(Answer):
    id: str
    batch_id: str
    batch_name: str
    external_id: str | None
    state: State
    status: Status = Field(description="The state in a record's words, where `waiting` is `referred`")
    sampled: bool = Field(description="It was drawn at random to be reviewed")
    blind: bool = Field(description="It is sampled and undecided, so its reviewer is not to be shown the reading")
    version: int = Field(description="It grows with each decision and undo")
    record: Record = Field(description="As it was read")
    corrections: Values = Field(description="The values that a person confirmed, changed or not")
    reviewed_by: str | None
    reviewed_at: datetime | None
    reason: str | None = Field(description="Why it was left out")
    duplicate_of: str | None = Field(description="The id of another item that is the same check, and comes first")
    sent_in: str | None = Field(description="The id of the cash letter that it is in. Then it cannot be changed")
    return_of: str | None = Field(description="Of a return, the id of the check that has come back")
    returned_as: str | None = Field(description="Of a check that has come back, the id of that return")
    width: int | None = Field(description="Of the page in the polygons' pixels, if it has an image")
    height: int | None
    history: list[Change]
    value: str | None = Field(description="The final amount, or the field of a crop. A rejected item has none")
    currency: str | None = Field(description="The final currency, which the totals go by")
    group: str = Field(description="Its row of the batch's totals")
    counted: bool = Field(description="It is in the total of all checks")
    values: Values = Field(description="The final value of each field, and the MICR line's parts")
    splits: list[Part] = Field(description="The funds that it is split among")
    payer_matched_by: MatchedBy | None
    applied: list[InvoiceRow] | None = Field(description="The invoices that it pays now, if it was matched with any")
    unapplied: str | None
    applied_by: AppliedBy | None
    flags: list[str] = Field(description="As they are after the corrections")
    reasons: list[str] = Field(description="Those that still hold")
    obstacles: list[str] = Field(description="What keeps it out of a cash letter now")
    notes: dict[str, str] = Field(description="A sentence for each flag and reason that still holds")
    in_doubt: list[str] = Field(description="The fields for a reviewer to look at")
    date_order: Literal["mdy", "dmy"] | None = Field(description="How dates are written in its country, if one way")
    final: Record = Field(exclude=True)
    sequence: int = Field(exclude=True)


def not_found(what: str) -> CheckReaderError:
    return CheckReaderError("not_found", f"There is no such {what}. It may have been deleted.")


def require_unsent(item: Item) -> None:
    if item.sent_in:
        raise CheckReaderError("sent", f"It was sent in the cash letter {item.sent_in}, and cannot be changed.")


def read_with(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """Turns a condition on readings into one on their states."""
    return item_states.c.number.in_(select(readings.c.number).where(condition))


def items_where(
    connection: Connection,
    *conditions: ColumnElement[bool],
    offset: int = 0,
    limit: int | None = None,
    order: ColumnElement[Any] = item_states.c.number,
) -> Iterator[Item]:
    """Yields the items whose states meet the conditions."""
    # Chosen among the narrow rows, so that no record is loaded only to be skipped.
    chosen = select(item_states.c.number).where(*conditions).order_by(order).offset(offset).limit(limit)
    numbers = connection.scalars(chosen).all()
    for start in range(0, len(numbers), _AT_ONCE):
        query = _ITEMS.where(item_states.c.number.in_(numbers[start : start + _AT_ONCE])).order_by(order)
        rows = connection.execute(query).mappings().all()
        history = histories(connection, [row["id"] for row in rows if row["version"] > 1])
        yield from (_item(row, history[row["id"]]) for row in rows)


def item_of(connection: Connection, item_id: str) -> Item:
    if not (found := list(items_where(connection, item_states.c.id == item_id))):
        raise not_found("item")
    return found[0]


def image_of(connection: Connection, item_id: str) -> tuple[bytes, int]:
    """Returns the item's page as it is stored, and the number of checks on it."""
    query = select(pages.c.image, pages.c.checks).join(readings, readings.c.page_id == pages.c.id)
    if not (row := connection.execute(query.where(readings.c.id == item_id)).first()):
        raise not_found("image")
    return row.image, row.checks


def _item(row: RowMapping, history: list[Change]) -> Item:
    record, decision = Record.model_validate_json(row["record"]), decision_in_force(history)
    final = Record.model_validate_json(row["final"]) if row["final"] else record
    values = _values(final, names := editable_fields(record), decision.corrections if decision else {})
    return Item.model_validate(
        {
            **row,
            "record": record,
            "final": final,
            "history": history,
            "blind": row["sampled"] and not decision,
            "corrections": decision.corrections if decision else {},
            "reviewed_by": decision and decision.made_by,
            "reviewed_at": decision and decision.made_at,
            "reason": decision and decision.reason,
            "value": None if row["state"] == "rejected" else values[names[0]],
            "currency": final.currency,
            "counted": row["group"] in COUNTED,
            "values": values,
            "splits": decision.splits if decision else [],
            **{name: getattr(final, name) for name in ("payer_matched_by", "applied", "unapplied", "applied_by")},
            "status": final.status,
            "flags": final.flags,
            "reasons": final.reasons,
            "obstacles": final.obstacles,
            "notes": {each: explained(each, final) for each in (*final.reasons, *final.flags)},
            "in_doubt": _in_doubt(record, final, names),
            "date_order": _DATE_ORDERS.get(final.country or ""),
        }
    )


def _in_doubt(record: Record, final: Record, names: tuple[str, ...]) -> list[str]:
    """A payer is looked for whether or not that refers the check. The issued list may name no payee to compare."""
    causes = {*record.reasons, *{"unmatched_payer"}.intersection(final.flags)}
    causes -= set() if record.issued and record.issued.payee else {"issue_mismatch"}
    return [name for name in names if any(CAUSES[code].field == name for code in causes)]


def _values(final: Record, names: tuple[str, ...], corrections: Values) -> Values:
    values = corrections | {name: getattr(final, name) for name in ("country", "currency", "payer_id", "payer_name")}
    values["amount"] = final.amount.value
    for name in names:
        if field := getattr(final.fields, name, None):
            values[name] = _ANSWERS.get(field.value, field.value)
    parts = ("routing", "account", "serial") if "micr" in names else ()
    return {name: values.get(name) for name in names} | {part: getattr(final.fields.micr, part, None) for part in parts}
