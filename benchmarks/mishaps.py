"""Whether damaged, cancelled and altered checks are referred under the right flag, and clean ones are left alone."""

import argparse
import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from layouts import FAMILIES
from mail_room import MISHAPS, Desk
from PIL import Image, ImageOps

from checkreader import Reader, Record
from checkreader.training.data.datasets import Dataset
from checkreader.training.evaluation.summary import aligned
from checkreader.training.material.library import Library, load_material
from checkreader.training.synth.checks import capture, filled_form, filled_in
from checkreader.training.synth.layouts import Layout
from checkreader.training.synth.rng import Rng

FLAGS = ("void", "obscured", "words_missing", "overlapping", "poor_image", "over_limit")
Check = tuple[str, Image.Image, str]  # its name, its picture and its amount


def generated(library: Library, layouts: Sequence[Layout] = (), seed: int = 0) -> Iterator[Check]:
    """Yields checks that have an amount, and words unless they are printed on a form with no place for them."""
    for number in itertools.count():
        rng = Rng("mishaps", seed, number)
        form, labels = filled_in(layouts[number % len(layouts)], library, rng) if layouts else filled_form(library, rng)
        by_hand = any(each.by_hand for each in form.writing if each.region == "courtesy_amount")
        if labels.get("amount") and ("legal_amount" in labels or not (form.has_place_for_words or by_hand)):
            image = Image.fromarray(capture(form, 1400, labels, on_table=False).image)
            yield f"generated {number}", image.convert("RGB"), labels["amount"]


def labelled(dataset: Path) -> Iterator[Check]:
    for each in Dataset([dataset]):
        if amount := each.values.get("amount"):
            yield each.path.name, ImageOps.exif_transpose(Image.open(each.path)).convert("RGB"), amount


def accepted_when_clean(reader: Reader, checks: Iterable[Check]) -> list[tuple[Image.Image, Record]]:
    """Returns the checks that raise none of the flags, and prints those that only the flags refer."""
    clean, flagged = [], []
    for name, image, amount in checks:
        record, *others = reader.read(image, allow=[*FLAGS, "unsigned"])
        if not others and record.status == "accepted" and record.amount.value == amount:
            if flags := [flag for flag in record.flags if flag in FLAGS]:
                flagged.append(f"{name} ({', '.join(flags)})")
            else:
                clean.append((image, record))
    print(f"The flags refer {len(flagged)} of {len(clean) + len(flagged)} clean checks: {'; '.join(flagged)}")
    return clean


def mishaps(
    clean: list[tuple[Image.Image, Record]], library: Library, count: int, seed: int = 0
) -> Iterator[tuple[str, Desk]]:
    """Yields so many, of each kind in turn. Words are only hidden or erased on checks that have some."""
    worded = [pair for pair in clean if pair[1].fields.legal_amount and pair[1].fields.legal_amount.value]
    for number, name in zip(range(count), itertools.cycle(MISHAPS)):
        chance = random.Random(f"{name} {number} {seed}")
        (image, record), (other, _) = chance.sample(worded if "word" in name.lower() else clean, 2)
        yield name, Desk(image, record, other, library, chance).then(MISHAPS[name][0])


def outcome(name: str, clean: Record, records: list[Record]) -> dict[str, int]:
    """What one mishap adds to each column. A flag is right if it is on every record of the picture that is a check."""
    wanted, checks = MISHAPS[name][1] or FLAGS, [each for each in records if not each.looks_like] or records
    accepted = [record.amount.value for record in records if record.status == "accepted"]
    return {
        "checks": 1,
        "flagged": all(set(record.flags) & set(wanted) for record in checks),
        "accepted": bool(accepted),
        "with a wrong amount": any(value != clean.amount.value for value in accepted),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("--dataset", type=Path, help="Labelled checks, in place of generated ones")
    parser.add_argument("--families", choices=FAMILIES, help="Generate checks of layouts that are kept out of training")
    parser.add_argument("--checks", type=int, default=300, help="How many clean checks to generate")
    parser.add_argument("--count", type=int, default=1000, help="How many mishaps to draw")
    parser.add_argument("--failures", type=Path, help="A folder for the pictures that are judged wrongly")
    parser.add_argument("--seed", type=int, default=0, help="Of the generated checks and the mishaps")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    library, reader = load_material(options.material, held_out=True), Reader(options.model)
    drawn = generated(library, list(FAMILIES.get(options.families, {}).values()), options.seed)
    checks = labelled(options.dataset) if options.dataset else itertools.islice(drawn, options.checks)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    clean = accepted_when_clean(reader, checks)
    for number, (name, desk) in enumerate(mishaps(clean, library, options.count, options.seed)):
        result = outcome(name, desk.record, reader.read(desk.check, allow=["unsigned"]))
        tallies[name].update(result)
        if options.failures and (result["with a wrong amount"] or result["flagged"] != bool(MISHAPS[name][1])):
            desk.check.save(options.failures / f"{name} {number}{' wrong' * result['with a wrong amount']}.png")
    tallies["All"] = sum(tallies.values(), Counter())
    columns = ("checks", "flagged", "accepted", "with a wrong amount")
    rows = [(name, *(f"{tally[column]:d}" for column in columns)) for name, tally in tallies.items()]
    print(aligned([("mishap", *columns), *rows]))


if __name__ == "__main__":
    main()
