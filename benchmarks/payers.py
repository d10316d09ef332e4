"""How many generated checks are matched to the right one of 2,000 payers, by their account and by their name alone."""

import argparse
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from faker import Faker

from checkreader import Reader, Record
from checkreader.app.decision.assess import assess
from checkreader.app.inputs.typed import significant
from checkreader.app.matching.issued import IssuedList
from checkreader.app.matching.payers import PayerTable
from checkreader.app.matching.tables import Tables
from checkreader.app.schema.options import Options
from checkreader.training.material.library import Library, load_library, load_material
from checkreader.training.synth.checks import CheckSample, capture, filled_in
from checkreader.training.synth.entries import Entries
from checkreader.training.synth.form import Form
from checkreader.training.synth.layouts import STYLES
from checkreader.training.synth.rng import Rng

LINES = ("⑆{0}⑆ {1}⑈ {2}", "⑆{0}⑆ {1}⑈ {2}", "⑈{2}⑈ ⑆{0}⑆ {1}⑈", "⑆{0}⑆ {2} {1}⑈")
BANKS = 12  # neighbours bank alike, and a bank numbers its accounts in a row


class Donor(NamedTuple):
    id: str
    listed: str
    printed: str
    routing: str
    account: str
    is_firm: bool


def donors(count: int) -> list[Donor]:
    """Returns people and firms with American names as often as they occur, but for exact namesakes."""
    fake, chance, found = Faker("en_US"), random.Random(0), dict[str, Donor]()
    fake.seed_instance(0)
    banks = [(fake.aba(), chance.randrange(10**6, 10**10)) for _ in range(BANKS)]
    accounts = iter(chance.sample(range(50 * count), 2 * count + 10))
    while len(found) < count:
        is_firm, first, spouse, last = chance.random() < 0.2, fake.first_name(), fake.first_name(), fake.last_name()
        middle, plain = chance.choice("ABCDEJLMRT"), f"{first} {last}"
        firm = f"{last} {chance.choice(['Supply', 'Holdings', 'Services', 'Foundation', 'Market', 'Plumbing'])}"
        ways = {
            (plain, plain): 8,
            (plain, f"{first} {middle}. {last}"): 4,
            (f"{first} & {spouse} {last}", f"{first} {middle}. and {spouse} {last}"): 2,
            (plain, f"{first} & {spouse} {last}"): 2,
            (f"{last}, {first}", plain): 1,
            (plain, f"{chance.choice(['Dr.', 'Mr.', 'Mrs.', 'Rev.'])} {plain}"): 2,
            (f"{first} {middle}. {last}", f"{first[0]}. {middle}. {last}"): 1,
        }
        ((listed, printed),) = chance.choices(list(ways), list(ways.values()))
        listed, printed = (firm, firm + chance.choice(["", ", Inc.", " LLC"])) if is_firm else (listed, printed)
        if (key := firm if is_firm else plain) not in found:
            routing, start = chance.choice(banks)
            found[key] = Donor(f"D{len(found)}", listed, printed, routing, str(start + next(accounts)), is_firm)
    return list(found.values())


def check_of(donor: Donor, library: Library) -> CheckSample:
    """Returns a personal or a business check that shows the donor's name."""
    layout = next(iter(STYLES["business" if donor.is_firm else "personal"]))

    def draw(form: Form, entries: Entries) -> None:
        line = form.rng.choice(LINES).format(donor.routing, donor.account, entries.serial.zfill(4))
        entries.payer, entries.micr = donor.printed, line
        layout.draw(form, entries)

    forms = (filled_in(layout._replace(draw=draw, countries=("us",)), library, Rng(donor.id, n)) for n in range(100))
    form, labels = next((form, labels) for form, labels in forms if labels.get("payer"))
    return capture(form, 1400, labels, on_table=False)


def table_of(listed: list[Donor], with_accounts: bool) -> PayerTable:
    numbers = (lambda each: (significant(each.routing), each.account)) if with_accounts else lambda _: ("", "")
    return PayerTable([(each.id, each.listed, *numbers(each)) for each in listed])


