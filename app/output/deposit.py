"""The checks of one deposit as the bank and the books take them, and what keeps a file from being written."""

import datetime
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from pydantic import BaseModel, Field

from checkreader.app.output.pictures import Loader
from checkreader.app.output.tables import printable
from checkreader.app.schema.errors import UnfitError
from checkreader.app.schema.records import Record


class Part(BaseModel):
    """The share of a check that goes to one fund."""

    fund: str | None
    amount: str


@dataclass(frozen=True)
class Entry:
    record: Record  # with a person's corrections
    is_counted: bool  # in the total
    is_decided: bool
    front: Loader
    back: Loader
    keyed: Collection[str] = ()  # the fields that a person vouched for
    fund: str | None = None
    note: str | None = None
    splits: Sequence[Part] = ()
    id: str | None = None

    @property
    def amount(self) -> Decimal:
        return Decimal(self.record.amount.value or 0)

    @property
    def parts(self) -> Sequence[Part]:
        return self.splits or [Part(fund=self.fund, amount=f"{self.amount:.2f}")]

    def text_of(self, name: str) -> str:
        field = getattr(self.record.fields, name)
        return (field and field.value) or ""

    def obstacle(self, cause: str, field: str | None = None) -> "Obstacle":
        return Obstacle(id=self.id, place=printable(str(self.record.source)), cause=cause, field=field)


class Deposit(NamedTuple):
    id: str  # hexadecimal
    name: str
    date: datetime.date
    entries: Callable[[], Iterable[Entry]]  # what is counted, and what may yet be

    def counted(self) -> Iterator[Entry]:
        return (entry for entry in self.entries() if entry.is_counted)


class Obstacle(BaseModel):
    id: str | None = Field(description="The item's")
    place: str
    cause: str
    field: str | None = Field(description="What a reviewer has to look at")

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def undecided(entry: Entry) -> Iterator[Obstacle]:
    if entry.record.error and not entry.is_decided:
        yield entry.obstacle("It could not be read. Scan it again, and leave this item out.")
    elif not entry.is_decided:
        yield entry.obstacle(" ".join(["It is undecided.", *entry.record.messages[:1]]))
    elif not entry.amount:
        yield entry.obstacle("It has no amount.")


def require_fit(deposit: Deposit, obstacles: Iterable[Obstacle]) -> None:
    if found := list(obstacles):
        raise UnfitError(found)
    if next(deposit.counted(), None) is None:
        raise UnfitError(["The deposit has no checks."])
