"""Global training: recognizers, grammars, votes, roles and the page graph learn together, from values."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, DIGITS, MICR, TEXT, FieldKind
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.models.inference_model import inference_copy
from checkreader.app.models.model import Model
from checkreader.app.reading.readings import EMPTY, CheckReading
from checkreader.app.reading.recognizers import RecognizerCalls
from checkreader.app.reading.segmenting import segment_crop, segment_zones
from checkreader.training.augment import varied_line
from checkreader.training.global_loss import graded
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.pretrain.rival_outlines import page_loss, rival_outlines
from checkreader.training.pretrain.roles import ReadPage, boxes_loss, in_any_view, read_page, taught_page, varied_zones
from checkreader.training.pretrain.sweep import lines_loss, text_line
from checkreader.training.selective_backward import score_windows_sparingly, sweep_sparingly
from checkreader.training.stream import Stream
from checkreader.training.synth.figure_crops import training_field
from checkreader.training.synth.hard_crops import hard_field
from checkreader.training.synth.rng import Rng

LEARNERS = ("lenet", "sweep", "text", "recurrent", "grammars", "pooling", "roles", "slips")
_CHECKS, _CROPS_OF_FIGURES, _CROPS_OF_LINES, _TRANSCRIBED = 9, 40, 4, 16  # in a step, beside one whole page
_AMOUNTS = ("courtesy_amount", "legal_amount")
# A value says nothing of letter case and spaces, or of where a name or a signature is. Transcriptions and boxes do.
_WEIGHT_OF_TRANSCRIPTIONS, _WEIGHT_OF_BOXES = 0.5, 0.3
_BOLDNESS = 0.6


class Crop(NamedTuple):
    image: np.ndarray
    kind: FieldKind
    value: str


def learners_in(model: Model) -> nn.Module:
    return nn.ModuleDict({name: model.get_submodule(name) for name in LEARNERS})


def global_task(model: Model, library: Library, seed: int) -> Task:
    reader = inference_copy(model)  # it finds the lines and the outlines, and stays as it is
    checks = Stream(partial(read_page, reader, library), (seed, "global checks"), uses=4, memory=600)
    pages = Stream(partial(rival_outlines, reader, library), (seed, "global pages"), uses=6, memory=60)
    figures = Stream(partial(_crop, library, True), (seed, "global figures"), uses=2, memory=6000)
    lines = Stream(partial(_crop, library, False), (seed, "global lines"), uses=2, memory=2000)
    transcribed = Stream(partial(text_line, library), (seed, "global text"), uses=2, memory=2000)

    def losses(readings: list[CheckReading], labels: list[Mapping[str, str]], rng: Rng) -> list[Tensor]:
        calls = RecognizerCalls(
            sweep_sparingly, score_windows_sparingly, lambda line: varied_line(line, rng, _BOLDNESS)
        )
        return [each.loss(all_written=not each.reading.crop_of) for each in graded(model, readings, labels, calls)]

    def of_checks(step: int, rng: Rng) -> Tensor:
        read, ((outlines, on_page),) = checks.batch(step, _CHECKS), pages.batch(step, 1)
        zones = [varied_zones(each, rng) if rng.chance(0.3) else each.zones for each in read]
        readings = [segment_zones(model, each.page, own) for each, own in zip(read, zones, strict=True)]
        readings += [segment_zones(model, each.page, each.zones) for each in outlines]
        amounts = {name: on_page[name] for name in _AMOUNTS if on_page.get(name)}
        own = losses(readings, [*(_labels(each, rng) for each in read), *[amounts] * len(outlines)], rng)
        by_boxes = boxes_loss(model.roles, [in_any_view(taught_page(each, rng, False), rng) for each in read])
        by_values = sum(own[:_CHECKS], page_loss(model.slips, outlines, own[_CHECKS:]))
        return by_values / _CHECKS + _WEIGHT_OF_BOXES * by_boxes

    def of_crops(step: int, rng: Rng) -> Tensor:
        crops = [*figures.batch(step, _CROPS_OF_FIGURES), *lines.batch(step, _CROPS_OF_LINES)]
        readings = [segment_crop(model, each.image, each.kind) for each in crops]
        return torch.stack(losses(readings, [{each.kind.name: each.value} for each in crops], rng)).sum() / _TRANSCRIBED

    def loss(step: int) -> Tensor:
        rng = Rng(seed, "global step", step)
        by_text = lines_loss(model.text, transcribed.batch(step, _TRANSCRIBED), rng, _BOLDNESS)
        return of_checks(step, rng) + of_crops(step, rng) + _WEIGHT_OF_TRANSCRIPTIONS * by_text

    model.requires_grad_(False)
    learners = learners_in(model).requires_grad_(True)
    for network in (model.sweep, model.text, model.recurrent):  # its gradient is a sixth of the work
        network.features[0].requires_grad_(False)
    return Task(learners, loss, frozen_statistics=True)


def _labels(page: ReadPage, rng: Rng) -> dict[str, str]:
    """A check teaches its amount, its date and one other field. Its number may stand in its MICR line alone."""
    names = (*_AMOUNTS, "date", rng.choice(["check_number", "micr"]))
    return {name: page.labels[name] if name in page.rows else EMPTY for name in names}


def _crop(library: Library, of_figures: bool, rng: Rng) -> Crop:
    """Returns generated or scanned ink. A part of the words or of a date has no value but its text."""
    while True:
        is_plain = of_figures and rng.chance(0.15)
        sample, is_figures = (training_field(library, rng), True) if is_plain else hard_field(library, rng, of_figures)
        if not sample.value:
            continue
        if not is_figures:
            return Crop(sample.image, MICR if sample.kind == "micr" else TEXT, sample.text)
        if sample.kind == "text":
            return Crop(sample.image, COURTESY_AMOUNT, SOMETHING_ELSE)
        return Crop(sample.image, DIGITS if sample.kind == DIGITS.name else COURTESY_AMOUNT, sample.value)
