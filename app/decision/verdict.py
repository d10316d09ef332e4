"""From a reading to its record: values with calibrated confidences, and what the picture shows against them."""

from dataclasses import replace
from typing import NamedTuple

from checkreader.app.decision.amount import JointAmount, joint_amount
from checkreader.app.decision.assess import MOST_CONFIDENCE_IF_VETOED, assess, business_date_of
from checkreader.app.decision.calibration import Calibration, logit
from checkreader.app.decision.field_results import field_results
from checkreader.app.decision.limits import printed_limit
from checkreader.app.decision.mishaps import is_marked_void, is_poor_image, mishap_flags
from checkreader.app.decision.plain_results import alternatives
from checkreader.app.decision.retake import retake_of_front
from checkreader.app.decision.rules import SURE_ENOUGH_TO_FLAG
from checkreader.app.decision.second_payer import second_payer_in
from checkreader.app.grammars.micr_parts import UNREADABLE
from checkreader.app.reading.readings import CheckReading, rounded
from checkreader.app.schema.countries import money_text
from checkreader.app.schema.fields import CHECK_FIELDS
from checkreader.app.schema.flags import RETAKES
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Amount, Back, Fields, MicrResult, Record, Source, fields_read
from checkreader.segmentation.quality import Quality

# An encoded amount that agrees leaves this share of the doubt.
_DOUBT_AFTER_ENCODED_AMOUNT = 0.1
_MOST_CONFIDENCE = 0.9999  # no calibration has had the checks to show more


class Capture(NamedTuple):
    """How a check was pictured, and what came with it."""

    quality: Quality
    back: Back | None = None
    keyed_amount: str | None = None
    is_lone_front: bool = False  # then a picture that should be taken again refers it
    has_company: bool = False  # the picture has another check too


def decide(
    check: CheckReading,
    source: Source,
    model: str,
    calibration: Calibration,
    options: Options,
    labelled: bool = False,
    capture: Capture | None = None,
) -> Record:
    """A `labelled` check may have been through a bank, and measuring must not profit from the amount encoded there."""
    if check.left_unread:
        source = source.model_copy(update={"warnings": [*source.warnings, check.left_unread]})
    outline = None if check.outline is None else rounded(check.outline)
    record = Record(source=source, status="referred", polygon=outline, looks_like=check.other, model=model)
    if not check.other and (limit := printed_limit(check.wording)):
        record.amount_limit = money_text(limit)
    if check.crowded or not check.fields or (check.other and "not_a_check" in options.referring):
        record.fields = Fields.model_validate({name: {} for name in CHECK_FIELDS if name not in options.unread})
        seen = _flags_without_fields(check)
        seen += ["no_amount"] * options.referring.isdisjoint(seen)
    else:
        record.fields, provenance = field_results(check, options)
        record.country, record.currency = provenance.country, provenance.currency
        _calibrate_fields(record, check, calibration, options)
        is_too_complex = any(field.too_complex for field in check.fields.values())
        seen = ["not_a_check"] * bool(check.other) + ["too_complex"] * is_too_complex + ["foreign"] * provenance.foreign
        if check.crop_of:
            seen += _judge_crop(record)
        else:
            seen += _judge_amount(record, check, calibration, options, None if labelled else _encoded_amount(record))
            record.second_payer = second_payer_in(check.lines, record.fields)
            seen += mishap_flags(check, record, provenance.foreign)
    seen += _judge_capture(record, seen, capture) if capture else []
    return assess(record, replace(options, business_date=business_date_of(source, options)), seen=seen)


def _judge_capture(record: Record, seen: list[str], capture: Capture) -> list[str]:
    record.back, record.keyed_amount = capture.back, capture.keyed_amount
    record.retake = retake_of_front(record, seen, capture.quality, capture.is_lone_front and capture.has_company)
    record.retake_messages = [RETAKES[code] for code in record.retake]
    return ["retake"] if capture.is_lone_front and (record.retake or (record.back and record.back.retake)) else []


