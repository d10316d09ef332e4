"""Whether a new model is worse than its parent, on the user's held-out checks and on what they do not cover."""

import math
from collections.abc import Iterator
from pathlib import Path

from checkreader.app.fields import COURTESY_AMOUNT, DATE, LEGAL_AMOUNT, MICR, FieldKind, LineKind
from checkreader.app.model import Model
from checkreader.app.options import Options
from checkreader.training.datasets import Dataset
from checkreader.training.material.library import Library
from checkreader.training.outcomes import Outcome, Outcomes, observe
from checkreader.training.scores import Ranking
from checkreader.training.synth.dataset import write_dataset

_GENERATED_CHECKS, _GENERATED_CROPS = 24, 100
_EXAMINED = ("amount", "courtesy_amount", "legal_amount", "date", "micr")
# A model may give up a little on generated checks for the sake of its user's.
_TOLERATED_FORGETTING = 0.1


class Exam:
    """Generated checks or crops for the networks that learn."""

    def __init__(self, library: Library, kind: FieldKind | None, folder: Path) -> None:
        kinds: tuple[FieldKind | None, ...] = (COURTESY_AMOUNT,) if kind else (None,)
        kinds = (MICR, LEGAL_AMOUNT, DATE) if isinstance(kind, LineKind) else kinds
        count = _GENERATED_CROPS // len(kinds) if kind else _GENERATED_CHECKS
        self._datasets = []
        for number, each in enumerate(kinds):
            write_dataset(library, folder / str(number), count, seed=-1, field=each.name if each else None)
            self._datasets.append(Dataset([folder / str(number)], each))

    def sat_by(self, model: Model) -> dict[str, list[Outcome]]:
        sat = (observe(model, each, Options(each.kind), "Reading generated checks") for each in self._datasets)
        return {name: each.labelled(name) for each in sat for name in _EXAMINED if each.labelled(name)}


def objections(before: Outcomes, after: Outcomes, max_error: float) -> Iterator[str]:
    """The main value may lose nothing. The other figures are noisier, so they may lose what chance would explain."""
    for name in before.by_name:
        old, new = before.labelled(name), after.labelled(name)
        if count_right(new) < count_right(old) and (name == before.main or _clearly_fell(old, new)):
            yield f"{name} is right on {count_right(new)} of {len(new)} held-out checks, down from {count_right(old)}"
    old, new = before.labelled(before.main), after.labelled(before.main)
    if old and Ranking(new).interval(max_error)[1] < (rate := Ranking(old).read_rate(max_error)):
        yield f"its read rate at {max_error:.1%} error is {Ranking(new).read_rate(max_error):.1%}, down from {rate:.1%}"


def forgotten(before: dict[str, list[Outcome]], after: dict[str, list[Outcome]]) -> Iterator[str]:
    for name, old in before.items():
        new = after[name]
        if _clearly_fell(old, new) and count_right(old) - count_right(new) > _TOLERATED_FORGETTING * len(old):
            yield f"{name} is right on {count_right(new)} of {len(new)} generated checks, down from {count_right(old)}"


def count_right(outcomes: list[Outcome]) -> int:
    return sum(each.right for each in outcomes)


def _clearly_fell(old: list[Outcome], new: list[Outcome]) -> bool:
    """McNemar's test, at two standard deviations."""
    changed = sum(first.right != second.right for first, second in zip(old, new, strict=True))
    return count_right(old) - count_right(new) > 2 * math.sqrt(changed)
