"""Which examples are learned from and which are held out. Copies of one check stay on one side."""

import math
from collections import defaultdict

import cv2
import numpy as np

from checkreader.app.schema.errors import UsageError
from checkreader.segmentation.darkness import darkness
from checkreader.training.data.datasets import Dataset
from checkreader.training.data.examples import Example
from checkreader.training.evaluation.curve_fitting import FEWEST_READINGS

_HELD_OUT_SHARE = 0.15
_ENOUGH = math.ceil(FEWEST_READINGS / _HELD_OUT_SHARE)
_OF_A_DOCUMENT, _ENOUGH_OF_A_DOCUMENT = 60, 200
_TO_CALIBRATE = (
    f"To hold out the {FEWEST_READINGS} that a calibration takes, it needs a fair sample of {_ENOUGH} images."
)
_THUMBNAIL, _MARGIN = (96, 40), 4
_LEAST_LIKENESS = 0.8


class Split:
    """Identical files count once. Another scan of a held-out check is known by its value and its looks."""

    def __init__(self, dataset: Dataset, most_held_out: int) -> None:
        self.dataset = dataset
        fair, unfair = dataset.distinct()
        self._fair = len(fair)
        # A document has no calibration to inherit, so it is worth a larger share to get one.
        least = _OF_A_DOCUMENT if dataset.document and len(fair) >= _ENOUGH_OF_A_DOCUMENT else 1
        wanted = min(max(round(_HELD_OUT_SHARE * len(fair)), least), most_held_out)
        self.held_out: list[Example] = []
        self._known: dict[str, list[tuple[Example, np.ndarray]]] = defaultdict(list)
        taken: list[int] = []
        for number in fair:
            if len(taken) == wanted:
                break
            # An image that cannot be read measures nothing, and training will list it.
            if isinstance(image := (example := dataset[number]).item().content, np.ndarray):
                taken.append(number)
                if not self.is_held_out(example, image):
                    self.held_out.append(example)
                    self._known[self._value(example)].append((example, _thumbnail(image)))
        self.learned = np.concatenate([fair[~np.isin(fair, taken)], unfair])
        if not self.held_out or not len(self.learned):
            needed = "Training needs 2 different images or more, one of them readable and not only referred."
            left = (
                f"Of these {len(dataset)}, {len(self.held_out)} can be held out and {len(self.learned)} learned from."
            )
            raise UsageError(f"{needed} {left} {_TO_CALIBRATE}")

    def shortage(self) -> str | None:
        """Returns how many more images it takes to calibrate, if too few are held out."""
        lacking = _ENOUGH - self._fair
        return (
            f"{_TO_CALIBRATE} That is {lacking} more than the {self._fair} here."
            if lacking > 0 and len(self.held_out) < FEWEST_READINGS
            else None
        )

    def is_held_out(self, example: Example, image: np.ndarray) -> bool:
        """Returns whether an image repeats a held-out check. It is asked late, so none is decoded beforehand."""
        if not (rivals := self._known.get(self._value(example))):
            return False
        middle, micr = _thumbnail(image)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN], example.values.get("micr")
        return any(
            (micr and micr == other.values.get("micr"))
            or cv2.matchTemplate(thumbnail, middle, cv2.TM_CCOEFF_NORMED).max() > _LEAST_LIKENESS
            for other, thumbnail in rivals
        )

    def _value(self, example: Example) -> str:
        return example.main_label(self.dataset.subject)


def _thumbnail(image: np.ndarray) -> np.ndarray:
    ink = darkness(cv2.resize(image, (3 * _THUMBNAIL[0], 3 * _THUMBNAIL[1]), interpolation=cv2.INTER_AREA))
    small = cv2.GaussianBlur(cv2.resize(ink, _THUMBNAIL, interpolation=cv2.INTER_AREA), (0, 0), 0.9)
    return (255 * small / max(small.max(), 1e-3)).astype(np.uint8)
