"""The second holder of a joint account, whose name stands on a line of its own under the payer's."""

import re
from collections.abc import Sequence

from rapidfuzz.fuzz import partial_ratio, ratio

from checkreader.app.matching.names import parse_name
from checkreader.app.schema.records import Fields
from checkreader.app.schema.wording import letters_of

_LINES_APART = 3  # in reading order, where the bank and the number may come between
_SAME = 85  # per cent of the letters


def second_payer_in(lines: Sequence[str], fields: Fields) -> str | None:
    """Returns a person's name that comes after the payer's line and before the address, and is no other field."""
    payer, address, *others = (
        letters_of((f and f.value) or "")
        for f in (fields.payer, fields.payer_address, fields.payee, fields.bank, fields.memo)
    )
    start = next((at for at, line in enumerate(lines) if payer and ratio(letters_of(line), payer) >= _SAME), len(lines))
    for line in lines[start + 1 : start + 1 + _LINES_APART]:
        if address and len(line) > 5 and partial_ratio(letters_of(line), address) >= _SAME:
            break
        is_taken = any(other and partial_ratio(letters_of(line), other) >= _SAME for other in (payer, *others))
        if not (is_taken or re.search(r"[\d:$]", line)) and parse_name(line).people:
            return re.sub(r"(?i)^(?:or|and|&) ", "", line.strip())
    return None
