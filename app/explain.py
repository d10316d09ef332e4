"""One self-contained HTML page that shows each stage of a reading."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

import cv2
import numpy as np
import torch

from checkreader import gtn
from checkreader.app.decision import decide
from checkreader.app.decoding import Interpretation
from checkreader.app.fields import FieldKind
from checkreader.app.grammar import SOMETHING_ELSE
from checkreader.app.model import Model
from checkreader.app.pipeline import OPINIONS, CandidateReading, read_images
from checkreader.app.records import Source
from checkreader.recognizer.alphabet import ALPHABET
from checkreader.segmentation.cuts import Segmentation

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1e293b; max-width: 1150px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em; border-bottom: 1px solid #cbd5e1 } h3 { margin-bottom: .3em } p { margin: .4em 0 }
table { border-collapse: collapse; margin: .5em 0 } td, th { padding: .1em 1.5em .1em 0; text-align: left }
.wide { overflow-x: auto } .wide img { height: 120px; image-rendering: pixelated; display: block; margin: 4px 0 }
.page { width: 100%; max-height: 70vh } polygon { fill: none; stroke-width: 2; vector-effect: non-scaling-stroke }
"""
_COLOURS = ("#c2410c", "#1d4ed8", "#15803d", "#a21caf")
_PIECE_COLOURS = np.array([(12, 65, 194), (216, 78, 29), (61, 128, 21), (175, 28, 162), (20, 160, 200)])
_WIDEST_PICTURE = 1400
_DRAWN_BEAM = 9.0


@torch.no_grad()
def explain(model: Model, image: np.ndarray, source: Source, kind: FieldKind | None) -> str:
    (reading,) = read_images(model, [image], kind)
    record = decide(reading, source, model.name)
    crops = reading.field.candidates
    value = getattr(record.fields, reading.field.kind.name).value or "no value"
    reasons = ", ".join(record.reasons).replace("_", " ")
    odds = [(f"Candidate {number}", crop.probability) for number, crop in enumerate(crops, 1)]
    parts = [
        f"<h1>{escape(value)}: {record.status}{f' ({reasons})' if reasons else ''}</h1>",
        f"<p>{escape(source.path or '')}, read by {escape(model.name)}</p>",
        _table(("Value", "Confidence"), ((_named(output), odds) for output, odds in reading.field.ranking()[:5])),
        "<h2>Field candidates</h2>",
        _page(image, crops),
        _table(("Crop", "Probability"), [*odds, ("No such field", reading.field.absent)]),
        *(_candidate(number, crop) for number, crop in enumerate(crops)),
    ]
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>checkreader explain</title>'
    return "\n".join([head, f"<style>{_STYLE}</style>", *parts, "</html>"])


def _candidate(number: int, crop: CandidateReading) -> str:
    line = crop.candidate.line
    parts = [f'<h2 style="color:{_COLOURS[number % len(_COLOURS)]}">Candidate {number + 1}</h2>']
    parts.append(f'<div class="wide"><img alt="The line" src="{_data(255 - 255 * line.clip(0, 1))}"></div>')
    if not crop.segmentation or not crop.interpretations:
        return "".join(parts) + "<p>This crop is too complex to read.</p>"
    by_cuts = crop.interpretations[-1]
    parts += [
        f"<h3>Cuts</h3><p>Each piece has its own colour. Runs of pieces make {len(crop.segmentation.candidates)}"
        " character candidates. A second picture shows the tail cut as a stacked fraction.</p>",
        f'<div class="wide">{_cuts(line, crop.segmentation)}</div>',
        "<h3>Recognition graph</h3><p>LeNet-5's classes and scores near the best path, which is in orange."
        " ε skips ink.</p>",
        f'<div class="wide">{_graph(by_cuts.recognition)}</div>',
    ]
    for opinion, interpretation in zip(OPINIONS, crop.interpretations, strict=True):
        parts.append(f"<h3>Best paths through the grammar, by {opinion.name}</h3>{_paths(interpretation)}")
    return "".join(parts)


def _page(image: np.ndarray, crops: Sequence[CandidateReading]) -> str:
    height, width = image.shape
    scale = min(_WIDEST_PICTURE / max(image.shape), 1)
    small = cv2.resize(image, (max(round(width * scale), 1), max(round(height * scale), 1)), None, 0, 0, cv2.INTER_AREA)
    outlines = "".join(
        f'<polygon stroke="{_COLOURS[number % len(_COLOURS)]}"'
        f' points="{" ".join(f"{x:.0f},{y:.0f}" for x, y in crop.candidate.polygon)}"/>'
        for number, crop in enumerate(crops)
    )
    picture = f'<image href="{_data(small, "jpeg")}" width="{width}" height="{height}"/>'
    return f'<svg class="page" viewBox="0 0 {width} {height}">{picture}{outlines}</svg>'


def _cuts(line: np.ndarray, segmentation: Segmentation) -> str:
    pictures = []
    for pieces in segmentation.pieces[: 1 + segmentation.pieces[1].any()]:
        colours = np.where(pieces[..., None] > 0, _PIECE_COLOURS[pieces % len(_PIECE_COLOURS)], 190)
        pictures.append(f'<img alt="Cuts" src="{_data(255 - (255 - colours) * line.clip(0, 1)[..., None])}">')
    return "".join(pictures)


def _graph(recognition: gtn.Graph) -> str:
    near = gtn.prune(recognition, _DRAWN_BEAM)
    classes = gtn.Graph(near.arcs[:, [0, 1, 3, 3]], near.weights, near.final)
    best = gtn.viterbi_path(classes)
    return gtn.draw(classes, ALPHABET.__getitem__, best.arcs if best else ())


def _paths(reading: Interpretation) -> str:
    rows = (
        (reading.text(path), _named(output), path.score, reading.probability(output))
        for output, path in reading.best.items()
    )
    return _table(("Characters", "Value", "Path score", "Probability of the value"), rows)


def _named(output: str) -> str:
    return {"": "empty", SOMETHING_ELSE: "something else"}.get(output, output)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    def cell(value: str | float) -> str:
        return f"<td>{escape(value) if isinstance(value, str) else f'{value:.3f}'}</td>"

    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    return f"<table><tr>{''.join(f'<th>{heading}</th>' for heading in headings)}</tr>{body}</table>"


def _data(image: np.ndarray, kind: str = "png") -> str:
    _, encoded = cv2.imencode(f".{kind}", image.astype(np.uint8))
    return f"data:image/{kind};base64,{base64.b64encode(encoded.tobytes()).decode()}"
