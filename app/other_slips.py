"""Tells backs and deposit tickets from checks. A ticket has figures, a date, a signature and a MICR line too."""

import re
from contextlib import suppress

import numpy as np

from checkreader.app.locating import Located
from checkreader.app.model import Model
from checkreader.app.ocr import read_lines
from checkreader.app.readings import CheckReading
from checkreader.app.records import OtherSlip
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.line import darkness

_ON_A_TICKET = re.compile(
    r"dep[o0]s.t(t.cket|s..p|smay)|(checking|savings|net|total)dep[o0]s.t|lesscash|payin(gin)?slip", re.IGNORECASE
)
_SIDE_FOR_PRINT = 1500
_SURELY_A_BACK = 0.7
_FAINT_INK, _MOST_INK_ON_A_BLANK = 0.2, 0.001


def other_slip(model: Model, located: Located, check: CheckReading) -> OtherSlip | None:
    """What it is if it is no check. An amount in words proves that it is one, and any amount that it is no back."""
    if check.fields and _has_amount_in_words(check):
        return None
    if located.slip.kind == "deposit_ticket" or (check.fields and _is_worded_as_ticket(model, located)):
        return "deposit_ticket"
    if check.fields and check.fields["courtesy_amount"].best:
        return "other" if located.slip.kind == "back" else None
    if located.slip.kinds.get("back", 0) > _SURELY_A_BACK or _is_blank(located.page.preview):
        return "back"
    return None if check.fields else "other"


def _has_amount_in_words(check: CheckReading) -> bool:
    """The grammar of words takes figures too, which prove nothing."""
    words = check.fields["legal_amount"]
    if not words.best or words.values[words.best] < 0.3:
        return False
    _, interpretation, path = words.source(words.best)
    return sum(map(str.isalpha, interpretation.text(path))) >= 3


def _is_worded_as_ticket(model: Model, located: Located) -> bool:
    with suppress(TooComplexError):
        lines = read_lines(model, located.page, _SIDE_FOR_PRINT)
        return any(_ON_A_TICKET.search(re.sub(r"\W", "", line.text)) for line in lines)
    return False


def _is_blank(page: np.ndarray) -> bool:
    """Its rim does not count, where scanners leave shadows."""
    height, width = page.shape
    inner = darkness(page)[height // 20 : height - height // 20, width // 30 : width - width // 30]
    return bool(np.mean(inner > _FAINT_INK) < _MOST_INK_ON_A_BLANK)
