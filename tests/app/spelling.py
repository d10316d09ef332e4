"""What a grammar makes of a line whose characters are known, and scores for such a line."""

import torch

from checkreader import gtn
from checkreader.recognizer.alphabet import ALPHABET, decode, encode


def meanings(grammar, text):
    """Every path's output, best first."""
    labels = [label for label in grammar.folding[encode(text)].tolist() if label]
    return [decode(path.outputs) for path in gtn.best_paths(gtn.compose(gtn.chain(labels), grammar.rule.graph), 9)]


def swept(*places):
    """A network's scores. Each place is a clear text, or the probabilities of rival characters."""
    frames = [{}]
    for place in places:
        for odds in [{character: 1} for character in place] if isinstance(place, str) else [place]:
            frames += [odds, {}]
    scores = torch.full((len(frames), len(ALPHABET)), -16.0)
    for frame, odds in zip(scores, frames, strict=True):
        frame[encode("".join(odds)) or [0]] = torch.tensor([*odds.values()] or [1.0]).float().log()
    return scores
