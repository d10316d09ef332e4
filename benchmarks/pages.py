"""Whether the checks on whole pages are found and read, and whether pages with no check give one record each."""

import argparse
import csv
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from checkreader import Reader, Record
from checkreader.segmentation.box import Box
from checkreader.segmentation.slips import overlap
from checkreader.training.evaluation.summary import aligned
from checkreader.training.material.library import load_material
from checkreader.training.synth.pages import LAYOUTS, draw_page
from checkreader.training.synth.rng import Rng

COLUMNS = ("pages", "checks", "found", "amount right", "accepted", "of those wrong", "false checks", "spare records")
_FOUND = 0.7  # the overlap of a record's outline with the check's paper
Check = tuple[np.ndarray, str | None]  # its corners and its amount
Page = tuple[str, Path | np.ndarray, list[Check], int]  # its sort, its picture, its checks and the records it needs


def real_pages(folder: Path) -> Iterator[Page]:
    with (folder / "checks/labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            paper = Box(*(float(row[side]) for side in Box._fields))
            yield "vouchers", folder / "checks" / row["file"], [(paper.corners, row["amount"])], 1
    yield from (("no check", path, [], 1) for path in sorted((folder / "plain").glob("*.jpg")))


def generated_pages(material: Path, count: int) -> Iterator[Page]:
    library = load_material(material, held_out=True)
    for layout in (name for name in LAYOUTS if name != "double_feed"):
        for number in range(count):
            page = draw_page(library, Rng("benchmark", layout, number), layout)
            corners = [each.corners.clip(0, page.image.shape[::-1]) for each in page.slips]
            pairs = zip(corners, page.slips, strict=True)
            checks = [(own, slip.labels.get("amount")) for own, slip in pairs if slip.kind == "check"]
            yield layout, page.image, checks, max(len(page.slips), 1)


def outcome(records: list[Record], checks: list[Check], needed: int) -> dict[str, int]:
    """What one page adds to each column."""
    taken = [record for record in records if "not_a_check" not in record.flags]
    accepted = [record.amount.value for record in records if record.status == "accepted"]
    amounts = [amount for _, amount in checks]
    return {
        "pages": 1,
        "checks": len(checks),
        "found": sum(any(overlap(np.array(each.polygon), paper) > _FOUND for each in taken) for paper, _ in checks),
        "amount right": sum(any(each.amount.value == amount for each in taken) for amount in amounts),
        "accepted": len(accepted),
        "of those wrong": sum(value not in amounts for value in accepted),
        "false checks": max(len(taken) - len(checks), 0),
        "spare records": max(len(records) - needed, 0),
    }


def stubs_read(folder: Path, records: dict[str, list[Record]]) -> str:
    """Returns on how many labelled stubs all the rows' amounts are right, and their references too."""
    with (folder / "checks/labels.csv").open(encoding="utf-8") as file:
        stubs = {row["file"]: row["stub"].split(";") for row in csv.DictReader(file) if row["stub"]}
    amounts = whole = 0
    for name, rows in stubs.items():
        read = [f"{row.invoice}={row.amount}" for record in records[name] for row in record.remittance or ()]
        amounts += [row.rpartition("=")[2] for row in read] == [row.rpartition("=")[2] for row in rows]
        whole += [row.replace(" ", "") for row in read] == [row.replace(" ", "") for row in rows]
    return f"Of {len(stubs)} stubs, {amounts} have all their amounts right, and {whole} their references too."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Real pages in checks/ and plain/, or the material for --generate")
    parser.add_argument("--generate", type=int, metavar="COUNT", help="Draw so many pages of each layout")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    pages = list(generated_pages(options.folder, options.generate) if options.generate else real_pages(options.folder))
    reader, tallies, seconds = Reader(options.model), defaultdict[str, Counter[str]](Counter), Counter[str]()
    reader.read(pages[0][1])  # the first reading loads the kernels
    by_file = {}
    for name, picture, checks, needed in pages:
        started = time.process_time()
        records = reader.read(picture, allow=["unsigned", "void"])
        seconds[name] += time.process_time() - started
        by_file[getattr(picture, "name", "")] = records
        tallies[name].update(outcome(records, checks, needed))
    rows = [
        (name, *(f"{tally[column]:d}" for column in COLUMNS), f"{seconds[name] / tally['pages']:.2f}")
        for name, tally in tallies.items()
    ]
    print(aligned([("", *COLUMNS, "seconds a page"), *rows]))
    if not options.generate:
        print(stubs_read(options.folder, by_file))


if __name__ == "__main__":
    main()
