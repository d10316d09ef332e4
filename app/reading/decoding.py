"""Decodes the field graph, in which each arc now also counts for how it fits its field's grammar."""

from dataclasses import replace

import torch
from torch import Tensor

from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, LEGAL_AMOUNT, SIGNATURE
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.grammars.words import stops_short
from checkreader.app.reading.readings import EMPTY, ArcReading, CheckReading, FieldReading
from checkreader.app.reading.recognizers import Answers
from checkreader.app.reading.roles import FIT_FEATURES, Roles


def decode(roles: Roles, check: CheckReading, answers: Answers) -> CheckReading:
    """Returns the check with those answers added that are about it, and with each arc's probability."""
    if not (graph := check.field_graph):
        return check
    arcs = {arc: ArcReading(arc) for arc in graph.arcs if arc} | {arc.candidate: arc for arc in check.arcs()}
    own = {request: answer for request, answer in answers.items() if request.arc in arcs}
    if check.composed and not own:
        return check
    for (arc, recognizer), answer in own.items():
        arcs[arc] = ArcReading(arc, {**arcs[arc].answers, recognizer: answer})
    read = [arcs[arc] if arc else None for arc in graph.arcs]
    composed = graph.composed(torch.zeros(len(read)) if check.crop_of or check.document else _gains(roles, read))
    fields = {
        field.kind.name: FieldReading(
            field.kind,
            [arcs[arc].at(share) for arc, share in zip(field.arcs, shares, strict=True)],
            absent,
        )
        for field, (*shares, _, absent) in zip(graph.fields, graph.probabilities(composed), strict=True)
    }
    check = replace(check, fields=fields, composed=composed)
    if signature := fields.pop(SIGNATURE.name, None):
        likeliest = max(signature.candidates, key=lambda arc: arc.probability, default=None)
        row = likeliest.candidate.rows[0] if likeliest else None
        return replace(check, signed=1 - signature.absent, signature=row.page.polygon(row.box) if row else None)
    return check


def _gains(roles: Roles, arcs: list[ArcReading | None]) -> Tensor:
    read = {number: arc for number, arc in enumerate(arcs) if arc and arc.interpretations}
    if not read:
        return torch.zeros(len(arcs))
    words = [arc for arc in read.values() if arc.candidate.kind is LEGAL_AMOUNT]
    in_words = {value for arc in words for value in arc.outputs if arc.pooled(value) > 0.5}
    fits = torch.tensor([_fit(arc, in_words) for arc in read.values()])
    gains = roles.gains_by_fit([arc.candidate.kind.name for arc in read.values()], fits)
    return torch.zeros(len(arcs)).index_put((torch.tensor(list(read)),), gains)


def _fit(arc: ArcReading, in_words: set[str]) -> list[float]:
    """Returns how surely it reads as one value, and as some value: at all, in print, whole, and as a stray number.

    All are 0 for an arc that fits nothing, so writing that cannot be read is never argued away.
    """
    first, kind = next(iter(arc.interpretations.values())), arc.candidate.kind
    some_value = max(1 - first.probability(EMPTY) - first.probability(SOMETHING_ELSE), 0)
    if (best := first.likeliest) is None:
        return [0.0] * FIT_FEATURES
    text = first.text(first.best[best]) if kind in (LEGAL_AMOUNT, COURTESY_AMOUNT) else ""
    in_print = 1 - arc.candidate.by_hand
    is_whole = not stops_short(text) if kind is LEGAL_AMOUNT else kind is COURTESY_AMOUNT and not text.isdecimal()
    # Only a bare printed number: figures with cents or a sign must stay, to show that they differ from the words.
    is_stray = kind is COURTESY_AMOUNT and not is_whole and bool(in_words) and best not in in_words
    return [first.probability(best), *(some_value * each for each in (1, in_print, is_whole, is_stray * in_print))]
