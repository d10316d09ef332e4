import cv2
import numpy as np
import pytest

from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.line import quantiles, resize


@pytest.mark.parametrize("seed", range(12))
def test_shrinking_averages_as_opencv_does(seed):
    rng = np.random.default_rng(seed)
    grey = rng.integers(0, 256, rng.integers(2, 120, 2), np.uint8)
    height, width = (int(rng.integers(1, side)) for side in grey.shape)
    differences = cv2.absdiff(
        resize(grey, width, height), cv2.resize(grey, (width, height), None, 0, 0, cv2.INTER_AREA)
    )
    assert differences.max() <= 1 and differences.mean() < 0.15  # a half may round either way


@pytest.mark.parametrize("seed", range(4))
def test_the_quantiles_of_grey_levels_are_exact(seed):
    grey, shares = np.random.default_rng(seed).integers(0, 256, (31, 57), np.uint8)[::2, 1:], (0, 0.02, 0.5, 0.999)
    assert quantiles(grey, *shares) == [np.sort(grey, None)[int(share * grey.size)] for share in shares]


@pytest.mark.parametrize(("paper", "stroke", "expected"), [(200, 50, 0.75), (16, 0, 0.5), (200, 200, 0)])
def test_darkness_is_a_share_of_the_paper_unless_that_is_nearly_black(paper, stroke, expected):
    grey = np.full((40, 40), paper, np.uint8)
    grey[:, 20:22] = stroke
    assert darkness(grey)[20, [5, 20]].tolist() == [0, expected]
