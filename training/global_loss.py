"""The one loss of global training: checks go through the reading pipeline, and only their values are known.

loss = forward(field graph) - forward(field graph composed with the labels), and the same for the amount graph

The labels weigh each arc by the probability that its pooled readings give them, so the gradient reaches the role
network, the weights of the grammars and the recognizers.
"""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, LEGAL_AMOUNT, FiguresKind, LineKind
from checkreader.app.grammars.interpretation import Recognizer
from checkreader.app.pipeline import read_fields
from checkreader.app.reading.early_exit import FURTHER_ROUNDS, first_opinion
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.readings import EMPTY, ArcReading, CheckReading
from checkreader.app.reading.recognizers import RecognizerCalls, Request
from checkreader.training.losses import NO_PATH, FieldLoss, figures_loss, line_loss, tempered
from checkreader.training.targets import target_of
from checkreader.training.value_loss import amount_loss, pooling_loss

# Past this loss a label is no misreading of the arc, but something else.
_HOPELESS = 25.0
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
    _targets: dict[str, gtn.Graph] = field(default_factory=dict)

    def losses(self, name: str) -> list[tuple[ArcReading, FieldLoss]]:
        """Returns the field's arcs that were read, the likeliest first, with the loss of their nearest reading."""
        arcs = sorted(self.reading.fields[name].candidates, key=lambda arc: -arc.probability)
        return [(arc, min(self._losses_of(arc), key=lambda each: each.loss.item())) for arc in arcs if arc.answers]

    def best(self, name: str, most: float = _HOPELESS) -> ArcReading | None:
        """Returns the arc that explains the label best, unless none does."""
        explaining = [(each.loss.item(), arc) for arc, each in self.losses(name) if each.loss < most]
        return min(explaining, key=lambda pair: pair[0])[1] if explaining else None

    def rival(self, name: str) -> str | None:
        """Returns what the likeliest arc firmly says instead, unless another arc gives the label."""
        if self.best(name, 3) or not (read := self.losses(name)):
            return None
        arc, _ = read[0]
        return next((each.rival for each in self._losses_of(arc) if each.rival and arc.pooled(each.rival) > 0.5), None)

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
        votes = (
            pooling_loss(self.networks.pooling, arc, self._target(name))
            for name in self.labels
            if (arc := self.best(name))
        )
        return sum(
            map(tempered, [*votes, self._amount_loss()]), gtn.crf_loss(composed, graph.chain(torch.cat(weights)))
        )

    def _amount_loss(self) -> Tensor:
        names = COURTESY_AMOUNT.name, LEGAL_AMOUNT.name
        label, in_words = (self.labels.get(name) for name in names)
        if self.reading.document or not label or in_words not in (label, EMPTY):
            return torch.tensor(0.0)
        of_label = {
            arc.candidate: -torch.stack([each.loss for each in self._losses_of(arc)]).clamp(max=_HOPELESS)
            for name in names
            for arc in self.reading.fields[name].candidates
            if arc.interpretations
        }
        figures, words = (self.reading.fields[name] for name in names)
        return amount_loss(self.networks.pooling, figures, words, label, of_label)

    def _weights(self, name: str) -> Tensor:
        """Returns the log probability of the label for each of a field's choices."""
        hopeless = -tempered(torch.tensor(_HOPELESS))

        def weight(arc: ArcReading) -> Tensor:
            if arc.interpretations and (own := torch.stack([x.loss for x in self._losses_of(arc)])).min() < _HOPELESS:
                votes = torch.tensor([each.vote.weight for each in arc.answers.values() if each])
                return -(votes / votes.sum() * tempered(own.clamp(max=_HOPELESS))).sum()
            # Writing that cannot be read may still be the field. A firm reading of another value is not.
            return hopeless + math.log(1 + _DOUBT_OF_A_FIRM_VALUE - max(map(arc.pooled, arc.outputs), default=0))

        absent = torch.tensor(0.0) if self.labels[name] == EMPTY else 2 * hopeless
        return torch.stack([*map(weight, self.reading.fields[name].candidates), hopeless, absent])

    def _losses_of(self, arc: ArcReading) -> list[FieldLoss]:
        requests = [Request(arc.candidate, recognizer) for recognizer in arc.answers]
        self._losses |= {each: self._graded(arc, each.recognizer) for each in requests if each not in self._losses}
        return [self._losses[each] for each in requests]

    def _target(self, name: str) -> gtn.Graph:
        if name not in self._targets:
            self._targets[name] = target_of(self.reading.fields[name].kind, self.labels[name])
        return self._targets[name]

    def _graded(self, arc: ArcReading, recognizer: Recognizer) -> FieldLoss:
        kind, answer = arc.candidate.kind, arc.answers[recognizer]
        if not answer or self.labels[kind.name] == EMPTY:
            return NO_PATH
        wanted = self._target(kind.name)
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
    calls: RecognizerCalls,
    hopeless_arcs: Container[FieldArc] = (),
) -> list[GradedCheck]:
    """Reads the labelled fields of segmented checks, with the further readings that they would get in use.

    `hopeless_arcs` are known to say something else, and are not read.
    """
    by_graph = {check.field_graph: GradedCheck(check, own, networks) for check, own in zip(checks, labels, strict=True)}

    def grades(check: CheckReading) -> GradedCheck:
        by_graph[check.field_graph].reading = check
        return by_graph[check.field_graph]

    def unread(check: CheckReading, names: Iterable[str], least: float = -1) -> list[Request]:
        arcs = (arc for name in names for arc in check.fields[name].candidates if arc.probability > least)
        return [first_opinion(arc) for arc in arcs if not (arc.answers or arc.candidate in hopeless_arcs)]

    def likely_arcs(check: CheckReading) -> list[Request]:
        return unread(check, grades(check).labels, _LIKELY)

    def search_by_value(check: CheckReading) -> list[Request]:
        names = [kind.name for kind in (COURTESY_AMOUNT, LEGAL_AMOUNT) if kind.name in grades(check).labels]
        names = list(grades(check).labels) if check.document else names
        return unread(check, [name for name in names if not grades(check).best(name, _FOUND)])

    # A document teaches only the network of its first reading.
    further = () if any(check.document for check in checks) else FURTHER_ROUNDS
    return list(map(grades, read_fields(networks, list(checks), (likely_arcs, search_by_value, *further), calls)))


def _has_letters(arc: ArcReading) -> bool:
    texts = (each.text(path) for each in arc.interpretations.values() for path in each.best.values())
    return any(map(str.isalpha, next(texts, "")))
