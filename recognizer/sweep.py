"""The replicated network: one convolutional recognizer swept along a line, with no cuts."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from checkreader.recognizer.alphabet import ALPHABET

FRAME_WIDTH = 4
_LINE_ROWS_AFTER_POOLING = 5
_WIDTH = 192


def _layer(inputs: int, outputs: int, kernel: tuple[int, int], **shape: tuple[int, int]) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, bias=False, **shape)  # type: ignore[arg-type]
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Sweep(nn.Module):
    """Scores every class at every fourth column, seeing about three characters to each side."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            _layer(1, 32, (5, 5), stride=(2, 2), padding=(2, 2)),
            _layer(32, 64, (3, 3), stride=(2, 2), padding=(1, 1)),
            _layer(64, 64, (3, 3), padding=(1, 1)),
            _layer(64, 96, (3, 3), stride=(2, 1), padding=(1, 1)),
            _layer(96, 96, (3, 3), padding=(1, 1)),
            _layer(96, _WIDTH, (_LINE_ROWS_AFTER_POOLING, 1)),
        )
        self.context = nn.ModuleList(
            _layer(_WIDTH, _WIDTH, (1, 3), padding=(0, reach), dilation=(1, reach)) for reach in (1, 2, 4, 8, 1)
        )
        self.classes = nn.Conv2d(_WIDTH, len(ALPHABET), 1)

    def forward(self, lines: Tensor, frames: Tensor) -> Tensor:
        hidden = self.features(lines)
        # Frames past a line's end are zeroed, so that its scores do not depend on the rest of its batch.
        inside = (torch.arange(hidden.shape[3], device=lines.device) < frames[:, None])[:, None, None]
        for layer in self.context:
            hidden = hidden + layer(hidden * inside)
        return self.classes(hidden)[:, :, 0].transpose(1, 2).float()

    def score(self, lines: Sequence[np.ndarray]) -> tuple[Tensor, list[int]]:
        """Unnormalized scores as (line, frame, class), on the CPU, and how many frames each line has."""
        frames = [line.shape[1] // FRAME_WIDTH + 3 for line in lines]
        # Few distinct widths keep the convolution library's kernel cache warm.
        width = -(-(max(frames) + 4) * FRAME_WIDTH // 16) * 16
        batch = np.zeros((len(lines), lines[0].shape[0], width, 1), np.float32)
        for row, line in zip(batch, lines, strict=True):
            row[:, FRAME_WIDTH : FRAME_WIDTH + line.shape[1], 0] = line
        device = self.classes.weight.device
        images = torch.from_numpy(batch).to(device).permute(0, 3, 1, 2)  # channels last: the fastest layout
        return self(images, torch.tensor(frames, device=device)).cpu(), frames
