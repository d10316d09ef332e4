"""Reading free text. Readings of a long name seldom err alike, so each must be able to score any other's reading."""

import math
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

import numpy as np
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.frames import chance_of_spelling
from checkreader.app.grammars.language import language_model, language_score
from checkreader.app.grammars.letter_case import in_likeliest_case
from checkreader.app.grammars.line_grammar import LEAST_CHANCE, LineGrammar, LineInterpretation
from checkreader.app.grammars.notation import Rule, drop
from checkreader.gtn.beam import compose_frames
from checkreader.recognizer.alphabet import ACCENTS, encode, with_accents

(_SPACE,) = encode(" ")


class TextGrammar(LineGrammar):
    """Reading takes the language model in the place of the rule. The recognizers learn without it."""

    def interpret(self, scores: Tensor) -> "TextInterpretation":
        folded = self.folded(scores)
        return TextInterpretation(self.composed(self.steps(folded), language_model()), self, folded)


class TextInterpretation(LineInterpretation):
    """Its outputs are in lower case."""

    def by_ink(self, output: str) -> float:
        """Returns the probability of a text by the recognizer alone."""
        return float(chance_of_spelling(self._chances, np.array(encode(f" {output} ")), _SPACE))

    def probability(self, output: str) -> float:
        if not output or output in self.best or self._outputs.total == -math.inf:
            return super().probability(output)
        if output not in self._known:
            chance = self.by_ink(output)
            score = math.log(chance) + language_score(output) if chance else -math.inf
            self._known[output] = math.exp(min(score - self._outputs.total, 0))
        return self._known[output]

    def spelling(self, output: str) -> "TextInterpretation":
        """Returns the same line with that output alone, which the beam may have lost."""
        spaces = drop(" ").repeated()
        rule = spaces + Rule(gtn.chain(encode(output))) + spaces
        graph = compose_frames(self.grammar.steps(self.folded), rule.graph, math.inf, 4 * len(output) + 16)
        return TextInterpretation(graph, self.grammar, self.folded)

    def shown(self, output: str) -> str:
        pairs = pairwise([*self.characters(self.best[output]), (" ", 0)])
        letters = [(int(frame), after) for (character, frame), (after, _) in pairs if character.isalpha()]
        cased = in_likeliest_case(output, self.scores[[frame for frame, _ in letters]])
        accents = (after * (after in ACCENTS) for _, after in letters)
        return with_accents("".join(each + next(accents) if each.isalpha() else each for each in cased))

    @cached_property
    def _chances(self) -> np.ndarray:
        return np.maximum(self.folded.chances[self.frames], LEAST_CHANCE)


def splices(text: str, others: Iterable[str]) -> Iterator[str]:
    """Yields the text with each one of the places where another differs taken from that other."""
    for other in others:
        for change, start, end, their_start, their_end in SequenceMatcher(None, text, other, False).get_opcodes():
            if change != "equal":
                yield " ".join((text[:start] + other[their_start:their_end] + text[end:]).split())
