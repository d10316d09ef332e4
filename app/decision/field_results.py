"""From each field's reading to what the record says of it, with the model's own probabilities."""

from functools import partial

from checkreader.app.decision.date_stamps import without_stamps
from checkreader.app.decision.micr_results import check_number_result, micr_result
from checkreader.app.decision.plain_results import alternatives, plain_result
from checkreader.app.decision.provenance import Provenance, provenance_of
from checkreader.app.grammars.dates import dates_meant
from checkreader.app.grammars.text import lexicon_of
from checkreader.app.reading.readings import CheckReading, FieldReading, rounded
from checkreader.app.schema.fields import CHECK_FIELDS
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import FieldResult, Fields, NameResult, SignatureResult

_GUESSED_RIGHT = 0.3


def field_results(check: CheckReading, options: Options) -> tuple[Fields, Provenance]:
    """Returns the fields that were read, and where the check is from."""
    fields = check.fields
    if kind := check.crop_of:
        field, given = fields[kind.name], Provenance.of(options.known_country)
        if kind.name == "micr":
            micr, parts = micr_result(field, FieldResult(), options.known_country)
            by_line = None if parts.checksum_ok is False else parts.country
            return Fields(micr=micr), Provenance.of(options.known_country or by_line)
        if kind.name == "text":
            return Fields.model_validate({"text": _name(field, options.payees or options.payers)}), given
        result = _date(field, given, None) if kind.name == "date" else plain_result(field)
        return Fields.model_validate({kind.name: _with_losses(result, kind.name, check)}), given

    number = _with_losses(plain_result(fields["check_number"]), "check_number", check)
    micr, _ = micr_result(fields["micr"], number, options.known_country)
    provenance = provenance_of(check, micr, options.known_country)
    signed = check.signed > 0.5
    date = _date(without_stamps(fields["date"], check.lines), provenance, fields["date_guide"].best)
    results = {
        "courtesy_amount": _with_losses(plain_result(fields["courtesy_amount"]), "courtesy_amount", check),
        "date": _with_losses(date, "date", check),
        "micr": micr,
        "check_number": check_number_result(number, micr),
        "payee": _name(fields["payee"], options.payees),
        "payer": _name(fields["payer"], options.payers),
        "signature": SignatureResult(
            value=signed,
            confidence=check.signed if signed else 1 - check.signed,
            polygon=rounded(check.signature) if signed and check.signature is not None else None,
        ),
    }
    results |= {name: plain_result(fields[name]) for name in CHECK_FIELDS if name in fields and name not in results}
    return Fields.model_validate({name: results[name] for name in results.keys() - options.unread}), provenance


def _with_losses(result: FieldResult, name: str, check: CheckReading) -> FieldResult:
    """A value that has lost a character stays as a hint for a clerk."""
    if name not in check.lost or not result.value:
        return result
    return result.model_copy(update={"text": check.lost[name], "confidence": _GUESSED_RIGHT * result.confidence})


def _date(field: FieldReading, provenance: Provenance, guide: str | None) -> FieldResult:
    days_of = partial(dates_meant, country=provenance.country, guide=guide, foreign=provenance.foreign)
    odds: dict[str, float] = {}
    for output, probability in field.values.items():
        for date, share in days_of(output).items():
            odds[date] = odds.get(date, 0) + probability * share
    result = plain_result(field)
    meant = field.best and days_of(field.best)
    result.value = max(meant, key=odds.__getitem__) if meant else None
    result.confidence, result.alternatives = odds.get(result.value or "", 0), alternatives(odds, result.value)
    return result


def _name(field: FieldReading, names: tuple[str, ...]) -> NameResult:
    result = NameResult(**dict(plain_result(field)))
    if field.best and (lexicon := lexicon_of(names)):
        crop, _, _ = field.source(field.best)
        match = lexicon.match(*(answer.scores.scores for answer in crop.answers.values() if answer))
        result.listed = match is not None
        if match:
            result.value, result.confidence, result.alternatives = match[0], crop.probability * match[2], []
    return result
