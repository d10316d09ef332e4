"""Whether the 8-bit networks make the same decisions as torch's floats, on generated checks."""

import argparse
from itertools import islice
from pathlib import Path

from mishaps import generated

from checkreader.app.inputs import items
from checkreader.app.models.inference_model import inference_copy
from checkreader.app.models.model import load_model
from checkreader.app.pipeline import read_item
from checkreader.app.schema.options import Options
from checkreader.training.material.library import load_material


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("--count", type=int, default=500)
    options = parser.parse_args()
    floats, same, rivals = load_model(device="cpu"), 0, 0
    models = floats, inference_copy(floats)
    for _, image, _ in islice(generated(load_material(options.material, held_out=True)), options.count):
        pages = (read_item(model, next(items(image)), Options(allow=("unsigned",))) for model in models)
        one, other = ([record.amount.value for record, _ in page if record.status == "accepted"] for page in pages)
        same, rivals = same + (one == other), rivals + bool(one and other and one != other)
    print(f"The same decision on {same} of {options.count} checks. Both accept {rivals} at different amounts.")


if __name__ == "__main__":
    main()
