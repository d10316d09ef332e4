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
    for text in (line.text for line in _lines_under(np.array(fields.payer.polygon), lines)):
        is_taken = any(partial_ratio(letters_of(text), other) >= _SAME for other in taken)
        if not (is_taken or re.search(r"[\d:$]", text)) and parse_name(text).people:
            return re.sub(r"(?i)^(?:or|and|&) ", "", text.strip())
    return None


def _lines_under(name: np.ndarray, lines: Sequence[PlacedLine]) -> list[PlacedLine]:
    """`name` has corners in the picture, in which the check may lie at any angle."""
    middles = np.reshape([line.corners for line in lines], (-1, 4, 2)).mean(1)
    places = ((middles - name[0]) @ np.linalg.pinv(name[[1, 3]] - name[0])).tolist()
    return [line for line, (x, y) in zip(lines, places, strict=True) if 0 < x < _WIDEST and 1 < y < _LOWEST]
