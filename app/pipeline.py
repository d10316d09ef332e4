"""Reading, stage by stage. No stage commits to an answer: each hands on a graph of alternatives.

page -> find -> straighten -> locate -> field graph -> segment -> segmentation graph -> recognize
     -> recognition graph -> compose with a grammar -> interpretation graph -> decode
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from checkreader.app.decoding import FiguresInterpretation, Interpretation
from checkreader.app.fields import ON_A_CHECK, FieldKind, FiguresKind, LineKind
from checkreader.app.grammar import SOMETHING_ELSE
from checkreader.app.locating import Located, likeliest_check, locate_checks
from checkreader.app.model import Model
from checkreader.app.other_slips import other_slip
from checkreader.app.readings import CandidateReading, CheckReading, FieldReading
from checkreader.app.recognition import ByCuts, BySweep, recognize_by_cuts, recognize_by_sweep
from checkreader.app.threads import in_threads
from checkreader.gtn import GraphTooLargeError
from checkreader.segmentation.cuts import TooComplexError, segment
from checkreader.segmentation.fields import locate_field, whole_image_as_field
from checkreader.segmentation.locator import propose

_SURE_AT_ONE_LOOK = 0.98
_SURE_FIGURES, _CLEAR_WORDS = 0.8, 0.2


def read_images(
    model: Model, images: Sequence[np.ndarray], kind: FieldKind | None = None, one_each: bool = False
) -> list[list[CheckReading]]:
    """Reads each slip in grey images or, with `kind`, crops of one field. `one_each` keeps only the likeliest check."""
    if kind:
        graphs = (whole_image_as_field(image, kind.framing) for image in images)
        crops = [CheckReading({kind.name: FieldReading.of(kind, graph)}, crop_of=kind) for graph in graphs]
        _read_fields(model, crops)
        return [[crop] for crop in crops]
    found = [[likeliest_check(slips)] if one_each else slips for slips in locate_checks(model, images)]
    located = [slip for slips in found for slip in slips]
    checks = in_threads(_fields_of, located)
    _read_fields(model, checks)
    told = (replace(check, other=other_slip(model, slip, check)) for slip, check in zip(located, checks, strict=True))
    return [list(islice(told, len(slips))) for slips in found]


def _fields_of(located: Located) -> CheckReading:
    page, maps = located.page, located.maps
    outline = located.slip.page.polygon(located.slip.page.box)
    if not located.may_be_check:
        return CheckReading({}, outline=outline)
    fields = {
        kind.name: FieldReading.of(kind, locate_field(page, maps, kind.name, kind.framing)) for kind in ON_A_CHECK
    }
    for box, logit in propose(maps, "signature", page.box, most=1):
        return CheckReading(fields, outline=outline, signed=logit.sigmoid().item(), signature=page.polygon(box))
    return CheckReading(fields, outline=outline)


def _read_fields(model: Model, checks: Sequence[CheckReading]) -> None:
    fields = [field for check in checks for field in check.fields.values()]
    crops = [(field.kind, crop) for field in fields for crop in field.candidates]
    _read_lines(model, [(kind, crop) for kind, crop in crops if isinstance(kind, LineKind)])
    for field in fields:
        if isinstance(field.kind, LineKind):
            field.favour_fitting_crops(field.kind.evidence_of_fit)
    _sweep_figures(model, [(kind, crop) for kind, crop in crops if isinstance(kind, FiguresKind)])
    read_by_cuts(model, [check for check in checks if not _is_easy(check)])


def _is_easy(check: CheckReading) -> bool:
    """Both looks at the figures are sure of the amount in words, so the costly cuts would add nothing."""
    words, figures = check.fields.get("legal_amount"), check.fields.get("courtesy_amount")
    if not (words and figures and (value := words.best) and words.values[value] > _CLEAR_WORDS):
        return False
    return any(
        crop.probability * min((look.probability(value) for look in crop.interpretations), default=0) > _SURE_FIGURES
        for crop in figures.candidates
    )


def _sweep_figures(model: Model, crops: Sequence[tuple[FiguresKind, CandidateReading]]) -> None:
    """The first look stands for the cuts too, until they are asked."""
    for _, crop in crops:
        with suppress(TooComplexError):
            crop.segmentation = segment(crop.candidate.line)
    crops = [(kind, crop) for kind, crop in crops if crop.segmentation]
    looks = iter(recognize_by_sweep(model.sweep, [look for _, crop in crops for look in crop.candidate.looks]))
    swept = [list(islice(looks, len(crop.candidate.looks))) for _, crop in crops]
    for (_, crop), readings in zip(crops, _interpreted(model, [kind for kind, _ in crops], swept), strict=True):
        crop.interpretations = readings + readings[:1]


def read_by_cuts(model: Model, checks: Sequence[CheckReading]) -> None:
    crops = [
        (field.kind, crop, crop.segmentation)
        for check in checks
        for field in check.fields.values()
        for crop in field.candidates
        if isinstance(field.kind, FiguresKind) and crop.segmentation and crop.interpretations
    ]
    lines, cuts = [crop.candidate.line for _, crop, _ in crops], [cuts for *_, cuts in crops]
    scored = [[scores] for scores in recognize_by_cuts(model.lenet, lines, cuts)]
    for (_, crop, _), readings in zip(crops, _interpreted(model, [kind for kind, *_ in crops], scored), strict=True):
        crop.interpretations = readings and crop.interpretations[:-1] + readings


def _interpreted(
    model: Model, kinds: Sequence[FiguresKind], scores: Sequence[Sequence[ByCuts | BySweep]]
) -> list[list[Interpretation]]:
    """For each crop one of each of its scores, or none if it is too complex."""
    grammars = {kind: model.grammar(kind) for kind in set(kinds)}

    def interpret(number: int) -> list[Interpretation]:
        with suppress(GraphTooLargeError):
            return [FiguresInterpretation(each.graph(), grammars[kinds[number]]) for each in scores[number]]
        return []

    return in_threads(interpret, range(len(kinds)))


def _read_lines(model: Model, crops: Sequence[tuple[LineKind, CandidateReading]], look: int = 0) -> None:
    """A line gets its next look only if it is in doubt. Otherwise its last reading stands for that look too."""
    swept = recognize_by_sweep(model.text, [crop.candidate.looks[look] for _, crop in crops])
    grammars = [kind.grammar() for kind, _ in crops]
    readings = in_threads(lambda number: grammars[number].interpret(swept[number].scores), range(len(crops)))
    doubtful = []
    for (kind, crop), reading in zip(crops, readings, strict=True):
        left = len(crop.candidate.looks) - look
        crop.interpretations[look:] = [reading] * left
        if left > 1 and max(map(reading.probability, [*reading.best, SOMETHING_ELSE])) < _SURE_AT_ONE_LOOK:
            doubtful.append((kind, crop))
    if doubtful:
        _read_lines(model, doubtful, look + 1)
