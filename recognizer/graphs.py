"""From either network's scores to a recognition graph, whose paths spell what the line may say."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from checkreader.gtn import EPSILON, Graph, compose, prune, trellis
from checkreader.recognizer.alphabet import ALPHABET, NOTHING

_MOST_CLASSES = 6


def cuts_graph(segmentation: Graph, scores: Tensor, skippable: np.ndarray, beam: float) -> Graph:
    """An arc per candidate and likely class. It reads the candidate's number and writes the class.

    A `skippable` candidate also gets an arc that writes nothing, at the network's score for stray ink.
    """
    keep = _likeliest(scores, beam)
    keep[:, NOTHING] = skippable
    candidates, classes = np.nonzero(keep)
    arcs = segmentation.arcs[candidates]
    arcs[:, 3] = classes
    return prune(Graph(arcs, scores[candidates, classes], segmentation.final), 2 * beam)


def sweep_graph(scores: Tensor, beam: float) -> Graph:
    """An arc per frame and likely class. A character that spans several frames is written once."""
    shifted = torch.nn.functional.pad(scores, (1, 0), value=-np.inf)
    return compose(trellis(shifted, _likeliest(shifted, beam) & shifted.isfinite().numpy()), _merger())


@cache
def _merger() -> Graph:
    """Its state is the class last read. It reads class + 1, as "nothing" must be read and epsilon is not."""
    last, now = (grid.ravel() for grid in np.indices((len(ALPHABET), len(ALPHABET))))
    arcs = np.stack([last, now, now + 1, np.where(last == now, EPSILON, now)], axis=1)
    return Graph(arcs, torch.zeros(len(arcs)), np.ones(len(ALPHABET), np.bool_))


def _likeliest(scores: Tensor, beam: float) -> np.ndarray:
    best = scores.detach().topk(_MOST_CLASSES, dim=1).values
    least = best[:, :1] - beam
    return (scores.detach() >= (least if np.isinf(beam) else least.maximum(best[:, -1:]))).numpy()
