"""The learned votes with which readings are pooled: the recognizers' of one arc, and the figures' with the words'."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from checkreader.app.grammars.field_kinds import BY_PLUGGED, POOLS
from checkreader.app.grammars.interpretation import Recognizer, Vote

_ROWS = [(pool, recognizer) for pool, own in POOLS.items() for recognizer in (*own, BY_PLUGGED)]
_ROW_OF = {row: number for number, row in enumerate(_ROWS)}
_UNTRAINED_VOTES = torch.tensor([list(map(math.log, recognizer.untrained)) for _, recognizer in _ROWS])
# The weights of figures and words, their floors, and what words that are absent or unread add to their floor.
UNTRAINED_JOIN = torch.tensor([1, 1, 3e-4, 1e-4, 3e-3])
_WEIGHT, _FLOOR = 0, 1
_OF_A_VOTE, _OF_THE_JOIN = [_WEIGHT, _FLOOR], [_WEIGHT, _WEIGHT, _FLOOR, _FLOOR, _FLOOR]
# A logarithm has to move by whole units at a learning rate that suits the networks' small weights.
_GAINS = torch.tensor([40.0, 200.0])
# On checks that are all read right, the loss would raise weights and lower floors without end.
_FURTHEST = torch.tensor([5.0, 300.0]).log()


def _moves(parameters: Tensor, sorts: list[int]) -> Tensor:
    return _FURTHEST[sorts] * (parameters.cpu() * (_GAINS / _FURTHEST)[sorts]).tanh()


class Pooling(nn.Module):
    """Its parameters say how far each logarithm has moved from its untrained value."""

    class_names = tuple(f"{pool}: {recognizer.name}" for pool, recognizer in _ROWS)

    def __init__(self) -> None:
        super().__init__()
        self.votes = nn.Parameter(torch.zeros_like(_UNTRAINED_VOTES))
        self.amount = nn.Parameter(torch.zeros_like(UNTRAINED_JOIN))

    def log_votes(self, pool: str, recognizers: Sequence[Recognizer]) -> Tensor:
        """Returns the logarithms of each recognizer's weight and floor."""
        return self._log_votes()[[_ROW_OF[pool, recognizer] for recognizer in recognizers]]

    def table(self) -> dict[tuple[str, Recognizer], Vote]:
        """Returns every vote, by pool and recognizer."""
        return dict(zip(_ROWS, map(Vote._make, self._log_votes().double().exp().tolist()), strict=True))

    def join(self) -> Tensor:
        """Returns the numbers of UNTRAINED_JOIN as they were learned."""
        return UNTRAINED_JOIN * _moves(self.amount, _OF_THE_JOIN).exp()

    def _log_votes(self) -> Tensor:
        return _UNTRAINED_VOTES + _moves(self.votes, _OF_A_VOTE)
