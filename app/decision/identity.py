"""What tells one check from another, and whether two records are of the same. Any field may be unread or misread."""

import hashlib
import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from checkreader.app.decision.fingerprints import look_alike
from checkreader.app.schema.records import FieldResult, Fingerprint, Record
from checkreader.app.schema.wording import letters_of

# Two scans of one check may differ in a doubtful glyph, so every plausible reading counts.
_PLAUSIBLE, _LIKELY, _SURE = 0.1, 0.5, 0.9
_SAME_NAME, _OTHER_NAME = 0.85, 0.7  # shares of the letters


@dataclass(frozen=True, slots=True)
class Readings:
    values: tuple[str, ...] = ()
    is_sure: bool = False

    def agree(self, other: "Readings") -> bool:
        return not set(self.values).isdisjoint(other.values)

    def hashed(self) -> "Readings":
        return Readings(tuple(map(hash_of, self.values)), self.is_sure)

    def differ(self, other: "Readings") -> bool:
        return self.is_sure and other.is_sure and not self.agree(other)


@dataclass(frozen=True, slots=True)
class Identity:
    kind: str  # a return is not its own presentment again
    amount: str | None
    lines: Readings  # the MICR line's digits, less the amount that a bank encodes after the first scan
    numbers: Readings
    dates: Readings
    payer: str  # its letters, if they are likely right
    is_numbered: bool  # the line has the check's own serial, so no other check should have that line
    serial: str | None  # with its bank and account, if all are likely right
    picture: Fingerprint | None
    is_hashed: bool = False

    @classmethod
    def of(cls, record: Record) -> "Identity":
        fields, micr = record.fields, record.fields.micr
        is_check = bool(micr and fields.date and not record.looks_like)  # and no crop, back or ticket
        lines = tuple(
            dict.fromkeys(filter(None, (re.sub(r"\D", "", each.partition("⑇")[0]) for each in _values(micr))))
        )
        numbers = Readings(tuple(each.lstrip("0") for each in _values(fields.check_number)), _is(fields.check_number))
        serial = ((micr and micr.serial) or "").lstrip("0")
        is_whole = bool(micr and micr.routing and micr.account and micr.split_sure is not False)
        number = numbers.values[0] if numbers.is_sure else serial
        return cls(
            record.source.x9.kind if record.source.x9 else "check",
            record.amount.value if micr and fields.date else None,
            Readings(lines, is_whole and _is(micr, _SURE)),
            numbers,
            Readings(_values(fields.date), _is(fields.date, _SURE)),
            letters_of(fields.payer.value or "") if fields.payer and _is(fields.payer) else "",
            bool(micr and serial and (micr.split_sure or not numbers.is_sure or serial in numbers.values)),
            f"{micr.routing} {micr.account} {number}" if micr and is_whole and _is(micr) and number else None,
            record.fingerprint if is_check else None,
        )

    def hashed(self) -> "Identity":
        """Returns one that holds no account, name or amount, and can still be compared with another such."""
        amount, payer, serial = (text and hash_of(text) for text in (self.amount, self.payer, self.serial))
        lines, numbers, dates = self.lines.hashed(), self.numbers.hashed(), self.dates.hashed()
        return Identity(
            self.kind, amount, lines, numbers, dates, payer or "", self.is_numbered, serial, self.picture, True
        )

    def is_same_check(self, other: "Identity") -> bool:
        if self.kind != other.kind:
            return False
        if self.picture and other.picture and self.picture.pixels == other.picture.pixels:
            return True
        if not self.amount or self.amount != other.amount or self.dates.differ(other.dates):
            return False
        alike = bool(self.picture and other.picture and look_alike(self.picture, other.picture))
        same_number, same_date = self.numbers.agree(other.numbers), self.dates.agree(other.dates)
        if self.lines.agree(other.lines):
            if self.numbers.differ(other.numbers) and not (self.is_numbered or other.is_numbered):
                return False
            return same_date or same_number or alike or not (self.dates.values or other.dates.values)
        payers = SequenceMatcher(None, self.payer, other.payer).ratio() if self.payer and other.payer else None
        if self.lines.differ(other.lines):  # an account may be misread, however sure the reader is of it
            return same_number and same_date and (payers or 0) >= _SAME_NAME
        if payers is not None and payers < _OTHER_NAME and not self.is_hashed:  # one misread letter changes a hash
            return False
        if self.numbers.values and other.numbers.values:
            return same_number and (alike or (payers or 0) >= _SAME_NAME)
        return alike and same_date and not (self.lines.values and other.lines.values)

    def reuses_serial_of(self, other: "Identity") -> bool:
        amounts = {self.amount, other.amount} - {None}
        return self.serial is not None and (self.kind, self.serial) == (other.kind, other.serial) and len(amounts) == 2

    def duplicate_keys(self) -> list[tuple[str, str]]:
        """Returns pairs of a key that it is kept under, and the key under which its possible copies are kept."""
        keys, amount = [self.picture.pixels if self.picture else None, self.serial], self.amount
        lines, numbers, dates = self.lines.values, self.numbers.values, self.dates.values
        if not amount:
            return [(key, key) for key in keys if key]
        keys += [f"{amount} {each}" for each in (*lines, *numbers, *(f"{a} {b}" for a in lines for b in dates))]
        # Thousands may share an amount and a date, so that is a lead only if one of two lacks a line or a number.
        kinds = [("whole", "part")] if lines and numbers else [("part", "part"), ("part", "whole")]
        by_date = [(f"{amount} {date} {own}", f"{amount} {date} {sought}") for date in dates for own, sought in kinds]
        return [(key, key) for key in keys if key] + by_date


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _values(field: FieldResult | None) -> tuple[str, ...]:
    if not (field and field.value):
        return ()
    return field.value, *(other.value for other in field.alternatives if other.confidence >= _PLAUSIBLE)


def _is(field: FieldResult | None, least: float = _LIKELY) -> bool:
    return bool(field and field.value and field.confidence >= least)
