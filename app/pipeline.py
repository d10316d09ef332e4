"""Reading, stage by stage. No stage commits to an answer: each hands on a graph of alternatives.

page -> straighten -> locate -> field graph -> segment -> segmentation graph -> recognize
     -> recognition graph -> compose with a grammar -> interpretation graph -> decode
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from torch import Tensor

from checkreader.app.decoding import FiguresInterpretation
from checkreader.app.fields import ON_A_CHECK, FieldKind, FiguresKind, LineKind
from checkreader.app.model import Model
from checkreader.app.readings import CandidateReading, CheckReading, FieldReading
from checkreader.app.recognition import BySweep, recognize_by_cuts, recognize_by_sweep
from checkreader.app.threads import in_threads
from checkreader.gtn import GraphTooLargeError
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.cuts import TooComplexError, segment
from checkreader.segmentation.fields import locate_field, whole_image_as_field
from checkreader.segmentation.locator import propose, shows_check
from checkreader.segmentation.page import Page, straighten

# A check that covers less of the picture than this is located again from close up.
_FILLS_THE_PAGE = 0.72


def read_images(model: Model, images: Sequence[np.ndarray], kind: FieldKind | None = None) -> list[CheckReading]:
    """Reads grey images of whole checks or, with `kind`, crops of one field."""
    if not images:
        return []
    if kind:
        graphs = (whole_image_as_field(image, kind.framing) for image in images)
        checks = [CheckReading({kind.name: FieldReading.of(kind, graph)}, crop_of=kind) for graph in graphs]
    else:
        checks = in_threads(lambda located: _fields_of(*located), locate_checks(model, images))
    fields = [field for check in checks for field in check.fields.values()]
    crops = [(field.kind, crop) for field in fields for crop in field.candidates]
    _read_figures(model, [(kind, crop) for kind, crop in crops if isinstance(kind, FiguresKind)])
    _read_lines(model, [(kind, crop) for kind, crop in crops if isinstance(kind, LineKind)])
    for field in fields:
        if isinstance(field.kind, LineKind):
            field.favour_fitting_crops(field.kind.evidence_of_fit)
    return checks


def locate_checks(model: Model, images: Sequence[np.ndarray]) -> list[tuple[Page, Tensor]]:
    """A straight view of the check in each image, and the locator's maps of it."""
    if not images:
        return []
    located = _locate(model, [Page.whole(image) for image in images])
    if close_ups := {number: view for number, pair in enumerate(located) if (view := _close_up(*pair))}:
        for number, pair in zip(close_ups, _locate(model, list(close_ups.values())), strict=True):
            located[number] = pair
    return located


def _locate(model: Model, pages: Sequence[Page]) -> list[tuple[Page, Tensor]]:
    pages = in_threads(straighten, pages)
    return list(zip(pages, model.locator.maps([page.preview for page in pages]), strict=True))


def _close_up(page: Page, maps: Tensor) -> Page | None:
    for box, _ in propose(maps, "check", page.box, most=1):
        if box.width * box.height < _FILLS_THE_PAGE * page.box.width * page.box.height:
            return page.within(box.grown(0.02 * box.width, 0.04 * box.height))
    return None


def _fields_of(page: Page, maps: Tensor) -> CheckReading:
    if not shows_check(maps):
        return CheckReading({})
    fields = {
        kind.name: FieldReading.of(kind, locate_field(page, maps, kind.name, kind.framing)) for kind in ON_A_CHECK
    }
    for box, logit in propose(maps, "signature", page.box, most=1):
        return CheckReading(fields, signed=logit.sigmoid().item(), signature=page.polygon(box))
    return CheckReading(fields)


def _read_figures(model: Model, crops: Sequence[tuple[FiguresKind, CandidateReading]]) -> None:
    for _, crop in crops:
        with suppress(TooComplexError):
            crop.segmentation = segment(crop.candidate.line)
    cut = [(kind, crop, crop.segmentation) for kind, crop in crops if crop.segmentation]
    swept = _sweep_looks(model.sweep, [crop for _, crop, _ in cut])
    scored = recognize_by_cuts(model.lenet, [crop.candidate.line for _, crop, _ in cut], [cuts for *_, cuts in cut])
    grammars = {kind: model.grammar(kind) for kind in {kind for kind, _ in crops}}

    def interpret(number: int) -> None:
        kind, crop, _ = cut[number]
        graphs = [*(look.graph() for look in swept[number]), scored[number].graph()]
        with suppress(GraphTooLargeError):
            crop.interpretations = [FiguresInterpretation(graph, grammars[kind]) for graph in graphs]

    in_threads(interpret, range(len(cut)))


def _read_lines(model: Model, crops: Sequence[tuple[LineKind, CandidateReading]]) -> None:
    swept = _sweep_looks(model.text, [crop for _, crop in crops])
    grammars = [kind.grammar() for kind, _ in crops]

    def interpret(number: int) -> None:
        crops[number][1].interpretations = [grammars[number].interpret(look.scores) for look in swept[number]]

    in_threads(interpret, range(len(crops)))


def _sweep_looks(sweep: Sweep, crops: Sequence[CandidateReading]) -> list[list[BySweep]]:
    swept = iter(recognize_by_sweep(sweep, [look for crop in crops for look in crop.candidate.looks]))
    return [[next(swept) for _ in crop.candidate.looks] for crop in crops]
