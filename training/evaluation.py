"""How often a model is right on a labelled dataset."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from decimal import Decimal

import numpy as np
from pydantic import BaseModel, computed_field

from checkreader.app.errors import UsageError
from checkreader.app.fields import COURTESY_AMOUNT, FieldKind
from checkreader.app.inputs import items
from checkreader.app.model import Model
from checkreader.app.reader import read_items
from checkreader.app.records import Amount, Record
from checkreader.training.labels import Example

ERROR_RATES = (0.001, 0.01, 0.02)


class Score(BaseModel):
    labelled: int
    right: int
    accepted: int
    accepted_wrong: int
    off_by_ten_or_hundred: int
    read_rate: dict[str, float]  # by error rate: the largest share that the best threshold, in hindsight, accepts

    @computed_field
    def accuracy(self) -> float:
        return round(self.right / self.labelled, 4)


class Evaluation(BaseModel):
    schema_version: int = 1
    model: str
    images: int
    failed: list[Record]
    fields: dict[str, Score]
    countries: dict[str, dict[str, Score]]

    def table(self) -> str:
        rates = (f"read at {rate:.1%}" for rate in ERROR_RATES)
        rows = [("field", "labelled", "right", "accepted", "of those wrong", *rates)]
        for country, scores in {"": self.fields, **self.countries}.items():
            for name, each in scores.items():
                shares = (f"{count / each.labelled:.1%}" for count in (each.right, each.accepted))
                rates = (f"{rate:.1%}" for rate in each.read_rate.values())
                rows.append((f"{name} {country}", str(each.labelled), *shares, str(each.accepted_wrong), *rates))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)


def _names(kind: FieldKind | None) -> tuple[str, ...]:
    return (kind.name,) if kind and kind is not COURTESY_AMOUNT else ("amount", COURTESY_AMOUNT.name)


def labelled_for(kind: FieldKind | None, examples: list[Example]) -> list[Example]:
    """The examples that say something about what is read."""
    if useful := [example for example in examples if example.values.keys() & _names(kind)]:
        return useful
    raise UsageError(f"labels.csv has no labels for {' or '.join(_names(kind))}. For crops, pass their --field.")


def evaluate(
    model: Model,
    examples: list[Example],
    kind: FieldKind | None,
    track: Callable[[list[Example]], Iterable[Example]] = iter,
) -> Evaluation:
    """A failed image counts as wrong. Of a file with several pages, the first is the labelled one."""
    pairs: dict[str, dict[str, list[tuple[str, Amount]]]] = defaultdict(lambda: defaultdict(list))
    failed = []
    records = read_items(model, (next(items(example.path)) for example in track(examples)), kind)
    for example, record in zip(examples, records, strict=True):
        failed += [record] if record.error else []
        for name in (name for name in _names(kind) if name in example.values):
            reading = record.amount if name == "amount" else getattr(record.fields, name) or Amount()
            for group in {"", example.values.get("country", "")}:
                pairs[group][name].append((example.values[name], reading))
    scores = {group: {name: score(found) for name, found in pairs[group].items()} for group in sorted(pairs)}
    return Evaluation(model=model.name, images=len(examples), failed=failed, fields=scores.pop(""), countries=scores)


def score(pairs: list[tuple[str, Amount]]) -> Score:
    """Of (label, reading) pairs."""
    wrong = [(label, reading) for label, reading in pairs if reading.value != label]
    return Score(
        labelled=len(pairs),
        right=len(pairs) - len(wrong),
        accepted=sum(reading.accepted for _, reading in pairs),
        accepted_wrong=sum(reading.accepted for _, reading in wrong),
        off_by_ten_or_hundred=sum(_off_by_ten_or_hundred(label, reading.value) for label, reading in wrong),
        read_rate={str(rate): _read_rate(pairs, rate) for rate in ERROR_RATES},
    )


def _off_by_ten_or_hundred(label: str, value: str | None) -> bool:
    """Within 2% of such a factor, which covers a lost or invented point and a miscounted zero."""
    if value is None:
        return False
    small, large = sorted(map(Decimal, (label, value)))
    return any(abs(large - factor * small) < large / 50 for factor in (10, 100))


def _read_rate(pairs: list[tuple[str, Amount]], error_rate: float) -> float:
    read = sorted((-reading.confidence, reading.value != label) for label, reading in pairs if reading.value)
    if not read:
        return 0
    confidences, wrong = np.array(read).T
    counts = np.arange(1, len(read) + 1)
    # No threshold falls between equal confidences.
    possible = (wrong.cumsum() <= error_rate * counts) & (np.diff(confidences, append=1) > 0)
    return round(float(counts[possible].max(initial=0)) / len(pairs), 4)
