"""The rows of a stub that a check pays: the best path through its table whose amounts add up to the check's.

A state is a sum and a column. That picks the net column, mends a digit, and takes one copy of a doubled stub.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from checkreader.app.schema.records import InvoiceRow, StubCell, StubRow

_BEAM = 400
# What a row gains for its invoice and its date, and what it costs to pass over one that has either.
_WITH_INVOICE, _WITH_DATE, _WITH_NEITHER, _PASSED_OVER = 3.0, 1.5, -1.0, 5.0
_LEAST_CHANCE, _SURE = 1e-4, 0.8  # of all the readings of a path together, and of each where no sum bears it out


class _Path(NamedTuple):
    score: float = 0
    cents: int = 0
    chance: float = 1
    taken: tuple[tuple[str | None, StubCell], ...] = ()


def remittance_of(rows: Sequence[StubRow], amount: str | None) -> list[InvoiceRow]:
    """Where no path adds up, it returns the rows that have an invoice and are sure."""
    cents = int(100 * Decimal(amount or 0))
    adding_up = max((path for path in _paths(rows) if cents and path.cents == cents), key=_score, default=_Path())
    if not any(invoice for invoice, _ in adding_up.taken):
        sure = [
            row.model_copy(update={"cells": [c for c in row.cells if c.chance > _SURE]}) for row in rows if row.invoice
        ]
        listed = max(_paths(sure), key=_score, default=_Path())
        adding_up = listed if len(listed.taken) > len(adding_up.taken) and listed.score > 0 else adding_up
    return [InvoiceRow(invoice=invoice, amount=cell.amount) for invoice, cell in adding_up.taken]


def adds_up(rows: Sequence[InvoiceRow], amount: str | None) -> bool:
    return bool(rows) and sum(Decimal(row.amount) for row in rows) == Decimal(amount or 0)


def as_stub_row(row: InvoiceRow) -> StubRow:
    cell = StubCell(amount=row.amount, chance=1, score=0, left=0, right=1)
    return StubRow(invoice=row.invoice, is_dated=False, cells=[cell])


def _paths(rows: Sequence[StubRow]) -> list[_Path]:
    """Returns paths that start and end at any row, and keep to one column."""
    ended, going = list[_Path](), list[_Path]()
    for row in rows:
        gain = _WITH_INVOICE * bool(row.invoice) + _WITH_DATE * row.is_dated or _WITH_NEITHER
        longer = [new for path in (_Path(), *going) for cell in row.cells if (new := _with(path, row, cell, gain))]
        passing = [path._replace(score=path.score - _PASSED_OVER * (gain > 0)) for path in going]
        states = {(p.cents, p.taken[-1][1].right): p for p in sorted([*passing, *longer], key=_score)}
        going, ended = sorted(states.values(), key=_score)[-_BEAM:], ended + longer
    return ended


def _with(path: _Path, row: StubRow, cell: StubCell, gain: float) -> _Path | None:
    if path.chance * cell.chance < _LEAST_CHANCE:
        return None
    if path.taken and not (path.taken[-1][1].left < cell.right and cell.left < path.taken[-1][1].right):
        return None
    if row.invoice and any((invoice, each.amount) == (row.invoice, cell.amount) for invoice, each in path.taken):
        return None
    score, cents = path.score + gain + cell.score / 2 + math.log(cell.chance), int(cell.amount.replace(".", ""))
    return _Path(score, path.cents + cents, path.chance * min(2 * cell.chance, 1), (*path.taken, (row.invoice, cell)))


def _score(path: _Path) -> float:
    return path.score
