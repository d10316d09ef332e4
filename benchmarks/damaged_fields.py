"""Damages a character or two of each field in turn, and counts the values that are then wrong and accepted."""

import argparse
import itertools
import random
from collections import Counter
from pathlib import Path

import numpy as np
from damaged_micr import DAMAGES
from mishaps import labelled

from checkreader import Reader, Record
from checkreader.segmentation.box import Box
from checkreader.training.evaluation.summary import aligned

FIELDS = ("courtesy_amount", "legal_amount", "date", "micr", "check_number")
COLUMNS = ("pictures", "accepted", "wrong and accepted", "check accepted at a wrong amount")


def value_of(record: Record, name: str) -> str:
    value = (getattr(record.fields, name).value or "").replace(" ", "")
    return value.lstrip("0") if name == "check_number" else value  # as `evaluate` compares it


def spot_in(field: Box, chance: random.Random) -> Box:
    """Returns the place of one or two characters. A field's box has margins."""
    writing = field.grown(-0.25 * field.height, -0.12 * field.height)
    width = min(0.75 * writing.height * chance.choice([1, 2]), writing.width)
    left = chance.uniform(writing.left, writing.right - width)
    return writing._replace(left=left, right=left + width)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--count", type=int, default=60, help="Pictures for each field")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    reader, allowed, rows = Reader(options.model), ["unsigned", "void"], []
    read = ((image, reader.read(image, allow=allowed)[0], amount) for _, image, amount in labelled(options.dataset))
    clean = [(image, record) for image, record, amount in read if record.amount.value == amount]
    for name in FIELDS:
        own = [pair for pair in clean if (field := getattr(pair[1].fields, name)).polygon and field.confidence > 0.9]
        tally: Counter[str] = Counter()
        for number, damage in zip(range(options.count), itertools.cycle(DAMAGES)):
            image, before = (chance := random.Random(f"{name} {number}")).choice(own)
            spot = spot_in(Box.around(np.array(getattr(before.fields, name).polygon)), chance)
            after = reader.read(damage(image, spot, chance), allow=allowed)[0]
            is_accepted = getattr(after.fields, name).accepted
            is_wrong = is_accepted and value_of(after, name) != value_of(before, name)
            is_mispaid = after.status == "accepted" and after.amount.value != before.amount.value
            tally.update(dict(zip(COLUMNS, (1, is_accepted, is_wrong, is_mispaid), strict=True)))
        rows.append((name, *(f"{tally[column]:d}" for column in COLUMNS)))
    print(aligned([("damaged field", *COLUMNS), *rows]))


if __name__ == "__main__":
    main()
