"""LeNet-5, wider than the original, which scores one character candidate at a time."""

import numpy as np
import torch
from torch import Tensor, nn

from checkreader.recognizer.alphabet import ALPHABET

_BATCH_STEP = 16


class LeNet5(nn.Module):
    """A score is the log-odds of a class against "no character at all", so all classes can score low at once."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(3, 32, 5, bias=False),  # C1
            nn.MaxPool2d(2),  # S2
            nn.BatchNorm2d(32),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 64, 5, bias=False),  # C3
            nn.MaxPool2d(2),  # S4
            nn.BatchNorm2d(64),
            nn.ReLU(inplace=True),
            nn.Conv2d(64, 256, 5, bias=False),  # C5
            nn.Flatten(),
            nn.BatchNorm1d(256),
            nn.ReLU(inplace=True),
            nn.Linear(256, 160),  # F6
            nn.ReLU(inplace=True),
        )
        self.classes = nn.Linear(160, len(ALPHABET))

    def forward(self, windows: Tensor) -> Tensor:
        return self.classes(self.features(windows)).float()

    def score(self, windows: np.ndarray) -> Tensor:
        """Scores as (window, class), on the CPU, for windows as (window, row, column, channel)."""
        # Few distinct batch sizes keep the convolution library's kernel cache warm.
        padded = np.resize(windows, (max(-(-len(windows) // _BATCH_STEP), 1) * _BATCH_STEP, *windows.shape[1:]))
        batch = torch.from_numpy(padded).to(self.classes.weight.device).permute(0, 3, 1, 2)
        return self(batch)[: len(windows)].cpu()
