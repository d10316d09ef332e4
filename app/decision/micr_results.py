"""What the record says of the MICR line and of the check's number, which confirm each other."""

import re

import numpy as np
from rapidfuzz.distance import LCSseq

from checkreader.app.decision.lost_glyphs import Cells, cells_of, doubt_of_gaps, settled_by_checksum
from checkreader.app.decision.plain_results import alternatives
from checkreader.app.grammars.line_grammar import LineInterpretation
from checkreader.app.grammars.micr import with_gaps
from checkreader.app.grammars.micr_parts import UNREADABLE, MicrParts, split_micr
from checkreader.app.reading.micr_damage import MicrScores
from checkreader.app.reading.readings import ArcReading, FieldReading, rounded
from checkreader.app.schema.countries import COUNTRIES
from checkreader.app.schema.records import Alternative, FieldResult, MicrResult
from checkreader.recognizer.sweep import FRAME_WIDTH

# A routing number is repaired only to a reading that the image itself makes this likely.
_LEAST_REPAIR = 0.05
# Alone, the checksum also fills in a number that is not valid as printed, and hides a second misread digit.
_BY_CHECKSUM_ALONE = 0.5
_GUESSED_RIGHT = 0.1  # a reading of lost glyphs is only a hint for a clerk
_FEWEST_GLYPHS, _MOST_LOST_DIGITS = 4, 2
_SHARE_OF_AN_UNSURE_SERIAL = 0.4


def micr_result(field: FieldReading, number: FieldResult, country: str | None) -> tuple[MicrResult, MicrParts]:
    if not field.best or len(field.best) < _FEWEST_GLYPHS:
        return MicrResult(), MicrParts()
    glyphs, odds = {}, {}
    for output, probability in field.values.items():
        _, interpretation, path = field.source(output)
        assert isinstance(interpretation, LineInterpretation)
        glyphs[output] = interpretation.characters(path)
        odds[with_gaps(glyphs[output])] = probability
    printed = line = with_gaps(glyphs[field.best])
    has_checksum = not country or COUNTRIES[country].routing_checksum
    crop, _, _ = field.source(field.best)
    cells = _cells_on(crop, field.best)
    if UNREADABLE in cells.text:
        printed = cells.line
        line = settled_by_checksum(printed) if has_checksum else printed
        chance = max(_chance_of(line, odds), _BY_CHECKSUM_ALONE * _chance_of(printed, odds))
        odds = {other: _GUESSED_RIGHT * each for other, each in odds.items()} | {line: chance}
    elif has_checksum and split_micr(printed).checksum_ok is False:
        line = next((other for other in odds if odds[other] >= _LEAST_REPAIR and _repairs(printed, other)), printed)
    parts = split_micr(line, number.value, number.confidence > 0.5)

    # The crop is as wide as the check, and the line is not.
    by_box = next(iter(crop.interpretations.values()))
    assert isinstance(by_box, LineInterpretation)
    frames = [frame for path in list(by_box.best.values())[:1] for _, frame in by_box.characters(path)]
    ends = FRAME_WIDTH * np.array([min(frames, default=0) - 5, max(frames, default=len(by_box.scores)) + 3])
    along = (ends / crop.candidate.line.shape[1]).clip(0, 1)[[0, 1, 1, 0], None]
    corners = crop.candidate.polygon
    result = MicrResult(
        value=line,
        text=printed,
        confidence=odds[line] * (1 - cells.doubt) * (1 - doubt_of_gaps(cells.text, parts.account)),
        alternatives=[*_other_splits(line, parts), *alternatives(odds, line)],
        polygon=rounded(corners[[0, 0, 3, 3]] * (1 - along) + corners[[1, 1, 2, 2]] * along),
        checksum_ok=parts.checksum_ok if has_checksum else None,
        repaired=line != printed,
        routing=parts.routing,
        account=parts.account,
        serial=parts.serial,
        amount=parts.amount,
        split_sure=parts.is_settled,
    )
    return result, parts


def _cells_on(arc: ArcReading, output: str) -> Cells:
    """Returns the output at its pitch, or else the nearest reading of the first view, which alone has places."""
    first = next(iter(arc.answers.values()))
    if not (first and isinstance(first.scores, MicrScores) and first.interpretation.best):
        return Cells("", 0)
    assert isinstance(first.interpretation, LineInterpretation)
    best = first.interpretation.best
    characters = first.interpretation.characters(best.get(output) or next(iter(best.values())))
    return cells_of(first.scores.placed(characters), first.scores.lost)


def _chance_of(line: str, odds: dict[str, float]) -> float:
    """Returns the probability of all readings that have the line's legible glyphs."""
    pattern = re.sub(r"\?+", lambda lost: f".{{0,{len(lost[0]) + 1}}}", line.replace(" ", ""))
    return min(sum(chance for other, chance in odds.items() if re.fullmatch(pattern, other.replace(" ", ""))), 1)


def _other_splits(line: str, parts: MicrParts) -> list[Alternative]:
    """Returns them with their chances if the line is right. Nothing in the image ranks them, so they share half."""
    return [
        Alternative(value=line, confidence=0.5 / len(parts.other_splits), account=account, serial=serial or None)
        for account, serial in parts.other_splits
    ]


def _repairs(printed: str, other: str) -> bool:
    """Whether the other reading differs in one glyph, and that makes its routing number valid."""
    first, second = printed.replace(" ", ""), other.replace(" ", "")
    return (
        len(first) == len(second) and sum(map(str.__ne__, first, second)) == 1 and bool(split_micr(other).checksum_ok)
    )


def check_number_result(printed: FieldResult, micr: MicrResult) -> FieldResult:
    """The serial confirms the printed number, and stands in for it where there is none, as in India."""
    if not micr.serial:
        return printed
    if printed.value and printed.value.lstrip("0") == micr.serial.lstrip("0"):
        confidence = 1 - (1 - printed.confidence) * (1 - micr.confidence)
        text = micr.serial if UNREADABLE in (printed.text or "") else printed.text
        return printed.model_copy(update={"confidence": confidence, "text": text})
    is_account = micr.split_sure and (printed.value or "") in (micr.account or "")
    if printed.confidence > 0.5 and not is_account:
        if not _is_short_of((printed.value or "").lstrip("0"), micr.serial.lstrip("0")):
            return printed
        rival = Alternative(value=micr.serial, confidence=micr.confidence / 2)
        return printed.model_copy(update={"confidence": printed.confidence - rival.confidence, "alternatives": [rival]})
    confidence = micr.confidence * (1 if micr.split_sure else _SHARE_OF_AN_UNSURE_SERIAL)
    return FieldResult(value=micr.serial, text=micr.serial, confidence=confidence, polygon=micr.polygon)


def _is_short_of(number: str, serial: str) -> bool:
    """Whether the number is the serial less a digit or two, which may have been lost without a trace."""
    return LCSseq.similarity(number, serial) == len(number) >= len(serial) - _MOST_LOST_DIGITS
