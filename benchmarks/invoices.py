"""How many payments are applied to the right ones of 5,000 open invoices, and what 100,000 invoices cost.

It reads no picture. The records are made, with misreadings put in at the rates below.
"""

import argparse
import csv
import random
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from faker import Faker

from checkreader import Record
from checkreader.app.batch.collator import Collator
from checkreader.app.matching.invoices import InvoiceTable, amount_of, cents_of
from checkreader.app.matching.tables import Tables
from checkreader.app.schema.options import Options

INVOICES_A_CUSTOMER = 8  # on average; a few have very many
FLAT_FEES, CREDITS = 0.1, 0.02  # of customers, and of invoices
WAYS = {"stub": 0.5, "memo": 0.3, "amount": 0.2}
SHORT = 0.05  # of the payments that name their invoices
MISREAD = {"stub": 0.08, "memo": 0.15, "name": 0.1, "amount": 0.03}  # of numbers, names and stubs' amounts
UNREAD = {"stub": 0.03, "name": 0.04}
LOOK_ALIKE = dict(
    zip("0123456789", ["O869", "I7l4", "7Z", "85", "91", "S63", "508", "12", "B0369", "408"], strict=True)
)


class Bill(NamedTuple):
    number: str
    cents: int
    customer: str


def bills(count: int, rng: random.Random) -> dict[str, list[Bill]]:
    """Returns them by customer, the oldest first. They are numbered in a row, so most slips give another's number."""
    fake = Faker()
    fake.seed_instance(rng.random())
    names = list(dict.fromkeys(rng.choice([fake.company, fake.name])() for _ in range(count // INVOICES_A_CUSTOMER)))
    fees = {name: rng.choice([4999, 12500, 25000, 50000]) for name in names if rng.random() < FLAT_FEES}
    weights, by_customer = [rng.lognormvariate(0, 0.8) for _ in names], dict[str, list[Bill]]()
    for number, name in enumerate(rng.choices(names, weights, k=count), 10_001):
        cents = fees.get(name) or int(rng.lognormvariate(10.7, 1))
        is_credit = rng.random() < CREDITS
        bill = Bill(f"CM-{number}", -cents // 10, name) if is_credit else Bill(f"INV-{number}", cents, name)
        by_customer.setdefault(name, []).append(bill)
    return by_customer


def misread(text: str, rate: float, rng: random.Random) -> str:
    """Changes a character to one that looks alike, to any digit or to `?`, or drops it."""
    if rng.random() >= rate:
        return text
    at = rng.randrange(len(text))
    other = rng.choice([LOOK_ALIKE.get(text[at], "eoan"), "0123456789" if text[at].isdigit() else "rli", "?", [""]])
    return text[:at] + rng.choice(other) + text[at + 1 :]


def payment(own: list[Bill], way: str, rng: random.Random) -> tuple[Record, dict[str, int]]:
    """Returns a check's record, and the cents that it truly pays on each invoice."""
    owed = [bill for bill in own if bill.cents > 0]
    most = min(len(owed), rng.choice([1, 2, 3, 4, 6] if way == "stub" else [1, 1, 1, 2]))
    paid = {bill.number: bill.cents for bill in (owed[:most] if rng.random() < 0.5 else rng.sample(owed, most))}
    if way != "amount" and rng.random() < SHORT:
        paid[last] = paid[last := list(paid)[-1]] * rng.choice([50, 90, 98]) // 100
    if way == "stub":
        paid |= dict([(bill.number, bill.cents) for bill in own if 0 < -bill.cents < sum(paid.values())][:1])
    spell = rng.choice([str, lambda number: number.partition("-")[2]])
    rows, memo = [], rng.choice(["", "", "March 2026", "Thank you", f"Acct {rng.randrange(100, 99999)}"])
    if way == "stub":
        for number, cents in paid.items():
            text = None if rng.random() < UNREAD["stub"] else misread(spell(number), MISREAD["stub"], rng)
            rows.append({"invoice": text, "amount": amount_of(cents)})
        if rng.random() < MISREAD["amount"]:
            rows[0]["amount"] = amount_of(cents_of(rows[0]["amount"]) + rng.choice([3, 50, 700]))
    elif way == "memo":
        memo = rng.choice(["", "Inv ", "Invoice #"]) + ", ".join(misread(spell(n), MISREAD["memo"], rng) for n in paid)
    name = misread(own[0].customer, MISREAD["name"], rng)
    payer = {"value": name, "confidence": 0.98 if name == own[0].customer else rng.random()}
    fields = {"payer": {} if rng.random() < UNREAD["name"] else payer, "memo": {"value": memo or None}}
    amount = {"value": amount_of(sum(paid.values()))}
    made = {"source": {}, "status": "accepted", "model": "made", "amount": amount, "fields": fields, "remittance": rows}
    return Record.model_validate(made), paid


def payments(by_customer: dict[str, list[Bill]], count: int, rng: random.Random) -> list[tuple[str, Record, dict]]:
    payers = rng.sample([own for own in by_customer.values() if any(bill.cents > 0 for bill in own)], count)
    ways = rng.choices(list(WAYS), list(WAYS.values()), k=count)
    return [(way, *payment(own, way, rng)) for own, way in zip(payers, ways, strict=True)]


def applied(by_customer: dict[str, list[Bill]], records: list[Record], path: Path) -> tuple[list[Record], float]:
    """Returns the records as a run gives them, and the seconds that reading the table and asking it took."""
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ((bill.number, amount_of(bill.cents), bill.customer) for own in by_customer.values() for bill in own)
        csv.writer(file).writerows([("invoice", "amount", "customer"), *rows])
    started = time.process_time()
    collator = Collator(Options(), Tables(invoices=InvoiceTable.read(path, print)), finds_copies=False)
    return list(collator.collate([record] for record in records)), time.process_time() - started


def outcome(record: Record, truth: dict[str, int]) -> str:
    found = {row.invoice: cents_of(row.amount) for row in record.applied or ()}
    if not found.items() <= truth.items():
        return "WRONG"
    return (
        "right"
        if found and record.unapplied == "0.00"
        else "in part"
        if found
        else "offered"
        if record.invoice_offers
        else "none"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, nargs="+", default=[0], help="A set of 300 payments for each")
    parser.add_argument("--failures", action="store_true")
    parser.add_argument("--speed", type=float, metavar="SECONDS", help="Those that reading 1,000 checks takes")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = {name: Counter() for name in ("All", *WAYS, "Invoices no longer open")}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "invoices.csv"
        for rng in map(random.Random, options.seed):
            checks = payments(by_customer := bills(5000, rng), 300, rng)
            records, gone = [record for _, record, _ in checks], {number for *_, truth in checks for number in truth}
            for (way, _, truth), record in zip(checks, applied(by_customer, records, path)[0], strict=True):
                for name in ("All", way):
                    counts[name][result := outcome(record, truth)] += 1
                if options.failures and result != "right":
                    print(result, way, truth, record.remittance, record.fields.memo.value, record.applied)
            rest = {name: [bill for bill in own if bill.number not in gone] for name, own in by_customer.items()}
            counts["Invoices no longer open"].update(outcome(each, {}) for each in applied(rest, records, path)[0])
        for name, count in counts.items():
            print(f"{f'By {name}' if name in WAYS else name}, of {count.total()}:", dict(count.most_common()))
        if options.speed:
            checks = payments(by_customer := bills(100_000, rng), 1000, rng)
            seconds = applied(by_customer, [record for _, record, _ in checks], path)[1]
            print(f"100,000 invoices: {seconds:.1f} s, or {seconds / options.speed:.1%} of reading 1,000 checks")


if __name__ == "__main__":
    main()
