"""Tells checks from what is scanned with them. A deposit ticket has figures, a date and a MICR line too."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from checkreader.app.reading.locating import Located, has_shape_of_check
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.page_lines import lines_on_slip
from checkreader.app.reading.pieces import pieces_of
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.segmenting import words_by_line
from checkreader.app.schema.records import OtherSlip
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.page import Page

MOST_SLIPS = 48  # that are read on one page
_PAST_THE_LIMIT = f"The page has more than {MOST_SLIPS} slips, so this one was not read. Scan fewer at a time."
_PASSED_OVER = "Another slip on this page was taken for a stub and not read. If it is a check, scan it by itself."
# Words of the grammar of captions, in a row.
_ON_A_TICKET = (
    "deposit ticket", "deposit slip", "deposits not", "checking deposit", "savings deposit", "net deposit",
    "total deposit", "less cash", "pay in slip", "paying in slip",
)  # fmt: skip
_ON_A_CHECK = ("pay to", "the order of")
_ON_A_BACK = (
    "endorse", "deposit only", "mobile deposit", "credited to", "within named", "named payee", "below this line",
    "institution use",
)  # fmt: skip
# A ticket's "coin" can pass for "one", so against the finder the words must be surer.
_WORDS_THAT_PROVE, _WORDS_THAT_OVERRULE = 0.3, 0.8
_SURELY_A_BACK, _SURELY_POOR = 0.7, 0.95
_SMALLEST_SLIP, _LIKE_A_CHECK = 0.3, 0.5  # of the area of a check beside it
_FEWEST_MICR_GLYPHS, _SURE_MICR = 12, 0.2


def sort_slips(networks: Networks, slips: Sequence[Located], readings: Sequence[CheckReading]) -> list[CheckReading]:
    """Returns one picture's slips, each marked if it is no check, without the stubs and letters beside a check.

    Those past the last reading are returned unread.
    """
    pairs = zip(slips, readings, strict=False)
    named = [(slip, _named(check, _other_slip(networks, slip, check))) for slip, check in pairs]
    outlines = (each.slip.page.polygon(each.slip.page.box) for each in slips[len(readings) :])
    unread = [CheckReading({}, outline=outline, crowded=True, left_unread=_PAST_THE_LIMIT) for outline in outlines]
    return _without_enclosures(named) + unread


def _named(check: CheckReading, other: OtherSlip | None) -> CheckReading:
    """A check that is blurred or washed out looks like a back, and would be dropped with the backs."""
    is_spoiled = other == "back" and check.inspection.chance_of("poor") > _SURELY_POOR
    return replace(check, other=None if is_spoiled else other)


def _without_enclosures(slips: list[tuple[Located, CheckReading]]) -> list[CheckReading]:
    """What has the size and the look of a check is kept among several checks, and is mentioned beside one."""
    sizes = [_size(check) for _, check in slips if check.other is None and _signs_of_a_check(check) > 1]
    kept, warning = [], None
    for located, check in slips:
        is_alike = sizes and located.slip.kind == "check" and _size(check) > _LIKE_A_CHECK * min(sizes)
        if not sizes or (is_alike and len(sizes) > 1) or not _is_enclosure(located, check, max(sizes)):
            kept.append(check)
        elif is_alike and located.may_be_check:
            warning = _PASSED_OVER
    return [replace(kept[0], left_unread=warning), *kept[1:]]


def _size(check: CheckReading) -> float:
    return 0 if check.outline is None else cv2.contourArea(check.outline.astype(np.float32))


def _is_enclosure(located: Located, check: CheckReading, size_of_a_check: float) -> bool:
    """A check that cannot be read must not be lost, so any two pieces of evidence keep it."""
    is_scrap = _size(check) < _SMALLEST_SLIP * size_of_a_check  # such as a column of a stub's table
    if is_scrap and not (located.may_be_check or (check.fields and _has_micr(check))):
        return True
    if check.other == "back":
        return False
    if check.other == "deposit_ticket":  # to the finder, any table of sums is one
        return not (_says(check.known_words, _ON_A_TICKET) or (check.fields and _has_micr(check)))
    return _signs_of_a_check(check) + located.looks_like_check + (check.crowded and located.may_be_check) < 2


def _signs_of_a_check(check: CheckReading) -> int:
    """Counts what checks have and stubs do not: a MICR line, words, a signature and an order to pay."""
    if not check.fields:
        return 0
    signs = (_has_micr(check), _has_words(check), check.signed > 0.5, _says(check.known_words, _ON_A_CHECK))
    return sum(signs)


def _other_slip(networks: Networks, located: Located, check: CheckReading) -> OtherSlip | None:
    """Returns what it is if it is no check. Words prove that it is one, and any amount that it is no back."""
    seen_as_ticket, words = located.slip.kind == "deposit_ticket", check.known_words
    if check.fields and _has_words(check, _WORDS_THAT_OVERRULE if seen_as_ticket else _WORDS_THAT_PROVE):
        return None
    if _says(words, _ON_A_TICKET) or (seen_as_ticket and not _says(words, _ON_A_CHECK)):
        return "deposit_ticket"
    fields = check.fields if located.may_be_check or _signs_of_a_check(check) + seen_as_ticket > 1 else {}
    if fields and fields["courtesy_amount"].best and not _is_number_on_a_back(located, check):
        return "other" if located.slip.kind == "back" else None
    if located.slip.kinds.get("back", 0) > _SURELY_A_BACK or located.is_blank:
        return "back"
    if fields and (located.slip.kind or fields["micr"].best or fields["legal_amount"].best):
        return None
    return "back" if _is_worded_as_back(networks, located.slip.page) else "other"


def _is_number_on_a_back(located: Located, check: CheckReading) -> bool:
    """An endorsement has a signature and an account number, which may pass for figures."""
    figures = check.fields["courtesy_amount"]
    is_doubtful = figures.text.isdecimal() or figures.confidence < 0.5
    return located.slip.kind == "back" and is_doubtful and _signs_of_a_check(check) < 2


def _has_words(check: CheckReading, least: float = _WORDS_THAT_PROVE) -> bool:
    words = check.fields["legal_amount"]
    return words.confidence >= least and words.spelled_out


def _has_micr(check: CheckReading) -> bool:
    micr = check.fields["micr"]
    return len(micr.best or "") >= _FEWEST_MICR_GLYPHS and micr.confidence > _SURE_MICR


def _says(lines: Iterable[Sequence[str]], phrases: Sequence[str]) -> bool:
    return any(f" {phrase} " in f" {' '.join(words)} " for words in lines for phrase in phrases)


def _is_worded_as_back(networks: Networks, page: Page) -> bool:
    """Its writing may run any way."""
    for quarters in range(4 * has_shape_of_check(page)):
        with suppress(TooComplexError):
            lines = lines_on_slip(networks.detector, networks.text, page.turned(quarters))
            if _says(words_by_line(pieces_of(lines)), _ON_A_BACK):
                return True
    return False
