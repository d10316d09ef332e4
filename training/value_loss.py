"""The losses of the graphs whose arcs are values: one arc's pooled readings, and the amount's figures and words.

The rivals' probabilities are those that reading found. Only the label's carry a gradient back to the networks.
"""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.reading.amount_graph import amount_graph, amounts_in, one_of
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.pooling import Pooling
from checkreader.app.reading.readings import EMPTY, ArcReading, FieldReading
from checkreader.recognizer.alphabet import encode

_NOTHING_AT_ALL = 1e-300


def log_pooled(pooling: Pooling, arc: ArcReading, values: Sequence[str], of_first: Tensor | None = None) -> Tensor:
    """Returns the logarithm of `ArcReading.pooled` for each value, with a gradient for the votes.

    `of_first` has each recognizer's log probability of the first value, with a gradient for the networks.
    """
    weights, floors = pooling.log_votes(arc.candidate.kind.pool, list(arc.interpretations)).T
    readings = arc.interpretations.values()
    logs = torch.tensor(
        [[math.log(each.probability(value) + _NOTHING_AT_ALL) for value in values] for each in readings]
    )
    if of_first is not None:
        logs = torch.cat([of_first[:, None], logs[:, 1:]], 1)
    return (weights.softmax(0)[:, None] * logs.maximum(floors[:, None])).sum(0)


def pooling_loss(pooling: Pooling, arc: ArcReading, target: gtn.Graph) -> Tensor:
    """Teaches the votes. It is 0 where none could help: with one reading, or if the label is among no one's best."""
    values = [*sorted(arc.outputs), EMPTY, SOMETHING_ELSE]
    if len(arc.interpretations) < 2 or not (right := _numbers_accepted(values, target)):
        return torch.tensor(0.0)
    return gtn.crf_loss(one_of(log_pooled(pooling, arc, values)), gtn.union(*(gtn.chain([each]) for each in right)))


def amount_loss(
    pooling: Pooling, figures: FieldReading, words: FieldReading, label: str, of_label: Mapping[FieldArc, Tensor]
) -> Tensor:
    """`of_label` has, for some arcs, each recognizer's log probability of the label."""

    def chances(field: FieldReading, values: Sequence[str]) -> Tensor:
        read = (arc for arc in field.candidates if arc.interpretations)
        shares = (arc.probability * log_pooled(pooling, arc, values, of_label.get(arc.candidate)).exp() for arc in read)
        return sum(shares, torch.zeros(len(values)))

    if label not in (values := amounts_in(figures, words)):
        return torch.tensor(0.0)
    values = [label, *(value for value in values if value != label)]
    return gtn.crf_loss(amount_graph(figures, words, values, pooling.join(), chances), gtn.chain([1]))


def _numbers_accepted(values: Sequence[str], target: gtn.Graph) -> list[int]:
    paths = (gtn.compose(gtn.chain(encode(value)), target) for value in values)
    return [number for number, graph in enumerate(paths, 1) if graph.final.any()]
