import cv2
import numpy as np
import pytest

from checkreader.segmentation.box import Box
from checkreader.segmentation.page import Page
from checkreader.segmentation.paper_edges import around_ink, paper_in
from checkreader.segmentation.rules import bare_before_rule
from checkreader.segmentation.slips import overlap


def written(paper, text, x, y):
    return cv2.putText(paper, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 2)


def test_paper_is_found_in_strong_perspective():
    corners = np.array([(350, 250), (1050, 300), (1300, 700), (100, 620)])
    table = written(cv2.fillConvexPoly(np.full((900, 1400), 70, np.uint8), corners, 220), "Pay to", 400, 450)
    assert overlap(paper_in(Page.whole(table)).outline, corners) > 0.93
    assert paper_in(Page.whole(np.full((900, 1400), 220, np.uint8))) is None


def test_ink_on_white_glass_gets_an_outline_in_the_size_of_a_check():
    page = written(np.full((1100, 850), 255, np.uint8), "Deposit", 700, 300)
    page[900:902, 100:102] = 0  # a speck
    found = Box.around(around_ink(Page.whole(page)).outline)
    assert (found.width, found.height) == pytest.approx((600, 275), abs=1)
    assert found.joined(Box(700, 278, 810, 305)) == found
    assert around_ink(Page.whole(written(page, "Sincerely", 50, 1000))) is None


@pytest.mark.parametrize(("rule_begins", "bare"), [(150, 0), (395, 9), (900, 0)])
def test_tape_shows_as_bare_paper_before_a_rule(rule_begins, bare):
    paper = written(written(np.full((300, 900), 255, np.uint8), "PAY", 80, 150), "twenty and 50/100", 400, 150)
    paper[156:158, rule_begins:850] = 0
    assert bare_before_rule(Page.whole(paper), Box(400, 126, 700, 154), 40) == pytest.approx(bare, abs=0.5)
