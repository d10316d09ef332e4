"""Where a MICR line has lost glyphs, beside the scores of those that can be read."""

from dataclasses import dataclass

import numpy as np

from checkreader.app.reading.recognition import BySweep
from checkreader.recognizer.sweep import FRAME_WIDTH
from checkreader.segmentation.framing import Row
from checkreader.segmentation.legibility import Legibility
from checkreader.segmentation.line import columns_outside_wide_gaps

# Lost glyphs are far rarer on checks than in training. As a logit.
_RARITY = 2.5


@dataclass(frozen=True)
class MicrScores(BySweep):
    lost: np.ndarray  # the probability of a lost glyph, at even steps along the row
    places: np.ndarray  # of each frame, in those steps. The frames skip the row's wide gaps

    def placed(self, characters: list[tuple[str, float]]) -> list[tuple[str, float]]:
        """Returns characters with their places, in place of their frames."""
        frames = np.arange(len(self.places))
        return [(character, float(np.interp(frame, frames, self.places))) for character, frame in characters]


def with_damage(legibility: Legibility, row: Row, swept: BySweep) -> MicrScores:
    """`swept` is of the row's first view."""
    lost = 0.5 + 0.5 * np.tanh((legibility.score(row.crop) - _RARITY) / 2)
    line = row.line
    kept = np.flatnonzero(columns_outside_wide_gaps(line, row.framing.widest_gap or line.shape[1]))
    columns = np.interp(FRAME_WIDTH * (np.arange(len(swept.scores)) - 1), np.arange(len(kept)), kept)
    return MicrScores(swept.scores, lost, (columns + 0.5) * len(lost) / line.shape[1] - 0.5)
