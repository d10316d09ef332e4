"""How often a check gives the same amount and MICR line after the cash letter's image step."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from checkreader import Reader, Record
from checkreader.app.output.bitonal import front_of, group_4
from checkreader.app.output.pictures import Slip
from checkreader.training.data.datasets import Dataset


def line_of(record: Record) -> str:
    return "".join(((record.fields.micr and record.fields.micr.value) or "").split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--work", type=Path, help="A folder that keeps the images, and the first readings")
    options, reader, counts, sizes = parser.parse_args(), Reader(), Counter[str](), []
    for example in Dataset([options.dataset]):
        page, kept = example.item().content, options.work and options.work / f"{example.path.stem}.json"
        assert isinstance(page, np.ndarray)
        before = Record.model_validate_json(kept.read_text()) if kept and kept.exists() else reader.read(page)[0]
        sizes.append(len(image := group_4(front_of(Slip.on(page, before.polygon), before))))
        if kept:
            kept.write_text(before.model_dump_json())
            kept.with_suffix(".tif").write_bytes(image)
        after, label = reader.read(image)[0], example.values.get("amount")
        is_same = before.amount.value == after.amount.value
        counts.update({"checks": 1, "same amount": is_same, "same MICR line": line_of(before) == line_of(after)})
        counts.update({"with an amount": bool(label), "of those the same": bool(label) and is_same})
        counts.update({"amount sure before": before.amount.accepted, "amount sure after": after.amount.accepted})
        counts["sure and other"] += after.amount.accepted and after.amount.value != label
        if not is_same:
            print(f"{example.path.name}: {before.amount.value} became {after.amount.value}, {after.status}")
    print({name: int(count) for name, count in counts.items()})
    print(f"Images: median {np.median(sizes) / 1000:.1f} kB, largest {max(sizes) / 1000:.1f} kB")


if __name__ == "__main__":
    main()
