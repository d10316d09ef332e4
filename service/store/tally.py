"""The sum of the items' states, against the slip. Pages, API and exports all take their totals from here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, func, select

from checkreader.app.output.balance import Entry, explanations
from checkreader.app.output.totals import COUNTED, FOREIGN, UNKNOWN, Row, Totals
from checkreader.service.store.tables import item_states

Balance = Literal["no_slip", "off", "mixed", "provisional", "balanced"]
_MOST_SUSPECTS = 500  # among more, any gap would be closed by chance


class Link(BaseModel):
    id: str
    place: str


class Hint(BaseModel):
    text: str
    items: list[Link]


@dataclass
class Tally(Totals):
    of_amounts: bool = False
    finished: bool = True
    states: Counter[str] = field(default_factory=Counter)
    hints: list[Hint] = field(default_factory=list)

    @property
    def count(self) -> int:
        return self._count("all checks")

    @property
    def is_mixed(self) -> bool:
        return len(self.currencies_counted()) > 1 or self._counts[FOREIGN, "all checks"] > 0

    @property
    def needed(self) -> Decimal:
        """What the total lacks of the slip's."""
        return Decimal(0) if self.expected_total is None else self.expected_total - self.slip_total()[1]

    def balance(self, being_read: int) -> Balance:
        if self.expected_total is None and self.expected_count is None:
            return "no_slip"
        if self.expected_total is not None and self.is_mixed:
            return "mixed"
        if self.needed or self.expected_count not in (None, self.count):
            return "off"
        return "provisional" if self.states["waiting"] or self.states["failed"] or being_read else "balanced"

    def remarks(self) -> list[str]:
        mixed = self.expected_total is not None and self.is_mixed
        return super().remarks() + ["A slip is in one currency, and these checks are not."] * mixed

    def _explain(self, currency: str, needed: Decimal) -> list[str]:
        return [hint.text for hint in self.hints]


def tallies(connection: Connection, batch_ids: Collection[str]) -> dict[str, Tally]:
    found = {batch_id: Tally() for batch_id in batch_ids}
    _add_up(connection, found, item_states.c.batch_id.in_(batch_ids))
    return found


def tally_of_all(connection: Connection) -> Tally:
    tally = Tally()
    _add_up(connection, defaultdict(lambda: tally))
    return tally


def _add_up(connection: Connection, into: Mapping[str, Tally], *conditions: ColumnElement[bool]) -> None:
    keys = item_states.c["batch_id", "state", "currency", "group", "is_money"]
    sums = func.count(), func.count(item_states.c.cents), func.sum(item_states.c.cents)
    query = select(*keys, *sums).where(*conditions).group_by(*keys)
    for row in connection.execute(query):
        batch_id, state, currency, group, is_money, count, with_amount, cents = tuple(row)
        tally = into[batch_id]
        tally.add_row(Row(currency, group, count, _amount(cents or 0), count - with_amount))
        tally.states[state] += count
        tally.statuses["referred" if state == "waiting" else state] += count
        tally.of_amounts |= is_money


def hints_for(connection: Connection, batch_id: str, tally: Tally) -> list[Hint]:
    """Returns the ways to close the gap to the slip, by the least sure items and those that are not counted."""
    if not tally.needed:
        return []
    query = select(*item_states.c["id", "place", "currency", "group", "cents", "other_amounts"])
    query = query.where(item_states.c.batch_id == batch_id, item_states.c.doubt > 0)
    query = query.where(item_states.c.group.not_in(("returns", "credits")))
    rows = connection.execute(
        query.order_by(item_states.c.doubt.desc(), item_states.c.number).limit(_MOST_SUSPECTS)
    ).all()
    on_slip = tally.slip_total()[0], UNKNOWN
    entries = [
        Entry(
            row.place,
            None if row.cents is None else _amount(row.cents),
            row.group in COUNTED and row.currency in on_slip,
            tuple((Decimal(amount), chance) for amount, chance in row.other_amounts),
        )
        for row in rows
    ]
    return [
        Hint(text=text, items=[Link(id=rows[number].id, place=rows[number].place) for number in named])
        for text, named in explanations(entries, tally.needed, tally.missing)
    ]


def _amount(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)
