"""What a model file records of how it came about."""

from typing import Any

from checkreader.app.models.model import Model
from checkreader.training.data.datasets import Dataset
from checkreader.training.evaluation.outcomes import Outcomes
from checkreader.training.evaluation.summary import evaluation_of


def history_of(command: str, parent: Model, dataset: Dataset, outcomes: Outcomes, **more: Any) -> dict[str, Any]:
    """It holds no label and no file name, so a model can be passed on."""
    return {
        "command": command,
        "parent": parent.name,
        "data_fingerprint": dataset.fingerprint,
        "examples": len(dataset),
        "figures": figures_of(outcomes),
        **more,
        "earlier": parent.history,
    }


def figures_of(outcomes: Outcomes) -> dict[str, Any]:
    return evaluation_of(outcomes).model_dump(mode="json")["fields"]


def training_on(model: Model, dataset: Dataset) -> dict[str, Any] | None:
    """The history of the run in which the model, or one of its forebears, learned from this very data."""
    history, fingerprint = model.history, dataset.fingerprint
    while history and (history.get("command"), history.get("data_fingerprint")) != ("train", fingerprint):
        history = history.get("earlier", {})
    return history or None
