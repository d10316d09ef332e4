"""Positive pay: each check against the list of those that were issued."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from checkreader.app.inputs.typed import parse_money, parse_number, significant
from checkreader.app.matching.accounts import accounts_of
from checkreader.app.matching.names import Grade, fit_of, parse_name, slips_allowed
from checkreader.app.matching.user_table import Cells, UserTable, numbered
from checkreader.app.schema.countries import money_text
from checkreader.app.schema.records import FieldResult, IssuedCheck, Record

_VOID = ("yes", "y", "true", "1", "x", "v", "void", "voided", "cancelled", "canceled", "stop", "stopped")
_NOT_VOID = ("", "no", "n", "false", "0", "-", "i", "issued")
_SAYS_VOID = re.compile(
    r"(?i)[* ]*(?:void(?:ed)?|cancel+ed|stop(?:ped)?(?: pay(?:ment)?)?)(?: check| cheque)?[* ]*(?::.*)?"
)
_NO_CHECK = re.compile(
    r"(?i)(?:eft|ach|e-?pay(?:ment)?|e-?check|wire|debit|card|atm|pos|online|auto|bill ?pay|dd|direct deposit"
    r"|dep(?:osit)?|transfer|txfr|xfer|fee|to print|print)(?![a-z]).*"
)
# A column that may hold a code for "void", and the codes that are known to mean otherwise.
_OF_CODES = re.compile(
    r"(?:issue|record|rec|transaction|trans?|txn|check|void)?_?(?:type|code|status|action|indicator|flag)|void.+"
)
_CODES_OF_ISSUE = (*_NOT_VOID, "a", "add", "new", "chk", "ck")
_NEGATIVE = re.compile(r"(\D*?)[-−](.*)|\((.*)\)|(.*\d)[-−]")


class IssuedList(UserTable):
    option = "issued"
    columns = ("check_number", "amount", "account", "payee", "date", "void")
    required = (["check_number"], ["amount"])
    other_names: ClassVar = {
        "check_number": [*numbered("check", "cheque", "chk", "serial"), "number", "num", "no"],
        "amount": ["check_amount", "amt", "issue_amount", "issued_amount", "payment_amount"],
        "account": numbered("account", "acct", "bank_account"),
        "payee": ["payee_name", "pay_to"],
        "date": ["issue_date", "check_date", "date_issued", "issued_date"],
        "void": ["voided", "is_void", "is_voided"],
    }

    @staticmethod
    def gather(cells: dict[str, str], unread: Sequence[tuple[str, str]]) -> dict[str, str] | None:
        """A register has other payments too. Any column may say that a check is void, and none may say it unheard."""
        codes = {name: cell for name, cell in unread if _OF_CODES.fullmatch(name)}
        if any(map(_NO_CHECK.fullmatch, [cells["check_number"]] if "check_number" in cells else codes.values())):
            return None
        if (said := cells.get("void", "").lower()) not in _VOID + _NOT_VOID:
            raise ValueError(f"{cells['void']!r} under void is neither yes nor no")
        texts = [cells.get("amount", ""), cells.get("payee", ""), *(cell for _, cell in unread)]
        is_void = said in _VOID or any(map(_SAYS_VOID.fullmatch, texts))
        for name, code in codes.items():
            if code.lower() == "v" or (name.startswith("void") and code.lower() not in _NOT_VOID):
                is_void = True
            elif not is_void and len(code) <= 3 and code.lower() not in _CODES_OF_ISSUE:
                remedy = "call that column void and write yes or no in it, or remove it"
                raise ValueError(f"{code!r} under {name.replace('_', ' ')} may mean a void check; {remedy}")
        return cells | ({"void": "yes", "amount": ""} if is_void else {"void": ""})

    @staticmethod
    def harmonize(rows: Collection[dict[str, str]]) -> str | None:
        """A register shows payments as negative, and a bank's file fills whole cents up with zeros."""
        paid = [row for row in rows if significant(row.get("amount"))]
        if all(signs := [_NEGATIVE.fullmatch(row["amount"]) for row in paid]):
            for row, sign in zip(paid, filter(None, signs), strict=True):
                row["amount"] = "".join(filter(None, sign.groups())).strip()
        if not any(re.fullmatch("0[0-9]+", row["amount"]) for row in paid):
            return None
        if not all(re.fullmatch("[0-9]+", row["amount"]) for row in paid):
            return None
        for row in paid:
            row["amount"] = money_text(int(row["amount"]))
        return "its amounts are filled up with zeros and have no point, so they are taken as cents"

    @staticmethod
    def parse(cells: dict[str, str]) -> Cells:
        if not (number := parse_number(cells["check_number"])):
            raise ValueError("it has no check number")
        if re.fullmatch("0[0-9]+", cells["amount"]) and significant(cells["amount"]):
            raise ValueError(f"{cells['amount']!r} may be dollars or cents; write it like 1234.50")
        if _NEGATIVE.fullmatch(cells["amount"]):
            raise ValueError(f"{cells['amount']!r} is negative, and the amounts of other checks are not")
        amount = "" if (void := bool(cells["void"])) else parse_money(cells["amount"])
        return number, amount, parse_number(cells["account"]), cells["payee"], cells["date"], "yes" * void

    @staticmethod
    def clash(rows: Mapping[int, Cells]) -> str | None:
        first: dict[tuple[str, str], int] = {}
        for place, (number, amount, account, *_) in rows.items():
            if amount and rows[before := first.setdefault((number, account), place)][1] != amount:
                remedy = "" if account else "; if they are of two accounts, add a column named account"
                return f"row {place}: check {number} has another amount in row {before}{remedy}"
        return None

    def look_up(self, record: Record) -> tuple[IssuedCheck | None, str | None]:
        """Returns the check's entry, and the flag that it calls for."""
        accounts = {"", *(account.number for account in accounts_of(record))}
        found = ([row for row in self._by_number.get(each, ()) if row[2] in accounts] for each in _numbers_of(record))
        if not (rows := next(filter(None, found), None)):
            return None, "not_issued"
        number, amount, _, payee, date, void = max(rows, key=lambda row: (row[5], row[2]))  # a later row may void it
        entry = IssuedCheck(
            check_number=number, amount=amount or None, payee=payee or None, date=date or None, void=bool(void)
        )
        if void:
            return entry, "not_issued"
        agrees = record.amount.value in (None, amount) and (not payee or _is_payee(record.fields.payee, payee))
        return entry, None if agrees else "issue_mismatch"

    @cached_property
    def _by_number(self) -> dict[str, list[Cells]]:
        rows = defaultdict(list)
        for row in self.rows:
            rows[row[0]].append(row)
        return dict(rows)


def _numbers_of(record: Record) -> list[str]:
    """Returns the check's number. A bank goes by the serial in the MICR line, which may have only its last digits."""
    micr, field = record.fields.micr, record.fields.check_number or FieldResult()
    serial, printed = significant(micr.serial if micr else None), significant(field.value)
    is_keyed = field.confidence == 1
    if serial and micr and micr.split_sure and not (printed.endswith(serial) or is_keyed):
        return [serial]
    return list(filter(None, [printed or serial]))


def _is_payee(reading: FieldResult | None, issued_to: str) -> bool:
    """A payee that cannot be read is not confirmed. Nor is one with a name added, or cut down to an initial."""
    if not (reading and reading.value):
        return False
    listed = parse_name(issued_to)
    read = parse_name(reading.value)
    slips, grade = fit_of(read, listed)
    is_same = grade == Grade.WHOLE or (grade == Grade.PERSON and len(read.people) == len(listed.people))
    return is_same and slips <= slips_allowed(reading, listed)
