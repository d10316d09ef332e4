"""An evaluation as CSV: a row for each image and model, with each label beside what was read."""

from collections.abc import Sequence
from typing import TextIO

from checkreader.app.output.rows import csv_line
from checkreader.training.evaluation.outcomes import Outcome, Outcomes

_OF_A_FIELD = ("label", "read", "right", "confidence", "accepted")
_ANSWERS = {True: "yes", False: "no"}


def write_item_rows(stream: TextIO, by_model: Sequence[Outcomes]) -> None:
    names = list(dict.fromkeys(name for outcomes in by_model for name in outcomes.by_name))
    of_fields = (f"{name}_{part}" for name in names for part in _OF_A_FIELD)
    stream.write(csv_line(["file", "place", "model", "status", "reasons", "flags", *of_fields]))
    for outcomes in by_model:
        found = {(id(each.example), name): each for name, all_of in outcomes.by_name.items() for each in all_of}
        for example, *verdict in outcomes.verdicts:
            cells = (cell for name in names for cell in _cells(found.get((id(example), name))))
            stream.write(csv_line([str(example.path), example.place, outcomes.model, *verdict, *cells]))


def _cells(outcome: Outcome | None) -> list[object]:
    if not outcome:
        return [None] * len(_OF_A_FIELD)
    value = _ANSWERS[outcome.value] if isinstance(outcome.value, bool) else outcome.value
    return [outcome.label, value, _ANSWERS[outcome.right], outcome.confidence, _ANSWERS[outcome.accepted]]
