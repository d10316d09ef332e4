import cv2
import numpy as np
import pytest

from checkreader.segmentation.line import LINE_HEIGHT
from checkreader.segmentation.writing import measure_writing, normalize_writing


def written(margin=20, slant=0.0, stretch=1.0, ruled=False):
    """Loops and stems as in "ollo ollo", 30 pixels high."""
    page = np.full((30 + 2 * margin, 400), 235, np.uint8)
    for x in range(60, 330, 54):
        cv2.ellipse(page, (x, margin + 15), (10, 15), 0, 0, 360, 30, 3)
        cv2.line(page, (x + 27, margin), (x + 27, margin + 30), 30, 3)
    if ruled:
        cv2.line(page, (0, margin + 42), (400, margin + 42), 30, 2)
    lean = np.array([[stretch, -slant * stretch, slant * stretch * (margin + 15)], [0, 1, 0]])
    return cv2.warpAffine(page, lean, (round(400 * stretch), len(page)), borderValue=235)


def extent(line):
    rows, columns = np.nonzero(line > 0.5)
    return np.ptp(np.quantile(rows, [0.1, 0.6])), np.ptp(columns)


@pytest.mark.parametrize("habit", [{"margin": 2}, {"margin": 35}, {"stretch": 0.7}, {"stretch": 1.4}, {"slant": 0.5}])
def test_the_box_and_the_hand_change_little(habit):
    line = normalize_writing(written(**habit))
    assert len(line) == LINE_HEIGHT
    assert extent(line) == pytest.approx(extent(normalize_writing(written())), rel=0.2)
    assert abs(measure_writing(line).slant) < 0.12


def test_a_rule_is_no_writing():
    plain, ruled = (normalize_writing(written(ruled=each)) for each in (False, True))
    assert ruled.shape[1] >= plain.shape[1] * 0.95
    assert measure_writing(ruled).middle == pytest.approx(LINE_HEIGHT / 2, abs=1)


@pytest.mark.parametrize("shape", [(1, 1), (40, 300), (2, 5000), (900, 3)])
def test_bare_paper_stays_bare(shape):
    line = normalize_writing(np.full(shape, 200, np.uint8))
    assert len(line) == LINE_HEIGHT and line.max() == 0


@pytest.mark.filterwarnings("error")
def test_a_line_of_soft_smudges_has_measures():
    smudges = np.tile(0.5 - 0.5 * np.cos(np.arange(400, dtype=np.float32) / 12), (LINE_HEIGHT, 1))
    assert np.isfinite(measure_writing(smudges).stretch)
