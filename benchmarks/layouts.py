"""Reads generated checks by held-out writers and fonts, in families of layout that are kept out of training."""

import argparse
import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from development_layouts import DEVELOPMENT
from held_out_layouts import HELD_OUT

from checkreader import Reader
from checkreader.app.schema.records import Record
from checkreader.training.evaluation.summary import aligned
from checkreader.training.material.library import Library, load_material
from checkreader.training.synth.checks import CheckSample, capture, filled_in
from checkreader.training.synth.layouts import Layout
from checkreader.training.synth.rng import Rng

FAMILIES = {
    # Numbered, since a name would tell whoever tunes the reader what they look like.
    "held-out": {f"family {number}": layout for number, layout in enumerate(HELD_OUT, start=1)},
    "development": {layout.draw.__name__: layout for layout in DEVELOPMENT},
}


def samples(layout: Layout, library: Library, count: int) -> Iterator[CheckSample]:
    """Yields a layout's checks that have an amount."""
    forms = (filled_in(layout, library, Rng("layouts", layout.draw.__name__, number)) for number in itertools.count())
    with_amount = ((form, labels) for form, labels in forms if labels.get("amount"))
    for form, labels in itertools.islice(with_amount, count):
        yield capture(form, 1400, labels, on_table=False)


def is_accepted(record: Record) -> bool:
    """Some checks are drawn unsigned, which says nothing about how well they are read."""
    return record.amount.accepted and set(record.reasons) <= {"unsigned"}


def outcomes(records: list[Record], labels: dict[str, str]) -> dict[str, int]:
    """What one check adds to each column. A blank date is right if none is read."""
    accepted = [record.amount.value for record in records if is_accepted(record)]
    dates = [record.fields.date.value for record in records if record.fields.date and record.fields.date.value]
    return {
        "checks": 1,
        "amount right": any(record.amount.value == labels["amount"] for record in records),
        "accepted": bool(accepted),
        "of those wrong": any(value != labels["amount"] for value in accepted),
        "date right": labels["date"] in dates if labels.get("date") else not dates,
        "not one record": len(records) != 1,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("--families", choices=FAMILIES, default="held-out")
    parser.add_argument("--count", type=int, default=100, help="checks in each family")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    library, reader = load_material(arguments.material, held_out=True), Reader(arguments.model)
    families = FAMILIES[arguments.families]
    tallies: dict[str, Counter[str]] = {name: Counter() for name in (*families, "total")}
    for name, layout in families.items():
        for sample in samples(layout, library, arguments.count):
            outcome = outcomes(reader.read(sample.image), sample.labels)
            tallies[name].update(outcome)
            tallies["total"].update(outcome)
    columns = list(tallies["total"])
    rows = [(name, *(f"{tally[column]:d}" for column in columns)) for name, tally in tallies.items()]
    print(aligned([("family", *columns), *rows]))


if __name__ == "__main__":
    main()
