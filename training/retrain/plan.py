"""What a run of retraining settles at its start, kept beside its checkpoint so that a resumed run does the same."""

import math
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from checkreader.app.models.model import Model
from checkreader.app.schema.errors import UsageError
from checkreader.app.system.files import atomically
from checkreader.app.upgrade.model import FIRST_SHIPPED_MODEL
from checkreader.training.data.datasets import Dataset

_MOST_HELD_OUT, _FEWEST_HELD_OUT = 3000, 60
# Of a time budget: about what reading the held-out checks once may take, and the least that is left for learning.
_SHARE_FOR_READING, _LEAST_SHARE_FOR_LEARNING = 0.15, 0.4
_SECONDS_PER_CHECK, _SECONDS_PER_CROP, _SECONDS_PER_PAGE = 0.2, 0.03, 0.5
# Without --passes: as many as show this many images, within these bounds.
_IMAGES_SHOWN, _FEWEST_PASSES, _MOST_PASSES = 50_000, 2, 20


class Plan(BaseModel):
    format_version: Literal[1] = 1
    parent: str
    parent_is_shipped: bool = False
    data_fingerprint: str
    field: str | None
    minutes: float | None
    passes: float
    most_held_out: int
    seconds_not_learning: float = 0  # what indexing, measuring and reporting take of the budget

    @classmethod
    def new(cls, parent: Model, dataset: Dataset, minutes: float | None, passes: float | None) -> "Plan":
        pace = _SECONDS_PER_CROP if dataset.kind else _SECONDS_PER_PAGE if dataset.document else _SECONDS_PER_CHECK
        affordable = round(60 * minutes * _SHARE_FOR_READING / pace) if minutes else _MOST_HELD_OUT
        return cls(
            parent=parent.name,
            parent_is_shipped=parent.is_shipped,
            data_fingerprint=dataset.fingerprint,
            field=dataset.subject.name if dataset.subject else None,
            minutes=minutes,
            passes=passes or min(max(_IMAGES_SHOWN / len(dataset), _FEWEST_PASSES), _MOST_PASSES),
            most_held_out=min(max(affordable, _FEWEST_HELD_OUT), _MOST_HELD_OUT),
        )

    def resumed(self, path: Path) -> "Plan":
        """Returns the plan at `path`, if it is for the same run as this one. A new time budget replaces the old.

        A run that began with the default model may go on when an upgrade has brought another.
        """
        try:
            stored = Plan.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise UsageError(f"{path} is not a plan that this version of checkreader can resume.") from error
        was_shipped = stored.parent_is_shipped or stored.parent == FIRST_SHIPPED_MODEL
        for same, what in (
            (stored.parent == self.parent or (was_shipped and self.parent_is_shipped), "another model"),
            (stored.field == self.field, "another --field or --document"),
            (stored.data_fingerprint == self.data_fingerprint, "other data"),
        ):
            if not same:
                raise UsageError(f"The run in {path.parent} was started with {what}. Delete that folder to start anew.")
        return stored.model_copy(update={"minutes": self.minutes or stored.minutes})

    def save(self, path: Path) -> None:
        with atomically(path) as partial:
            partial.write_text(self.model_dump_json())

    @property
    def seconds_learning(self) -> float:
        budget = 60 * self.minutes if self.minutes else math.inf
        return max(budget - self.seconds_not_learning, _LEAST_SHARE_FOR_LEARNING * budget)
