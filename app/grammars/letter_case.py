"""Gives letters their case word by word. Many capitals are only larger, so one letter alone often cannot tell."""

import re

import numpy as np

from checkreader.recognizer.alphabet import encode

# Against a word with one capital at its start. A mixed word is one like McDonald.
_COST_OF_CAPITALS, _COST_OF_MIXED = 0.5, 6.0
_COST_OF_A_CHANGE = 2.0  # from the style of the word before
_SUREST = 7.0


def in_likeliest_case(text: str, scores: np.ndarray) -> str:
    """Returns a text in lower case as it is written. `scores` has a row of the recognizer's for each letter."""
    letters = "".join(filter(str.isalpha, text))
    rows = np.arange(len(letters))
    odds = iter(
        (scores[rows, encode(letters.upper())] - scores[rows, encode(letters)]).clip(-_SUREST, _SUREST).tolist()
    )
    last_style = None

    def cased(match: re.Match[str]) -> str:
        nonlocal last_style
        word, own = match[0], [next(odds) for _ in match[0]]
        mixed = "".join(letter.upper() if each > 0 else letter for letter, each in zip(word, own, strict=True))
        styles = [
            (own[0], word.capitalize()),
            (0.0, word),
            (sum(own) - _COST_OF_CAPITALS, word.upper()),
            (sum(each for each in own if each > 0) - _COST_OF_MIXED, mixed),
        ]
        style = max(range(4), key=lambda each: styles[each][0] + _COST_OF_A_CHANGE * (each == last_style))
        last_style = style if len(word) > 1 else last_style
        return styles[style][1]

    return re.sub("[a-z]+", cased, text)
