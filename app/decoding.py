"""From interpretation graphs to the probabilities of values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from checkreader import gtn
from checkreader.app.grammar import SOMETHING_ELSE
from checkreader.recognizer.alphabet import decode, encode

_MOST_ARCS = 400_000
_VALUES_PER_GRAPH = 4
_BEAM = 14.0


@dataclass(frozen=True)
class Interpretation:
    """A recognition graph composed with a grammar: each path is one way to read the line as one value."""

    recognition: gtn.Graph
    graph: gtn.Graph

    @classmethod
    def of(cls, recognition: gtn.Graph, grammar: gtn.Graph) -> "Interpretation":
        return cls(recognition, gtn.compose(recognition, grammar, _MOST_ARCS))

    @cached_property
    def best(self) -> dict[str, gtn.Path]:
        """The best path of each of the best few values. The best paths outright would all spell one value."""
        return {decode(path.outputs): path for path in gtn.best_paths(self.graph, _VALUES_PER_GRAPH, distinct=True)}

    @cached_property
    def _near_the_best(self) -> tuple[gtn.Graph, float]:
        graph = gtn.prune(self.graph, _BEAM)
        return graph, gtn.forward_score(graph).item()

    def probability(self, output: str) -> float:
        """The share of the forward score that all spellings and segmentations of a value have together."""
        graph, total = self._near_the_best
        share = gtn.forward_score(gtn.compose(graph, gtn.chain(encode(output)))).item()
        return math.exp(share - total) if share > -math.inf else 0

    def recognition_arcs(self, path: gtn.Path) -> np.ndarray:
        assert self.graph.origins is not None
        arcs = self.graph.origins[path.arcs, 0]
        return self.recognition.arcs[arcs[arcs >= 0]]

    def text(self, path: gtn.Path) -> str:
        """The characters as they stand on the check."""
        return decode([label for label in self.recognition_arcs(path)[:, 3].tolist() if label != gtn.EPSILON])


@dataclass(frozen=True)
class Opinion:
    """How much a recognizer's word counts, and the least probability it may give, so that it has no veto."""

    name: str
    weight: float
    floor: float


def pool(interpretations: Sequence[Interpretation], opinions: Sequence[Opinion]) -> dict[str, float]:
    """Each recognizer scores the others' best values too. What they disagree on is lost to every value."""
    outputs = dict.fromkeys([SOMETHING_ELSE, *(output for reading in interpretations for output in reading.best)])
    return {
        output: math.prod(
            max(reading.probability(output), opinion.floor) ** opinion.weight
            for reading, opinion in zip(interpretations, opinions, strict=True)
        )
        for output in outputs
    }
