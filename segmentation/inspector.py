"""The learned inspector: what has happened to a check, and what should be on it and is not."""

import torch
from torch import Tensor, nn

from checkreader.segmentation.page_network import PageNetwork, block

SIZE = (512, 224)
DETECTIONS = (
    "covered",  # the check's paper is hidden, patched, torn off or outside the picture
    "second_slip",  # what shows of the lower of two
    "cancelled",
    "poor",
    "place_for_words",  # whether they are there or not
    "blank_payee",
    "printed_signature",
    "pantograph",  # the faint repeated word of security paper
    "overprint",  # any stamp or scrawl, be it a cancellation or not
)
# Telling these letters in a stamp is only an exercise, by which it learns much sooner to tell VOID from PAID.
LETTERS = "VOIDCANEL?"
SURROUNDINGS = (0.25, 0.6)  # of a slip's width and height: the margins in which a second slip is looked for
_TELLING_CELLS = 4


class Inspector(PageNetwork):
    """The locator's layers, and a coarser level that takes in letters as high as the check."""

    class_names = (*DETECTIONS, *LETTERS)

    def __init__(self, width: int = 64) -> None:
        super().__init__(SIZE, len(self.class_names), width)
        wide = 3 * width // 2
        last = block(wide, width), block(width, width)
        coarser = block(width, wide, stride=2), block(wide, wide), block(wide, wide), last[0]
        self.context.extend([nn.Sequential(*coarser, nn.Upsample(scale_factor=2)), last[1]])
        for layer in last:  # so that they do not drown what the locator has learned
            layer.state_dict()["1.weight"].fill_(0.2)
        self.classes.state_dict()["bias"][: len(DETECTIONS)] = -3


def strongest(logits: Tensor) -> Tensor:
    """Returns the logit that a detection is anywhere in its map, which is the last two dimensions."""
    return torch.topk(logits.flatten(-2), _TELLING_CELLS).values.mean(-1)
