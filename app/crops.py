"""One line of text through a caller's own grammar, or as a graph for the caller to compose."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.field_kinds import TEXT
from checkreader.app.grammars.patterns import pattern_grammar
from checkreader.app.grammars.text import lexicon_of
from checkreader.app.inputs import Item, Readable, items
from checkreader.app.judging import judge_item
from checkreader.app.models.model import Model
from checkreader.app.options import Options
from checkreader.app.pipeline import read_images
from checkreader.app.reading.recognition import BySweep
from checkreader.app.schema.errors import InputError, UsageError
from checkreader.app.schema.records import Alternative, TextReading
from checkreader.recognizer.alphabet import ALPHABET

_CODE_POINTS = np.array([ord(each) for each in ALPHABET])  # "no character" is 0, which is epsilon
_LEAST_ALTERNATIVE = 0.0005


@torch.no_grad()
def read_line(model: Model, crop: Readable, pattern: str | None, words: Iterable[str] | Path | None) -> TextReading:
    if pattern is not None and words is not None:
        raise UsageError("Give a pattern or words, not both.")
    grammar, item = None if pattern is None else pattern_grammar(pattern), _item_of(crop)
    if not grammar:
        ((record, _),) = judge_item(model, item, Options(TEXT, payees=lexicon_of(words)))
        text = record.fields.text
        return TextReading.model_validate(dict(text)) if text and text.listed is not False else TextReading()
    reading = grammar.interpret(_scores(model, item))
    odds = sorted(((reading.probability(output), output) for output in reading.best), reverse=True)
    if sum(chance for chance, _ in odds) < 0.5:
        return TextReading()
    (confidence, value), *others = odds
    rivals = [Alternative(value=other, confidence=round(p, 4)) for p, other in others if p >= _LEAST_ALTERNATIVE]
    text_read = reading.text(reading.best[value])
    return TextReading(value=value, confidence=round(confidence, 4), text=text_read, alternatives=rivals)


@torch.no_grad()
def recognition_graph(model: Model, crop: Readable) -> gtn.Graph:
    graph = BySweep(_scores(model, _item_of(crop))).graph()
    labels = _CODE_POINTS[graph.arcs[:, 3]]
    return gtn.Graph(np.column_stack([graph.arcs[:, :2], labels, labels]), graph.weights, graph.final)


def _item_of(crop: Readable) -> Item:
    if (item := next(items(crop), None)) is None:
        raise InputError("not_found", "There is no picture in the folder.")
    if isinstance(item.content, InputError):
        raise item.content
    return item


def _scores(model: Model, item: Item) -> Tensor:
    assert isinstance(item.content, np.ndarray)
    ((check,),) = read_images(model, [item.content], TEXT)
    if not (answers := [answer for arc in check.arcs() for answer in arc.answers.values() if answer]):
        raise InputError("too_large", "The line is too long or too speckled to be read.")
    return answers[0].scores.scores
