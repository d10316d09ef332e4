import cv2
import numpy as np
import pytest

from checkreader.app.reading.outlines import Outline
from checkreader.segmentation.box import Box
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import Slip
from checkreader.training.pretrain.slips import truth_about
from checkreader.training.synth.pages import LAYOUTS, TrueSlip, draw_page
from checkreader.training.synth.rng import Rng


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_page_knows_where_its_slips_are(library, layout):
    page = draw_page(library, Rng("page"), layout)
    assert page.image.dtype == np.uint8 and page.image.std() > 0
    assert bool(page.slips) != (layout == "mail") or layout == "scene"
    for slip in page.slips:
        paper = slip.corners.astype(np.float32)
        assert cv2.contourArea(paper, True) > 0  # clockwise, so it is not mirrored
        assert all(cv2.pointPolygonTest(paper, point, True) > -1 for point in slip.ink.tolist())


@pytest.mark.parametrize(
    ("box", "kind", "fit"),
    [((0, 0, 600, 280), "check", 1), ((0, 0, 600, 560), "check", 0.5), ((0, 56, 600, 280), "check", 0.33),
     ((0, 200, 600, 480), "other", 0)],
)  # fmt: skip
def test_an_outline_that_cuts_ink_fits_worse_than_a_loose_one(box, kind, fit):
    check = TrueSlip("check", Box(0, 0, 600, 280).corners, Box(20, 20, 580, 260).corners, {})
    outline = Outline(Slip(Page.whole(np.zeros((800, 600), np.uint8)).within(Box(*box)), {}), "finder")
    assert truth_about(outline, [check]) == (kind, pytest.approx(fit, abs=0.01))
