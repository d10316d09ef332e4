"""Weighted graphs with gradients, and the graph transformers that work on them."""

from checkreader.gtn.beam import beam_compose
from checkreader.gtn.composition import GraphTooLargeError, compose
from checkreader.gtn.drawing import draw
from checkreader.gtn.epsilons import without_empty_arcs
from checkreader.gtn.graph import EPSILON, Graph, Semiring
from checkreader.gtn.outputs import OutputDistribution
from checkreader.gtn.rational import chain, closure, concatenate, ctc, trellis, union
from checkreader.gtn.scores import crf_loss, forward_score, viterbi_score
from checkreader.gtn.search import Path, best_paths, prune, viterbi_path

__all__ = [
    "EPSILON",
    "Graph",
    "GraphTooLargeError",
    "OutputDistribution",
    "Path",
    "Semiring",
    "beam_compose",
    "best_paths",
    "chain",
    "closure",
    "compose",
    "concatenate",
    "crf_loss",
    "ctc",
    "draw",
    "forward_score",
    "prune",
    "trellis",
    "union",
    "viterbi_path",
    "viterbi_score",
    "without_empty_arcs",
]
