"""Generated checks and fields as a dataset on disk."""

import csv
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from checkreader.app.schema.errors import UsageError
from checkreader.training.material.library import Library
from checkreader.training.progress import tracked
from checkreader.training.synth import figure_crops, text_crops
from checkreader.training.synth.checks import draw_check
from checkreader.training.synth.crops import FieldSample
from checkreader.training.synth.rng import Rng

FIELD_DRAWERS: dict[str, Callable[[Library, Rng], FieldSample]] = {
    "courtesy_amount": figure_crops.figures_field,
    "legal_amount": text_crops.words_field,
    "date": text_crops.date_field,
    "micr": text_crops.micr_field,
    "digits": figure_crops.digits_field,
    "text": text_crops.name_field,
}
_CHECK_COLUMNS = (
    "country", "amount", "courtesy_amount", "legal_amount", "date", "micr", "check_number", "payee", "payer", "memo",
    "signed", "payer_address", "bank",
)  # fmt: skip


def write_dataset(
    library: Library,
    folder: Path,
    count: int,
    seed: int,
    field: str | None = None,
    style: str | None = None,
    altered: float = 0,
) -> None:
    """Whole checks, or with `field` crops of that kind, and their labels.csv. `altered` is a share of the checks."""
    if field and field not in FIELD_DRAWERS:
        raise UsageError(f"There is no field {field!r} to draw. The fields are {', '.join(FIELD_DRAWERS)}.")
    if (folder / "labels.csv").exists():
        raise UsageError(f"{folder} already holds a dataset. Choose another folder.")

    def draw(rng: Rng) -> tuple[np.ndarray, dict[str, str]]:
        if field:
            crop = FIELD_DRAWERS[field](library, rng)
            return crop.image, {field: crop.value}
        check = draw_check(library, rng, style=style, on_table=rng.chance(0.1), altered=rng.chance(altered))
        return check.image, check.labels

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        labels = csv.DictWriter(file, ["file", *([field] if field else _CHECK_COLUMNS)], extrasaction="ignore")
        labels.writeheader()
        for number in tracked(range(1, count + 1), "Drawing"):
            image, values = draw(Rng(seed, "dataset", number))
            name = f"{field or 'check'}-{number:06d}.png"
            Image.fromarray(image).save(folder / name)
            labels.writerow({"file": name, **values})
