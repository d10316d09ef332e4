"""Tells a whole MICR line from one that is cut short or lacks a part."""

import re

from checkreader.app.grammars.micr_parts import UNREADABLE, bare_line, is_foreign_line, split_micr
from checkreader.app.grammars.on_us import OnUs
from checkreader.app.schema.countries import COUNTRIES

_FEWEST_IN_AN_ACCOUNT = 3


def is_whole_line(line: str, check_number: str | None) -> bool:
    """Whether it has a layout of its country, with an account that is closed and a serial that is not cut off."""
    if UNREADABLE in line:
        return False
    parts, glyphs, number = split_micr(line, check_number), bare_line(line), (check_number or "").lstrip("0")
    if not parts.country:
        return is_foreign_line(line)
    if glyphs.count("⑆") < 2:  # these layouts state every part, but India's transaction code
        return parts.country != "in" or bool(re.search(r"[⑆⑈]\d\d$", glyphs))
    before, _, after = line.partition("⑇")[0].split("⑆", 2)
    account = parts.account or ""
    if not OnUs.of(after).is_closed or len(account) < _FEWEST_IN_AN_ACCOUNT or account.lstrip("0") == number:
        return False
    last = re.split(r"\D", glyphs)[-1].lstrip("0") if COUNTRIES[parts.country].serial_in_on_us else ""
    ends_early = bool(last) and last != number and number.startswith(last) and number not in glyphs
    return before.count("⑈") != 1 and not ends_early
