"""Print of a fixed pitch, as a MICR line has, shows that a scan lacks rows, as a fax does."""

import numpy as np

from checkreader.segmentation.line import LINE_HEIGHT, normalize_line, resize

_WIDEST_LINE = 4000
_TOLERATED, _MOST = 1.4, 3  # times the usual pitch. A narrower one cannot be told from wide margins
_FEWEST_STEPS, _EVEN_STEPS = 4, 0.15


def at_pitch(crop: np.ndarray, usual: float) -> np.ndarray:
    """Returns a grey crop with `usual` columns of a line from glyph to glyph, if it has clearly more."""
    line = normalize_line(crop, widest=_WIDEST_LINE)
    pitch = _pitch_of(line) * crop.shape[1] * LINE_HEIGHT / len(crop) / line.shape[1]
    return resize(crop, crop.shape[1], round(len(crop) * pitch / usual)) if _TOLERATED < pitch / usual < _MOST else crop


def _pitch_of(line: np.ndarray) -> float:
    """Returns the usual step between right edges, by which E-13B is set, or 0 if there is none."""
    ink = (line > 0.5).sum(0)
    inked = ink > np.quantile(ink, 0.1) + 1  # a rule or a streak may run through all of it
    steps = np.diff(np.flatnonzero(inked[:-1] & ~inked[1:]))
    even = (np.abs(steps[:, None] - steps) <= _EVEN_STEPS * steps[:, None]).sum(1)
    return float(np.median(steps[even == even.max()])) if even.max(initial=0) >= _FEWEST_STEPS else 0
