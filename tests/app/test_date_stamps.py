from dataclasses import replace

import numpy as np
import pytest
from made_readings import made_check, record_of

from checkreader.app.reading.picture_lines import PlacedLine
from checkreader.segmentation.box import Box

ABOVE, FAR = Box(0, -50, 80, -15), Box(0, -300, 80, -265)


@pytest.mark.parametrize(
    ("text", "box", "date"),
    [
        *((text, ABOVE, None) for text in ("RECEIVED", "REC'D", "*PAID*", "Posted on", "RECEIVED DEC 18 2026")),
        *(
            (text, ABOVE, "2026-03-04")
            for text in ("DATE", "DATE PAID", "PAID TO", "RECEIVED FROM", "Entered Arms Ltd")
        ),
        ("RECEIVED", FAR, "2026-03-04"),
    ],
)
def test_a_date_at_a_stamps_heading_is_not_the_checks(text, box, date):
    line = PlacedLine(box.corners, text, 0, np.zeros(0), None, None)
    assert record_of(replace(made_check(), lines=(line,))).fields.date.value == date
