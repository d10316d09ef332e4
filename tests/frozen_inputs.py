"""Generated pictures that are kept in frozen/, so that no change to the generator moves a test's floor.

Running this file draws only the sets that are missing. Those that are there never change.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import cv2
import numpy as np

from checkreader.training.material.library import load_library
from checkreader.training.synth.checks import draw_check
from checkreader.training.synth.dataset import FIELD_DRAWERS
from checkreader.training.synth.figure_crops import figures_field
from checkreader.training.synth.figures import CENTS_FORMS
from checkreader.training.synth.rng import Rng

FOLDER = Path(__file__).with_name("frozen")


def frozen(name):
    """Returns the grey pictures of a set, each with its label."""
    with ZipFile(FOLDER / f"{name}.zip") as file:
        labels = json.loads(file.read("labels.json"))
        return [(cv2.imdecode(np.frombuffer(file.read(key), np.uint8), 0), label) for key, label in labels.items()]


def freeze(name, samples, quality):
    if (FOLDER / f"{name}.zip").exists():
        return
    with ZipFile(FOLDER / f"{name}.zip", "w") as file:
        labels = {}
        for number, (image, label) in enumerate(samples):
            labels[f"{number}.webp"] = label
            file.writestr(
                f"{number}.webp", cv2.imencode(".webp", image, [cv2.IMWRITE_WEBP_QUALITY, quality])[1].tobytes()
            )
        file.writestr("labels.json", json.dumps(labels))


def with_places_of_words(check):
    words = [row.corners.tolist() for row in check.writing if row.region in ("legal_amount", "second_row", "third_row")]
    return check.image, {name: check.labels[name] for name in ("courtesy_amount", "legal_amount")} | {"words": words}


if __name__ == "__main__":
    library = load_library()
    for field in ("legal_amount", "date", "micr", "text"):
        crops = (FIELD_DRAWERS[field](library, Rng(field, seed)) for seed in range(20))
        freeze(field, ((crop.image, crop.value) for crop in crops), 90)
    for form in CENTS_FORMS:
        crops = (figures_field(library, Rng(form, seed), form) for seed in range(20))
        freeze(f"cents-{form}", ((crop.image, crop.value) for crop in crops), 90)
    checks = (draw_check(library, Rng("altered", seed), style="fixed", altered=True) for seed in range(40))
    freeze("altered", (with_places_of_words(check) for check in checks if "legal_amount" in check.labels), 20)
