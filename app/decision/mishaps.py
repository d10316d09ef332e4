"""The flags of a check that is cancelled, damaged or incomplete. What cannot be seen is never taken for absent."""

import math
import re
from difflib import get_close_matches

import numpy as np

from checkreader.app.decision.cancellations import says_cancelled
from checkreader.app.decision.micr_faults import is_whole_line
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.inspection import Inspection
from checkreader.app.reading.readings import EMPTY, CheckReading, FieldReading
from checkreader.app.schema.records import Record
from checkreader.app.schema.wording import letters_of
from checkreader.recognizer.alphabet import CENT_DIGITS

_LIKELY, _SURE = 0.5, 0.8
_UNLIKELY, _RULED_OUT = 0.35, 0.05
# A cover makes the words hard to read, so the less sure they are, the less of one needs to be seen.
_LEAST_COVER = (0.25, 0.78)
_PLAIN_COVER = 0.95
_AT_BOTH = 2  # only covers on both fields can make them agree on a wrong amount, and false alarms come singly
_NARROWEST_PICTURE = 280  # pixels across the check: under 50 dpi, a point is lost
# How far beyond its ends a field may go on unseen, in heights of its writing.
_REACH = {"courtesy_amount": 2.5, "legal_amount": 2.5, "micr": 1.0}
_REACH_TO_THE_EDGE = 0.3
_LEAST_ARC, _LEAST_WORDS = 0.2, 0.05
_BY_A_PEN = ("payee", "date")  # then printed figures were added later
# A line that says no more than one of these is the caption of words that are not there.
_CAPTIONS_OF_WORDS = [
    letters_of(caption)
    for caption in (
        "pay", "pay only", "exactly", "pay exactly", "sum of", "the sum of", "pay the sum of", "the amount of",
        "for the amount of", "in words", "amount in words", "written amount", "dollars", "/100 dollars", "rupees",
    )
]  # fmt: skip
_LIKENESS = 0.85
_CENTS = re.compile(rf"[.,]\d\d(?!\d)|[{CENT_DIGITS}]{{2}}|/100")
# Words that have lost their beginning, as of twenty-seven, and words that have lost their cents.
_SECOND_HALF, _DANGLING_AND = re.compile(r"-[A-Za-z]"), re.compile(r"(?i)(?<!s)and$")
_GUARD = re.compile(r"[^\d?]*[$£₹*]|[A-Z]{3}")  # a mark right before the figures, which leaves no room for a digit


def mishap_flags(check: CheckReading, record: Record, foreign: bool) -> list[str]:
    seen = check.inspection
    may_be_crossed = foreign or record.country in ("gb", "in")
    says_void = says_cancelled(check.wording, seen.chance_of("pantograph") > 0.5, may_be_crossed)
    raised = {
        "void": says_void or is_marked_void(seen),
        "obscured": _is_amount_obscured(check),
        "words_missing": _lacks_words(check),
        "overlapping": seen.chance_of("second_slip") > _LIKELY,
        "poor_image": is_poor_image(seen),
        "incomplete_micr": _is_micr_incomplete(check, record),
        "no_payee": bool(record.fields.payee) and _lacks_payee(check),
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def is_marked_void(seen: Inspection) -> bool:
    return seen.chance_of("cancelled") > _LIKELY


def is_poor_image(seen: Inspection) -> bool:
    return seen.chance_of("poor") > _LIKELY or bool(seen.page and seen.page.box.width < _NARROWEST_PICTURE)


def _is_amount_obscured(check: CheckReading) -> bool:
    seen, figures, words = check.inspection, check.fields["courtesy_amount"], check.fields["legal_amount"]
    at_figures, at_words, has_words = _goes_on_unseen(figures, seen), _goes_on_unseen(words, seen), _has_words(check)
    least = float(np.interp(words.confidence if has_words else 0.5, (0, 1), _LEAST_COVER))
    has_cents = bool(_CENTS.search(figures.text))
    is_confirmed = has_words and figures.best == words.best and min(figures.confidence, words.confidence) > _LIKELY
    if has_cents and is_confirmed and not words.may_go_on:  # one whole field bears the other out
        alone = _PLAIN_COVER
    else:
        alone = _LEAST_COVER[0] if words.may_go_on and figures.text[-1:].isdecimal() and not has_cents else least
    if max(at_figures, at_words) > alone or _AT_BOTH * math.sqrt(at_figures * at_words) > least:
        return True
    if not _GUARD.match(figures.text) and (seen.chance_of("broken_rule") or _SECOND_HALF.match(words.text)):
        return True  # both may have lost their beginning under white tape
    if not has_cents and _DANGLING_AND.search(words.text):
        return True
    if figures.best is None or words.confidence < _LEAST_WORDS:  # what was not read may be under any cover
        return seen.chance_of("covered") > (_LIKELY if has_words else _SURE)
    return False


def _goes_on_unseen(field: FieldReading, seen: Inspection) -> float:
    """Returns the probability that it goes on under a cover or past an edge."""
    arcs = [arc.candidate for arc in field.candidates if arc.probability > _LEAST_ARC]
    if any(_meets_edge(arc, seen) for arc in arcs):
        return 1
    reach, boxes = _REACH[field.kind.name], [row.box for arc in arcs for row in arc.rows]
    return max((seen.cover_in(box.grown(reach * box.height, -0.25 * box.height)) for box in boxes), default=0)


def _meets_edge(arc: FieldArc, seen: Inspection) -> bool:
    """A proposed row may overshoot its writing, so there must be detected ink near the edge too."""
    at_edge = any(seen.leaves_picture(row.box.grown(_REACH_TO_THE_EDGE * row.box.height, 0)) for row in arc.rows)
    return at_edge and any(seen.leaves_picture(box.grown(box.height, 0)) for box in arc.detected)


def _has_words(check: CheckReading) -> bool:
    return check.fields["legal_amount"].probability(EMPTY) < 0.5


def _lacks_words(check: CheckReading) -> bool:
    """Figures stand alone only if they are printed, on a form that is seen to have no place for words.

    Words that are cleanly erased may leave no trace, so figures with no guard need that place to be ruled out.
    """
    if _has_words(check):
        return False
    seen, figures = check.inspection, check.fields["courtesy_amount"]
    return (
        _is_by_hand(figures, _SURE)
        or all(_is_by_hand(check.fields[name]) for name in _BY_A_PEN)
        or any(get_close_matches(letters_of(line), _CAPTIONS_OF_WORDS, 1, _LIKENESS) for line in check.wording)
        or seen.chance_of("blank_place") > _UNLIKELY
        or (not _GUARD.match(figures.text) and seen.chance_of("place_for_words") > _RULED_OUT)
    )


def _is_by_hand(field: FieldReading, at_least: float = _LIKELY) -> bool:
    arc = field.source(field.best)[0].candidate if field.best else field.unread_arc
    return arc is not None and arc.by_hand > at_least


def _is_micr_incomplete(check: CheckReading, record: Record) -> bool:
    micr, number = record.fields.micr, record.fields.check_number
    is_whole = micr and micr.value and is_whole_line(micr.value, number.value if number else None)
    return not is_whole or _goes_on_unseen(check.fields["micr"], check.inspection) > _LIKELY


def _lacks_payee(check: CheckReading) -> bool:
    """Beside a blank line, another name on the check may have been taken for the payee."""
    return check.fields["payee"].best is None or check.inspection.chance_of("blank_payee") > _SURE
