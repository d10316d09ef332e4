"""The learned part of a grammar's weights."""

import torch
from torch import nn

from checkreader.gtn import Graph
from checkreader.recognizer.alphabet import ALPHABET

# A weight has to move by whole units at a learning rate that suits the networks' small ones.
_GAIN = 20


class GrammarWeights(nn.Module):
    """What an arc gains for the class that it reads and for the one that it writes.

    They go by class and not by arc, so a stored model still fits when a grammar learns a new spelling.
    """

    def __init__(self) -> None:
        super().__init__()
        self.reads = nn.Parameter(torch.zeros(len(ALPHABET)))
        self.writes = nn.Parameter(torch.zeros(len(ALPHABET)))

    def forward(self, grammar: Graph) -> Graph:
        reads, writes = torch.from_numpy(grammar.arcs[:, 2:]).long().T
        gains = self.reads.cpu()[reads] * (reads > 0) + self.writes.cpu()[writes] * (writes > 0)
        return grammar.with_weights(grammar.weights + _GAIN * gains)
