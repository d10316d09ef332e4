"""The second holder of a joint account, whose name stands on a line of its own under the payer's."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from checkreader.app.matching.names import parse_name
from checkreader.app.reading.picture_lines import PlacedLine
from checkreader.app.schema.records import Fields
from checkreader.app.schema.wording import letters_of

_WIDEST, _LOWEST = 1.5, 2.4  # where the line's middle may lie, in widths and heights of the payer's from its top left
_SAME = 85  # per cent of the letters


def second_payer_in(lines: Sequence[PlacedLine], fields: Fields) -> str | None:
    """Returns a person's name that stands right under the payer's, and is no other field."""
    if not (fields.payer and fields.payer.polygon):
        return None
    others = (fields.payer, fields.payer_address, fields.payee, fields.bank, fields.memo)
    taken = [letters_of(field.value) for field in others if field and field.value]
    for text in (line.text for line in lines if _is_under(np.array(fields.payer.polygon), line.corners)):
        is_taken = any(partial_ratio(letters_of(text), other) >= _SAME for other in taken)
        if not (is_taken or re.search(r"[\d:$]", text)) and parse_name(text).people:
            return re.sub(r"(?i)^(?:or|and|&) ", "", text.strip())
    return None


def _is_under(name: np.ndarray, line: np.ndarray) -> bool:
    """Both are corners in the picture, in which the check may lie at any angle."""
    sides = np.column_stack([name[1] - name[0], name[3] - name[0]])
    across, down = np.linalg.pinv(sides) @ (line.mean(0) - name[0])
    return bool(0 < across < _WIDEST and 1 < down < _LOWEST)
