"""The small network that weighs a few dozen pieces of evidence."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout


class Scorer(nn.Module):
    """A weighted sum of the evidence, and one hidden layer for what counts only in combination."""

    def __init__(self, features: int, outputs: int, width: int = 48) -> None:
        super().__init__()
        self.shape = {"features": features, "outputs": outputs, "width": width}
        self.direct = nn.Linear(features, outputs)
        self.hidden = nn.Linear(features, width)
        self.combined = nn.Linear(width, outputs, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        """Returns the logits for each row of features, on the CPU."""
        features = features.to(self.direct.weight.device)
        hidden = dropout(self.hidden(features).relu(), 0.2, self.training)
        return (self.direct(features) + self.combined(hidden)).float().cpu()

    @torch.no_grad()
    def score(self, features: np.ndarray) -> Tensor:
        return self(torch.from_numpy(features.astype(np.float32)))
