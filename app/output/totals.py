"""The closing summary: counts and totals for each currency, and how they stand to the deposit slip."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from pydantic import BaseModel

from checkreader.app.output.balance import Entry, explanations
from checkreader.app.schema.countries import ALL_MONEY
from checkreader.app.schema.records import Record, Ticket, warnings_of

UNKNOWN = "unknown"
FOREIGN = "foreign"  # and of no known currency. Two such checks may differ in it, so they are counted and never added
COUNTED = ("accepted", "confirmed", "referred")
_ALWAYS_SHOWN = ("accepted", "referred")
_GROUPS = (*COUNTED, "all checks", "rejected", "duplicates", "returns", "credits")


class Row(NamedTuple):
    currency: str
    group: str
    items: int
    total: Decimal
    without_amount: int


class FundTotal(BaseModel):
    currency: str
    fund: str
    total: str


def _group_of(record: Record) -> str:
    """Only accepted, confirmed and referred checks make up the deposit."""
    if record.source.x9 and record.source.x9.kind != "check" and record.status != "rejected":
        return f"{record.source.x9.kind}s"
    if record.status != "referred":
        return record.status
    return (
        "not checks"
        if "not_a_check" in record.reasons
        else "duplicates"
        if "duplicate" in record.reasons
        else "referred"
    )


def row_of(record: Record) -> Row:
    """Returns what one record adds to the totals."""
    currency, keyed = record.currency or (FOREIGN if "foreign" in record.flags else UNKNOWN), record.source.x9
    by_letter = keyed and keyed.kind != "check" and record.status not in ("confirmed", "rejected")
    amount = keyed.amount if keyed and by_letter else record.amount.value
    return Row(currency, _group_of(record), 1, Decimal(amount or 0), amount is None)


@dataclass
class Totals:
    expected_total: Decimal | None = None
    expected_count: int | None = None
    of_amounts: bool = True  # and not of crops of another field
    finished: bool = False
    backs: int = 0
    enclosures: int = 0
    without_back: int = 0
    without_payer: int = 0
    unapplied: int = 0
    passed_over: int = 0
    warned: int = 0
    funds: Sequence[FundTotal] = ()
    statuses: Counter[str] = field(default_factory=Counter)
    _counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    _blanks: Counter[tuple[str, str]] = field(default_factory=Counter)
    _sums: dict[tuple[str, str], Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    _tickets: list[Ticket] = field(default_factory=list)
    _entries: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))

    def add(self, record: Record) -> None:
        self.statuses[record.status] += 1
        self.warned += bool(warnings_of(record.source))
        self.add_row(row := row_of(record))
        if record.ticket:
            self._tickets.append(record.ticket)
        self.without_payer += row.group in COUNTED and "unmatched_payer" in record.flags
        self.unapplied += row.group in COUNTED and "unapplied" in record.flags
        if self.expected_total is not None and row.group in (*COUNTED, "duplicates", "failed"):
            self._entries[row.currency].append(Entry.of(record, counted=row.group in COUNTED))

    def finish(self) -> None:
        """A lone deposit ticket gives the figures that were not given."""
        self.finished = True
        for ticket in self._tickets if len(self._tickets) == 1 else ():
            self.expected_total = self.expected_total or (Decimal(ticket.total) if ticket.total else None)
            self.expected_count = self.expected_count or ticket.count

    def add_row(self, row: Row) -> None:
        for key in [(row.currency, row.group), *[(row.currency, "all checks")] * (row.group in COUNTED)]:
            self._counts[key] += row.items
            self._blanks[key] += row.without_amount
            self._sums[key] += row.total

    def currencies_counted(self) -> list[str]:
        return [currency for currency in self._currencies() if self._counts[currency, "all checks"]]

    def slip_total(self) -> tuple[str, Decimal]:
        """Returns the currency whose total is nearest to the slip's, and that total with the checks of no known one."""
        known, expected = self.currencies_counted() or [UNKNOWN], self.expected_total or 0
        totals = {each: sum((self._sums[c, "all checks"] for c in {each, UNKNOWN}), Decimal(0)) for each in known}
        return min(totals.items(), key=lambda pair: abs(pair[1] - expected))

    @property
    def missing(self) -> int:
        """How many more checks the slip has."""
        return 0 if self.expected_count is None else self.expected_count - self._count("all checks")

    def rows(self) -> list[Row]:
        keys = [(currency, group) for currency in (*self._currencies(), UNKNOWN) for group in _GROUPS]
        shown = (
            key for key in keys if self._counts[key] or (key[1] in _ALWAYS_SHOWN and self._counts[key[0], "all checks"])
        )
        return [Row(*key, self._counts[key], self._sums[key], self._blanks[key]) for key in shown if self.of_amounts]

    def headline(self) -> str:
        verdicts = (verdict for verdict in ("confirmed", "rejected") if self.statuses[verdict])
        return ", ".join(f"{self.statuses[each]} {each}" for each in ("accepted", *verdicts, "referred", "failed"))

    def remarks(self) -> list[str]:
        if not self.finished:
            return ["The run has not finished, so checks are missing."]
        others = {
            "Referred as not a check, and in no total": self._count("not checks"),
            "Foreign checks of no known currency, in no total": self._counts[FOREIGN, "all checks"],
            "Backs": self.backs,
            "Checks with no back": self.without_back,
            "Sides of coupons and stubs": self.enclosures,
            "Checks with no payer matched": self.without_payer,
            "Checks with money that fits no invoice": self.unapplied,
            "Other files passed over": self.passed_over,
            "Items with a warning about their file": self.warned,
        }
        return [*(f"{what}: {n}" for what, n in others.items() if n), *self._count_balance(), *self._total_balance()]

    def lines(self) -> list[str]:
        table = [
            f"  {row.currency:<8} {row.group:<11} {row.items:>6} {row.total:>16.2f}"
            + (f"  ({row.without_amount} with no amount)" if row.without_amount else "")
            for row in self.rows()
        ]
        return [self.headline(), *table, *self.remarks()]

    def _currencies(self) -> list[str]:
        """Returns those that were counted, in an order that does not depend on the checks'. A clerk may key any."""
        seen = {currency for currency, _ in self._counts} - {UNKNOWN, FOREIGN}
        usual = [money.code for money in ALL_MONEY if money.code in seen]
        return [*usual, *sorted(seen.difference(usual))]

    def _count(self, group: str) -> int:
        return sum(count for (_, each), count in self._counts.items() if each == group)

    def _count_balance(self) -> list[str]:
        if self.expected_count is None:
            return []
        gap = (count := self._count("all checks")) - self.expected_count
        verdict = f"is {abs(gap)} {'over' if gap > 0 else 'short of'}" if gap else "matches"
        return [f"The count of checks, {count}, {verdict} the expected {self.expected_count}."]

    def _total_balance(self) -> list[str]:
        if (expected := self.expected_total) is None:
            return []
        currency, total = self.slip_total()
        gap, what = total - expected, "The total" if currency == UNKNOWN else f"The {currency} total"
        verdict = f"is {abs(gap):.2f} {'over' if gap > 0 else 'short of'}" if gap else "matches"
        lines = [f"{what}, {total:.2f}, {verdict} the expected {expected:.2f}."]
        if currency != UNKNOWN and (untold := self._counts[UNKNOWN, "all checks"]):
            lines.append(f"  Checks of no known currency that are counted in it: {untold}.")
        return lines + [f"  {line}" for line in self._explain(currency, -gap)] if gap else lines

    def _explain(self, currency: str, needed: Decimal) -> list[str]:
        entries = [entry for each in dict.fromkeys((currency, UNKNOWN)) for entry in self._entries[each]]
        # A check may have been taken for another country's.
        others = (each for each in (*self.currencies_counted(), FOREIGN) if each != currency)
        entries += [entry.uncounted() for each in others for entry in self._entries[each]]
        return [explanation.text for explanation in explanations(entries, needed, self.missing)]


def is_reversed(record: Record) -> bool:
    """Whether it is a returned check that the books are to take back."""
    return (row := row_of(record)).group == "returns" and row.total > 0 and not record.duplicate_of
