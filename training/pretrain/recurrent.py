"""The second recognizer learns from hard crops and real ink, and their transcriptions."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from checkreader.recognizer.recurrent import Recurrent
from checkreader.segmentation.writing import SIZE_OF_FIGURES, normalize_writing
from checkreader.training.augment import varied_line
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.pretrain.sweep import transcription_losses
from checkreader.training.stream import Stream
from checkreader.training.synth.hard_crops import hard_field
from checkreader.training.synth.rng import Rng

_LINES_PER_PART, _PARTS_PER_STEP = 20, 2
# Past this loss a line counts less and less: it is likely illegible, or its transcription is not what it shows.
_TOLERATED_LOSS = 12.0


class HardLine(NamedTuple):
    pixels: np.ndarray
    text: str
    is_figures: bool


def hard_line(library: Library, rng: Rng) -> HardLine:
    sample, is_figures = hard_field(library, rng)
    line = normalize_writing(sample.image, size=SIZE_OF_FIGURES if is_figures else 1).astype(np.float16)
    space = "" if is_figures or sample.kind == "micr" else " "
    return HardLine(line, space.join(sample.text.split()), is_figures)


def recurrent_task(network: Recurrent, library: Library, seed: int) -> Task:
    stream = Stream(partial(hard_line, library), (seed, "recurrent"), uses=2, memory=6000)

    def loss(step: int) -> Tensor:
        parts = range(step * _PARTS_PER_STEP, (step + 1) * _PARTS_PER_STEP)
        losses = [_losses(network, stream.batch(part, _LINES_PER_PART), Rng(seed, "varied", part)) for part in parts]
        return (_TOLERATED_LOSS * torch.log1p(torch.cat(losses) / _TOLERATED_LOSS)).mean()

    network.features[0].requires_grad_(False)  # as in the text network, from which it starts
    return Task(network, loss)


def _losses(network: Recurrent, lines: list[HardLine], rng: Rng) -> Tensor:
    varied = [varied_line(line.pixels, rng, 0.8) for line in lines]
    scores = network.read(varied, [line.is_figures for line in lines])
    return transcription_losses(scores, [line.text for line in lines])
