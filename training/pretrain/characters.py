"""LeNet-5 learns isolated characters, and then the segmenter's own candidates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, pad

from checkreader.recognizer.alphabet import (
    ALPHABET,
    CENT_DIGITS,
    DIGITS,
    FILLER,
    MICR_SYMBOLS,
    NOTHING,
    PRINTABLE,
    RUPEE,
    encode,
)
from checkreader.recognizer.lenet import LeNet5
from checkreader.segmentation.cuts import Segmentation, TooComplexError, segment
from checkreader.segmentation.line import LINE_HEIGHT, normalize_line
from checkreader.segmentation.windows import windows
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.stream import Stream
from checkreader.training.synth.crops import FieldSample
from checkreader.training.synth.figure_crops import training_field
from checkreader.training.synth.hands import Printer, any_writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.rng import Rng

_ROWS_PER_STEP, _ROW = 16, 16
_FIELDS_PER_STEP = 16
_WRONG_CANDIDATES_PER_FIELD = 12
_SLOT = 56
_CLASSES = PRINTABLE[1:] + 5 * DIGITS + CENT_DIGITS + FILLER + RUPEE + "$,./-"
# The extra class, with its score fixed at 0: part of a character, or parts of two.
NO_CHARACTER = len(ALPHABET)
_IN_DOUBT = -1


class _Examples(NamedTuple):
    windows: np.ndarray
    classes: np.ndarray
    weights: np.ndarray


def characters_task(lenet: LeNet5, library: Library, seed: int) -> Task:
    stream = Stream(lambda rng: _isolated(library, rng), (seed, "characters"))
    return Task(lenet, _loss(lenet, lambda step: stream.batch(step, _ROWS_PER_STEP)))


def candidates_task(lenet: LeNet5, library: Library, seed: int) -> Task:
    def draw(rng: Rng) -> tuple[np.ndarray, Segmentation, np.ndarray]:
        while True:
            sample = training_field(library, rng)
            line = normalize_line(sample.image)
            try:
                segmentation = segment(line)
            except TooComplexError:
                continue
            return line, segmentation, candidate_classes(sample, line, segmentation)

    stream = Stream(draw, (seed, "candidates"), uses=2, memory=3000)

    def batch(step: int) -> list[_Examples]:
        rng = Rng(seed, "candidates step", step)
        return [_some_candidates(*field, rng) for field in stream.batch(step, _FIELDS_PER_STEP)]

    return Task(lenet, _loss(lenet, batch))


def _loss(lenet: LeNet5, batch: Callable[[int], list[_Examples]]) -> Callable[[int], Tensor]:
    def loss(step: int) -> Tensor:
        images, classes, weights = (np.concatenate(part) for part in zip(*batch(step), strict=True))
        losses = cross_entropy(pad(lenet.score(images), (0, 1)), torch.from_numpy(classes), reduction="none")
        return (losses * torch.from_numpy(weights)).mean()

    return loss


def _isolated(library: Library, rng: Rng) -> _Examples:
    """A row of characters far apart, each under an affine and an elastic distortion of its own."""
    writer, classes = any_writer(library, rng, printed=0.25), _CLASSES
    if rng.chance(0.03):
        writer, classes = Printer(library.micr_fonts[0], {}, rng, plain=True), DIGITS + MICR_SYMBOLS
    texts = rng.choices(classes, k=_ROW)
    size = rng.uniform(16, 30)
    row = []
    for place, text in enumerate(texts):
        ink = writer.write(DIGITS[CENT_DIGITS.index(text)] if text in CENT_DIGITS else text)
        ink = ink.moved(0, -0.5, 0.55) if text in CENT_DIGITS else ink
        mark, waves = ink.marks[0], rng.noise(5, 2)
        points = mark.points @ (np.eye(2) + 0.06 * waves[3:]) + 0.025 * np.sin(mark.points @ (3 * waves[:2]) + waves[2])
        ink = Ink((mark._replace(points=points),))
        middle = (ink.bounds.left + ink.bounds.right) / 2
        row.append(ink.moved((place + 0.5) * _SLOT - size * middle, (LINE_HEIGHT + size) / 2 + rng.gauss(0, 2), size))
    line = Ink.together(row).render(_ROW * _SLOT, LINE_HEIGHT)
    pieces = ((line > 0) * (np.arange(line.shape[1]) // _SLOT + 1)).astype(np.int16)
    candidates = np.array([(0, piece, piece) for piece in range(1, _ROW + 1)], np.int32)
    images = windows(line * rng.uniform(0.7, 1.2), pieces[None], candidates)
    return _Examples(images, np.array(encode("".join(texts))), np.ones(_ROW, np.float32))


def candidate_classes(sample: FieldSample, line: np.ndarray, segmentation: Segmentation) -> np.ndarray:
    """Each candidate's class, from how well its ink matches one of the characters that were drawn."""
    width = line.shape[1]
    across = width * sample.image.shape[0] / sample.image.shape[1]
    owners = sample.ink.transformed(np.diag([across, LINE_HEIGHT, 0])[:2], LINE_HEIGHT).owners(width, LINE_HEIGHT)
    labels = np.array([NOTHING, *encode(sample.text)])
    mass = np.zeros((2, segmentation.pieces.max() + 1, len(labels)))
    for layer, pieces in enumerate(segmentation.pieces):
        inked = pieces > 0
        np.add.at(mass[layer], (pieces[inked], owners[inked]), line[inked])
    running = mass.cumsum(1)
    layer, first, last = segmentation.candidates.T
    held = running[layer, last] - running[layer, first - 1]
    stray, written = held[:, :1], held[:, 1:]
    overlap = written / (running[0, -1, 1:] + written.sum(1, keepdims=True) - written + 0.3 * stray + 1e-6)

    classes = np.full(len(held), NO_CHARACTER)
    if overlap.size:
        best, character = overlap.max(1), overlap.argmax(1)
        right = best >= np.clip(overlap.max(0)[character] - 0.04, 0.55, 0.9)
        classes[best > 0.75] = _IN_DOUBT
        classes[right] = labels[1 + character[right]]
    classes[(first == last) & (stray[:, 0] > 0.75 * held.sum(1)) & (classes == NO_CHARACTER)] = NOTHING
    return classes


def _some_candidates(line: np.ndarray, segmentation: Segmentation, classes: np.ndarray, rng: Rng) -> _Examples:
    """All the characters, and a sample of the rest, which counts for more the more it stands for."""
    is_rest = np.isin(classes, (NO_CHARACTER, NOTHING))
    rest = np.flatnonzero(is_rest).tolist()
    sampled = rng.sample(rest, min(len(rest), _WRONG_CANDIDATES_PER_FIELD))
    chosen = np.array(np.flatnonzero(~is_rest & (classes != _IN_DOUBT)).tolist() + sampled, np.int64)
    weights = np.where(is_rest[chosen], (len(rest) / max(len(sampled), 1)) ** 0.5, 1).astype(np.float32)
    return _Examples(windows(line, segmentation.pieces, segmentation.candidates[chosen]), classes[chosen], weights)
