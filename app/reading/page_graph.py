"""The page graph. Its arcs are outlines, and a path takes those that share no ink."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from checkreader.app.reading.anchors import micr_anchors
from checkreader.app.reading.locating import Located, has_shape_of_check, locate
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.outlines import (
    Outline,
    Picture,
    further_outlines,
    outlines_by_finder,
    read_picture,
    with_all_ink,
)
from checkreader.app.reading.picture_lines import LinesInView
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.segmenting import segment_slip
from checkreader.app.reading.slip_evidence import ReadOutline, evidence_of
from checkreader.app.reading.slip_model import FIT, SLIP_KINDS
from checkreader.segmentation.slips import find_slips, in_rows, shared_share

ReadFields = Callable[[list[CheckReading]], list[CheckReading]]
MOST_SLIPS = 48  # that are read on one page
_WORTH_READING, _ANOTHER_SLIP = 0.04, 0.7  # the least probabilities of an outline that is read, and of a back or such
# That of a check is low, as a lost check costs most. It is lower with figures and an order to pay or words, and
# higher on a page where nothing legible tells of a check.
_A_CHECK, _IF_WORDED, _IF_UNTOLD = 0.3, 0.05, 0.7
_WEIGHT_OF_AGREEMENT, _AGREEMENT_EXPECTED = 0.1, 0.7
_GOOD_ENOUGH = 0.82  # the score of an outline around all the ink, with which no other is looked for
_SAME_SLIP, _BEAM = 0.5, 64


@dataclass(frozen=True, eq=False)
class OutlineArc:
    outline: Outline
    read: ReadOutline | None
    kinds: dict[str, float]
    fit: float  # 1 if it holds all of one slip and nothing else
    least_of_a_check: float = _A_CHECK

    @classmethod
    def of(cls, networks: Networks, picture: Picture, outline: Outline, read: ReadOutline | None) -> "OutlineArc":
        logits = networks.slips.kinds.score(evidence_of(picture, outline, read))
        kinds = dict(zip(SLIP_KINDS, logits[:FIT].softmax(0).tolist(), strict=True))
        return cls(outline, read, kinds, logits[FIT].sigmoid().item(), _least_of_a_check(picture, read))

    @property
    def kind(self) -> str:
        if self.kinds["check"] > self.least_of_a_check:
            return "check"
        others = {kind: chance for kind, chance in self.kinds.items() if kind not in ("check", "other")}
        return max(others, key=others.__getitem__) if sum(others.values()) > _ANOTHER_SLIP else "other"

    @cached_property
    def score(self) -> float:
        """It is 0 for an outline that no path should take. One that is not read yet gets the benefit of the doubt."""
        some_slip = 1 - self.kinds["other"]
        if self.kind == "other" and (self.read or some_slip < _WORTH_READING):
            return 0
        agreement = self.read.agreement if self.read else _AGREEMENT_EXPECTED * self.kinds["check"]
        return some_slip * self.fit * factor_for(agreement)

    @cached_property
    def _ink(self) -> list[np.ndarray]:
        """Where its amounts and its MICR line are written."""
        names = ("courtesy_amount", "legal_amount", "micr") if self.read and self.kind == "check" else ()
        arcs = (arc for name in names if self.read for arc in self.read.check.fields[name].candidates)
        return [row.page.polygon(row.box) for arc in arcs if arc.probability > 0.5 for row in arc.candidate.rows]

    def shares_ink_with(self, other: "OutlineArc") -> bool:
        """Two checks fed at once overlap, but each has its own amounts."""
        if not (shared := shared_share(self.outline.corners, other.outline.corners)):
            return False
        return shared > _SAME_SLIP or any(
            shared_share(one, two) > _SAME_SLIP for one in self._ink for two in other._ink
        )


def factor_for(agreement: float) -> float:
    """Returns what is left of an outline's score if its figures and its words agree that well."""
    return 1 - _WEIGHT_OF_AGREEMENT * (1 - agreement)


def _least_of_a_check(picture: Picture, read: ReadOutline | None) -> float:
    if not read:
        return _A_CHECK
    marks = {mark for line in read.check.lines for mark in ("micr", "words", "order", "back") if line.has(mark)}
    if marks & {"words", "order"} and "back" not in marks and read.check.fields["courtesy_amount"].confidence > 0.5:
        return _IF_WORDED
    whole = picture.finding.whole
    looks_like_one = has_shape_of_check(whole.page) and whole.kinds.get("check", 0) > _A_CHECK  # as if it is blurred
    return _A_CHECK if marks or looks_like_one else _IF_UNTOLD


