"""A field's best value, its rivals and its place, as the record gives them."""

from collections.abc import Mapping

from checkreader.app.reading.readings import FieldReading, rounded
from checkreader.app.schema.records import Alternative, FieldResult

_MOST_ALTERNATIVES = 3
_LEAST_ALTERNATIVE = 0.0005


def alternatives(odds: Mapping[str, float], value: str | None) -> list[Alternative]:
    others = sorted(
        ((p, other) for other, p in odds.items() if other != value and p >= _LEAST_ALTERNATIVE), reverse=True
    )
    return [Alternative(value=other, confidence=p) for p, other in others[:_MOST_ALTERNATIVES]]


def plain_result(field: FieldReading) -> FieldResult:
    result = FieldResult(alternatives=alternatives(field.values, field.best))
    for other in result.alternatives:
        other.value = field.shown(other.value)
    if field.best:
        crop, _, _ = field.source(field.best)
        result.value, result.confidence, result.text = field.shown(field.best), field.confidence, field.text
        result.polygon = rounded(crop.candidate.polygon)
    return result