def _calibrate_fields(record: Record, check: CheckReading, calibration: Calibration, options: Options) -> None:
    for name, result in fields_read(record.fields).items():
        if result.value is not None:
            confidence = calibration.curve(name).confidence([logit(result.confidence)])
            vetoed = name in check.fields and check.fields[name].may_go_on
            vetoed |= name == "micr" and UNREADABLE in str(result.value)
            vetoed |= name in check.lost and UNREADABLE in (result.text or "")
            _set_confidence(result, confidence, _threshold(name, calibration, options), vetoed)
        for other in result.alternatives:
            other.confidence = round(other.confidence, 4)


def _threshold(name: str, calibration: Calibration, options: Options) -> float:
    return calibration.curve(name).step(options.max_error or calibration.max_error).threshold


def _set_confidence(result: Amount, confidence: float, threshold: float, vetoed: bool) -> None:
    """A veto stands outside the confidence, so no error rate or calibration outvotes it."""
    confidence = min(confidence, MOST_CONFIDENCE_IF_VETOED if vetoed else _MOST_CONFIDENCE)
    result.accepted = confidence >= threshold and not vetoed
    if isinstance(result, MicrResult) and not result.split_sure:
        result.accepted, splits = False, [other for other in result.alternatives if other.value == result.value]
        for other in splits:
            other.confidence *= confidence
        confidence -= sum(other.confidence for other in splits)
    result.confidence = round(confidence, 4)
    for other in result.alternatives:
        other.confidence = round(min(other.confidence, 1 - result.confidence), 4)


def _flags_without_fields(check: CheckReading) -> list[str]:
    is_poor = not check.other and is_poor_image(check.inspection)
    raised = {
        "not_a_check": check.other or not (check.crowded or is_poor),
        "too_complex": check.crowded,
        "void": check.other != "back" and is_marked_void(check.inspection),
        "poor_image": is_poor,
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def _judge_crop(record: Record) -> list[str]:
    ((name, result),) = fields_read(record.fields).items()
    is_amount = name.endswith("_amount")
    if result.value is None:
        return ["no_amount" if is_amount else "no_value"]
    result.accepted &= not (is_amount and result.value == "0.00")
    if is_amount:
        record.amount = Amount(**dict(result))
    return [] if result.accepted else ["zero_amount" if result.value == "0.00" else "low_confidence"]


def _judge_amount(
    record: Record, check: CheckReading, calibration: Calibration, options: Options, encoded: str | None
) -> list[str]:
    """Sets the record's amount, and returns what speaks against it."""
    joint = joint_amount(check)
    if joint is None:
        return ["no_amount"]
    mismatch = joint.mismatch or encoded not in (None, joint.value)
    confidence = calibration.curve("amount").confidence(joint.features)
    vetoed = mismatch or not joint.acceptable
    if encoded and not vetoed:
        confidence = confidence / (confidence + (1 - confidence) * _DOUBT_AFTER_ENCODED_AMOUNT)

    amount = record.amount = Amount(
        value=joint.value, alternatives=alternatives(_rivals(joint, record, mismatch), joint.value)
    )
    _set_confidence(amount, confidence, _threshold("amount", calibration, options), vetoed)
    amount.accepted &= joint.value != "0.00"  # a voided check
    flags = ["amount_mismatch"] * mismatch
    if amount.accepted or options.referring.intersection(flags):
        return flags
    doubt = "zero_amount" if joint.value == "0.00" else "words_unconfirmed" if joint.unconfirmed else "low_confidence"
    return [*flags, doubt]


def _rivals(joint: JointAmount, record: Record, mismatch: bool) -> dict[str, float]:
    """On a mismatch, what each field says alone is an alternative, however unlikely the other makes it."""
    fields = (record.fields.courtesy_amount, record.fields.legal_amount) if mismatch else ()
    return joint.odds | {field.value: field.confidence / 2 for field in fields if field and field.value}


def _encoded_amount(record: Record) -> str | None:
    micr = record.fields.micr
    return micr.amount if micr and micr.amount != "0.00" and micr.line_confidence >= SURE_ENOUGH_TO_FLAG else None
