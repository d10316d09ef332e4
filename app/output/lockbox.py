"""Applied payments as a BAI lockbox file, in the columns that SAP reads as BAI2."""

import datetime
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import BinaryIO

from checkreader.app.inputs.settings import Settings
from checkreader.app.inputs.typed import significant
from checkreader.app.output.deposit import Deposit, Entry, Obstacle, book_obstacles
from checkreader.app.output.payments import cash_rows
from checkreader.app.schema.errors import UnfitError

_WIDTH, _LONGEST_INVOICE, _MOST_IN_A_BATCH = 80, 16, 999
_MOST_CHECKS, _TOO_MUCH = 9999, 10**8


def lockbox_obstacles(deposit: Deposit, settings: Settings) -> Iterator[Obstacle]:
    yield from book_obstacles(deposit, settings)
    for entry in deposit.counted():
        for number in (row.invoice for row in cash_rows(entry)):
            if len(number) > _LONGEST_INVOICE or not (number.isascii() and number.isprintable()):
                yield entry.obstacle(f"The file has room for {_LONGEST_INVOICE} ASCII characters, not for {number!r}.")


def write_lockbox(file: BinaryIO, deposit: Deposit, settings: Settings) -> None:
    """Raises UnfitError for a deposit that is too large for the columns of the totals."""
    entries, bank, lines = list(deposit.counted()), settings.bank, list[str]()
    if len(entries) > _MOST_CHECKS or max([_total(entries), *_credits(entries)]) >= _TOO_MUCH:
        raise UnfitError([f"A lockbox file takes {_MOST_CHECKS:,} checks, for under 100 million. Use smaller batches."])
    # It goes from the bank to the customer, the other way round from a cash letter.
    parties = f"{bank.origin_routing:0>10}{bank.destination_routing:0>10}" if bank else "0" * 20
    box = f"{settings.books.lockbox:0>7}{deposit.date:%y%m%d}"
    lines += [f"100{parties}{datetime.datetime.now():%y%m%d%H%M}", f"2{parties}{0:010}400{_WIDTH:03}{_WIDTH:04}1"]
    rest, batch = iter(entries), 0
    while checks := list(islice(rest, _MOST_IN_A_BATCH)):
        lines.append(f"5{(batch := batch + 1):03}000{box}{parties}")
        for item, entry in enumerate(checks, 1):
            lines += _check_lines(entry, f"{batch:03}{item:03}")
        lines.append(f"7{batch:03}000{box}{len(checks):03}{_cents(_total(checks))}")
    lines.append(f"8{batch:03}000{box}{len(entries):04}{_cents(_total(entries))}9")
    lines.append(f"9{len(lines) + 1:06}")
    file.write("".join(f"{line:{_WIDTH}}\r\n" for line in lines).encode("ascii"))


def _check_lines(entry: Entry, place: str) -> Iterator[str]:
    micr, rows = entry.record.fields.micr, cash_rows(entry)
    routing, account = (micr.routing, micr.account) if micr else ("", "")
    numbers = (routing, 9), (account, 10), (entry.text_of("check_number"), 9)
    yield f"6{place}{_cents(entry.amount)}" + "".join(significant(each).zfill(n)[-n:] for each, n in numbers)
    for at, row in enumerate(rows):
        order = f"{at % 99 + 1:02}{9 if at == len(rows) - 1 else 0}"
        yield f"4{place}6{order}{row.invoice:{_LONGEST_INVOICE}}{_cents(row.cash)}{_cents(row.credit)}"


def _total(entries: list[Entry]) -> Decimal:
    return sum((entry.amount for entry in entries), Decimal(0))


def _credits(entries: list[Entry]) -> Iterator[Decimal]:
    return (row.credit for entry in entries for row in cash_rows(entry))


def _cents(amount: Decimal) -> str:
    return f"{int(100 * amount):010}"
