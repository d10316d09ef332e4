"""The legibility networks learn from lines with lost glyphs, and from where those were."""

from functools import partial
from itertools import count

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from checkreader.segmentation.legibility import COLUMNS_PER_PLACE, VIEW_HEIGHT, Legibility, view_of
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.stream import Stream
from checkreader.training.synth.lost_glyphs import SoundLine, damaged_line, sound_field, sound_line
from checkreader.training.synth.rng import Rng

_ROWS, _PLACES_PER_ROW = 4, 384  # lines are laid end to end, so unlike widths waste no padding
_LINES_PER_STEP, _FIELDS_PER_STEP, _USES = 16, 40, 8


def legibility_task(network: Legibility, library: Library, seed: int) -> Task:
    stream = Stream(partial(sound_line, library), (seed, "legibility"), uses=_USES, memory=3000)
    return _task(network, stream, _LINES_PER_STEP, seed)


def field_legibility_task(network: Legibility, library: Library, seed: int) -> Task:
    stream = Stream(partial(sound_field, library), (seed, "field legibility"), uses=_USES, memory=6000)
    return _task(network, stream, _FIELDS_PER_STEP, seed)


def _task(network: Legibility, stream: Stream[SoundLine], per_step: int, seed: int) -> Task:
    def loss(step: int) -> Tensor:
        rng, lines = Rng(seed, "damage", step), stream.batch(step, per_step)
        views, lost = _batch(lines, rng)
        is_known = ~lost.isnan()
        return 10 * binary_cross_entropy_with_logits(network(views)[is_known], lost[is_known])

    return Task(network, loss)


def _batch(lines: list[SoundLine], rng: Rng) -> tuple[Tensor, Tensor]:
    """Returns views as (row, channel, y, x) and their targets as (row, place). A line may come twice, to fill them."""
    views, targets, places = [], [], _ROWS * _PLACES_PER_ROW
    for number in count():
        image, lost = damaged_line(lines[number % len(lines)], rng)
        views.append(view_of(cv2.resize(image, None, fx=rng.log_uniform(0.85, 1.18), fy=1)))
        own = views[-1].shape[2] // COLUMNS_PER_PLACE
        targets.append(lost[((np.arange(own) + 0.5) * len(lost) / own).astype(int)])
        if sum(map(len, targets)) >= places:
            break
    rows = np.concatenate(views, 2)[..., : places * COLUMNS_PER_PLACE].reshape(2, VIEW_HEIGHT, _ROWS, -1)
    return torch.from_numpy(rows).permute(2, 0, 1, 3), torch.from_numpy(np.concatenate(targets)[:places]).view(
        _ROWS, -1
    )
