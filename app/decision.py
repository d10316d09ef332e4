"""From a reading to a record: accept it, or refer it to a person and say why."""

import numpy as np

from checkreader.app.fields import COURTESY_AMOUNT
from checkreader.app.pipeline import CheckReading, FieldReading
from checkreader.app.records import Alternative, Amount, FieldResult, Fields, Record, Source

ACCEPT_FROM = 0.95
_MOST_ALTERNATIVES = 3
_LEAST_ALTERNATIVE = 0.0005


def decide(reading: CheckReading, source: Source, model: str) -> Record:
    kind = reading.field.kind
    flags = ["not_a_check"] if not reading.is_check else ["too_complex"] if reading.field.too_complex else []
    result = FieldResult() if flags else _field_result(reading.field)
    reasons = flags or _doubts(result)
    result.accepted = not reasons
    return Record(
        source=source,
        status="referred" if reasons else "accepted",
        reasons=reasons,
        flags=flags,
        amount=Amount(**result.model_dump()) if kind is COURTESY_AMOUNT else Amount(),
        fields=Fields(**{kind.name: result}),
        model=model,
    )


def _doubts(result: FieldResult) -> list[str]:
    if result.value is None:
        return ["no_amount"]
    if result.value == "0.00":  # a voided check
        return ["zero_amount"]
    return ["low_confidence"] if result.confidence < ACCEPT_FROM else []


def _field_result(reading: FieldReading) -> FieldResult:
    (output, confidence), *others = reading.ranking()
    alternatives = [
        Alternative(value=value, confidence=round(probability, 4))
        for other, probability in others
        if (value := reading.kind.value(other)) and probability >= _LEAST_ALTERNATIVE
    ]
    result = FieldResult(value=reading.kind.value(output), alternatives=alternatives[:_MOST_ALTERNATIVES])
    if result.value is not None:
        crop = max(reading.candidates, key=lambda crop: crop.probability * crop.outputs.get(output, 0))
        result.confidence = round(confidence, 4)
        result.text = next(each.text(each.best[output]) for each in crop.interpretations if output in each.best)
        result.polygon = [(x, y) for x, y in np.rint(crop.candidate.polygon).astype(int).tolist()]
    return result
