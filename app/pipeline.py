"""Reading, stage by stage. No stage commits to an answer: each hands on a graph of alternatives.

page -> straighten -> locate -> field graph -> segment -> segmentation graph -> recognize
     -> recognition graph -> compose with a grammar -> interpretation graph -> decode
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from checkreader.app.decoding import Interpretation, Opinion, pool
from checkreader.app.fields import COURTESY_AMOUNT, FieldKind
from checkreader.app.model import Model
from checkreader.app.recognition import recognize_by_cuts, recognize_by_sweep
from checkreader.gtn import GraphTooLargeError
from checkreader.segmentation.cuts import Segmentation, TooComplexError, segment
from checkreader.segmentation.fields import FieldCandidate, FieldGraph, locate_field, whole_image_as_field
from checkreader.segmentation.locator import propose, shows_check
from checkreader.segmentation.page import Page, straighten

OPINIONS = (
    Opinion("the sweep", weight=0.375, floor=1e-5),
    Opinion("the sweep's second look", weight=0.375, floor=1e-5),
    Opinion("cuts", weight=0.25, floor=1e-3),
)
# A check that covers less of the picture than this is located again from close up.
_FILLS_THE_PAGE = 0.72


@dataclass
class CandidateReading:
    """One crop that may hold the field. It has no interpretations if it proved too complex."""

    candidate: FieldCandidate
    probability: float  # that this crop is the field
    segmentation: Segmentation | None = None
    interpretations: list[Interpretation] = field(default_factory=list)  # one for each of OPINIONS
    outputs: dict[str, float] = field(default_factory=dict)  # given that it is the field


@dataclass(frozen=True)
class FieldReading:
    kind: FieldKind
    candidates: list[CandidateReading]
    absent: float

    def ranking(self) -> list[tuple[str, float]]:
        """Outputs of the grammar, likeliest first: the sum over crops of P(crop) P(output | crop)."""
        totals: dict[str, float] = {"": self.absent}
        for reading in self.candidates:
            for output, probability in reading.outputs.items():
                totals[output] = totals.get(output, 0) + reading.probability * probability
        return sorted(totals.items(), key=lambda pair: -pair[1])

    @property
    def too_complex(self) -> bool:
        return sum(reading.probability for reading in self.candidates if not reading.interpretations) > 0.5


@dataclass(frozen=True)
class CheckReading:
    is_check: bool
    field: FieldReading


def read_images(model: Model, images: Sequence[np.ndarray], kind: FieldKind | None = None) -> list[CheckReading]:
    """Reads grey images of whole checks or, with `kind`, crops of one field."""
    if not images:
        return []
    if kind:
        fields = _read_fields(model, [whole_image_as_field(image) for image in images], kind)
        return [CheckReading(True, reading) for reading in fields]
    located = _locate(model, [Page.whole(image) for image in images])
    if close_ups := {number: view for number, pair in enumerate(located) if (view := _close_up(*pair))}:
        for number, pair in zip(close_ups, _locate(model, list(close_ups.values())), strict=True):
            located[number] = pair
    graphs = [locate_field(page, maps, COURTESY_AMOUNT.name) for page, maps in located]
    fields = _read_fields(model, graphs, COURTESY_AMOUNT)
    return [CheckReading(shows_check(maps), reading) for (_, maps), reading in zip(located, fields, strict=True)]


def _locate(model: Model, pages: Sequence[Page]) -> list[tuple[Page, Tensor]]:
    pages = [straighten(page) for page in pages]
    return list(zip(pages, model.locator.maps([page.preview for page in pages]), strict=True))


def _close_up(page: Page, maps: Tensor) -> Page | None:
    for box, _ in propose(maps, "check", page.box, most=1):
        if box.width * box.height < _FILLS_THE_PAGE * page.box.width * page.box.height:
            return page.within(box.grown(0.02 * box.width, 0.04 * box.height))
    return None


def _read_fields(model: Model, graphs: Sequence[FieldGraph], kind: FieldKind) -> list[FieldReading]:
    fields = []
    for graph in graphs:
        *probabilities, absent = graph.graph.weights.exp().tolist()
        readings = [CandidateReading(*pair) for pair in zip(graph.candidates, probabilities, strict=True)]
        fields.append(FieldReading(kind, readings, absent))

    readings, cuts = [], []
    for reading in (reading for each in fields for reading in each.candidates):
        with suppress(TooComplexError):
            reading.segmentation = segment(reading.candidate.line)
            readings.append(reading)
            cuts.append(reading.segmentation)

    lines = [reading.candidate.line for reading in readings]
    second_looks = [reading.candidate.second_look for reading in readings]
    recognized = zip(
        recognize_by_sweep(model.sweep, lines),
        recognize_by_sweep(model.sweep, second_looks),
        recognize_by_cuts(model.lenet, lines, cuts),
        strict=True,
    )
    for reading, scores in zip(readings, recognized, strict=True):
        with suppress(GraphTooLargeError):
            reading.interpretations = [Interpretation.of(each.graph(), kind.grammar()) for each in scores]
            reading.outputs = pool(reading.interpretations, OPINIONS)
    return fields
