"""Reading, stage by stage. No stage commits to an answer: each hands on a graph of alternatives.

picture -> locate -> slips -> segment -> field graph -> recognize -> recognition graphs
        -> compose with the grammars -> interpretation graphs -> decode -> values -> inspect -> decide (judging.py)

Training takes the same path, with gradients on.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from checkreader.app.grammars.field_kinds import FieldKind
from checkreader.app.reading.decoding import decode
from checkreader.app.reading.early_exit import ROUNDS, Round
from checkreader.app.reading.inspecting import inspect_slips
from checkreader.app.reading.locating import likeliest_check, locate_checks
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.other_slips import MOST_SLIPS, sort_slips
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.recognizers import RecognizerCalls, compose, recognize
from checkreader.app.reading.segmenting import segment_crop, segment_slip

_AS_THEY_ARE = RecognizerCalls()


def read_images(
    networks: Networks, images: Sequence[np.ndarray], kind: FieldKind | None = None, one_each: bool = False
) -> list[list[CheckReading]]:
    """Reads each slip in grey images or, with `kind`, crops of one field. `one_each` keeps only the likeliest check."""
    if kind:
        return [[crop] for crop in read_fields(networks, [segment_crop(networks, image, kind) for image in images])]
    found = [[likeliest_check(slips)] if one_each else slips for slips in locate_checks(networks, images)]
    checks = iter(read_fields(networks, [segment_slip(networks, slip) for own in found for slip in own[:MOST_SLIPS]]))
    pictures = ((slips, list(islice(checks, min(len(slips), MOST_SLIPS)))) for slips in found)
    return [sort_slips(networks, slips, inspect_slips(networks, slips, read)) for slips, read in pictures]


def read_fields(
    networks: Networks,
    checks: list[CheckReading],
    rounds: Sequence[Round] = ROUNDS,
    calls: RecognizerCalls = _AS_THEY_ARE,
) -> list[CheckReading]:
    """Expands the arcs of the field graphs. Each round asks more recognizers where those before it leave doubt."""
    for wanted in rounds:
        scores = recognize(networks, [request for check in checks for request in wanted(check)], calls)
        answers = compose(networks, scores)
        checks = [decode(networks.roles, check, answers) for check in checks]
    return checks
