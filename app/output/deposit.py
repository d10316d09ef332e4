"""The checks of one deposit as the bank and the books take them, and what keeps a file from being written."""

import datetime
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from string import ascii_uppercase, digits
from typing import NamedTuple

from pydantic import BaseModel, Field

from checkreader.app.inputs.settings import Bank, Settings
from checkreader.app.inputs.typed import printable
from checkreader.app.output.pictures import Loader
from checkreader.app.output.totals import COUNTED, row_of
from checkreader.app.schema.errors import UnfitError, UsageError
from checkreader.app.schema.flags import CAUSES
from checkreader.app.schema.formats import FORMATS, load
from checkreader.app.schema.records import Record
from checkreader.app.system.files import atomically


class Part(BaseModel):
    """The share of a check that goes to one fund."""

    fund: str | None
    amount: str


@dataclass(frozen=True)
class Entry:
    record: Record  # as it is assessed now
    front: Loader
    back: Loader
    fund: str | None = None
    note: str | None = None
    splits: Sequence[Part] = ()
    id: str | None = None

    @property
    def is_counted(self) -> bool:
        return row_of(self.record).group in COUNTED

    @property
    def is_decided(self) -> bool:
        return self.record.status in ("accepted", "confirmed")

    @property
    def amount(self) -> Decimal:
        return row_of(self.record).total

    @property
    def parts(self) -> Sequence[Part]:
        return self.splits or [Part(fund=self.fund, amount=f"{self.amount:.2f}")]

    @property
    def payer(self) -> str:
        """The payer's name, if it is matched, keyed or sure."""
        is_sure = self.is_keyed("payer") or (self.record.fields.payer and self.record.fields.payer.accepted)
        return self.record.payer_name or (self.text_of("payer") if is_sure else "")

    @property
    def why_returned(self) -> str:
        reason = self.record.source.x9 and self.record.source.x9.return_reason
        return f"Returned check: {reason}" if reason else "Returned check"

    def text_of(self, name: str) -> str:
        field = getattr(self.record.fields, name)
        return (field and field.value) or ""

    def is_keyed(self, name: str) -> bool:
        return bool((field := getattr(self.record.fields, name)) and field.confidence == 1)

    def obstacles(self, among: Collection[str] = CAUSES) -> Iterator["Obstacle"]:
        """Yields the record's obstacles in words."""
        for code in filter(among.__contains__, self.record.obstacles):
            why = self.record.messages[:1] if code == "undecided" else []
            yield self.obstacle(" ".join([CAUSES[code].sentence, *why]), CAUSES[code].field, code)

    def obstacle(self, cause: str, field: str | None = None, code: str | None = None) -> "Obstacle":
        return Obstacle(id=self.id, place=printable(str(self.record.source)), cause=cause, field=field, code=code)


class LetterNumbers(NamedTuple):
    """What tells one cash letter from all others."""

    id: str  # eight characters
    created: datetime.datetime
    modifier: str  # tells apart the files of one minute
    first_sequence: int

    @classmethod
    def of(cls, number: int, created: datetime.datetime) -> "LetterNumbers":
        """Two that differ in a number of 32 bits have other ids, and room for a million sequence numbers each."""
        modifier = (ascii_uppercase + digits)[created.second // 2]
        return cls(f"{number:08X}", created, modifier, (10**8 + number % (9 * 10**8)) * 10**6)


class Deposit(NamedTuple):
    id: str  # hexadecimal
    name: str
    date: datetime.date
    entries: Callable[[], Iterable[Entry]]  # what is counted, and what may yet be
    returns: Callable[[], Iterable[Entry]] = tuple  # each with the payer and the funds of its original
    numbers: LetterNumbers | None = None
    written_before: str = ""  # a sentence, if this file for the books was

    def counted(self) -> Iterator[Entry]:
        return (entry for entry in self.entries() if entry.is_counted)


class Obstacle(BaseModel):
    id: str | None = Field(description="The item's")
    place: str
    cause: str
    field: str | None = Field(description="What a reviewer has to look at")
    code: str | None = Field(description="As in the item's `obstacles`, if it is one of those")

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def bank_of(settings: Settings) -> Bank:
    if not settings.bank:
        raise UsageError(
            "A cash letter needs the bank's details. Enter them in Setup, or give --settings a table [bank]."
        )
    return settings.bank


def book_obstacles(deposit: Deposit, _: Settings) -> Iterator[Obstacle]:
    currencies = Counter(entry.record.currency for entry in deposit.counted() if entry.record.currency)
    usual = max(currencies, key=currencies.__getitem__, default=None)
    for entry in deposit.entries():
        yield from entry.obstacles(("undecided", "failed", "no_amount"))
        if entry.is_counted and not (currency := entry.record.currency):
            yield entry.obstacle("Its currency is not known.", "currency")
        elif entry.is_counted and currency != usual:
            yield entry.obstacle(f"It is in {currency}, and the deposit in {usual}.", "currency")


def obstacles_to(deposit: Deposit, style: str, settings: Settings) -> list[Obstacle]:
    """Returns what keeps the file from being written, as far as that shows without the pictures."""
    if FORMATS[style].needs_bank:
        bank_of(settings)  # nobody should mend checks for a letter that cannot be written
    finder = FORMATS[style].obstacles
    return list(load(finder)(deposit, settings)) if finder else []


def write_deposit(path: Path, style: str, deposit: Deposit, settings: Settings) -> None:
    """Writes the file whole or not at all. Raises UnfitError with every item that is in the way."""
    if found := obstacles_to(deposit, style, settings):
        raise UnfitError(found)
    has_reversals = FORMATS[style].has_returns and any(deposit.returns())
    if FORMATS[style].obstacles and not (has_reversals or any(deposit.counted())):
        raise UnfitError(["The deposit has no checks."])
    with atomically(path) as partial, partial.open("wb") as file:
        load(FORMATS[style].writer)(file, deposit, settings)
