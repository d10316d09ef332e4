"""The amount graph: figures and words, composed through the value that both write."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.reading.readings import EMPTY, FieldReading

_VALUES_PER_FIELD = 4

Chances = Callable[[FieldReading, Sequence[str]], Tensor]  # the probability that a field gives each of some values


def amounts_in(figures: FieldReading, words: FieldReading) -> list[str]:
    """Returns the best values of both fields."""
    return list(dict.fromkeys([*list(figures.values)[:_VALUES_PER_FIELD], *list(words.values)[:_VALUES_PER_FIELD]]))


def _as_read(field: FieldReading, values: Sequence[str]) -> Tensor:
    return torch.tensor([field.probability(value) for value in values], dtype=torch.float32)


def amount_graph(
    figures: FieldReading, words: FieldReading, values: Sequence[str], join: Tensor, chances: Chances = _as_read
) -> gtn.Graph:
    """Returns an acceptor with an arc for each value. Its labels count through them, from 1.

    A floor is what is left to a value that a field rules out: the field may be misread, or read from the wrong place.
    """
    of_figures, of_words, figures_floor, words_floor, unread_floor = join
    no_words = words.probability(EMPTY) + words.probability(SOMETHING_ELSE) + words.unread
    in_figures = of_figures * (chances(figures, values) + figures_floor).log()
    in_words = of_words * (chances(words, values) + words_floor + no_words * unread_floor).log()
    return gtn.compose(one_of(in_figures), one_of(in_words))


def one_of(weights: Tensor) -> gtn.Graph:
    """Returns the acceptor of any one label, from 1, each with its weight."""
    labels = np.arange(1, len(weights) + 1)
    return gtn.Graph(np.stack([0 * labels, labels > 0, labels, labels], 1), weights, np.array([False, True]))
