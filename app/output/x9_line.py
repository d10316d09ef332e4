"""A check's MICR line as the fields of a cash letter."""

import re
from typing import NamedTuple

from checkreader.app.grammars.micr_parts import is_routing_number
from checkreader.app.output.deposit import Entry

_AUXILIARY, _ON_US = 15, 20
_AS_KEYED = str.maketrans("⑈⑉", "/-")
_LINE = re.compile(r"(?:⑈ ?(?P<auxiliary>[\d ⑉]+)⑈)? ?(?P<code>\d)? ?⑆(?P<routing>[^⑆]*)⑆(?P<on_us>[^⑆]*)")
_SURE_ENOUGH = 0.8
_FEWEST_DIGITS = 4


class X9Line(NamedTuple):
    auxiliary: str
    code: str  # for external processing
    routing: str
    on_us: str


def line_of(entry: Entry) -> X9Line:
    """Raises ValueError with what makes the line unsound."""
    record, micr, keyed = entry.record, entry.record.fields.micr, entry.record.source.x9
    is_vouched_for = "micr" in entry.keyed
    if keyed and not is_vouched_for and "keyed_mismatch" not in record.flags:
        fields = X9Line(keyed.auxiliary_on_us, keyed.processing_code, keyed.routing, keyed.on_us)
        if is_routing_number(fields.routing) and keyed.on_us and re.fullmatch("[0-9/ -]+", "".join(fields)):
            return fields  # read from the magnetic ink, most likely
    if not (micr and micr.value):
        raise ValueError("It has no MICR line.")
    fields = _fields_of(micr.value)
    if not is_vouched_for and (micr.line_confidence < _SURE_ENOUGH or "incomplete_micr" in record.flags):
        raise ValueError("Its MICR line may be misread. Compare it with the check, and confirm it.")
    return fields


def _fields_of(line: str) -> X9Line:
    if not (parts := _LINE.fullmatch(" ".join(line.partition("⑇")[0].split()))):
        raise ValueError("Its MICR line lacks the routing number's field, or has stray symbols before it.")
    if not is_routing_number(routing := parts["routing"].replace(" ", "")):
        raise ValueError("Its routing number is not valid.")
    auxiliary, on_us = _fitted(parts["auxiliary"] or "", _AUXILIARY), _fitted(parts["on_us"], _ON_US)
    if "/" not in on_us or sum(map(str.isdecimal, on_us)) < _FEWEST_DIGITS:
        raise ValueError("Its MICR line has no whole account number.")
    return X9Line(auxiliary, parts["code"] or "", routing, on_us)


def _fitted(glyphs: str, width: int) -> str:
    """Gaps are kept if there is room, since one may part the serial from the account."""
    spaced = re.sub(" ?([/-]) ?", r"\1", glyphs.translate(_AS_KEYED).strip())
    if len(text := spaced if len(spaced) <= width else spaced.replace(" ", "")) > width:
        raise ValueError("Its MICR line is too long for a cash letter.")
    return text
