"""Plots how often each field is right against its confidence, and prints the mean gap between the two."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from checkreader.app.models.model import load_model
from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.app.schema.options import Options
from checkreader.training.data.datasets import Dataset
from checkreader.training.evaluation.outcomes import observe
from checkreader.training.evaluation.plots import draw_calibration, in_bins
from checkreader.training.evaluation.summary import aligned

COLUMNS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path, nargs="+", help="Of whole checks")
    parser.add_argument("-o", "--output", type=Path, required=True, help="The picture")
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    options = parser.parse_args()
    model = load_model(options.model)
    seen = {path.name: observe(model, Dataset([path]), Options()) for path in options.datasets}
    fields = list(dict.fromkeys(name for outcomes in seen.values() for name in outcomes.by_name))
    rows, table = -(-len(fields) // COLUMNS), [("gap (readings)", *seen)]
    figure = Figure((3 * COLUMNS, 2.7 * rows), layout="constrained")
    for number, field in enumerate(fields, 1):
        by_set = {name: outcomes.labelled(field) for name, outcomes in seen.items()}
        draw_calibration(axes := figure.add_subplot(rows, COLUMNS, number, title=field), by_set)
        table.append((field, *(gap(in_bins(outcomes)) for outcomes in by_set.values())))
    axes.legend(loc="lower right")
    figure.supxlabel("Confidence")
    figure.supylabel("Right, with 95% intervals")
    figure.savefig(options.output, dpi=80, metadata={"Software": None})
    print(aligned(table))


def gap(bins: list[np.ndarray]) -> str:
    """Returns the expected calibration error, and over how many readings."""
    count = sum(map(len, bins))
    return f"{sum(abs(np.subtract(*each.sum(0))) for each in bins) / count:.1%} ({count})" if count else ""


if __name__ == "__main__":
    main()
