"""From interpretation graphs to the probabilities of values."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from checkreader import gtn
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.recognizer.alphabet import decode, encode

MOST_ARCS = 400_000
_VALUES_PER_GRAPH = 4
_LEAST_SHARE_OF_AN_ARC = 1e-8


class Interpretation(ABC):
    """A recognizer's scores composed with a grammar: each path is one way to read the line as one value."""

    def __init__(self, graph: gtn.Graph) -> None:
        self.graph = graph
        self._known: dict[str, float] = {}

    @cached_property
    def best(self) -> dict[str, gtn.Path]:
        """The best path of each of the best few values. The best paths outright would all spell one value."""
        return {decode(path.outputs): path for path in gtn.best_paths(self.graph, _VALUES_PER_GRAPH, distinct=True)}

    @cached_property
    def _outputs(self) -> gtn.OutputDistribution:
        return gtn.OutputDistribution(self.graph, _LEAST_SHARE_OF_AN_ARC)

    @abstractmethod
    def text(self, path: gtn.Path) -> str:
        """The characters as they stand on the check."""

    @cached_property
    def likeliest(self) -> str | None:
        """The likeliest of the best outputs that are values."""
        return max(sorted(self.best.keys() - {"", SOMETHING_ELSE}), key=self.probability, default=None)

    def shown(self, output: str) -> str:
        """Returns one of the `best` outputs as a record gives it."""
        return output

    def probability(self, output: str) -> float:
        """The share of the forward score that all spellings and segmentations of a value have together."""
        if output not in self._known:
            self._known[output] = min(self._outputs.probability(encode(output)), 1)
        return self._known[output]

    def by_ink(self, output: str) -> float:
        """Returns its probability without any language model."""
        return self.probability(output)

    def sources(self, path: gtn.Path) -> np.ndarray:
        """The recognizer's arcs that a path runs along."""
        assert self.graph.origins is not None
        arcs = self.graph.origins[path.arcs, 0]
        return arcs[arcs >= 0]


class FiguresInterpretation(Interpretation):
    def __init__(self, recognition: gtn.Graph, grammar: gtn.Graph) -> None:
        super().__init__(gtn.compose(recognition, grammar, MOST_ARCS))
        self.recognition = recognition

    def text(self, path: gtn.Path) -> str:
        return decode([label for label in self.recognition.arcs[self.sources(path), 3].tolist() if label])


class Vote(NamedTuple):
    """How much a recognizer's reading counts, and the least probability it may give, so that it has no veto."""

    weight: float
    floor: float


@dataclass(frozen=True)
class Recognizer:
    name: str
    untrained: Vote  # where training starts from
    view: int = 0  # of the row: the first goes by its box, and the others by its writing
    by_recurrent: bool = False
