"""The network that finds where a MICR line has lost a glyph: to a smear, a blot, a hole, glare or fading.

The recognizers cannot tell. Their view of a line drops whatever is wider than a stroke or lighter than the paper.
"""

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from checkreader.segmentation.line import quantiles, resize

VIEW_HEIGHT, COLUMNS_PER_PLACE = 32, 4
RANGE_OF_VIEWS = (-1, 1.5)
_STRETCH, _WIDEST_VIEW = 0.8, 2400
_LEAST_CONTRAST = 0.15
_PAPER_SHRINKS, _PAPER_REACH = 8, 25  # the tone of the paper is the median over about twelve glyphs
_GAIN_OF_TRACES = 8


def _layer(inputs: int, outputs: int, kernel: tuple[int, int], **shape: tuple[int, int]) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, bias=False, **shape)  # type: ignore[arg-type]
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Legibility(nn.Module):
    """Scores every fourth column of a line for a lost glyph, seeing about four glyphs to each side."""

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.shape = {"width": width}
        self.features = nn.Sequential(
            _layer(2, width // 4, (4, 4), stride=(2, 2), padding=(1, 1)),
            _layer(width // 4, width // 2, (4, 4), stride=(2, 2), padding=(1, 1)),
            _layer(width // 2, width // 2, (3, 3), padding=(1, 1)),
            _layer(width // 2, 3 * width // 4, (3, 3), stride=(2, 1), padding=(1, 1)),
            _layer(3 * width // 4, width, (VIEW_HEIGHT // 8, 1)),
        )
        self.context = nn.ModuleList(
            _layer(width, width, (1, 3), padding=(0, reach), dilation=(1, reach)) for reach in (1, 4, 8)
        )
        self.lost = nn.Conv2d(width, 1, 1)

    def forward(self, views: Tensor) -> Tensor:
        """Returns the logits as (view, place), on the CPU."""
        return self.swept(views.to(self.lost.weight.device))[:, 0, 0].float().cpu()

    def swept(self, views: Tensor) -> Tensor:
        hidden = self.features(views)
        for layer in self.context:
            hidden = hidden + layer(hidden)
        return self.lost(hidden)

    @torch.no_grad()
    def score(self, crop: np.ndarray) -> np.ndarray:
        """Returns the logits of places that are spread evenly along a grey crop."""
        return self(torch.from_numpy(view_of(crop))[None])[0].numpy()


def view_of(crop: np.ndarray) -> np.ndarray:
    """Returns how much darker or lighter than the paper each pixel is: as it is, and with faint traces raised."""
    columns = min(max(_STRETCH * crop.shape[1] * VIEW_HEIGHT / len(crop), VIEW_HEIGHT), _WIDEST_VIEW)
    width = _PAPER_SHRINKS * round(columns / _PAPER_SHRINKS)
    grey = resize(crop, width, VIEW_HEIGHT)
    coarse = resize(cv2.dilate(grey, np.ones((3, 3), np.uint8)), width // _PAPER_SHRINKS, VIEW_HEIGHT // 4)
    paper = resize(cv2.medianBlur(coarse, _PAPER_REACH), width, VIEW_HEIGHT).astype(np.float32)
    darkness = 1 - grey / np.maximum(paper, 32)
    grain, stroke = quantiles(darkness, 0.4, 0.98)
    tone = ((darkness - grain) / max(stroke - grain, _LEAST_CONTRAST)).clip(*RANGE_OF_VIEWS)
    return np.stack([tone, np.tanh(_GAIN_OF_TRACES * tone)])
