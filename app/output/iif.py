"""A deposit, and the reversals of returned checks, for QuickBooks Desktop, in its Intuit Interchange Format."""

import unicodedata
from decimal import Decimal
from typing import BinaryIO

from anyascii import anyascii

from checkreader.app.inputs.settings import Settings
from checkreader.app.output.deposit import Deposit, Entry

_COLUMNS = ("TRNSTYPE", "DATE", "ACCNT", "NAME", "CLASS", "AMOUNT", "DOCNUM", "MEMO", "PAYMETH", "CLEAR")
_ENCODING = "cp1252"
_LONGEST_NAME = 41
# A quote would open a cell, and QuickBooks' importer takes a semicolon for a separator.
_PLAIN = str.maketrans('";', "',")


def write_iif(file: BinaryIO, deposit: Deposit, settings: Settings) -> None:
    """Writes a transaction for the deposit, with a line for each check or fund, and one for each return."""
    books = settings.books
    accounts = {fund.casefold(): account for fund, account in books.funds.items()}

    def write(*cells: str) -> None:
        file.write("\t".join(cells).encode(_ENCODING) + b"\r\n")

    def write_line(line: str, kind: str, account: str, amount: Decimal, texts: dict[str, str | None]) -> None:
        cells = {name: _cell(text or "") for name, text in {"ACCNT": account, **texts}.items()}
        cells |= {"TRNSTYPE": kind, "DATE": f"{deposit.date:%m/%d/%Y}", "AMOUNT": f"{amount:.2f}", "CLEAR": "N"}
        write(line, "", *(cells.get(name, "") for name in _COLUMNS))

    def write_parts(entry: Entry, kind: str, sign: int, texts: dict[str, str | None]) -> None:
        for part in entry.parts:
            account = accounts.get((part.fund or "").casefold(), books.income_account)
            write_line("SPL", kind, account, sign * Decimal(part.amount), texts | {"CLASS": part.fund})

    write("!TRNS", "TRNSID", *_COLUMNS)
    write("!SPL", "SPLID", *_COLUMNS)
    write("!ENDTRNS")
    if total := sum((entry.amount for entry in deposit.counted()), Decimal(0)):
        write_line(
            "TRNS", "DEPOSIT", books.deposit_account, total, {"MEMO": _joined(deposit.name, deposit.written_before)}
        )
        for entry in deposit.counted():
            write_parts(entry, "DEPOSIT", -1, _texts_of(entry) | {"PAYMETH": "Check"})
        write("ENDTRNS")
    for entry in deposit.returns():
        texts = _texts_of(entry)
        texts["MEMO"] = _joined(entry.why_returned, texts["MEMO"], deposit.written_before)
        write_line("TRNS", "CHECK", books.deposit_account, -entry.amount, texts)
        write_parts(entry, "CHECK", 1, texts)
        write("ENDTRNS")


def _texts_of(entry: Entry) -> dict[str, str | None]:
    """QuickBooks adds any new name to its lists, so one that may be misread goes into the memo."""
    name, read = entry.payer, entry.text_of("payer")
    # A colon would make the name a job of another customer.
    fitted = _cell(name.replace('"', "")).replace(":", " ")
    return {
        "NAME": " ".join(fitted.split())[:_LONGEST_NAME],
        "MEMO": _joined("" if name else read, entry.note),
        "DOCNUM": entry.text_of("check_number"),
    }


def _joined(*texts: str | None) -> str:
    return " - ".join(filter(None, texts))


def _cell(text: str) -> str:
    """No cell starts like a spreadsheet's formula. An apostrophe before it would stay in QuickBooks."""
    spaced = "".join(each if each.isprintable() else " " for each in unicodedata.normalize("NFC", text))
    western = "".join(each if each.encode(_ENCODING, "ignore") else anyascii(each).replace("'", "") for each in spaced)
    return " ".join(western.translate(_PLAIN).split()).lstrip("=+-@ ")
