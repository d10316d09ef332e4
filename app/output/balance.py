"""Which checks, read another way, would close the gap between a run's total and the deposit slip's."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from checkreader.app.schema.records import Record

_MOST_SHOWN = 8
_MOST_PARTNERS = 3
_LEAST_CHANCE = 1e-4
# What is no other reading of the image has no confidence of its own. These only rank it.
_CHANCE_OF_KEYED, _CHANCE_OF_MISCOUNT = 0.9, 1e-5


@dataclass(frozen=True, slots=True)
class Entry:
    where: str
    amount: Decimal | None
    counted: bool
    others: tuple[tuple[Decimal, float], ...]  # each other reading, with its chance

    @classmethod
    def of(cls, record: Record, counted: bool) -> "Entry":
        odds: dict[str, float] = {}
        for field in filter(None, (record.amount, record.fields.courtesy_amount, record.fields.legal_amount)):
            readings = [
                (field.value, field.confidence),
                *((each.value, each.confidence) for each in field.alternatives),
            ]
            for value, chance in readings:
                if value:
                    odds[value] = max(odds.get(value, _LEAST_CHANCE), chance * (1 - record.amount.confidence))
        keyed, micr = record.source.x9, record.fields.micr
        odds |= {value: _CHANCE_OF_KEYED for value in (keyed and keyed.amount, micr and micr.amount) if value}
        others = tuple((Decimal(value), p) for value, p in odds.items() if value not in (record.amount.value, "0.00"))
        return cls(str(record.source), Decimal(record.amount.value) if record.amount.value else None, counted, others)

    def uncounted(self) -> "Entry":
        return replace(self, counted=False)


class _Change(NamedTuple):
    chance: float
    entry: int
    text: str


class Explanation(NamedTuple):
    text: str
    entries: tuple[int, ...] = ()  # the positions of those that it names


def explanations(entries: Sequence[Entry], needed: Decimal, missing: int = 0) -> list[Explanation]:
    """The likeliest ways to change the total by `needed`: one check's other reading, or else two.

    If the slip's count is off the same way, by `missing` checks, no other reading would mend that.
    """
    found = _by_count(entries, needed, missing) if missing * needed > 0 else _by_readings(entries, needed)
    if needed > 0 and (unread := [number for number, entry in enumerate(entries) if entry.amount is None]):
        places = [entries[number].where for number in unread[:_MOST_SHOWN]]
        more = [f"{len(unread) - _MOST_SHOWN} more"] if len(unread) > _MOST_SHOWN else []
        found.append(Explanation(f"No amount was read in: {'; '.join(places + more)}.", tuple(unread[:_MOST_SHOWN])))
    return found


def _by_readings(entries: Sequence[Entry], needed: Decimal) -> list[Explanation]:
    changes: dict[Decimal, list[_Change]] = defaultdict(list)
    for number, entry in enumerate(entries):
        for difference, chance, text in _changes(entry):
            changes[difference].append(_Change(chance, number, text))
    ways: list[tuple[_Change, ...]] = [(change,) for change in changes.get(needed, [])] or [*_pairs(changes, needed)]
    found = [
        Explanation(f"It would balance if {', and '.join(c.text for c in way)}.", tuple(c.entry for c in way))
        for way in heapq.nlargest(_MOST_SHOWN, ways, key=lambda way: math.prod(change.chance for change in way))
    ]
    if len(ways) > _MOST_SHOWN:
        found.append(Explanation(f"There are {len(ways) - _MOST_SHOWN} less likely ways."))
    if not ways:
        found.append(Explanation("No other reading of one or two checks closes the gap."))
    return found


def _by_count(entries: Sequence[Entry], needed: Decimal, missing: int) -> list[Explanation]:
    subject = (
        f"A check of {abs(needed):.2f} is"
        if abs(missing) == 1
        else f"{abs(missing)} checks of {abs(needed):.2f} together are"
    )
    found = [Explanation(f"{subject} {'missing' if missing > 0 else 'not on the slip'}.")]
    for number, entry in enumerate(entries):
        if abs(missing) == 1 and entry.amount == abs(needed) and entry.counted == (missing < 0):
            *_, (_, _, text) = _changes(entry)
            found.append(Explanation(f"It would balance if {text}.", (number,)))
    return found[: _MOST_SHOWN + 1]


def _changes(entry: Entry) -> Iterator[tuple[Decimal, float, str]]:
    now = entry.amount if entry.counted and entry.amount else Decimal(0)
    if entry.counted or entry.amount is None:
        for other, chance in entry.others:
            yield other - now, chance, f"{entry.where} were {other}" + (f", not {now}" if now else "")
    if entry.amount:
        yield entry.amount - 2 * now, _CHANCE_OF_MISCOUNT, (
            f"{entry.where} ({entry.amount}) were {'left out' if entry.counted else 'counted too'}"
        )  # fmt: skip


def _pairs(changes: dict[Decimal, list[_Change]], needed: Decimal) -> Iterator[tuple[_Change, _Change]]:
    """Yields the pairs of other readings that close the gap. Any two amounts would fit by chance too often."""
    best = {
        difference: [change for change in heapq.nlargest(_MOST_PARTNERS, ways) if change.chance > _CHANCE_OF_MISCOUNT]
        for difference, ways in changes.items()
    }
    for difference, firsts in best.items():
        for first in firsts:
            for second in best.get(needed - difference, []):
                if first.entry < second.entry:
                    yield first, second
