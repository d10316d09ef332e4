"""A deposit for QuickBooks Desktop, in its Intuit Interchange Format."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import BinaryIO

from checkreader.app.inputs.settings import Settings
from checkreader.app.output.deposit import Deposit, Entry, Obstacle
from checkreader.app.output.rows import as_text

_COLUMNS = ("TRNSTYPE", "DATE", "ACCNT", "NAME", "CLASS", "AMOUNT", "DOCNUM", "MEMO", "PAYMETH", "CLEAR")
_ENCODING = "cp1252"
# A quote would open a cell, and QuickBooks' importer takes a semicolon for a separator.
_PLAIN = str.maketrans('";', "',")


def iif_obstacles(deposit: Deposit) -> Iterator[Obstacle]:
    currencies = Counter(entry.record.currency for entry in deposit.counted() if entry.record.currency)
    usual = max(currencies, key=currencies.__getitem__, default=None)
    for entry in deposit.entries():
        yield from entry.obstacles(("undecided", "failed", "no_amount"))
        record = entry.record
        if entry.is_counted and (record.currency or ("foreign" if "foreign" in record.flags else usual)) != usual:
            cause = f"It is in {record.currency or 'a foreign currency'}, and the deposit in {usual or 'another'}."
            yield entry.obstacle(cause, "currency")


def write_iif(file: BinaryIO, deposit: Deposit, settings: Settings) -> None:
    """Writes one transaction, with a line for each check or for each fund that it is split among."""
    books = settings.books

    def write(*cells: str) -> None:
        file.write("\t".join(cells).encode(_ENCODING) + b"\r\n")

    def write_line(kind: str, account: str, amount: Decimal, **texts: str | None) -> None:
        cells = {name.upper(): _cell(text or "") for name, text in {"accnt": account, **texts}.items()}
        cells |= {"TRNSTYPE": "DEPOSIT", "DATE": f"{deposit.date:%m/%d/%Y}", "AMOUNT": f"{amount:.2f}", "CLEAR": "N"}
        write(kind, "", *(cells.get(name, "") for name in _COLUMNS))

    write("!TRNS", "TRNSID", *_COLUMNS)
    write("!SPL", "SPLID", *_COLUMNS)
    write("!ENDTRNS")
    total = sum((entry.amount for entry in deposit.counted()), Decimal(0))
    write_line("TRNS", books.deposit_account, total, memo=deposit.name)
    accounts = {fund.casefold(): account for fund, account in books.funds.items()}
    for entry in deposit.counted():
        name, memo = _name_and_memo(entry)
        texts = {"name": name, "memo": memo, "docnum": entry.text_of("check_number"), "paymeth": "Check"}
        for part in entry.parts:
            account = accounts.get((part.fund or "").casefold(), books.income_account)
            write_line("SPL", account, -Decimal(part.amount), **texts, **{"class": part.fund})
    write("ENDTRNS")


def _name_and_memo(entry: Entry) -> tuple[str, str]:
    """QuickBooks adds any new name to its lists, so one that may be misread goes into the memo."""
    record, note, read = entry.record, entry.note or "", entry.text_of("payer")
    if record.payer_name:
        return record.payer_name, note
    if entry.is_keyed("payer") or (record.fields.payer and record.fields.payer.accepted):
        return read.replace(":", " "), note  # a colon would make it a job of another customer
    return "", " - ".join(filter(None, [read, note]))


def _cell(text: str) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text).translate(_PLAIN).split())
    characters = (
        each.encode(_ENCODING, "ignore") or unicodedata.normalize("NFKD", each).encode("ascii", "ignore") or b"?"
        for each in unicodedata.normalize("NFC", line)
    )
    return str(as_text(b"".join(characters).decode(_ENCODING).translate(_PLAIN)))
