"""What keeps a check out of a cash letter, and its MICR line as a letter has it."""

import re
from decimal import Decimal
from typing import NamedTuple

from checkreader.app.grammars.micr_parts import UNREADABLE, is_routing_number
from checkreader.app.schema.flags import FLAGS
from checkreader.app.schema.records import Record

MOST_CENTS = 10**10 - 1
_AUXILIARY, _ON_US = 15, 20
_AS_KEYED = str.maketrans("⑈⑉", "/-")
_LINE = re.compile(r"(?:⑈ ?(?P<auxiliary>[\d ⑉]+)⑈)? ?(?P<code>\d)? ?⑆(?P<routing>[^⑆]*)⑆(?P<on_us>[^⑆]*)")
_FEWEST_DIGITS = 4


class X9Line(NamedTuple):
    auxiliary: str
    code: str  # for external processing
    routing: str
    on_us: str


def obstacles_of(record: Record) -> list[str]:
    """Returns their codes. A check that is not counted, or not American, is looked at no further."""
    if record.status == "rejected" or (record.source.x9 and record.source.x9.kind != "check"):
        return ["left_out"]
    if record.status == "failed":
        return ["failed"]
    cents = 100 * Decimal(record.amount.value or 0)
    found = ["undecided"] if record.status == "referred" else [] if cents else ["no_amount"]
    if record.status == "referred" and {"not_a_check", "duplicate"}.intersection(record.reasons):
        return found
    if "foreign" in record.flags:
        return [*found, "foreign"]
    if record.country not in ("us", None) or record.currency not in ("USD", None):
        return [*found, "not_american"]
    blocking = [
        flag for flag in record.flags if FLAGS[flag].blocks and not (FLAGS[flag].asks and flag in record.waived)
    ]
    found += _faults_of_the_line(record, [flag for flag in blocking if FLAGS[flag].field == "micr"])[:1]
    found += [flag for flag in blocking if FLAGS[flag].field != "micr"]
    found += ["blank_image"] * bool(record.error or record.endorsed is False)  # as of a slip that was taken for a back
    return found + ["no_back"] * (not record.back) + ["large_amount"] * (cents > MOST_CENTS)


def x9_line_of(record: Record) -> X9Line:
    """Raises ValueError with the code of what makes the line unsound."""
    micr = record.fields.micr
    return _line_from_a_letter(record) or _fields_of((micr and micr.value) or "")


def _faults_of_the_line(record: Record, flags: list[str]) -> list[str]:
    if _line_from_a_letter(record):
        return []
    try:
        x9_line_of(record)
    except ValueError as error:
        return [str(error)]
    micr = record.fields.micr
    if micr and micr.confidence == 1:  # a person has keyed it
        return []
    return flags + ["doubtful_micr"] * (not (micr and micr.accepted))


def _line_from_a_letter(record: Record) -> X9Line | None:
    """A cash letter's own line was most likely read from the magnetic ink. Only a keyed one goes before it."""
    item, micr = record.source.x9, record.fields.micr
    if not item or (micr and micr.confidence == 1) or "keyed_mismatch" in record.flags:
        return None
    line = X9Line(item.auxiliary_on_us, item.processing_code, item.routing, item.on_us)
    return line if is_routing_number(line.routing) and line.on_us and re.fullmatch("[0-9/ -]+", "".join(line)) else None


def _fields_of(line: str) -> X9Line:
    if not line:
        raise ValueError("no_micr")
    if UNREADABLE in line:
        raise ValueError("unreadable_micr")
    if not (parts := _LINE.fullmatch(" ".join(line.partition("⑇")[0].split()))):
        raise ValueError("no_routing")
    if not is_routing_number(routing := parts["routing"].replace(" ", "")):
        raise ValueError("bad_routing")
    auxiliary, on_us = _fitted(parts["auxiliary"] or "", _AUXILIARY), _fitted(parts["on_us"], _ON_US)
    if "/" not in on_us or sum(map(str.isdecimal, on_us)) < _FEWEST_DIGITS:
        raise ValueError("no_account")
    return X9Line(auxiliary, parts["code"] or "", routing, on_us)


def _fitted(glyphs: str, width: int) -> str:
    """Gaps are kept if there is room, since one may part the serial from the account."""
    spaced = re.sub(" ?([/-]) ?", r"\1", glyphs.translate(_AS_KEYED).strip())
    if len(text := spaced if len(spaced) <= width else spaced.replace(" ", "")) > width:
        raise ValueError("long_micr")
    return text
