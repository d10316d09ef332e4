"""The one loss of global training: checks go through the reading pipeline, and only their values are known.

loss = forward(field graph) - forward(field graph composed with the labels)

The labels weigh each arc by the probability that its interpretation graph gives them, so the gradient reaches the role
network, the weights of the grammars and the recognizers.
"""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.document_kinds import DocumentKind
from checkreader.app.grammars.field_kinds import BY_CUTS, COURTESY_AMOUNT, LEGAL_AMOUNT, FiguresKind, LineKind
from checkreader.app.grammars.interpretation import Recognizer
from checkreader.app.pipeline import read_fields
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.readings import EMPTY, ArcReading, CheckReading
from checkreader.app.reading.recognizers import RecognizerCalls, Request
from checkreader.training.losses import NO_PATH, FieldLoss, figures_loss, line_loss, tempered
from checkreader.training.synth.rng import Rng
from checkreader.training.targets import target_of

# Past this loss a label is no misreading of the arc, but something else.
_HOPELESS = 25.0
# Poor cuts give a large loss that is not LeNet-5's fault.
_HOPELESS_FOR_CUTS = 15.0
_FOUND = 6.0  # an arc with a smaller loss holds the field, so no other is searched
_LIKELY = 0.02
_DOUBT_OF_A_FIRM_VALUE = 0.05


@dataclass
class GradedCheck:
    """A check or a crop, with how far each arc that was read is from its field's label."""

    reading: CheckReading
    labels: Mapping[str, str]  # EMPTY for a field that is known to be blank
    networks: Networks
    _losses: dict[Request, FieldLoss] = field(default_factory=dict)

    def losses(self, name: str) -> list[tuple[ArcReading, FieldLoss]]:
        """Returns the field's arcs that a sweep has read, the likeliest first."""
        arcs = sorted(self.reading.fields[name].candidates, key=lambda arc: -arc.probability)
        return [(arc, self._loss_of(arc, next(iter(arc.answers)))) for arc in arcs if arc.answers]

    def best(self, name: str, most: float = _HOPELESS) -> ArcReading | None:
        """Returns the arc that explains the label best, unless none does."""
        explaining = [(each.loss.item(), arc) for arc, each in self.losses(name) if each.loss < most]
        return min(explaining, key=lambda pair: pair[0])[1] if explaining else None

    def rival(self, name: str) -> str | None:
        """Returns what the likeliest arc firmly says instead, unless another arc gives the label."""
        return None if self.best(name, 3) else next((each.rival for _, each in self.losses(name)), None)

    def loss(self, all_written: bool = False) -> Tensor:
        """A label that no arc explains teaches nothing, unless it is known to be written on the check."""
        graph, composed = self.reading.field_graph, self.reading.composed
        assert graph and composed
        weights = [
            self._weights(name)
            if (name := each.kind.name) in self.labels and (all_written or self.best(name))
            else torch.zeros(len(each.scores))
            for each in graph.fields
        ]
        cut = (self._loss_of(arc, BY_CUTS).loss for arc in self.reading.arcs() if BY_CUTS in arc.answers)
        loss = gtn.crf_loss(composed, graph.chain(torch.cat(weights)))
        return sum((tempered(each) for each in cut if each < _HOPELESS_FOR_CUTS), loss)

    def _weights(self, name: str) -> Tensor:
        """Returns the log probability of the label for each of a field's choices."""
        hopeless, losses = -tempered(torch.tensor(_HOPELESS)), {id(arc): each for arc, each in self.losses(name)}

        def weight(arc: ArcReading) -> Tensor:
            if (loss := losses.get(id(arc), NO_PATH).loss) < _HOPELESS:
                return -tempered(loss)
            # Writing that cannot be read may still be the field. A firm reading of another value is not.
            return hopeless + math.log(1 + _DOUBT_OF_A_FIRM_VALUE - max(map(arc.pooled, arc.outputs), default=0))

        absent = torch.tensor(0.0) if self.labels[name] == EMPTY else 2 * hopeless
        return torch.stack([*map(weight, self.reading.fields[name].candidates), hopeless, absent])

    def _loss_of(self, arc: ArcReading, recognizer: Recognizer) -> FieldLoss:
        if (request := Request(arc.candidate, recognizer)) not in self._losses:
            self._losses[request] = self._graded(arc, recognizer)
        return self._losses[request]

    def _graded(self, arc: ArcReading, recognizer: Recognizer) -> FieldLoss:
        kind, answer = arc.candidate.kind, arc.answers[recognizer]
        if not answer or self.labels[kind.name] == EMPTY:
            return NO_PATH
        wanted = target_of(kind, self.labels[kind.name])
        if isinstance(kind, FiguresKind):
            return figures_loss(answer.scores, self.networks.grammar(kind), wanted, answer.interpretation.graph)
        assert isinstance(kind, LineKind)
        # The grammar of words takes figures too, and a second copy of the figures must not be taught as the words.
        if kind is LEGAL_AMOUNT and arc.probability < _LIKELY and not _has_letters(arc):
            return NO_PATH
        return line_loss(answer.scores.scores, kind.grammar(), wanted)


def graded(
    networks: Networks,
    checks: Sequence[CheckReading],
    labels: Sequence[Mapping[str, str]],
    rng: Rng,
    calls: RecognizerCalls,
    most_cut: int = 0,
    hopeless_arcs: Container[FieldArc] = (),
) -> list[GradedCheck]:
    """Reads the labelled fields of segmented checks, in one view each. `most_cut` also get LeNet-5's reading.

    `hopeless_arcs` are known to say something else, and are not read.
    """
    by_graph = {check.field_graph: GradedCheck(check, own, networks) for check, own in zip(checks, labels, strict=True)}
    to_cut = list(by_graph)[:most_cut]

    def grades(check: CheckReading) -> GradedCheck:
        by_graph[check.field_graph].reading = check
        return by_graph[check.field_graph]

    def one_view(arc: ArcReading) -> Request:
        kind = arc.candidate.kind
        views = [each for each in kind.recognizers if each != BY_CUTS]
        return Request(arc.candidate, views[0] if isinstance(kind, DocumentKind) else rng.choice(views))

    def likely_arcs(check: CheckReading) -> list[Request]:
        arcs = (arc for name in grades(check).labels for arc in check.fields[name].candidates)
        return [one_view(arc) for arc in arcs if arc.probability > _LIKELY and arc.candidate not in hopeless_arcs]

    def search_by_value(check: CheckReading) -> list[Request]:
        names = [kind.name for kind in (COURTESY_AMOUNT, LEGAL_AMOUNT) if kind.name in grades(check).labels]
        names = list(grades(check).labels) if check.document else names
        lost = (check.fields[name] for name in names if not grades(check).best(name, _FOUND))
        return [
            one_view(arc)
            for each in lost
            for arc in each.candidates
            if not (arc.answers or arc.candidate in hopeless_arcs)
        ]

    def cuts(check: CheckReading) -> list[Request]:
        figures = (name for name in grades(check).labels if isinstance(check.fields[name].kind, FiguresKind))
        arcs = filter(None, map(grades(check).best, figures)) if check.field_graph in to_cut else ()
        return [Request(arc.candidate, BY_CUTS) for arc in arcs]

    return list(map(grades, read_fields(networks, list(checks), (likely_arcs, search_by_value, cuts), calls)))


def _has_letters(arc: ArcReading) -> bool:
    texts = (each.text(path) for each in arc.interpretations.values() for path in each.best.values())
    return any(map(str.isalpha, next(texts, "")))
