"""Reading a line of text through a grammar. Such grammars are too large to compose whole, so a beam searches them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.frames import chance_of_spelling, fold, forms_along
from checkreader.app.grammars.interpretation import Interpretation
from checkreader.app.grammars.notation import SOMETHING_ELSE, Rule
from checkreader.app.grammars.unknown_spellings import Spelling, Vocabulary
from checkreader.gtn.beam import compose_frames
from checkreader.gtn.graph import as_floats
from checkreader.recognizer.alphabet import (
    ACCENTS,
    ALPHABET,
    CENT_DIGITS,
    DIGITS,
    NOTHING,
    decode,
    encode,
    with_accents,
)

LOWER_CASE = {letter: letter.lower() for letter in ALPHABET if letter.isupper()} | dict(
    zip(CENT_DIGITS, DIGITS, strict=True)
)
LEAST_CHANCE = 1e-30
_NEXT_TO_NOTHING = -75  # as a logarithm. Denormal numbers are slow
_LEGIBLE = 0.2  # the probability of a line's likeliest letters, under which they are not worth looking up
# Legible writing that a grammar lacks loses to a letter that the network thinks possible, and beats one from the floor.
_COST_OF_UNKNOWN = {Spelling.OTHER_WORDS: 3.0, Spelling.OTHER_ORDER: 1.5}
_LEAST_NEAR_VALUES = 0.02  # they stay in sight, as a stray mark may be all that is unknown


class Folded(NamedTuple):
    """A line as a grammar sees it."""

    scores: np.ndarray  # the recognizer's, as (frame, class)
    chances: np.ndarray  # of the classes as the rule reads them
    frames: np.ndarray  # that are read
    else_score: float


@dataclass(frozen=True)
class LineGrammar:
    rule: Rule
    # Characters that the rule reads as another, or with "" passes over.
    read_as: Mapping[str, str] = field(default_factory=dict)
    # The least probability of any class in any frame. Above 0, it lets a letter be wrong, missing or extra at a cost.
    floor: float = 0
    # Minus the score of "something else": a constant, and a part that grows with the network's own uncertainty.
    else_cost: float = math.inf
    else_cost_per_doubt: float = 0
    # With one, legible writing that the rule lacks is "something else", however near it is to a value.
    vocabulary: Vocabulary | None = None
    # How many states the search follows, and how far behind the best they may be.
    width: int = 100
    beam: float = 12

    @cached_property
    def folding(self) -> np.ndarray:
        """For each class, the class that it counts as. Every rule passes over accents."""
        read_as = dict.fromkeys(ACCENTS, "") | dict(self.read_as)
        return np.array([(encode(read_as.get(character, character)) or [NOTHING])[0] for character in ALPHABET])

    def interpret(self, scores: Tensor) -> "LineInterpretation":
        """Of the replicated network's scores, as (frame, class)."""
        folded = self.folded(scores)
        return LineInterpretation(self.composed(self.steps(folded), self.rule.graph), self, folded)

    def folded(self, scores: Tensor) -> Folded:
        values = as_floats(scores)
        odds = np.exp(np.maximum(values - values.max(1, keepdims=True), _NEXT_TO_NOTHING))
        chances, frames, doubt = fold(odds, self.folding)
        return Folded(values, chances, frames, -self.else_cost - self.else_cost_per_doubt * doubt)

    def steps(self, folded: Folded) -> Tensor:
        """Returns the scores that the rule reads."""
        return torch.from_numpy(np.log(np.maximum(folded.chances[folded.frames], max(self.floor, LEAST_CHANCE))))

    def composed(self, steps: Tensor, graph: gtn.Graph) -> gtn.Graph:
        return compose_frames(steps, graph, self.beam, self.width)


class LineInterpretation(Interpretation):
    def __init__(self, graph: gtn.Graph, grammar: LineGrammar, folded: Folded):
        super().__init__(graph)
        self.grammar, self.folded = grammar, folded
        self.scores, _, self.frames, self.else_score = folded
        self._characters: dict[int, tuple[gtn.Path, list[tuple[str, float]]]] = {}

    @cached_property
    def _share_of_values(self) -> float:
        total = self._outputs.total
        share = math.exp(total - np.logaddexp(total, self.else_score)) if total > -math.inf else 0
        spelling, chance = self.as_written
        if spelling is Spelling.KNOWN or share < _LEAST_NEAR_VALUES:
            return share
        unknown = chance * math.exp(-_COST_OF_UNKNOWN[spelling])
        return min(max(1 / (1 + unknown * math.exp(-total)), _LEAST_NEAR_VALUES), share)

    @cached_property
    def as_written(self) -> tuple[Spelling, float]:
        """How the likeliest letters stand to the grammar, and their probability with no grammar at all."""
        if not (vocabulary := self.grammar.vocabulary) or not len(self.scores):
            return Spelling.KNOWN, 0
        likeliest = self.folded.chances.argmax(1)
        letters = np.array([NOTHING, *(label for label, _ in groupby(likeliest.tolist()) if label), NOTHING])
        if (chance := chance_of_spelling(self.folded.chances, letters, NOTHING)) < _LEGIBLE:
            return Spelling.KNOWN, 0
        forms = self.scores.argmax(1)
        with_marks = np.where(likeliest == NOTHING, forms * (self.grammar.folding[forms] == NOTHING), likeliest)
        text = decode([label for label, _ in groupby(with_marks.tolist()) if label])
        return vocabulary.spelling_of(text, self.grammar.rule), min(chance, 1)

    def probability(self, output: str) -> float:
        if output == SOMETHING_ELSE and self.else_score > -math.inf:
            return 1 - self._share_of_values
        return self._share_of_values * super().probability(output)

    def characters(self, path: gtn.Path) -> list[tuple[str, float]]:
        """Each character along a path, in the form that it has on the page, and the frame at its middle."""
        if id(path) not in self._characters:
            self._characters[id(path)] = path, self._characters_along(path)
        return self._characters[id(path)][1]

    def _characters_along(self, path: gtn.Path) -> list[tuple[str, float]]:
        steps, classes = np.divmod(self.sources(path), len(ALPHABET))
        on_path = np.full(len(self.scores), NOTHING)
        on_path[self.frames[steps]] = classes
        rows = forms_along(on_path, self.scores, self.grammar.folding).tolist()
        return [(ALPHABET[form], (first + last) / 2) for form, first, last in rows]

    def text(self, path: gtn.Path) -> str:
        return " ".join(with_accents("".join(character for character, _ in self.characters(path))).split())
