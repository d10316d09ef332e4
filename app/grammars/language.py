"""The character language model of free text, as a graph with back-off. It knows lower case only."""

import math
from functools import cache
from pathlib import Path
from string import ascii_lowercase, punctuation

import numpy as np
import torch

from checkreader.gtn import EPSILON, Graph
from checkreader.gtn.graph import INPUT, OUTPUT, TARGET
from checkreader.gtn.kernels import kernel
from checkreader.recognizer.alphabet import ALPHABET, CURRENCY_SIGNS, DIGITS, encode

STORED = Path(__file__).with_name("language.npz")
LETTERS, WORD_END, BACK_OFF = ascii_lowercase, "$", "<"
# The recognizers have learned some spelling too, so the model counts for less than its probabilities. Each character
# gets back about what one usually costs, or the model would rather drop it.
_WEIGHT, _REFUND = 0.7, 1.6

# What stands between words. These states come first, and those of the letters follow.
_START, _AFTER_WORD, _AFTER_SPACE, _AFTER_DIGIT, _AFTER_MARK, _END, _FIRST_OF_LETTERS = range(7)
_MARKS = dict.fromkeys(punctuation + CURRENCY_SIGNS, 0.001)
# For each of them, the chances of a word, a space, each digit, and the marks that are likelier than the rest.
_CHANCES = {
    _START: (0.85, 0, 0.012, {"#": 0.005, "(": 0.005, '"': 0.005, "$": 0.005}),
    _AFTER_WORD: (0, 0.75, 0.0005, {".": 0.1, ",": 0.06, "-": 0.02, "'": 0.015, ":": 0.005, ")": 0.005, '"': 0.005}),
    _AFTER_SPACE: (0.85, 0, 0.01, {"&": 0.01, "#": 0.004, "(": 0.006, '"': 0.006, "$": 0.004, "-": 0.004, ".": 0.004}),
    _AFTER_DIGIT: (0.02, 0.2, 0.07, {"-": 0.03, ".": 0.03, ",": 0.03, "/": 0.015, ":": 0.005, ")": 0.005, "%": 0.005}),
    _AFTER_MARK: (0.25, 0.55, 0.015, {".": 0.01, ",": 0.01, '"': 0.01, ")": 0.01, "*": 0.01, "_": 0.01}),
}


@cache
def language_model() -> Graph:
    """Returns a graph for `compose_frames`. It writes what it reads, without repeated spaces or those at the ends."""
    stored = np.load(STORED)
    symbols, counts = stored["symbols"], stored["counts"]
    labels = np.zeros(128, np.int32)
    labels[list(map(ord, LETTERS + BACK_OFF))] = [*encode(LETTERS), len(ALPHABET)]
    reads, is_letter = labels[symbols], symbols >= ord("a")
    targets = np.where(symbols == ord(WORD_END), _AFTER_WORD, stored["targets"] + _FIRST_OF_LETTERS)
    letters = np.stack(
        [np.arange(len(counts)).repeat(counts) + _FIRST_OF_LETTERS, targets, reads, reads * is_letter], 1
    )
    is_kept = (letters[:, 0] != _FIRST_OF_LETTERS) | (symbols != ord(WORD_END))  # no word is empty
    between = _between_words()
    arcs = np.concatenate([list(between), letters[is_kept]], dtype=np.int32)
    scores = np.concatenate([list(between.values()), stored["scores"][is_kept]], dtype=np.float32)
    weights = _WEIGHT * scores + np.float32(_REFUND) * (arcs[:, 3] != EPSILON)
    final = np.zeros(len(counts) + _FIRST_OF_LETTERS, np.bool_)
    final[[_START, _AFTER_WORD, _AFTER_DIGIT, _AFTER_MARK, _END]] = True
    return Graph(arcs, torch.from_numpy(weights), final)


def language_score(text: str) -> float:
    """Returns the score of the best path of a text that has no spare spaces."""
    graph = language_model()
    parts = graph.arcs, graph.weights.numpy(), *graph.outgoing, graph.final
    return float(_score_of(np.array(encode(text), np.int32), *parts, len(ALPHABET)))


@kernel
def _score_of(
    text: np.ndarray, arcs: np.ndarray, weights: np.ndarray, order: np.ndarray, begin: np.ndarray, final: np.ndarray,
    back_off: int,
) -> float:  # fmt: skip
    """A word ends only where its letters do, so there is one path to follow."""
    state, score, place, letter = 0, 0.0, 0, arcs[order[begin[_FIRST_OF_LETTERS]], INPUT]
    while place < len(text) or not final[state]:
        label = text[place] if place < len(text) else -1
        is_in_word = state >= _FIRST_OF_LETTERS and letter <= label < letter + len(LETTERS)
        taken = -1
        for arc in order[begin[state] : begin[state + 1]]:
            if arcs[arc, OUTPUT] == label or (taken < 0 and arcs[arc, INPUT] == (back_off if is_in_word else EPSILON)):
                taken = arc
        if taken < 0:
            return -np.inf
        state, score, place = arcs[taken, TARGET], score + weights[taken], place + (arcs[taken, OUTPUT] == label)
    return score


def _between_words() -> dict[tuple[int, int, int, int], float]:
    (space,) = encode(" ")
    arcs = {(state, state, space, EPSILON): 0.0 for state in (_START, _AFTER_SPACE, _END)}
    for state, (of_word, of_space, of_digit, of_marks) in _CHANCES.items():
        if of_word:
            arcs[state, _FIRST_OF_LETTERS, EPSILON, EPSILON] = math.log(of_word)
        if of_space:
            arcs[state, _AFTER_SPACE, space, space], arcs[state, _END, space, EPSILON] = math.log(of_space), 0
        for target, chances in ((_AFTER_DIGIT, dict.fromkeys(DIGITS, of_digit)), (_AFTER_MARK, _MARKS | of_marks)):
            for label, chance in zip(encode("".join(chances)), chances.values(), strict=True):
                arcs[state, target, label, label] = math.log(chance)
    return arcs