@dataclass(frozen=True)
class PageGraph:
    picture: Picture
    arcs: list[OutlineArc]  # the first is the whole picture's
    path: list[OutlineArc]  # in rows from the top left


def decode_page(networks: Networks, image: np.ndarray, read_fields: ReadFields) -> PageGraph:
    """Reads only the outlines on the best path, scores them again, and goes on until that path is all read."""
    read = partial(read_outline, networks, read_fields)
    picture, known = survey(networks, image, read)
    arcs = [OutlineArc.of(networks, picture, *pair) for pair in known.items()]
    if not any(arc.read and (arc.score > _GOOD_ENOUGH or arc.read.check.crowded) for arc in arcs):
        arcs += [OutlineArc.of(networks, picture, each, None) for each in further_outlines(networks, picture)]
    while True:
        path, room = best_path(arcs), MOST_SLIPS - sum(bool(arc.read) for arc in arcs)
        if not (unread := [arc for arc in path if not arc.read][: max(room, 0)]):
            return PageGraph(picture, arcs, path)
        for arc in unread:
            arcs[arcs.index(arc)] = OutlineArc.of(networks, picture, arc.outline, read(arc.outline))


def survey(
    networks: Networks, image: np.ndarray, read: Callable[[Outline], ReadOutline]
) -> tuple[Picture, dict[Outline, ReadOutline | None]]:
    """Returns the picture with its lines, and the finder's outlines. The lines of a lone check are the picture's."""
    (finding,) = find_slips(networks.finder, [image])
    outlines = outlines_by_finder(finding)
    first = with_all_ink(outlines)
    lone = read(first) if first else None
    if lone and (lone.check.crowded or _has_micr_at_foot(lone)):
        picture = Picture(finding, lone.check.lines, [lone.located.page])
    else:
        picture = read_picture(networks, finding)
        if lone and LinesInView.of(picture.lines, lone.located.page).uprightness(lone.located.page.box) < 0:
            first = None  # it was read upside down
    return picture, dict((each, lone) if each is first else (each.by_lines(picture.lines), None) for each in outlines)


def _has_micr_at_foot(read: ReadOutline) -> bool:
    """Upside down, E-13B still reads as digits and symbols. Only its place tells."""
    page = read.located.page
    return any(each.box.top > page.box.height / 2 for each in micr_anchors(LinesInView.of(read.check.lines, page)))


def likeliest_check(networks: Networks, image: np.ndarray, read_fields: ReadFields) -> Located:
    """Returns the check of an image that is known to show one. If it fills the image, nothing has to be read."""
    (finding,) = find_slips(networks.finder, [image])
    if finding.parts or not has_shape_of_check(finding.whole.page):
        arcs = decode_page(networks, image, read_fields).arcs
        best = max(arcs, key=lambda arc: (bool(arc.read), arc.kinds["check"] * arc.fit))
        if best.read:
            return best.read.located
    return locate(networks, finding.whole)


def read_outline(networks: Networks, read_fields: ReadFields, outline: Outline) -> ReadOutline:
    located = locate(networks, outline.slip, outline.is_upright)
    return ReadOutline(located, read_fields([segment_slip(networks, located)])[0])


def best_path(arcs: Sequence[OutlineArc]) -> list[OutlineArc]:
    """Returns the arcs of the highest total score. A state is the set of later arcs whose ink is taken."""
    arcs = sorted((arc for arc in arcs if arc.score), key=lambda arc: arc.outline.corners[:, 1].min())
    states: dict[frozenset[int], tuple[float, tuple[OutlineArc, ...]]] = {frozenset(): (0, ())}
    for number, arc in enumerate(arcs):
        takes = {later for later in range(number + 1, len(arcs)) if arc.shares_ink_with(arcs[later])}
        steps = [(score, taken - {number}, path) for taken, (score, path) in states.items()]
        steps += [
            (score + arc.score, taken | takes, (*path, arc))
            for taken, (score, path) in states.items()
            if number not in taken
        ]
        states = {taken: (score, path) for score, taken, path in sorted(steps, key=lambda step: step[0])[-_BEAM:]}
    path = states[frozenset()][1]
    return [path[number] for number in in_rows([arc.outline.corners for arc in path])]
