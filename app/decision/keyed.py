"""Compares a reading with what a cash letter or the depositor says of the check."""

import re

from checkreader.app.grammars.micr_parts import UNREADABLE
from checkreader.app.schema.records import CashLetterItem, MicrResult, Record

# A reading that is this likely stands for the check, and one that is likelier than not can contradict the letter.
_PLAUSIBLE, _LIKELY = 0.02, 0.5
_ON_US_WIDTH = 20


def keyed_differences(record: Record) -> list[str]:
    """A sentence for each."""
    keyed, amount, micr, differences = record.source.x9, record.amount.value, record.fields.micr, []
    # Zero is what an item has before its amount is keyed.
    if keyed and amount and keyed.amount not in (None, "0.00", amount):
        differences.append(f"The cash letter says {keyed.amount}, and the check reads {amount}.")
    if amount and record.keyed_amount not in (None, amount):
        differences.append(f"The depositor typed {record.keyed_amount}, and the check reads {amount}.")
    if keyed and micr and _contradicts(micr, keyed):
        differences.append("The cash letter's MICR line differs from the check's.")
    return differences


def _contradicts(micr: MicrResult, keyed: CashLetterItem) -> bool:
    odds = {other.value: other.confidence for other in micr.alternatives} | {micr.value or "": micr.line_confidence}
    lines = [line for line, chance in odds.items() if line and chance >= _PLAUSIBLE]
    return micr.line_confidence >= _LIKELY and not any(_agrees(line, keyed) for line in lines)


def _agrees(line: str, keyed: CashLetterItem) -> bool:
    """Banks differ in the symbols, zeros and fields that they keep, so only digits that were keyed count."""
    printed = line.partition("⑇")[0]
    if UNREADABLE in printed or not (parts := re.fullmatch("([^⑆]*)⑆([^⑆]*)⑆(.*)", printed)):
        return True  # with lost glyphs, or without its transit field, a line cannot be told into the letter's fields
    auxiliary, routing, on_us = (re.sub(r"\D", "", part) for part in parts.groups())
    cut_short = r"\d*" * (len(keyed.on_us) == _ON_US_WIDTH)
    return (
        _matches(keyed.routing, routing, r"0*{}\d?")
        and _matches(keyed.on_us, on_us, f"0*{cut_short}{{}}{cut_short}")
        and _matches(keyed.auxiliary_on_us, auxiliary or on_us, r"0*{}\d?" if auxiliary else r"\d*{}\d*")
    )


def _matches(keyed: str, digits: str, pattern: str) -> bool:
    """`*` is a glyph that the bank could not read."""
    known = re.sub(r"[^0-9*]", "", keyed).lstrip("0")
    return not known or bool(re.fullmatch(pattern.format(known.replace("*", r"\d?")), digits))
