"""From a reading to a record: accept it, or refer it to a person and say why."""

import datetime

from checkreader.app.choices import CHECK_FIELDS
from checkreader.app.decision.amount import JointAmount, joint_amount
from checkreader.app.decision.calibration import Calibration, logit
from checkreader.app.decision.field_results import alternatives, field_results, rounded
from checkreader.app.decision.keyed import keyed_differences
from checkreader.app.decision.mishaps import VETOING_FLAGS, is_marked_void, is_poor_image, mishap_flags
from checkreader.app.decision.reasons import explained
from checkreader.app.grammars.dates import date_flags
from checkreader.app.options import Options
from checkreader.app.reading.readings import CheckReading
from checkreader.app.schema.records import Amount, Fields, MicrResult, Record, Source, fields_read

# A doubtful date or MICR line raises no flag.
_SURE_ENOUGH_TO_FLAG = 0.5
# An encoded amount that agrees leaves this share of the doubt.
_DOUBT_AFTER_ENCODED_AMOUNT = 0.1
_MOST_CONFIDENCE = 0.9999  # no calibration has had the checks to show more
_MOST_CONFIDENCE_IF_VETOED = 0.5


def decide(check: CheckReading, source: Source, model: str, calibration: Calibration, options: Options) -> Record:
    outline = None if check.outline is None else rounded(check.outline)
    if check.left_unread:
        source = source.model_copy(update={"warnings": [*source.warnings, check.left_unread]})
    record = Record(source=source, status="referred", polygon=outline, looks_like=check.other, model=model)
    if check.crowded or not check.fields or (check.other and "not_a_check" in options.referring):
        record.fields = Fields.model_validate({name: {} for name in CHECK_FIELDS})
        record.flags = _flags_without_fields(check)
        doubts = ["no_amount"] if options.referring.isdisjoint(record.flags) else []
    else:
        record.fields, provenance = field_results(check, options)
        record.country, record.currency = provenance.country, provenance.currency
        for name, result in fields_read(record.fields).items():
            if result.value is not None:
                confidence = calibration.curve(name).confidence([logit(result.confidence)])
                vetoed = name in check.fields and check.fields[name].may_go_on
                _set_confidence(result, confidence, _threshold(name, calibration, options), vetoed)
            for other in result.alternatives:
                other.confidence = round(other.confidence, 4)
        record.flags = _flags(record, check, options) + ["foreign"] * provenance.foreign
        doubts = _judge_crop(record) if check.crop_of else _judge_amount(record, check, calibration, options)
        if not check.crop_of:
            _add_mishaps(record, mishap_flags(check, record, provenance.foreign), options)
        record.flags += ["keyed_mismatch"] if keyed_differences(record) else []
    unsure = [f"unsure_{name}" for name in options.required if not _is_sure(record, name)]
    record.reasons = [flag for flag in record.flags if flag in options.referring] + doubts + unsure
    record.messages = [explained(reason, record) for reason in record.reasons]
    record.status = "referred" if record.reasons else "accepted"
    return record


def _threshold(name: str, calibration: Calibration, options: Options) -> float:
    return calibration.curve(name).step(options.max_error or calibration.max_error).threshold


def _set_confidence(result: Amount, confidence: float, threshold: float, vetoed: bool) -> None:
    """A veto stands outside the confidence, so no error rate or calibration outvotes it."""
    confidence = min(confidence, _MOST_CONFIDENCE_IF_VETOED if vetoed else _MOST_CONFIDENCE)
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


def _flags(record: Record, check: CheckReading, options: Options) -> list[str]:
    fields, flags = record.fields, ["not_a_check"] if check.other else []
    if any(field.too_complex for field in check.fields.values()):
        flags.append("too_complex")
    if fields.signature and not fields.signature.value:
        flags.append("unsigned")
    for name, result, names in (("payee", fields.payee, options.payees), ("payer", fields.payer, options.payers)):
        if result and names and not result.listed:
            flags.append(f"unexpected_{name}")
    if fields.micr and fields.micr.checksum_ok is False:
        flags.append("bad_routing")
    if fields.date and fields.date.value and fields.date.confidence >= _SURE_ENOUGH_TO_FLAG:
        of_letter = record.source.x9 and record.source.x9.business_date
        today = options.business_date or (
            datetime.date.fromisoformat(of_letter) if of_letter else datetime.date.today()
        )
        flags += date_flags(datetime.date.fromisoformat(fields.date.value), today, record.country)
    return flags


def _add_mishaps(record: Record, flags: list[str], options: Options) -> None:
    """Adds the flags, and vetoes what they put in doubt. A flag that is allowed vetoes no amount."""
    record.flags += flags
    if options.referring & VETOING_FLAGS.intersection(flags):
        _set_confidence(record.amount, record.amount.confidence, threshold=1, vetoed=True)
    if "incomplete_micr" in flags and record.fields.micr:
        record.fields.micr.accepted = False


def _judge_crop(record: Record) -> list[str]:
    ((name, result),) = fields_read(record.fields).items()
    is_amount = name.endswith("_amount")
    if result.value is None:
        return ["no_amount" if is_amount else "no_value"]
    result.accepted &= not (is_amount and result.value == "0.00")
    if is_amount:
        record.amount = Amount(**dict(result))
    return [] if result.accepted else ["zero_amount" if result.value == "0.00" else "low_confidence"]


def _judge_amount(record: Record, check: CheckReading, calibration: Calibration, options: Options) -> list[str]:
    """Sets the record's amount, and returns the doubts about it that are no flags."""
    joint = joint_amount(check.fields["courtesy_amount"], check.fields["legal_amount"])
    if joint is None:
        return ["no_amount"]
    encoded = _encoded_amount(record) if options.encoded_amount_counts else None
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
    if mismatch:
        record.flags.insert(0, "amount_mismatch")
    if amount.accepted or (mismatch and "amount_mismatch" in options.referring):
        return []
    return ["zero_amount" if joint.value == "0.00" else "words_unconfirmed" if joint.unconfirmed else "low_confidence"]


def _rivals(joint: JointAmount, record: Record, mismatch: bool) -> dict[str, float]:
    """On a mismatch, what each field says alone is an alternative, however unlikely the other makes it."""
    fields = (record.fields.courtesy_amount, record.fields.legal_amount) if mismatch else ()
    return joint.odds | {field.value: field.confidence / 2 for field in fields if field and field.value}


def _encoded_amount(record: Record) -> str | None:
    micr = record.fields.micr
    return micr.amount if micr and micr.amount != "0.00" and micr.line_confidence >= _SURE_ENOUGH_TO_FLAG else None


def _is_sure(record: Record, name: str) -> bool:
    result = fields_read(record.fields).get(name)
    return bool(result and result.value and result.accepted)
