"""From the reading of a document to its record."""

from collections.abc import Iterator
from itertools import cycle

from checkreader.app.decision.calibration import Calibration, logit
from checkreader.app.decision.plain_results import alternatives, plain_result
from checkreader.app.grammars.dates import dates_meant
from checkreader.app.grammars.document_kinds import DocumentKind
from checkreader.app.reading.readings import CheckReading, FieldReading
from checkreader.app.schema.records import Amount, FieldResult, Fields, Record, Source

_MOST_CONFIDENCE = 0.9999
_CHANCE_OF_A_WRONG_CHECK_DIGIT = 0.02  # as it is printed, or as the definition has the wrong rule


def decide_document(
    reading: CheckReading, source: Source, model: str, calibration: Calibration, max_error: float | None
) -> Record:
    """It is accepted if every required field is sure or, with none required, every field that has a value."""
    assert reading.document
    document = reading.document
    fields, rows = document_results(reading)
    for name, result in (pair for each in (fields, *rows) for pair in each.items() if pair[1].value):
        curve = calibration.curve(document.key_of(name))
        result.confidence = round(min(curve.confidence([logit(result.confidence)]), _MOST_CONFIDENCE), 4)
        result.accepted = result.confidence >= curve.step(max_error or calibration.max_error).threshold
        for other in result.alternatives:
            other.confidence = round(min(other.confidence, 1 - result.confidence), 4)
    columns = {name: [row[name] for row in rows] for name in document.fields if name not in fields}
    results = {name: [result] for name, result in fields.items()} | columns
    required = [name for name, about in document.fields.items() if about.required]
    found = [name for name, own in results.items() if any(each.value for each in own)]
    unsure = [
        name for name in required or found or results if not (results[name] and all(r.accepted for r in results[name]))
    ]
    main = next((fields[name] for name in fields if document.fields[name].kind == "amount"), Amount())
    return Record(
        source=source,
        status="referred" if unsure else "accepted",
        document=document.name,
        reasons=[f"unsure_{name}" for name in unsure],
        messages=[f"The {name.replace('_', ' ')} is missing or not sure enough." for name in unsure],
        amount=Amount(**dict(main)),
        fields=Fields.model_validate({name: result.model_dump() for name, result in fields.items()}),
        rows=rows,
        model=model,
    )


def document_results(reading: CheckReading) -> tuple[dict[str, FieldResult], list[dict[str, FieldResult]]]:
    """Returns its fields and the rows of its table, with the model's own probabilities."""
    assert reading.document
    document = reading.document
    fields = {name: result_of(reading.fields[name]) for name, about in document.fields.items() if not about.repeats}
    columns = [name for name in document.fields if name not in fields]
    rows = [
        {name: result_of(row[name]) if name in row else FieldResult() for name in columns} for row in rows_of(reading)
    ]
    return fields, [row for row in rows if _is_a_row(row)]


def rows_of(reading: CheckReading) -> Iterator[dict[str, FieldReading]]:
    """Yields the repeating fields of each row of the page that may have one."""
    rows: dict[int, dict[str, FieldReading]] = {}
    for field in reading.fields.values():
        if isinstance(field.kind, DocumentKind) and field.kind.row is not None:
            rows.setdefault(field.kind.row, {})[field.kind.field] = field
    yield from rows.values()


def result_of(field: FieldReading) -> FieldResult:
    assert isinstance(field.kind, DocumentKind)
    about, result = field.kind.about, plain_result(field)
    if result.value is None or not (about.kind == "date" or about.check_digit):
        return result
    odds: dict[str, float] = {}
    for output, probability in field.values.items():
        meant = _dates(output, about.order) if about.kind == "date" else {output: 1}
        for value, share in meant.items():
            odds[value] = odds.get(value, 0) + probability * share
    if about.check_digit:
        odds = _with_check_digit(odds, about.check_digit)
    result.value = max(odds, key=odds.__getitem__, default=None)
    result.confidence, result.alternatives = odds.get(result.value or "", 0), alternatives(odds, result.value)
    return result


def passes_check_digit(value: str, rule: str) -> bool:
    """Luhn doubles every other digit from the right. 731 weighs them 7, 3, 1 from the left."""
    *digits, last = [int(each) for each in value if each.isdecimal()] or [1]
    if rule == "731":
        return sum(digit * weight for digit, weight in zip(digits, cycle((7, 3, 1)))) % 10 == last
    return (last + sum(sum(divmod(digit * weight, 10)) for digit, weight in zip(digits[::-1], cycle((2, 1))))) % 10 == 0


def _with_check_digit(odds: dict[str, float], rule: str) -> dict[str, float]:
    """Of the readings that are not listed, one in ten passes."""
    weighed = {
        value: chance * (1 if passes_check_digit(value, rule) else _CHANCE_OF_A_WRONG_CHECK_DIGIT)
        for value, chance in odds.items()
    }
    total = sum(weighed.values()) + max(1 - sum(odds.values()), 0) / 10 + _CHANCE_OF_A_WRONG_CHECK_DIGIT / 100
    is_sound = any(passes_check_digit(value, rule) for value in odds)
    return {value: chance / total if is_sound else chance for value, chance in weighed.items()}


def _dates(output: str, order: str | None) -> dict[str, float]:
    if order == "ymd" and output.startswith("n") and len(output.split()[-1]) == 2:
        output = f"y{output[1:]}"
    return dates_meant(output, None, {"dmy": "dd", "mdy": "mm"}.get(order or ""))


def _is_a_row(row: dict[str, FieldResult]) -> bool:
    """A heading or a line of totals has a value in few of the columns."""
    return 2 * sum(bool(each.value) for each in row.values()) > len(row)
