"""What a model makes of labelled examples. Evaluating, calibrating and the gate all start from this one reading."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from checkreader.app.decision.amount import joint_amount
from checkreader.app.decision.calibration import logit
from checkreader.app.decision.documents import document_results
from checkreader.app.decision.field_results import field_results
from checkreader.app.grammars.field_kinds import field_kind
from checkreader.app.models.inference_model import inference_copy
from checkreader.app.models.model import Model
from checkreader.app.pipeline import read_item, warm_up
from checkreader.app.reading.readings import CheckReading
from checkreader.app.schema.documents import Document
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import FieldResult, Record, fields_read
from checkreader.app.system.ordered_map import ordered_map
from checkreader.app.system.threads import two_threads
from checkreader.training.data.datasets import Dataset
from checkreader.training.data.examples import BETWEEN_ROWS, Example, is_right
from checkreader.training.progress import tracked


@dataclass(slots=True)
class Outcome:
    example: Example
    label: str | None  # None for the amount of a check whose figures and words differ: no value is right
    value: str | bool | None
    right: bool
    confidence: float
    accepted: bool
    features: list[float]  # for the calibration; none if there is no value, or one that is never accepted
    polygon: list[tuple[int, int]] | None = None


class Verdict(NamedTuple):
    example: Example
    status: str
    reasons: str  # or the error's code
    flags: str


@dataclass
class Outcomes:
    model: str
    main: str  # the amount, or the one field of crops
    images: int = 0
    document: Document | None = None
    failed: list[Record] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)  # one for each image
    by_name: dict[str, list[Outcome]] = field(default_factory=lambda: defaultdict(list))

    def curve_of(self, name: str) -> str:
        """Returns the name of a field's calibration."""
        return self.document.key_of(name) if self.document else name

    def labelled(self, name: str) -> list[Outcome]:
        return [each for each in self.by_name.get(name, []) if each.label is not None]


def observe(model: Model, examples: Dataset | list[Example], options: Options, title: str = "Reading") -> Outcomes:
    """A failed image counts as wrong. An encoded amount is ignored, since fresh checks lack it."""
    outcomes = Outcomes(model.name, options.main_field, len(examples), document := options.definition)
    warm_up(reader := inference_copy(model), options)
    with two_threads() as threads:
        judged = ordered_map(
            lambda item: read_item(reader, item, options, labelled=True),
            (example.item() for example in examples),
            threads,
        )
        for example, ((record, check),) in zip(tracked(examples, title, len(examples)), judged, strict=True):
            outcomes.failed += [record] if record.error else []
            reasons = record.error.code if record.error else " ".join(record.reasons)
            outcomes.verdicts.append(Verdict(example, record.status, reasons, " ".join(record.flags)))
            for name, outcome in (_of_a_document if document else _outcomes)(example, record, check, options):
                outcomes.by_name[name].append(outcome)
    if outcomes.by_name and outcomes.main not in outcomes.by_name:
        outcomes.main = next(iter(outcomes.by_name))
    return outcomes


def _outcomes(
    example: Example, record: Record, check: CheckReading | None, options: Options
) -> Iterator[tuple[str, Outcome]]:
    results, features = fields_read(record.fields), _features(check, options) if check and check.fields else {}
    figures = results.get("courtesy_amount", FieldResult())
    results["amount"] = FieldResult(**dict(record.amount), polygon=figures.polygon)
    results["amount"].accepted = record.status == "accepted"
    unlabelled = {"amount": None} if example.mismatched and not options.field else {}
    for name, label in (unlabelled | example.labels(field_kind(options.field))).items():
        result = results.get(name, FieldResult())
        right = label is not None and is_right(name, label, result.value)
        parts = result.value, right, result.confidence, result.accepted, features.get(name, []), result.polygon
        yield name, Outcome(example, label, *parts)


def _of_a_document(
    example: Example, record: Record, reading: CheckReading | None, options: Options
) -> Iterator[tuple[str, Outcome]]:
    """A field that repeats is right if all its rows are, and as sure as the least sure."""
    fields, rows = document_results(reading) if reading else ({}, [])
    for name, label in example.labels(options.definition).items():
        raw = [row[name] for row in (fields, *rows) if name in row and row[name].value]
        cells = [row[name] for row in (fields_read(record.fields), *record.rows) if name in row and row[name].value]
        value, least = (
            BETWEEN_ROWS.join(each.value or "" for each in cells),
            min(cells, key=_confidence, default=FieldResult()),
        )
        features = [logit(min(map(_confidence, raw)))] if raw else []
        parts = is_right("", label, value or None), least.confidence, least.accepted, features, least.polygon
        yield name, Outcome(example, label, value or None, *parts)


def _confidence(result: FieldResult) -> float:
    return result.confidence


def _features(check: CheckReading, options: Options) -> dict[str, list[float]]:
    uncalibrated = fields_read(field_results(check, options)[0])
    features = {name: [logit(each.confidence)] for name, each in uncalibrated.items() if each.value is not None}
    joint = None if options.field else joint_amount(check)
    return features | ({"amount": joint.features} if joint and joint.acceptable else {})
