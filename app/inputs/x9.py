"""X9.37 and X9.100-187 cash letters, item by item. Images stay in the file until they are asked for."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

from checkreader.app.grammars.micr_parts import is_routing_number
from checkreader.app.inputs.x9_controls import Controls
from checkreader.app.inputs.x9_records import ENDS_AN_ITEM, Span, records_in
from checkreader.app.schema.countries import money_text
from checkreader.app.schema.errors import InputError

Layout = dict[str, tuple[int, int]]  # each field's first and last position, counted from 1
_MICR = {"auxiliary": (3, 17), "code": (18, 18), "routing": (19, 27), "on_us": (28, 47)}
_AS_A_CHECK = {**_MICR, "cents": (48, 57), "sequence": (58, 72)}
_AFTER_USAGE = {name: (first + 1, last + 1) for name, (first, last) in _AS_A_CHECK.items()}
_AMOUNT_FIRST = {
    "cents": (3, 14), "on_us": (15, 31), "routing": (38, 46), "auxiliary": (47, 61), "sequence": (62, 76),
    "code": (77, 77),
}  # fmt: skip
# Record 61 is in no standard, so banks have layouts of their own. The one of 84 bytes has a longer amount.
_LONG_CREDIT, _LONG_CREDIT_BYTES = {**_AFTER_USAGE, "cents": (49, 62), "sequence": (63, 77)}, 84
_ITEMS: dict[str, tuple[str, list[Layout]]] = {
    "25": ("check", [_AS_A_CHECK]),
    "31": (
        "return",
        [{"routing": (3, 11), "on_us": (12, 31), "cents": (32, 41), "reason": (42, 42), "sequence": (54, 68)}],
    ),
    "61": ("credit", [_AS_A_CHECK, _AFTER_USAGE, _AMOUNT_FIRST]),
    "62": ("credit", [{**_MICR, "cents": (48, 61), "sequence": (62, 76)}]),
}
_ROUTING = "[0-9]{9}|[0-9]{5}-[0-9]{3}"
_PARTIAL_VIEW = "The item's only image of its front is marked as a partial view."
_RETURN_REASONS = {
    "A": "Not sufficient funds", "B": "Uncollected funds", "C": "Payment stopped", "D": "Account closed",
    "E": "Account not found", "F": "Account frozen", "G": "Stale date", "H": "Post-dated", "I": "Endorsement missing",
    "J": "Endorsement irregular", "K": "Signature missing", "L": "Signature irregular", "M": "Not negotiable",
    "N": "Altered or counterfeit", "O": "Cannot be processed", "P": "Over its limit", "Q": "Not authorized",
    "R": "Wrong bank", "S": "Refer to maker", "T": "May not be presented again", "U": "Unusable image",
    "V": "Image fails a security check", "W": "Amount unclear", "X": "Refer to image", "Y": "Presented twice",
    "Z": "Forgery",
}  # fmt: skip


@dataclass
class CashItem:
    kind: str  # check, return or credit
    letter_date: datetime.date | None
    sequence: str
    cents: str
    routing: str
    on_us: str
    auxiliary: str = ""
    code: str = ""
    reason: str = ""  # a return's code
    front: Span | None = None
    back: Span | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def amount(self) -> str | None:
        return money_text(int(self.cents)) if re.fullmatch("[0-9]+", self.cents) else None

    @property
    def return_reason(self) -> str:
        return _RETURN_REASONS.get(self.reason, f"Reason {self.reason}") if self.reason.isalnum() else ""

    @property
    def micr_digits(self) -> str | None:
        """The line's digits in their printed order, if all are keyed. Banks differ in the symbols that they keep."""
        line = self.auxiliary + self.code + self.routing + self.on_us
        whole = self.kind == "check" and self.on_us and re.fullmatch("[0-9/ -]+", line)
        return re.sub("[^0-9]", "", line) if whole else None


def cash_items(file: BinaryIO) -> Iterator[CashItem | InputError]:
    """Damage gives an error in place of the item that it hit, and reading goes on from the next item.

    What a control record finds wrong is a warning on the last item before it.
    """
    item, is_open, date, view, controls = None, False, None, "", Controls()
    is_after_damage = False
    for record in records_in(file):
        if isinstance(record, InputError):
            yield from [item] if item and (item.front or not is_open) else []
            yield record
            item, is_after_damage = None, True
            continue
        kind, text = record.text[:2], record.text
        is_open &= kind not in ENDS_AN_ITEM
        differences = controls.add_record(text)
        if kind in _ITEMS:
            yield from [item] if item else []
            item, is_open, view = _item(text, date), True, ""
            controls.add_item(item.cents, item.kind == "credit")
        elif kind == "10":
            date = _date(text[22:30])
        elif kind == "50":
            view = text[31:34]
        elif item and is_open and kind == "33":
            item.auxiliary = text[20:35].strip()
        elif item and is_open and record.image and not view.startswith("1"):
            _add_front(item, record.image, is_partial=bool(view[1:].strip("0 ")))
        elif item and is_open and record.image:
            item.back = item.back or (None if view[1:].strip("0 ") else record.image)  # a part of it is no back
        elif item:
            item.warnings += differences
        elif differences and not is_after_damage:
            yield InputError("damaged_cash_letter", " ".join(differences))
            is_after_damage = True
    yield from [item] if item else []


def _add_front(item: CashItem, image: Span, is_partial: bool) -> None:
    """Keeps the first full view, or else the first partial one."""
    if not item.front:
        item.front = image
        item.warnings += [_PARTIAL_VIEW] * is_partial
    elif not is_partial and _PARTIAL_VIEW in item.warnings:
        item.front = image
        item.warnings.remove(_PARTIAL_VIEW)


def _item(text: str, date: datetime.date | None) -> CashItem:
    kind, layouts = _ITEMS[text[:2]]
    if text.startswith("61") and len(text.rstrip("\r\n\x85")) == _LONG_CREDIT_BYTES:
        layouts = [_LONG_CREDIT, *layouts]
    keyed = ({name: text[first - 1 : last].strip() for name, (first, last) in each.items()} for each in layouts)
    item = max((CashItem(kind, date, **fields) for fields in keyed), key=_fit)  # type: ignore[arg-type]
    if item.amount is None:
        item.warnings.append("The keyed amount is not a number.")
    if not re.fullmatch(_ROUTING, item.routing):
        item.warnings.append("The keyed routing number is not nine digits.")
    return item


def _fit(item: CashItem) -> int:
    """Returns how well the fields look like what they are meant to be, for choosing among layouts."""
    musts = item.amount is not None, bool(re.fullmatch(_ROUTING, item.routing))
    signs = (
        is_routing_number(item.routing),
        not item.code,
        item.cents.startswith("0") and bool(item.cents.strip("0")),
        item.sequence.isdecimal() or not item.sequence,
        " " not in item.auxiliary + item.on_us,
    )
    return len(signs) * sum(musts) + sum(signs)


def _date(digits: str) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.datetime.strptime(digits, "%Y%m%d").date()
    return None
