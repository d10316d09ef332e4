"""Builds the character language model: `python -m checkreader.training.pretrain.language`."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from checkreader.app.grammars.language import BACK_OFF, LETTERS, STORED, WORD_END
from checkreader.training.material.word_lists import weighted_words

_LONGEST_CONTEXT = 6
_WORD_START = "^"
# A context, or a letter after it, is kept if this much speaks for it. A word counts as the root of its weight.
_LEAST_FOR_A_CONTEXT, _LEAST_FOR_A_LETTER = 5.5, 2.2
_DOUBT_PER_CONTINUATION = 3.0


def letter_model(words: Mapping[str, float]) -> dict[str, np.ndarray]:
    """Returns an n-gram model of the letters in a word, with Witten and Bell's interpolation, as arcs.

    A state is a context, and state 0 the start of a word. Each has arcs for its likely letters and for the end of the
    word, and one that backs off to the next shorter context.
    """
    weights, evidence = (defaultdict[str, dict[str, float]](lambda: defaultdict(float)) for _ in range(2))
    for word, weight in words.items():
        spelled, root = _WORD_START + word + WORD_END, math.sqrt(weight)
        for place in range(1, len(spelled)):
            for start in range(max(place - _LONGEST_CONTEXT, 0), place + 1):
                weights[spelled[start:place]][spelled[place]] += weight
                evidence[spelled[start:place]][spelled[place]] += root
    kept = [context for context, seen in evidence.items() if sum(seen.values()) >= _LEAST_FOR_A_CONTEXT]
    states = {context: number for number, context in enumerate(sorted(kept, key=lambda each: each != _WORD_START))}
    chances: dict[str, dict[str, float]] = {}

    def chance(context: str, symbol: str) -> float:
        own = chances[context]
        return own[symbol] if symbol in own else own[BACK_OFF] * chance(context[1:], symbol)

    for context in sorted(kept, key=len):
        seen, total = evidence[context], sum(weights[context].values())
        trust = 1 / (1 + _DOUBT_PER_CONTINUATION * len(seen) / sum(seen.values()))
        symbols = [each for each in LETTERS if not context or seen.get(each, 0) >= _LEAST_FOR_A_LETTER] + [WORD_END]
        lower = {each: chance(context[1:], each) if context else 1 / len(symbols) for each in symbols}
        own = {each: trust * weights[context].get(each, 0) / total + (1 - trust) * lower[each] for each in symbols}
        if len(symbols) <= len(LETTERS):
            own[BACK_OFF] = max(1 - sum(own.values()), 1e-9) / max(1 - sum(lower.values()), 1e-9)
        chances[context] = own

    def target(context: str, symbol: str) -> int:
        context = context[1:] if symbol == BACK_OFF else "" if symbol == WORD_END else context + symbol
        while context not in states:
            context = context[1:]
        return states[context]

    arcs = [(context, symbol) for context in states for symbol in chances[context]]
    return {
        "counts": np.array([len(chances[context]) for context in states], np.uint8),
        "symbols": np.array([ord(symbol) for _, symbol in arcs], np.uint8),
        "targets": np.array([target(*arc) for arc in arcs], np.int32),
        "scores": np.log([chances[context][symbol] for context, symbol in arcs]).astype(np.float16),
    }


if __name__ == "__main__":
    np.savez_compressed(STORED, allow_pickle=False, **letter_model(weighted_words()))
