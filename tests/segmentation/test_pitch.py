import numpy as np
import pytest

from checkreader.segmentation.pitch import at_pitch


def bars(rows):
    """Glyphs of unlike widths, set by their right edges at 25 columns, with a gap between two fields."""
    crop = np.full((rows, 520), 255, np.uint8)
    for place, width in enumerate([8, 12, 9, 11, 8, 10, 0, 0, 12, 12, 8, 9, 11, 10, 8, 12], 2):
        crop[rows // 5 : -rows // 5, 25 * place - width : 25 * place] = 0
    return crop


@pytest.mark.parametrize(("rows", "restored"), [(40, 40), (34, 34), (60, 60), (20, 40), (16, 40)])
def test_only_a_line_that_clearly_lacks_rows_gets_them_back(rows, restored):
    assert len(at_pitch(bars(rows), 25)) == pytest.approx(restored, abs=1)


def test_bare_paper_stays_as_it_is():
    paper = np.full((20, 400), 255, np.uint8)
    assert at_pitch(paper, 25) is paper
