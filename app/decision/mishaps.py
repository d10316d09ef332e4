"""The flags of a check that is cancelled, damaged or incomplete. What cannot be seen is never taken for absent."""

import re

from checkreader.app.decision.cancellations import says_cancelled
from checkreader.app.decision.limits import printed_limit
from checkreader.app.decision.micr_faults import is_whole_line
from checkreader.app.grammars.phrases import letters_of
from checkreader.app.reading.inspection import Inspection
from checkreader.app.reading.readings import EMPTY, CheckReading, FieldReading
from checkreader.app.records import Record

# These leave the amount itself in doubt.
VETOING_FLAGS = frozenset({"obscured", "words_missing", "overlapping", "poor_image"})
_LIKELY, _SURE = 0.5, 0.8
_UNLIKELY = 0.35
_NARROWEST_PICTURE = 280  # pixels across the check: under 50 dpi, a point is lost
# How far beyond its ends a field may go on unseen, in heights of its writing.
_REACH = {"courtesy_amount": 2.5, "legal_amount": 2.5, "micr": 1.0}
_REACH_TO_THE_EDGE = 0.3
_LEAST_ARC, _LEAST_WORDS = 0.2, 0.05
_BY_A_PEN = ("payee", "date")  # then printed figures were added later
# A caption with nothing beside it, as DOLLARS is at the end of a blank line. It is spelled as `letters_of` gives it.
_CAPTION_OF_WORDS = re.compile("(?:ioo)?doiiars|rupees|.*(?:sumof|inwords)")


def mishap_flags(check: CheckReading, record: Record, foreign: bool) -> list[str]:
    seen, amount, limit = check.inspection, record.amount.value, printed_limit(check.wording)
    may_be_crossed = foreign or record.country in ("gb", "in")
    says_void = says_cancelled(check.wording, seen.chance_of("pantograph") > 0.5, may_be_crossed)
    raised = {
        "void": says_void or is_marked_void(seen),
        "obscured": _is_amount_obscured(check),
        "words_missing": _lacks_words(check),
        "overlapping": seen.chance_of("second_slip") > _LIKELY,
        "poor_image": is_poor_image(seen),
        "over_limit": amount and limit and int(amount.replace(".", "")) > limit,
        "incomplete_micr": _is_micr_incomplete(check, record),
        "no_payee": _lacks_payee(check),
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def is_marked_void(seen: Inspection) -> bool:
    return seen.chance_of("cancelled") > _LIKELY


def is_poor_image(seen: Inspection) -> bool:
    return seen.chance_of("poor") > _LIKELY or bool(seen.page and seen.page.box.width < _NARROWEST_PICTURE)


def _is_amount_obscured(check: CheckReading) -> bool:
    seen, figures, words = check.inspection, check.fields["courtesy_amount"], check.fields["legal_amount"]
    if _may_go_on_unseen(figures, seen) or _may_go_on_unseen(words, seen):
        return True
    if figures.best is None or words.confidence < _LEAST_WORDS:  # what was not read may be under any cover
        return seen.chance_of("covered") > _LIKELY
    return False


def _may_go_on_unseen(field: FieldReading, seen: Inspection) -> bool:
    boxes = [row.box for arc in field.candidates if arc.probability > _LEAST_ARC for row in arc.candidate.rows]
    return any(
        seen.cover_in(box.grown(_REACH[field.kind.name] * box.height, -0.25 * box.height)) > _LIKELY
        or seen.leaves_picture(box.grown(_REACH_TO_THE_EDGE * box.height, 0))
        for box in boxes
    )


def _has_words(check: CheckReading) -> bool:
    return check.fields["legal_amount"].probability(EMPTY) < 0.5


def _lacks_words(check: CheckReading) -> bool:
    """Figures stand alone only if they are printed, on a form that is seen to have no place for words."""
    if _has_words(check):
        return False
    by_hand = _is_by_hand(check.fields["courtesy_amount"]) or all(_is_by_hand(check.fields[name]) for name in _BY_A_PEN)
    has_caption = any(_CAPTION_OF_WORDS.fullmatch(letters_of(line)) for line in check.wording)
    return by_hand or has_caption or check.inspection.chance_of("place_for_words") > _UNLIKELY


def _is_by_hand(field: FieldReading) -> bool:
    return field.best is not None and field.source(field.best)[0].candidate.by_hand > _LIKELY


def _is_micr_incomplete(check: CheckReading, record: Record) -> bool:
    micr, number = record.fields.micr, record.fields.check_number
    is_whole = micr and micr.value and is_whole_line(micr.value, number.value if number else None)
    return not is_whole or _may_go_on_unseen(check.fields["micr"], check.inspection)


def _lacks_payee(check: CheckReading) -> bool:
    """Beside a blank line, another name on the check may have been taken for the payee."""
    return check.fields["payee"].best is None or check.inspection.chance_of("blank_payee") > _SURE
