"""The replicated network: one convolutional recognizer swept along a line, with no cuts."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from checkreader.recognizer.alphabet import ALPHABET

FRAME_WIDTH = 4
_LINE_ROWS_AFTER_POOLING = 5
_FRAMES_PER_STEP = 32


def _layer(inputs: int, outputs: int, kernel: tuple[int, int], **shape: tuple[int, int]) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, bias=False, **shape)  # type: ignore[arg-type]
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Sweep(nn.Module):
    """Scores every class at every fourth column, seeing about three characters to each side."""

    reaches: tuple[int, ...] = (1, 2, 4, 8, 1)  # of the layers that look along the line, in frames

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

    def forward(self, lines: Tensor, inside: Tensor, borders: Tensor | None = None) -> Tensor:
        """`inside` marks the frames of the lines. `borders` are those just before a line, where a row has several."""
        fill = Tensor.index_fill if torch.is_grad_enabled() else Tensor.index_fill_
        hidden = lines
        for layer in self.features:
            hidden = layer(hidden)
            if borders is not None:  # a line begins as if it were alone: after padding, not after blank paper
                hidden = fill(hidden, 3, (borders + 1) * (hidden.shape[3] // inside.shape[1]) - 1, 0)
        # Frames past a line's end are zeroed, so that its scores do not depend on the rest of its batch.
        for layer in self.context:
            hidden = hidden + layer(hidden * inside[:, None, None])
        return self._output(hidden)[:, :, 0].transpose(1, 2).float()

    def _output(self, hidden: Tensor) -> Tensor:
        return self.classes(hidden)

    def score(self, lines: Sequence[np.ndarray]) -> tuple[Tensor, list[int]]:
        """Unnormalized scores as (line, frame, class), on the CPU, and how many frames each line has."""
        frames = list(map(_frames_of, lines))
        # Few distinct widths keep the convolution library's kernel cache warm.
        width = -(-(max(frames) + 4) * FRAME_WIDTH // 16) * 16
        batch = np.zeros((len(lines), lines[0].shape[0], width), np.float32)
        for row, line in zip(batch, lines, strict=True):
            row[:, FRAME_WIDTH : FRAME_WIDTH + line.shape[1]] = line
        return self._run(batch, np.arange(width // FRAME_WIDTH) < np.array(frames)[:, None]), frames

    def score_end_to_end(self, lines: Sequence[np.ndarray]) -> list[Tensor]:
        """The same scores, each as (frame, class). Lines of unlike widths waste no padding in one long row."""
        starts = np.cumsum([0, *(_frames_of(line) + max(self.reaches) for line in lines)])
        inside = np.zeros((1, -(-starts[-1] // _FRAMES_PER_STEP) * _FRAMES_PER_STEP), np.bool_)
        row = np.zeros((1, lines[0].shape[0], inside.size * FRAME_WIDTH), np.float32)
        places = [slice(start, start + _frames_of(line)) for start, line in zip(starts, lines, strict=False)]
        for place, line in zip(places, lines, strict=True):
            inside[0, place] = True
            row[0, :, (place.start + 1) * FRAME_WIDTH :][:, : line.shape[1]] = line
        scores = self._run(row, inside, starts[1:-1] - 1)[0]
        return [scores[place] for place in places]

    def _run(self, rows: np.ndarray, *frames: np.ndarray) -> Tensor:
        images, *marks = (torch.from_numpy(part).to(self.classes.weight.device) for part in (rows[:, None], *frames))
        return self(images, *marks).cpu()


def _frames_of(line: np.ndarray) -> int:
    return line.shape[1] // FRAME_WIDTH + 3
