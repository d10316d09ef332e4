"""The replicated networks learn from lines and their transcriptions."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import ctc_loss
from torch.nn.utils.rnn import pad_sequence

from checkreader.recognizer.alphabet import encode
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.line import MICR_STRETCH, normalize_line
from checkreader.training.augment import varied_line
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.stream import Stream
from checkreader.training.synth.figure_crops import training_field
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.text_crops import training_line

_PARTS_PER_STEP = 2

Transcribed = tuple[np.ndarray, str]


def sweep_task(sweep: Sweep, library: Library, seed: int) -> Task:
    def draw(rng: Rng) -> Transcribed:
        sample = training_field(library, rng)
        # Spaces say nothing about an amount, and the cuts cannot see them.
        return normalize_line(sample.image).astype(np.float16), sample.text.replace(" ", "")

    return _task(sweep, Stream(draw, (seed, "sweep"), uses=2, memory=4000), seed, part_size=28, boldness=0.7)


def text_line(library: Library, rng: Rng) -> Transcribed:
    sample = training_line(library, rng)
    if sample.kind == "micr":  # its gaps are measured, not read
        return normalize_line(sample.image, MICR_STRETCH).astype(np.float16), sample.text.replace(" ", "")
    return normalize_line(sample.image).astype(np.float16), " ".join(sample.text.split())


def text_task(sweep: Sweep, library: Library, seed: int) -> Task:
    # The stroke detectors taken over from `sweep` serve as they are, and their gradient is a sixth of the work.
    sweep.features[0].requires_grad_(False)
    stream = Stream(partial(text_line, library), (seed, "text"), uses=3, memory=4000)
    return _task(sweep, stream, seed, part_size=16, boldness=0.5)


def _task(sweep: Sweep, stream: Stream[Transcribed], seed: int, part_size: int, boldness: float) -> Task:
    def loss(step: int) -> Tensor:
        parts = range(step * _PARTS_PER_STEP, (step + 1) * _PARTS_PER_STEP)
        own = [lines_loss(sweep, stream.batch(part, part_size), Rng(seed, "varied", part), boldness) for part in parts]
        return torch.stack(own).mean()

    return Task(sweep, loss)


def lines_loss(sweep: Sweep, transcribed: Sequence[Transcribed], rng: Rng, boldness: float) -> Tensor:
    lines, texts = zip(*transcribed, strict=True)
    return transcription_losses(sweep.score([varied_line(line, rng, boldness) for line in lines]), texts).mean()


def transcription_losses(scores: list[Tensor], texts: Sequence[str]) -> Tensor:
    """Returns each line's CTC loss."""
    targets = list(map(encode, texts))
    labels = torch.tensor([label for target in targets for label in target], dtype=torch.long)
    lengths = list(map(len, scores)), list(map(len, targets))
    return ctc_loss(pad_sequence(scores).log_softmax(2), labels, *lengths, reduction="none", zero_infinity=True)  # type: ignore[arg-type]
