"""The replicated network: one convolutional recognizer swept along a line, with no cuts."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from checkreader.recognizer.alphabet import ALPHABET

FRAME_WIDTH = 4
_LINE_ROWS_AFTER_POOLING = 5
_FRAMES_IN_SIGHT = 4  # of the first layers, to each side


def _layer(inputs: int, outputs: int, kernel: tuple[int, int], **shape: tuple[int, int]) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, bias=False, **shape)  # type: ignore[arg-type]
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Sweep(nn.Module):
    """Scores every class at every fourth column, seeing about three characters to each side."""

    reaches: tuple[int, ...] = (1, 2, 4, 8, 1)  # of the layers that look along the line, in frames
    frames_per_step = 32  # few distinct widths keep torch's cache of convolution kernels warm

    def __init__(self, channels: Sequence[int] = (32, 64, 96), width: int = 192) -> None:
        super().__init__()
        self.shape = {"channels": list(channels), "width": width}
        fine, middle, coarse = channels
        self.features = nn.Sequential(
            _layer(1, fine, (5, 5), stride=(2, 2), padding=(2, 2)),
            _layer(fine, middle, (3, 3), stride=(2, 2), padding=(1, 1)),
            _layer(middle, middle, (3, 3), padding=(1, 1)),
            _layer(middle, coarse, (3, 3), stride=(2, 1), padding=(1, 1)),
            _layer(coarse, coarse, (3, 3), padding=(1, 1)),
            _layer(coarse, width, (_LINE_ROWS_AFTER_POOLING, 1)),
        )
        self.context = nn.ModuleList(
            _layer(width, width, (1, 3), padding=(0, reach), dilation=(1, reach)) for reach in self.reaches
        )
        self.classes = nn.Conv2d(width, len(ALPHABET), 1)

    def forward(self, lines: Tensor, inside: Tensor) -> Tensor:
        return self.classes(self.swept(lines, inside)).float()

    def swept(self, lines: Tensor, inside: Tensor) -> Tensor:
        """Returns the last hidden layer. `inside` marks the frames of the lines."""
        hidden = self.features(lines)
        # Frames past a line's ends are zeroed, so that its scores do not depend on the rest of its batch.
        for layer in self.context:
            hidden = hidden + layer(hidden * inside)
        return hidden

    def score(self, lines: Sequence[np.ndarray]) -> list[Tensor]:
        """Returns each line's unnormalized scores as (frame, class), on the CPU.

        The lines are laid end to end, so unlike widths waste no padding.
        """
        starts = np.cumsum([_FRAMES_IN_SIGHT, *(_frames_of(line) + max(self.reaches) for line in lines)])
        frames = starts[-1] - max(self.reaches) + _FRAMES_IN_SIGHT
        inside = np.zeros(frames + -frames % self.frames_per_step, np.float32)
        row = np.zeros((lines[0].shape[0], inside.size * FRAME_WIDTH), np.float32)
        places = [slice(start, start + _frames_of(line)) for start, line in zip(starts, lines, strict=False)]
        for place, line in zip(places, lines, strict=True):
            inside[place] = 1
            row[:, (place.start + 1) * FRAME_WIDTH :][:, : line.shape[1]] = line
        inputs = (torch.from_numpy(part)[None, None].to(self.classes.weight.device) for part in (row, inside[None]))
        scores = self(*inputs)[0, :, 0].T.contiguous().cpu()
        return [scores[place] for place in places]


def _frames_of(line: np.ndarray) -> int:
    return line.shape[1] // FRAME_WIDTH + 3
