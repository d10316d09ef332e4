"""One self-contained HTML page that shows each stage of a reading."""

from collections.abc import Sequence
from html import escape
from itertools import cycle

import numpy as np
import torch

from checkreader import gtn
from checkreader.app.decision.documents import decide_document
from checkreader.app.decision.verdict import decide
from checkreader.app.grammars.field_kinds import BY_CUTS, field_kind
from checkreader.app.grammars.interpretation import FiguresInterpretation, Interpretation
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.models.model import Model
from checkreader.app.output.markup import data_url, document, outline, picture, table
from checkreader.app.pipeline import read_document, read_fields, read_images, read_page
from checkreader.app.reading.early_exit import cuts
from checkreader.app.reading.readings import EMPTY, ArcReading, CheckReading, FieldReading
from checkreader.app.reading.recognition import ByCuts
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record, Source, fields_read
from checkreader.recognizer.alphabet import ALPHABET
from checkreader.segmentation.cuts import Segmentation

_STYLE = """
.wide { overflow-x: auto } .wide img { height: 80px; image-rendering: pixelated; display: block; margin: 4px 0 }
.page { width: 100%; max-height: 70vh }
"""
_COLOURS = (
    "#c2410c", "#1d4ed8", "#15803d", "#a21caf", "#0e7490", "#a16207", "#be123c", "#4338ca", "#4d7c0f", "#57534e",
    "#0f766e",
)  # fmt: skip
_PIECE_COLOURS = np.array([(12, 65, 194), (216, 78, 29), (61, 128, 21), (175, 28, 162), (20, 160, 200)])
_WIDEST_PICTURE = 1400
_DRAWN_BEAM = 9.0


@torch.no_grad()
def explain(model: Model, image: np.ndarray, source: Source, options: Options, slip: int | None = None) -> str:
    """Explains the slip with this number, counted from 1 as in the records, or else the likeliest check."""
    if definition := options.definition:
        check = read_document(model, definition, *read_page(model, image)[:2])
        record = decide_document(check, source, model.name, model.calibration, options.max_error)
    else:
        check, record = _check_in(model, image, source, options, slip)
    results, source = fields_read(record.fields), record.source
    decided = results.get(options.main_field, record.amount)
    rows = [(name, str(each.value or "-"), each.confidence, each.text or "") for name, each in results.items()]
    parts = [
        f"<h1>{escape(decided.value or 'No value')}: {record.status}</h1>",
        *(f"<p><strong>{escape(message)}</strong></p>" for message in record.messages),
        f"<p>{escape(str(source))}, read by {escape(model.name)} with confidence {decided.confidence}."
        f" Flags: {', '.join(record.flags) or 'none'}.</p>",
        table(("Field", "Value", "Confidence", "As written"), rows),
        "<h2>Field graph</h2><p>Each field's arcs, the likelier the stronger.</p>",
        _page(image, list(check.fields.values())),
        *map(_field, check.fields.values(), cycle(_COLOURS)),
    ]
    return document("checkreader explain", _STYLE, parts)


def _check_in(
    model: Model, image: np.ndarray, source: Source, options: Options, slip: int | None
) -> tuple[CheckReading, Record]:
    (checks,) = read_images(model, [image], field_kind(options.field), one_each=slip is None)
    if slip and slip > len(checks):
        raise UsageError(f"{source} has no item {slip}. The last is {len(checks)}.")
    check, source = checks[(slip or 1) - 1], source.model_copy(update={"item": slip or source.item})
    record = decide(check, source, model.name, model.calibration, options)
    return read_fields(model, [check], [cuts])[0], record  # to be shown, though an easy check is decided without them


def _field(field: FieldReading, colour: str) -> str:
    outputs = sorted([*field.values, EMPTY, SOMETHING_ELSE], key=field.probability, reverse=True)
    parts = [
        f'<h2 style="color:{colour}">{field.kind.name}</h2>',
        table(("Value", "Probability"), ((_named(output), field.probability(output)) for output in outputs[:4])),
    ]
    for number, arc in enumerate(field.candidates, 1):
        parts += [f"<h3>Arc {number}, which is this field with probability {arc.probability:.3f}</h3>", _arc(arc)]
    return "".join(parts)


def _arc(arc: ArcReading) -> str:
    line = arc.candidate.line
    parts = [f'<div class="wide"><img alt="The line" src="{data_url(255 - 255 * line.clip(0, 1))}"></div>']
    if not arc.interpretations:
        return "".join(parts) + f"<p>It is too {'complex' if arc.too_complex else 'unlikely'} to be read.</p>"
    scores, by_cuts, _ = arc.answers.get(BY_CUTS) or (None, None, None)
    if isinstance(scores, ByCuts) and isinstance(by_cuts, FiguresInterpretation):
        parts += [
            f"<h4>Cuts</h4><p>Each piece has its own colour. Runs of pieces make {len(scores.segmentation.candidates)}"
            " character candidates. A second picture shows the tail cut as a stacked fraction.</p>",
            f'<div class="wide">{_cuts(line, scores.segmentation)}</div>',
            "<h4>Recognition graph</h4><p>LeNet-5's classes and scores near the best path, which is in orange."
            " ε skips ink.</p>",
            f'<div class="wide">{_graph(by_cuts.recognition)}</div>',
        ]
    for recognizer, interpretation in arc.interpretations.items():
        parts.append(f"<h4>Best paths through the grammar, by {recognizer.name}</h4>{_paths(interpretation)}")
    return "".join(parts)


def _page(image: np.ndarray, fields: Sequence[FieldReading]) -> str:
    outlines = (
        outline(arc.candidate.polygon, colour, 0.15 + 0.85 * arc.probability)
        for field, colour in zip(fields, cycle(_COLOURS))
        for arc in field.candidates
    )
    return picture(image, _WIDEST_PICTURE, outlines)


def _cuts(line: np.ndarray, segmentation: Segmentation) -> str:
    pictures = []
    for pieces in segmentation.pieces[: 1 + segmentation.pieces[1].any()]:
        colours = np.where(pieces[..., None] > 0, _PIECE_COLOURS[pieces % len(_PIECE_COLOURS)], 190)
        pictures.append(f'<img alt="Cuts" src="{data_url(255 - (255 - colours) * line.clip(0, 1)[..., None])}">')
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
    return table(("Characters", "Value", "Path score", "Probability of the value"), rows)


def _named(output: str) -> str:
    return {EMPTY: "empty", SOMETHING_ELSE: "something else"}.get(output, output)
