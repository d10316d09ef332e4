"""The second recognizer, which is asked only about doubtful handwriting."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from checkreader.recognizer.sweep import Sweep


class Recurrent(Sweep):
    """A replicated network under two LSTMs, so that each character is judged beside the rest of its line.

    It reads lines that are normalized by their writing, and is told which of them are figures.
    """

    reaches = (1, 2, 4)

    def __init__(self, channels: Sequence[int] = (32, 64, 96), width: int = 192, memory: int = 96) -> None:
        super().__init__(channels, width)
        self.shape["memory"] = memory
        self.of_figures = nn.Parameter(torch.zeros(width))
        self.onwards, self.backwards = nn.LSTM(width, memory), nn.LSTM(width, memory)
        self.merge = nn.Linear(width + 2 * memory, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, lines: Tensor, inside: Tensor) -> Tensor:
        return self.swept(lines, inside).float()

    def read(self, lines: Sequence[np.ndarray], are_figures: Sequence[bool]) -> list[Tensor]:
        """Returns each line's scores as (frame, class), on the CPU."""
        device = self.of_figures.device
        swept = [
            self.norm(frames.to(device)) + is_figures * self.of_figures
            for frames, is_figures in zip(self.score(lines), are_figures, strict=True)
        ]
        with torch.autocast(device.type, enabled=False):  # it asks oneDNN for a bfloat16 LSTM, which AVX2 lacks
            # Padding comes last in both directions, so a line's scores do not depend on the rest of its batch.
            onwards = self.onwards(pad_sequence(swept))[0].unbind(1)
            backwards = self.backwards(pad_sequence([frames.flip(0) for frames in swept]))[0].unbind(1)
        heard = [
            torch.cat([frames, before[: len(frames)], after[: len(frames)].flip(0)], 1)
            for frames, before, after in zip(swept, onwards, backwards, strict=True)
        ]
        hidden = torch.cat(swept) + self.merge(torch.cat(heard)).relu()
        scores = self.classes(hidden.T[None, :, None])[0, :, 0].T
        return list(scores.float().cpu().split(list(map(len, swept))))
