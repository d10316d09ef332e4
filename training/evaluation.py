"""How often a model is right on a labelled dataset."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal

import numpy as np
from pydantic import BaseModel, computed_field

from checkreader.app.calibration import error_bound
from checkreader.app.errors import UsageError
from checkreader.app.fields import FieldKind
from checkreader.app.inputs import items
from checkreader.app.model import Model
from checkreader.app.options import CHECK_FIELDS, Options
from checkreader.app.reader import read_items
from checkreader.app.records import Amount, Record, fields_read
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

    @computed_field
    def error_bound(self) -> float:
        return round(error_bound(self.accepted_wrong, self.accepted), 4)


class Evaluation(BaseModel):
    schema_version: int = 1
    model: str
    images: int
    failed: list[Record]
    fields: dict[str, Score]
    countries: dict[str, dict[str, Score]]
    mismatched: int  # checks whose labels for figures and words differ
    mismatched_accepted: int

    def table(self) -> str:
        rates = (f"read at {rate:.1%}" for rate in ERROR_RATES)
        rows = [("field", "labelled", "right", "accepted", "of those wrong", "error bound", *rates)]
        for country, scores in {"": self.fields, **self.countries}.items():
            for name, each in scores.items():
                shares = (f"{count / each.labelled:.1%}" for count in (each.right, each.accepted))
                rates = (
                    f"{rate:.1%}"
                    for rate in (error_bound(each.accepted_wrong, each.accepted), *each.read_rate.values())
                )
                rows.append((f"{name} {country}", str(each.labelled), *shares, str(each.accepted_wrong), *rates))
        note = f"\n\nAccepted {self.mismatched_accepted} of {self.mismatched} checks whose words and figures disagree."
        return aligned(rows) + (note if self.mismatched else "")


def aligned(rows: list[tuple[str, ...]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)


def labels_of(example: Example, kind: FieldKind | None) -> dict[str, str]:
    """What an example says about the things that are read."""
    names = ("amount", *CHECK_FIELDS) if not kind else ("amount", kind.name) if "amount" in kind.name else (kind.name,)
    return {name: example.values[name] for name in names if name in example.values}


def labelled_for(kind: FieldKind | None, examples: list[Example]) -> list[Example]:
    if useful := [example for example in examples if labels_of(example, kind)]:
        return useful
    what = kind.name if kind else "a check's fields"
    raise UsageError(f"labels.csv has no labels for {what}. For crops, pass their --field.")


def is_right(name: str, label: str, value: str | bool | None) -> bool:
    """Spaces and letter case aside, and the zeros before a check number, which spreadsheets drop."""
    if isinstance(value, bool):
        return label == ("yes" if value else "no")
    forms = {"".join(text.split()).casefold().lstrip("0" * (name == "check_number")) for text in (label, value or "")}
    return value is not None and len(forms) == 1


def evaluate(
    model: Model,
    examples: list[Example],
    options: Options,
    track: Callable[[list[Example]], Iterable[Example]] = iter,
) -> Evaluation:
    """A failed image counts as wrong. Of a file with several pages, the first is the labelled one."""
    pairs: dict[str, dict[str, list[tuple[str, Amount]]]] = defaultdict(lambda: defaultdict(list))
    failed, mismatched = [], []
    stream = (next(items(example.path)) for example in track(examples))
    records = read_items(model, stream, replace(options, encoded_amount_counts=False))
    for example, record in zip(examples, records, strict=True):
        accepted = record.status == "accepted"
        failed += [record] if record.error else []
        mismatched += [accepted] if example.mismatched else []
        readings = {**fields_read(record.fields), "amount": record.amount.model_copy(update={"accepted": accepted})}
        for name, label in labels_of(example, options.kind).items():
            for group in {"", example.values.get("country", "")}:
                pairs[group][name].append((label, readings.get(name, Amount())))
    scores = {group: {name: score(found, name) for name, found in pairs[group].items()} for group in sorted(pairs)}
    return Evaluation(
        model=model.name,
        images=len(examples),
        failed=failed,
        fields=scores.pop(""),
        countries=scores,
        mismatched=len(mismatched),
        mismatched_accepted=sum(mismatched),
    )


def score(pairs: list[tuple[str, Amount]], name: str = "amount") -> Score:
    """Of (label, reading) pairs."""
    wrong = [(label, reading) for label, reading in pairs if not is_right(name, label, reading.value)]
    read = [(each.confidence, is_right(name, label, each.value)) for label, each in pairs if each.value is not None]
    numbers = wrong if name.endswith(("amount", "digits")) else []
    return Score(
        labelled=len(pairs),
        right=len(pairs) - len(wrong),
        accepted=sum(reading.accepted for _, reading in pairs),
        accepted_wrong=sum(reading.accepted for _, reading in wrong),
        off_by_ten_or_hundred=sum(_off_by_ten_or_hundred(label, reading.value) for label, reading in numbers),
        read_rate={str(rate): round(_most_accepted(read, rate) / len(pairs), 4) for rate in ERROR_RATES},
    )


def _off_by_ten_or_hundred(label: str, value: str | None) -> bool:
    """Within 2% of such a factor, which covers a lost or invented point and a miscounted zero."""
    if value is None:
        return False
    small, large = sorted(map(Decimal, (label, value)))
    return any(abs(large - factor * small) < large / 50 for factor in (10, 100))


def _most_accepted(read: list[tuple[float, bool]], error_rate: float) -> int:
    """Of (confidence, right) pairs."""
    if not read:
        return 0
    confidences, right = np.array(sorted(read, reverse=True)).T
    counts = np.arange(1, len(read) + 1)
    # No threshold falls between equal confidences.
    possible = (counts - right.cumsum() <= error_rate * counts) & (np.diff(confidences, append=-1) < 0)
    return int(counts[possible].max(initial=0))