def outcomes(table: PayerTable, checks: list[tuple[Donor, Record]], show: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for donor, record in checks:
        match = table.match(record)
        if match.payer:
            outcome = f"right, by {match.by}" if match.payer.id == donor.id else "WRONG"
        else:
            outcome = "offered" if donor.id in [each.id for each in match.offers] else "none"
        counts[outcome] += 1
        if show and (outcome == "WRONG" or (table.payer(donor.id) and not match.payer)):
            name, micr = record.fields.payer, record.fields.micr
            said = f"{name.value!r} {name.confidence}, {micr.value} {micr.line_confidence:.2f}" if name and micr else ""
            print(f"  {outcome}: {donor[1:5]} read as {said}; {match.payer or [each.name for each in match.offers]}")
    return counts


def time_large_tables(
    checks: list[tuple[Donor, Record]], listed: list[Donor], seconds_a_check: float, folder: Path
) -> None:
    """Prints the processor time that tables of 100,000 rows add to 1,000 checks, from their files on."""
    chance, words = random.Random(0), [re.findall(r"\w+", each.printed) for each in listed if not each.is_firm]
    names = (
        f"{chance.choice(words)[-2]} {chance.choice(words)[-1]}{chance.choice(['', 'son', 'er'])}"
        for _ in range(98_000)
    )
    everyone = [(each.id, each.listed, each.routing, each.account) for each in listed]
    everyone += [
        (f"X{n}", name, chance.choice(listed).routing, str(chance.randrange(10**9))) for n, name in enumerate(names)
    ]
    files = {
        "payers with accounts": ("id;name;routing;account", everyone),
        "payers by name alone": ("id;name", [row[:2] for row in everyone]),
        "issued checks": (
            "check_number;amount;payee",
            [(str(n + 1), "12.50", row[1]) for n, row in enumerate(everyone)],
        ),
    }
    for what, (header, rows) in files.items():
        (path := folder / "table.csv").write_text("\n".join([header, *map(";".join, rows)]), "utf-8")
        records = [checks[number % len(checks)][1].model_copy(deep=True) for number in range(1000)]
        started = time.process_time()
        tables = (
            Tables(issued=IssuedList.read(path, print)) if "issued" in what else Tables(PayerTable.read(path, print))
        )
        for record in records:
            assess(record, Options(), tables=tables)
        seconds = time.process_time() - started
        share = seconds / (1000 * seconds_a_check)
        print(f"{len(rows):,} {what}: {seconds:.1f} s, or {share:.1%} of reading 1,000 checks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--material", type=Path, help="Draw with its held-out fonts, and not the package's glyphs")
    parser.add_argument("--count", type=int, default=300, help="Checks from payers of the table")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--records", type=Path, help="A file that keeps the readings, to match them again")
    parser.add_argument("--failures", action="store_true")
    parser.add_argument("--speed", action="store_true", help="Also time tables of 100,000 rows")
    options = parser.parse_args()
    everyone = donors(2000 + options.count)
    listed, payers = everyone[:2000], everyone[: options.count]
    if options.records and options.records.exists():
        seconds, *lines = options.records.read_text("utf-8").splitlines()
        records = list(map(Record.model_validate_json, lines))
    else:
        library = load_material(options.material, held_out=True) if options.material else load_library()
        reader, records, spent = Reader(options.model), [], 0.0
        reader.read(check_of(payers[0], library).image)  # the first builds the grammars
        for donor in payers:
            image, started = check_of(donor, library).image, time.process_time()
            records.append(reader.read(image)[0])
            spent += time.process_time() - started
        seconds = str(spent / len(records))
        if options.records:
            options.records.write_text("\n".join([seconds, *(each.model_dump_json() for each in records)]), "utf-8")
    checks, others = list(zip(payers, records, strict=True)), everyone[options.count :]
    for title, table in {
        "With accounts": table_of(listed, True),
        "By name alone": table_of(listed, False),
        "Strangers, against other payers with accounts": table_of(others, True),
        "Strangers, against other payers' names": table_of(others, False),
    }.items():
        print(f"{title}, of {len(checks)}:", dict(outcomes(table, checks, options.failures).most_common()))
    if options.speed:
        with tempfile.TemporaryDirectory() as folder:
            time_large_tables(checks, listed, float(seconds), Path(folder))


if __name__ == "__main__":
    main()
