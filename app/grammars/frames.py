"""Loops over a recognizer's frames, which reading runs without torch. Arrays are as (frame, class)."""

import numpy as np

from checkreader.gtn.kernels import kernel
from checkreader.recognizer.alphabet import NOTHING

_SURELY_NOTHING = 0.995


@kernel
def fold(odds: np.ndarray, folding: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Returns the probabilities with each class added to the one that it counts as, the frames to read, and the doubt.

    Inside a run of blank frames a floor would only make words up, so those are not read.
    """
    chances, is_read, doubt = np.zeros(odds.shape, np.float32), np.zeros(len(odds), np.bool_), 0.0
    for frame in range(len(odds)):
        own, total, best = chances[frame], np.float32(0), np.float32(0)
        for label in range(len(own)):
            own[folding[label]] += odds[frame, label]
            total += odds[frame, label]
        for label in range(len(own)):
            own[label] /= total
            best = max(best, own[label])
        doubt -= np.log(best)
        if own[NOTHING] <= _SURELY_NOTHING:
            is_read[max(frame - 1, 0) : frame + 2] = True
    is_read[:1] = is_read[-1:] = True
    return chances, np.flatnonzero(is_read), doubt


@kernel
def chance_of_spelling(chances: np.ndarray, labels: np.ndarray, space: int) -> float:
    """Composes frames with a text and sums the paths, as CTC does, with no graph in between.

    The text begins and ends with `space`. Any space may be repeated, and those at the ends left out.
    """
    at, after = np.zeros(len(labels)), np.zeros(len(labels))  # on each label, and on the blanks that follow it
    after[0] = 1
    for frame in chances:
        for place in range(len(labels) - 1, -1, -1):
            arriving = at[place] + (after[place] if labels[place] == space else 0)
            if place:
                arriving += after[place - 1] + (at[place - 1] if labels[place - 1] != labels[place] else 0)
            after[place] = (after[place] + at[place]) * frame[NOTHING]
            at[place] = arriving * frame[labels[place]] if labels[place] != NOTHING else 0
    return at[-2] + at[-1] + after[-2] + after[-1]


@kernel
def forms_along(on_path: np.ndarray, scores: np.ndarray, folding: np.ndarray) -> np.ndarray:
    """Returns a row for each character on a path of folded classes: its class as written, its first frame and its last.

    Where the path has no class, the frame may still show one that the grammar passes over.
    """
    rows, count, last = np.empty((len(scores), 3), np.int64), 0, 0
    for frame in range(len(scores)):
        form, best = 0, -np.inf
        for label in range(len(folding)):
            if folding[label] == on_path[frame] and scores[frame, label] > best:
                form, best = label, scores[frame, label]
        run = on_path[frame] if on_path[frame] != NOTHING else -form
        if run and run != last:
            rows[count, 0], rows[count, 1], count = form, frame, count + 1
        if run:
            rows[count - 1, 2] = frame
        last = run
    return rows[:count]
