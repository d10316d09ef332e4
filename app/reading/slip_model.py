"""The slip model: what an outline holds, how well it fits that, and whether a second slip lies under it."""

from torch import nn

from checkreader.recognizer.scorer import Scorer

SLIP_KINDS = ("check", "back", "deposit_ticket", "coupon", "other")
FIT = len(SLIP_KINDS)  # the output after theirs
# How many numbers each part of the evidence has. The last three need the outline to be read.
EVIDENCE = {"shape": 14, "finder": 7, "lines": 35, "micr": 9, "closer_lines": 19, "maps": 11, "fields": 16}
OVERLAP_FEATURES = 43


class SlipModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.kinds = Scorer(sum(EVIDENCE.values()), FIT + 1, width=64)
        self.overlaps = Scorer(OVERLAP_FEATURES, 1, width=16)
