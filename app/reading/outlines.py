"""Where a picture's slips may be: by the finder, by anchors among its lines, by paper edges, or all of the picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from checkreader.app.reading.anchors import anchors_in, micr_anchors
from checkreader.app.reading.edges import Surroundings
from checkreader.app.reading.locating import has_shape_of_check
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.picture_lines import LinesInView, PlacedLine, lines_along
from checkreader.segmentation.page import Page, straighten
from checkreader.segmentation.paper_edges import around_ink, paper_in, writing_on
from checkreader.segmentation.slips import Finding, Slip

SOURCES = ("whole", "finder", "paper", "ink", "micr", "words")
_TELLING_CHARACTERS = 15  # so many more that are legible one way up than the other settle it
_BESIDE_A_SLIP, _MOST_INK_OUTSIDE = 0.02, 0.01  # shares of its width, and of all ink
_LINES_OF_A_PAGE, _MOST_ANCHORS = 20, 24


@dataclass(frozen=True, eq=False)
class Outline:
    slip: Slip
    source: str
    certainty: float = 1  # of an anchor's top edge
    is_upright: bool = False  # its lines have settled that

    @property
    def corners(self) -> np.ndarray:
        return self.slip.page.outline

    def by_lines(self, lines: Sequence[PlacedLine]) -> "Outline":
        """Returns it turned so that its lines are upright. Only a whole page may stand on end."""
        is_page = self.source == "whole" and not has_shape_of_check(self.slip.page)
        views = (self.slip.page.turned(quarters) for quarters in range(0, 4, 1 if is_page else 2))
        legible, page = max(
            ((LinesInView.of(lines, view).uprightness(view.box), view) for view in views), key=itemgetter(0)
        )
        if legible < _TELLING_CHARACTERS:
            return self
        return replace(self, slip=Slip(page, self.slip.kinds, 0), is_upright=True)


@dataclass(frozen=True)
class Picture:
    finding: Finding
    lines: Sequence[PlacedLine]
    views: Sequence[Page]  # level ones, in which lines are upright


def outlines_by_finder(finding: Finding) -> list[Outline]:
    return [Outline(finding.whole, "whole"), *(Outline(part, "finder") for part in finding.parts)]


def with_all_ink(outlines: Sequence[Outline]) -> Outline | None:
    """Returns one of the finder's outlines that has a check's shape and all of the picture's writing."""
    whole, *parts = outlines
    if len(parts) == 1:
        picture, part = whole.slip.page, parts[0].slip.page
        box = part.box.grown(*2 * [_BESIDE_A_SLIP * part.box.width])
        points = part.in_view(picture.in_image(np.vstack([writing_on(picture), (0, 0)])))[:-1]
        if ((points < box[:2]) | (points > box[2:])).any(1).sum() <= _MOST_INK_OUTSIDE * len(points):
            return parts[0]
    return whole if has_shape_of_check(whole.slip.page) else None


def read_picture(networks: Networks, finding: Finding) -> Picture:
    """Finds and reads the lines across the picture, and those down it unless the first are many or hold a MICR line."""
    lines, views = list[PlacedLine](), list[Page]()
    for quarters in (0, 1):
        view = straighten(Page.whole(finding.whole.page.image).turned(quarters))
        lines += lines_along(networks.detector, networks.text, view, is_sideways=bool(quarters))
        views += view, view.turned(2)
        is_full = sum(line.has("legible") for line in lines) >= _LINES_OF_A_PAGE
        if is_full or any(micr_anchors(LinesInView.of(lines, each)) for each in views):
            break
    return Picture(finding, lines, views)


def anchors_on(picture: Picture) -> list[Surroundings]:
    found = [(anchor, view) for view in picture.views for anchor in anchors_in(picture.lines, view)]
    return [Surroundings.of(anchor, view, picture.lines) for anchor, view in found[:_MOST_ANCHORS]]


def further_outlines(networks: Networks, picture: Picture) -> Iterator[Outline]:
    """Yields those that the finder has no part in."""
    for around in anchors_on(picture):
        for page, certainty in around.outlines(networks.edges):
            yield Outline(Slip(page, {}, 0), "micr" if around.anchor.is_micr else "words", certainty, is_upright=True)
    whole = Page.whole(picture.finding.whole.page.image)
    if paper := paper_in(whole):
        yield Outline(Slip(paper, {}), "paper").by_lines(picture.lines)
    if not has_shape_of_check(picture.finding.whole.page) and (ink := around_ink(whole)):
        yield Outline(Slip(ink, {}), "ink").by_lines(picture.lines)
