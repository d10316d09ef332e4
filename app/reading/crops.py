"""One line of text through a caller's own grammar, or as a graph for the caller to compose."""

import numpy as np
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.line_grammar import LineGrammar
from checkreader.app.reading.recognition import BySweep
from checkreader.app.schema.records import Alternative, TextReading
from checkreader.recognizer.alphabet import ALPHABET

_CODE_POINTS = np.array([ord(each) for each in ALPHABET])  # "no character" is 0, which is epsilon
_LEAST_ALTERNATIVE = 0.0005


def reading_by(grammar: LineGrammar, scores: Tensor) -> TextReading:
    reading = grammar.interpret(scores)
    odds = sorted(((reading.probability(output), output) for output in reading.best), reverse=True)
    if sum(chance for chance, _ in odds) < 0.5:
        return TextReading()
    (confidence, value), *others = odds
    rivals = [Alternative(value=other, confidence=round(p, 4)) for p, other in others if p >= _LEAST_ALTERNATIVE]
    text_read = reading.text(reading.best[value])
    return TextReading(value=value, confidence=round(confidence, 4), text=text_read, alternatives=rivals)


def graph_of(scores: Tensor) -> gtn.Graph:
    graph = BySweep(scores).graph()
    labels = _CODE_POINTS[graph.arcs[:, 3]]
    return gtn.Graph(np.column_stack([graph.arcs[:, :2], labels, labels]), graph.weights, graph.final)
