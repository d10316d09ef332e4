"""Tells backs and deposit tickets from checks. A ticket has figures, a date, a signature and a MICR line too."""

import re
from contextlib import suppress
from difflib import get_close_matches

from checkreader.app.locating import Located, has_shape_of_check
from checkreader.app.model import Model
from checkreader.app.ocr import swept_lines
from checkreader.app.readings import CheckReading
from checkreader.app.records import OtherSlip
from checkreader.recognizer.alphabet import NOTHING, decode
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.page import Page

_ON_A_TICKET = re.compile(
    r"dep[o0]s.t(t.cket|s..p|smay)|(checking|savings|net|total)dep[o0]s.t|lesscash|payin(gin)?slip"
)
_ON_A_BACK = (
    "endorsehere", "endorsecheckhere", "fordepositonly", "mobiledeposit", "creditedtothe", "withinnamed", "namedpayee",
    "belowthisline", "institutionuse",
)  # fmt: skip
_ALIKE = 0.8  # stamps are worn, and cross one another
_SIDE_FOR_PRINT = 1500
_SHORTEST_PHRASE = 3.5  # in heights of its line
_SURELY_A_BACK = 0.7


def other_slip(model: Model, located: Located, check: CheckReading) -> OtherSlip | None:
    """What it is if it is no check. An amount in words proves that it is one, and any amount that it is no back."""
    if check.fields and _has_amount_in_words(check):
        return None
    if located.slip.kind == "deposit_ticket" or (
        check.fields and any(map(_ON_A_TICKET.search, _wording(model, located.page)))
    ):
        return "deposit_ticket"
    if check.fields and check.fields["courtesy_amount"].best:
        return "other" if located.slip.kind == "back" else None
    if located.slip.kinds.get("back", 0) > _SURELY_A_BACK or located.is_blank:
        return "back"
    if check.fields:
        return None
    return "back" if _is_worded_as_back(model, located.slip.page) else "other"


def _has_amount_in_words(check: CheckReading) -> bool:
    """The grammar of words takes figures too, which prove nothing."""
    words = check.fields["legal_amount"]
    if not words.best or words.values[words.best] < 0.3:
        return False
    _, interpretation, path = words.source(words.best)
    return sum(map(str.isalpha, interpretation.text(path))) >= 3


def _is_worded_as_back(model: Model, page: Page) -> bool:
    """Its writing may run any way."""
    lines = (line for quarters in range(4) for line in _wording(model, page.turned(quarters)))
    return has_shape_of_check(page) and any(
        any(phrase in line for phrase in _ON_A_BACK) or get_close_matches(line, _ON_A_BACK, 1, _ALIKE) for line in lines
    )


def _wording(model: Model, page: Page) -> list[str]:
    """Each line's letters and digits. For print, the best class of each frame is as good as a search."""
    with suppress(TooComplexError):
        swept = swept_lines(model, page, _SIDE_FOR_PRINT, _SHORTEST_PHRASE)
        lines = (scores.argmax(1).unique_consecutive() for _, scores in swept)
        return [re.sub(r"[\W_]", "", decode(line[line != NOTHING].tolist())).lower() for line in lines]
    return []
