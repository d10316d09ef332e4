"""Reading free text. Readings of a long name seldom err alike, so each must be able to score any other's reading."""

import math
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

import numpy as np
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.language import language_model, language_score
from checkreader.app.grammars.letter_case import in_likeliest_case
from checkreader.app.grammars.line_grammar import LineGrammar, LineInterpretation
from checkreader.app.grammars.notation import Rule, drop
from checkreader.gtn.beam import compose_frames
from checkreader.gtn.kernels import kernel
from checkreader.recognizer.alphabet import ACCENTS, NOTHING, encode, with_accents

(_SPACE,) = encode(" ")


class TextGrammar(LineGrammar):
    """Reading takes the language model in the place of the rule. The recognizers learn without it."""

    def interpret(self, scores: Tensor) -> "TextInterpretation":
        steps, frames, _ = self.steps(scores)
        graph = compose_frames(steps, language_model(), self.beam, self.width)
        return TextInterpretation(graph, self, scores, frames, steps)


class TextInterpretation(LineInterpretation):
    """Its outputs are in lower case."""

    def __init__(self, graph: gtn.Graph, grammar: LineGrammar, scores: Tensor, frames: np.ndarray, steps: Tensor):
        super().__init__(graph, grammar, scores, frames, -math.inf)
        self._steps = steps.detach()

    def by_ink(self, output: str) -> float:
        """Returns the probability of a text by the recognizer alone."""
        return float(_chance_of_spelling(self._chances, np.array(encode(f" {output} "))))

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
        graph = compose_frames(self._steps, rule.graph, math.inf, 4 * len(output) + 16)
        return TextInterpretation(graph, self.grammar, self.scores, self.frames, self._steps)

    def shown(self, output: str) -> str:
        pairs = pairwise([*self.characters(self.best[output]), (" ", 0)])
        letters = [(int(frame), after) for (character, frame), (after, _) in pairs if character.isalpha()]
        cased = in_likeliest_case(output, self.scores.detach().numpy()[[frame for frame, _ in letters]])
        accents = (after * (after in ACCENTS) for _, after in letters)
        return with_accents("".join(each + next(accents) if each.isalpha() else each for each in cased))

    @cached_property
    def _chances(self) -> np.ndarray:
        return np.exp(self._steps.numpy(), dtype=np.float64)


def splices(text: str, others: Iterable[str]) -> Iterator[str]:
    """Yields the text with each one of the places where another differs taken from that other."""
    for other in others:
        for change, start, end, their_start, their_end in SequenceMatcher(None, text, other, False).get_opcodes():
            if change != "equal":
                yield " ".join((text[:start] + other[their_start:their_end] + text[end:]).split())


@kernel
def _chance_of_spelling(chances: np.ndarray, labels: np.ndarray) -> float:
    """Composes frames with a text and sums the paths, as CTC does, with no graph in between.

    A space may be repeated, and those at the ends left out.
    """
    at, after = np.zeros(len(labels)), np.zeros(len(labels))  # on each label, and on the blanks that follow it
    after[0] = 1
    for frame in chances:
        for place in range(len(labels) - 1, -1, -1):
            arriving = at[place] + (after[place] if labels[place] == _SPACE else 0)
            if place:
                arriving += after[place - 1] + (at[place - 1] if labels[place - 1] != labels[place] else 0)
            after[place] = (after[place] + at[place]) * frame[NOTHING]
            at[place] = arriving * frame[labels[place]]
    return at[-2:].sum() + after[-2:].sum()
