"""Whether a new model is worse than its parent, on the user's held-out checks and on what they do not cover."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, DATE, LEGAL_AMOUNT, MICR, FieldKind, LineKind
from checkreader.app.models.model import Model
from checkreader.app.schema.flags import REFERRING_FLAGS
from checkreader.app.schema.options import Options
from checkreader.training.data.datasets import Dataset
from checkreader.training.evaluation.outcomes import Outcome, Outcomes, observe
from checkreader.training.evaluation.read_rates import Ranking, score
from checkreader.training.evaluation.summary import HEADINGS, aligned, row
from checkreader.training.material.library import Library
from checkreader.training.retrain.split import Split
from checkreader.training.synth.dataset import write_dataset

_GENERATED_CHECKS, _GENERATED_CROPS = 24, 100
_EXAMINED = ("amount", "courtesy_amount", "legal_amount", "date", "micr")
# A model may give up a little on generated checks for the sake of its user's.
_TOLERATED_FORGETTING = 0.1


class RegressionSet:
    """Generated checks or crops for the networks that learn."""

    def __init__(self, library: Library, kind: FieldKind | None, folder: Path) -> None:
        kinds: tuple[FieldKind | None, ...] = (COURTESY_AMOUNT,) if kind else (None,)
        kinds = (MICR, LEGAL_AMOUNT, DATE) if isinstance(kind, LineKind) else kinds
        count = _GENERATED_CROPS // len(kinds) if kind else _GENERATED_CHECKS
        self._datasets = []
        for number, each in enumerate(kinds):
            write_dataset(library, folder / str(number), count, seed=-1, field=each.name if each else None)
            self._datasets.append(Dataset([folder / str(number)], each))

    def read_by(self, model: Model) -> dict[str, list[Outcome]]:
        sat = (observe(model, each, Options(each.field), "Reading generated checks") for each in self._datasets)
        return {name: each.labelled(name) for each in sat for name in _EXAMINED if each.labelled(name)}


@dataclass(frozen=True)
class Measures:
    held_out: Outcomes
    generated: dict[str, list[Outcome]]

    @classmethod
    def of(cls, model: Model, split: Split, generated: RegressionSet, max_error: float) -> "Measures":
        options = replace(split.dataset.options, max_error=max_error, allow=REFERRING_FLAGS)
        return cls(observe(model, split.held_out, options, "Reading the held-out checks"), generated.read_by(model))


def objections(before: Measures, after: Measures, max_error: float, mostly_in_doubt: bool = False) -> Iterator[str]:
    """The main value may lose nothing. The other figures are noisier, so they may lose what chance would explain."""
    main = before.held_out.main
    for name in before.held_out.by_name:
        old, new = before.held_out.labelled(name), after.held_out.labelled(name)
        if _right(new) < _right(old) and (name == main or _clearly_fell(old, new)):
            yield f"{name} is right on {_right(new)} of {len(new)} held-out checks, down from {_right(old)}"

    old, new = before.held_out.labelled(main), after.held_out.labelled(main)
    if old and Ranking(new).interval(max_error)[1] < (rate := Ranking(old).read_rate(max_error)):
        yield f"its read rate at {max_error:.1%} error is {Ranking(new).read_rate(max_error):.1%}, down from {rate:.1%}"
    if mostly_in_doubt and _right(new) <= _right(old):
        yield "it gained nothing and most labels are in doubt, so the rows may not belong to their images"

    for name, old in before.generated.items():
        new = after.generated[name]
        if _clearly_fell(old, new) and _right(old) - _right(new) > _TOLERATED_FORGETTING * len(old):
            yield f"{name} is right on {_right(new)} of {len(new)} generated checks, down from {_right(old)}"


def comparison(before: Measures, after: Measures) -> str:
    rows = [
        row(f"{name} {when}", score(each.held_out.labelled(name), name))
        for name in filter(before.held_out.labelled, before.held_out.by_name)
        for when, each in (("before", before), ("after", after))
    ]
    kept = [
        f"{name} {_right(old)} then {_right(after.generated[name])} of {len(old)}"
        for name, old in before.generated.items()
    ]
    return f"On the held-out checks:\n{aligned([HEADINGS, *rows])}\n\nRight on generated checks: {', '.join(kept)}."


def _right(outcomes: list[Outcome]) -> int:
    return sum(each.right for each in outcomes)


def _clearly_fell(old: list[Outcome], new: list[Outcome]) -> bool:
    """McNemar's test, at two standard deviations."""
    changed = sum(first.right != second.right for first, second in zip(old, new, strict=True))
    return _right(old) - _right(new) > 2 * math.sqrt(changed)
