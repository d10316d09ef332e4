"""How often a model is right on a labelled dataset, as JSON or a table."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from checkreader.app.decision.calibration import error_bound
from checkreader.app.schema.records import Record
from checkreader.training.evaluation import comparison
from checkreader.training.evaluation.outcomes import Outcome, Outcomes
from checkreader.training.evaluation.read_rates import ERROR_RATES, Interval, Score, score, wilson_interval

HEADINGS = (
    "field", "labelled", "right", "accepted", "of those wrong", "error bound",
    *(f"read at {rate:.1%}" for rate in ERROR_RATES),
)  # fmt: skip


class Evaluation(BaseModel):
    schema_version: int = 1
    model: str
    images: int
    failed: list[Record]
    fields: dict[str, Score]
    countries: dict[str, dict[str, Score]]
    mismatched: int  # checks whose labels for figures and words differ
    mismatched_accepted: int
    compared: "Evaluation | None" = None  # another model on the same checks
    differences: list[comparison.Difference] = []  # from this model to that one

    def rows(self) -> list[tuple[str, ...]]:
        groups = {"": self.fields, **self.countries}
        return [row(f"{name} {group}".strip(), each) for group in groups for name, each in groups[group].items()]

    def table(self) -> str:
        note = f"\n\nAccepted {self.mismatched_accepted} of {self.mismatched} checks whose words and figures disagree."
        table = f"{self.model}\n{aligned([HEADINGS, *self.rows()])}{note if self.mismatched else ''}"
        if not self.compared:
            return table
        changes = aligned([comparison.HEADINGS, *(each.row() for each in self.differences)])
        return "\n\n".join([table, self.compared.table(), changes if self.differences else comparison.NO_DIFFERENCE])


def evaluation_of(outcomes: Outcomes, other: Outcomes | None = None) -> Evaluation:
    groups: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for name in outcomes.by_name:
        for each in outcomes.labelled(name):
            for group in {"", each.example.values.get("country", "")}:
                groups[group][name].append(each)
    scores = {group: {name: score(found, name) for name, found in groups[group].items()} for group in sorted(groups)}
    mismatched = [each.accepted for each in outcomes.by_name.get("amount", []) if each.label is None]
    return Evaluation(
        model=outcomes.model,
        images=outcomes.images,
        failed=outcomes.failed,
        fields=scores.pop("", {}),
        countries=scores,
        mismatched=len(mismatched),
        mismatched_accepted=sum(mismatched),
        compared=evaluation_of(other) if other else None,
        differences=comparison.differences(outcomes, other) if other else [],
    )


def row(title: str, each: Score) -> tuple[str, ...]:
    """The cells under HEADINGS."""
    return (
        title,
        str(each.labelled),
        _share(each.right / each.labelled, wilson_interval(each.right, each.labelled)),
        f"{each.accepted / each.labelled:.1%}",
        str(each.accepted_wrong),
        f"{error_bound(each.accepted_wrong, each.accepted):.1%}",
        *map(_share, each.read_rate.values(), each.read_rate_interval.values()),
    )


def _share(share: float, interval: Interval) -> str:
    return f"{share:.1%} ({100 * interval[0]:.0f}-{100 * interval[1]:.0f})"


def aligned(rows: Sequence[tuple[str, ...]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
