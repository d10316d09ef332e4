"""Gradients for only those inputs that have something to teach. Most crops and candidates have not."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from checkreader.app.reading.recognition import BySweep, recognize_by_sweep, score_windows
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.sweep import Sweep

# An input whose scores' gradient is under this share of the batch's largest is passed over.
_LEAST_SHARE = 0.02

Score = Callable[[np.ndarray], Tensor]


def sweep_sparingly(sweep: Sweep, lines: Sequence[np.ndarray], of_figures: bool = False) -> list[BySweep]:
    frames: dict[int, int] = {}

    def score(numbers: np.ndarray) -> Tensor:
        swept = [each.scores for each in recognize_by_sweep(sweep, [lines[number] for number in numbers], of_figures)]
        frames.update(zip(numbers.tolist(), map(len, swept), strict=True))
        return pad_sequence(swept, batch_first=True)

    scores = _sparingly(sweep, score, len(lines)).unbind() if lines else ()
    return [BySweep(line[: frames[number]]) for number, line in enumerate(scores)]


def score_windows_sparingly(lenet: LeNet5, windows: np.ndarray) -> Tensor:
    return _sparingly(lenet, lambda numbers: score_windows(lenet, windows[numbers]), len(windows))


def _sparingly(network: nn.Module, score: Score, count: int) -> Tensor:
    return _ScoreAgain.apply(score, count, *(weight for weight in network.parameters() if weight.requires_grad))


class _ScoreAgain(torch.autograd.Function):
    """Scores all inputs without a tape, and those that matter once more on the way back."""

    @staticmethod
    def forward(context: Any, score: Score, count: int, *weights: Tensor) -> Tensor:
        device = weights[0].device.type
        precision = torch.autocast(device, torch.bfloat16, torch.is_autocast_enabled(device), cache_enabled=False)
        context.parts = score, weights, precision
        return score(np.arange(count))

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        score, weights, precision = context.parts
        sizes = outer.flatten(1).norm(dim=1)
        numbers = np.flatnonzero(sizes > _LEAST_SHARE * sizes.max())
        if not len(numbers):
            return (None,) * (2 + len(weights))
        with torch.enable_grad(), precision:
            scores = score(numbers)
        return None, None, *torch.autograd.grad(scores, weights, outer[numbers, : scores.shape[1]])
