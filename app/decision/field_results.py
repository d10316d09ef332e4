"""From each field's reading to what the record says of it, with the model's own probabilities."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from checkreader.app.choices import CHECK_FIELDS
from checkreader.app.decision.provenance import Provenance, provenance_of
from checkreader.app.grammars.dates import dates_meant
from checkreader.app.grammars.line_grammar import LineInterpretation
from checkreader.app.grammars.micr import with_gaps
from checkreader.app.grammars.micr_parts import MicrParts, split_micr
from checkreader.app.grammars.text import Lexicon
from checkreader.app.options import Options
from checkreader.app.reading.readings import CheckReading, FieldReading
from checkreader.app.schema.countries import COUNTRIES
from checkreader.app.schema.records import Alternative, FieldResult, Fields, MicrResult, NameResult, SignatureResult
from checkreader.recognizer.sweep import FRAME_WIDTH

_MOST_ALTERNATIVES = 3
_LEAST_ALTERNATIVE = 0.0005
# A routing number is repaired only to a reading that the image itself makes this likely.
_LEAST_REPAIR = 0.05
_FEWEST_GLYPHS = 4
_SHARE_OF_AN_UNSURE_SERIAL = 0.4


def field_results(check: CheckReading, options: Options) -> tuple[Fields, Provenance]:
    """Returns the fields that were read, and where the check is from."""
    fields = check.fields
    if kind := check.crop_of:
        field, given = fields[kind.name], Provenance.of(options.country)
        if kind.name == "micr":
            micr, parts = _micr(field, FieldResult(), options.country)
            return Fields(micr=micr), Provenance.of(options.country or parts.country)
        if kind.name == "text":
            return Fields(text=_name(field, options.payees or options.payers)), given
        result = _date(field, given, None) if kind.name == "date" else _result(field)
        return Fields.model_validate({kind.name: result}), given

    number = _result(fields["check_number"])
    micr, _ = _micr(fields["micr"], number, options.country)
    provenance = provenance_of(check, micr, options.country)
    signed = check.signed > 0.5
    results = {
        "date": _date(fields["date"], provenance, fields["date_guide"].best),
        "micr": micr,
        "check_number": _check_number(number, micr),
        "payee": _name(fields["payee"], options.payees),
        "payer": _name(fields["payer"], options.payers),
        "signature": SignatureResult(
            value=signed,
            confidence=check.signed if signed else 1 - check.signed,
            polygon=rounded(check.signature) if signed and check.signature is not None else None,
        ),
    }
    results |= {name: _result(fields[name]) for name in CHECK_FIELDS if name in fields and name not in results}
    return Fields.model_validate(results), provenance


def alternatives(odds: Mapping[str, float], value: str | None) -> list[Alternative]:
    others = sorted(
        ((p, other) for other, p in odds.items() if other != value and p >= _LEAST_ALTERNATIVE), reverse=True
    )
    return [Alternative(value=other, confidence=p) for p, other in others[:_MOST_ALTERNATIVES]]


def rounded(polygon: np.ndarray) -> list[tuple[int, int]]:
    return [(x, y) for x, y in np.rint(polygon).astype(int).tolist()]


def _result(field: FieldReading) -> FieldResult:
    result = FieldResult(alternatives=alternatives(field.values, field.best))
    for other in result.alternatives:
        other.value = field.shown(other.value)
    if field.best:
        crop, _, _ = field.source(field.best)
        result.value, result.confidence, result.text = field.shown(field.best), field.confidence, field.text
        result.polygon = rounded(crop.candidate.polygon)
    return result


def _date(field: FieldReading, provenance: Provenance, guide: str | None) -> FieldResult:
    days_of = partial(dates_meant, country=provenance.country, guide=guide, foreign=provenance.foreign)
    odds: dict[str, float] = {}
    for output, probability in field.values.items():
        for date, share in days_of(output).items():
            odds[date] = odds.get(date, 0) + probability * share
    result = _result(field)
    meant = field.best and days_of(field.best)
    result.value = max(meant, key=odds.__getitem__) if meant else None
    result.confidence, result.alternatives = odds.get(result.value or "", 0), alternatives(odds, result.value)
    return result


def _name(field: FieldReading, lexicon: Lexicon | None) -> NameResult:
    result = NameResult(**dict(_result(field)))
    if lexicon and field.best:
        crop, _, _ = field.source(field.best)
        match = lexicon.match(*(answer.scores.scores for answer in crop.answers.values() if answer))
        result.listed = match is not None
        if match:
            result.value, result.confidence, result.alternatives = match[0], crop.probability * match[2], []
    return result


def _micr(field: FieldReading, number: FieldResult, country: str | None) -> tuple[MicrResult, MicrParts]:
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
    if has_checksum and split_micr(printed).checksum_ok is False:
        line = next((other for other in odds if odds[other] >= _LEAST_REPAIR and _repairs(printed, other)), printed)
    parts = split_micr(line, number.value, number.confidence > 0.5)

    # The crop is as wide as the check, and the line is not.
    crop, _, _ = field.source(field.best)
    by_box = next(iter(crop.interpretations.values()))
    assert isinstance(by_box, LineInterpretation)
    frames = [frame for path in list(by_box.best.values())[:1] for _, frame in by_box.characters(path)]
    ends = FRAME_WIDTH * np.array([min(frames, default=0) - 5, max(frames, default=len(by_box.scores)) + 3])
    along = (ends / crop.candidate.line.shape[1]).clip(0, 1)[[0, 1, 1, 0], None]
    corners = crop.candidate.polygon
    result = MicrResult(
        value=line,
        text=printed,
        confidence=odds[line],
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


def _check_number(printed: FieldResult, micr: MicrResult) -> FieldResult:
    """The serial confirms the printed number, and stands in for it where there is none, as in India."""
    if not micr.serial:
        return printed
    if printed.value and printed.value.lstrip("0") == micr.serial.lstrip("0"):
        return printed.model_copy(update={"confidence": 1 - (1 - printed.confidence) * (1 - micr.confidence)})
    is_account = micr.split_sure and (printed.value or "") in (micr.account or "")
    if printed.confidence > 0.5 and not is_account:
        return printed
    confidence = micr.confidence * (1 if micr.split_sure else _SHARE_OF_AN_UNSURE_SERIAL)
    return FieldResult(value=micr.serial, text=micr.serial, confidence=confidence, polygon=micr.polygon)
