"""Keeps the date of an office's stamp, such as RECEIVED DEC 18 2026, from being taken for the date of the check."""

import re
from collections.abc import Sequence
from dataclasses import replace

from checkreader.app.reading.picture_lines import PlacedLine
from checkreader.app.reading.readings import FieldReading
from checkreader.segmentation.box import Box
from checkreader.segmentation.framing import Row

# Alone, or with its date. DATE PAID, PAID TO and RECEIVED FROM are a form's captions.
_HEADING = re.compile(
    r"\W*(?:rece[il1]ved|rec'?v?d|paid|posted|entered|deposited|scanned|approved|processed|re[cg]u)"
    r"(?:\W*(?:on|by|date))?(?:\W*$|\W*(?:[a-z]{3,9}\W*)?\d)",
    re.IGNORECASE,
)
_REACH = (1.0, 1.5)  # across and down, in heights of the heading


def without_stamps(date: FieldReading, lines: Sequence[PlacedLine]) -> FieldReading:
    """Returns the field without the arcs at a stamp's heading. No other arc gains, as a stamp may hide the date."""
    headings = [line for line in lines if _HEADING.match(line.text)]
    kept = [arc for arc in date.candidates if not any(_is_at(arc.candidate.rows[0], line) for line in headings)]
    return replace(date, candidates=kept) if headings else date


def _is_at(row: Row, line: PlacedLine) -> bool:
    heading = Box.around(row.page.in_view(line.corners))
    return heading.grown(*(reach * heading.height for reach in _REACH)).overlap(row.box) > 0
