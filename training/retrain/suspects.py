"""The labels that a person should look at again."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from checkreader.app.models.model import Model
from checkreader.app.output.rows import as_text
from checkreader.training.data.datasets import Dataset
from checkreader.training.evaluation.outcomes import Outcome, Outcomes, observe
from checkreader.training.evaluation.report import gallery
from checkreader.training.retrain.task import Verdict

_MOST_PICTURED = 100
_SURE = 0.9
_REASONS = {
    Verdict.UNEXPLAINED: "No reading of the image gives this label.",
    Verdict.CONTRADICTED: "The model firmly reads something else.",
    Verdict.UNREADABLE: "The image cannot be read.",
}


@dataclass(frozen=True)
class Suspects:
    pictured: list[tuple[Outcome, str]]
    others: np.ndarray  # rows of an example's number and its verdict
    seen: int  # the examples that training drew, and the held-out ones

    @classmethod
    def find(cls, model: Model, dataset: Dataset, verdicts: np.ndarray, held_out: Outcomes) -> "Suspects":
        """Those that training set aside as often as it learned from them, and that are still read otherwise."""
        against = verdicts[:, list(_REASONS)]
        numbers = np.flatnonzero(against.sum(1) >= np.maximum(verdicts[:, Verdict.LEARNED], 1))
        # The first verdicts came from a model that had learned little, so a repeated one says more.
        numbers = numbers[np.argsort(-against[numbers].sum(1), kind="stable")]
        flagged = np.stack([numbers, np.array(list(_REASONS))[against[numbers].argmax(1)]], axis=1)
        reasons = {str(dataset[number]): _REASONS[verdict] for number, verdict in flagged[:_MOST_PICTURED]}
        again = observe(model, [dataset[n] for n in numbers[:_MOST_PICTURED]], dataset.options, "Rereading")
        pictured: dict[str, tuple[Outcome, str]] = {}
        for each in (each for name in (again.main, *again.by_name) for each in again.labelled(name)):
            pictured.setdefault(str(each.example), (each, reasons[str(each.example)]))
        doubted = [each for each in held_out.labelled(held_out.main) if not each.right and each.confidence > _SURE]
        listed = [pair for pair in pictured.values() if not pair[0].right]
        listed += [(each, "Held out. The model is sure of something else.") for each in doubted[:_MOST_PICTURED]]
        return cls(listed, flagged[_MOST_PICTURED:], int(verdicts.any(1).sum()) + held_out.images)

    def __len__(self) -> int:
        return len(self.pictured) + len(self.others)

    def html(self) -> str:
        more = f" {len(self.others)} more are in the spreadsheet only." if len(self.others) else ""
        return f"<h2>Labels to check</h2><p>{len(self)} of the {self.seen} seen.{more}</p>{gallery(self.pictured)}"

    def write_csv(self, path: Path, dataset: Dataset) -> None:
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(("file", "place", "label", "read", "reason"))
            for each, reason in self.pictured:
                rows.writerow(
                    map(as_text, (str(each.example.path), each.example.place, each.label, each.value, reason))
                )
            for number, verdict in self.others:
                example = dataset[number]
                label = example.main_label(dataset.subject)
                rows.writerow(map(as_text, (str(example.path), example.place, label, "", _REASONS[verdict])))
