"""One recognizer's reading of one arc: the request for it, the scores, and their composition with a grammar."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from checkreader.app.grammars.field_kinds import BY_CUTS, BY_PLUGGED, MICR, FiguresKind, LineKind
from checkreader.app.grammars.interpretation import FiguresInterpretation, Interpretation, Recognizer, Vote
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.micr_damage import with_damage
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.recognition import ByCuts, BySweep, recognize_by_cuts, recognize_by_sweep, score_windows
from checkreader.app.system.threads import in_threads
from checkreader.gtn import GraphTooLargeError
from checkreader.recognizer.alphabet import ALPHABET, NOTHING, encode
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.cuts import TooComplexError, segment

_CERTAIN = 30.0


class Request(NamedTuple):
    arc: FieldArc
    recognizer: Recognizer


class Answer(NamedTuple):
    scores: ByCuts | BySweep
    interpretation: Interpretation
    vote: Vote


Scores = dict[Request, ByCuts | BySweep | None]  # None for an arc that proved too complex
Answers = dict[Request, Answer | None]


@dataclass(frozen=True)
class RecognizerCalls:
    """How the networks are run. Training has its own ways."""

    sweep: Callable[[Sweep, Sequence[np.ndarray], bool], list[BySweep]] = recognize_by_sweep
    score_windows: Callable[[LeNet5, np.ndarray], Tensor] = score_windows
    vary: Callable[[np.ndarray], np.ndarray] | None = None  # changes each line before it is read


def recognize(networks: Networks, requests: Sequence[Request], calls: RecognizerCalls) -> Scores:
    groups: dict[tuple[Sweep, bool], list[Request]] = {}
    for request in (each for each in requests if each.recognizer not in (BY_CUTS, BY_PLUGGED)):
        of_figures = isinstance(request.arc.kind, FiguresKind)
        network = (
            networks.recurrent if request.recognizer.by_recurrent else networks.sweep if of_figures else networks.text
        )
        groups.setdefault((network, of_figures), []).append(request)
    scores = _by_cuts(networks.lenet, [each for each in requests if each.recognizer == BY_CUTS], calls)
    for (network, of_figures), own in groups.items():
        scores |= _by_sweep(network, of_figures, own, calls)
    for request in (each for each in requests if each.recognizer == BY_PLUGGED and networks.plugged.is_present):
        arc, of_figures = request.arc, isinstance(request.arc.kind, FiguresKind)
        scores[request] = _joined([networks.plugged.score(row.crop, spaces=not of_figures) for row in arc.rows], arc)
    for request, scored in scores.items():
        if request.arc.kind is MICR and request.recognizer == MICR.recognizers[0] and isinstance(scored, BySweep):
            scores[request] = with_damage(networks.legibility, request.arc.rows[0], scored)
    return scores


def compose(networks: Networks, scores: Scores) -> Answers:
    kinds = {request.arc.kind for request in scores}
    grammars = {kind: networks.grammar(kind) for kind in kinds if isinstance(kind, FiguresKind)}
    learning, votes = torch.is_grad_enabled(), networks.pooling.table()

    def answer(request: Request) -> Answer | None:
        kind, scored = request.arc.kind, scores[request]
        vote = votes[kind.pool, request.recognizer]
        with suppress(GraphTooLargeError), torch.set_grad_enabled(learning):  # each thread has its own setting
            if scored and isinstance(kind, LineKind):
                return Answer(scored, kind.grammar().interpret(scored.scores), vote)
            if scored and isinstance(kind, FiguresKind):
                return Answer(scored, FiguresInterpretation(scored.graph(), grammars[kind]), vote)
        return None

    return dict(zip(scores, in_threads(answer, list(scores)), strict=True))


def _by_sweep(network: Sweep, of_figures: bool, requests: Sequence[Request], calls: RecognizerCalls) -> Scores:
    """Rows are read apart, as they may differ in height."""

    def known(request: Request) -> list[Tensor | None]:
        return [None if request.recognizer.view or calls.vary else each for each in request.arc.known_scores]

    lines = [
        row.view(request.recognizer.view)
        for request in requests
        for row, scores in zip(request.arc.rows, known(request), strict=True)
        if scores is None
    ]
    swept = iter(calls.sweep(network, list(map(calls.vary, lines)) if calls.vary else lines, of_figures))
    return {
        request: _joined([next(swept).scores if each is None else each for each in known(request)], request.arc)
        for request in requests
    }


def _joined(rows: list[Tensor], arc: FieldArc) -> BySweep:
    if len(rows) == 1:
        return BySweep(rows[0])
    between = _CERTAIN * torch.eye(len(ALPHABET))[[NOTHING, *encode(arc.kind.between_rows), NOTHING]]
    return BySweep(torch.cat([part for row in rows for part in (between, row)][1:]))


def _by_cuts(lenet: LeNet5, requests: Sequence[Request], calls: RecognizerCalls) -> Scores:
    lines, cuts = {}, []
    for request in requests:
        with suppress(TooComplexError):
            line = calls.vary(request.arc.line) if calls.vary else request.arc.line
            cuts.append(segment(line))
            lines[request] = line
    scored = recognize_by_cuts(lenet, list(lines.values()), cuts, calls.score_windows)
    return dict.fromkeys(requests) | dict(zip(lines, scored, strict=True))
