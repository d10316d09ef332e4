"""What the slip model is told of an outline: its shape, the lines in and around it and, once it is read, its fields."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from checkreader.app.grammars.micr_parts import split_micr
from checkreader.app.reading.anchors import micr_anchors
from checkreader.app.reading.locating import Located, has_shape_of_check
from checkreader.app.reading.outlines import SOURCES, Outline, Picture
from checkreader.app.reading.picture_lines import LinesInView
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.slip_model import EVIDENCE
from checkreader.segmentation.finder import KINDS
from checkreader.segmentation.inspector import DETECTIONS, strongest
from checkreader.segmentation.locator import REGIONS
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import overlap, shared_share

_NEAR = (0.12, 0.25)  # shares of an outline's width and height
# Two each of the paper under a MICR line, a check's height and its width.
_USUAL_INCHES, _SPREADS = np.array([(0.25, 0.25, 2.8, 3.6, 6.2, 8.4), (0.2, 0.7, 0.4, 0.4, 0.8, 0.8)])
_OF_FIELDS = ("courtesy_amount", "legal_amount", "date", "micr", "payee")
_OF_A_CHECK = ("micr", "words", "order", "date", "sum", "by_hand", "line")


@dataclass(frozen=True)
class ReadOutline:
    """An outline with its field graph, of which the likely arcs are read."""

    located: Located
    check: CheckReading

    @property
    def agreement(self) -> float:
        """How well its figures and its words read as one amount, from 0 to 1."""
        figures, words = self.check.fields["courtesy_amount"], self.check.fields["legal_amount"]
        return max((math.sqrt(share * words.probability(value)) for value, share in figures.values.items()), default=0)


def evidence_of(picture: Picture, outline: Outline, read: ReadOutline | None) -> np.ndarray:
    """Returns the parts of EVIDENCE in a row. Those that need a closer look are 0 until it is read."""
    page = read.located.slip.page if read else outline.slip.page
    seen = LinesInView.of(picture.lines, page)
    parts = {
        "shape": _of_shape(picture, outline),
        "finder": _of_finder(picture, outline),
        "lines": _of_lines(seen, page),
    }
    parts["micr"] = _of_micr(seen, page)
    if read:
        own = LinesInView.of(read.check.lines, page)
        parts["micr"] = _of_micr(own, page) if micr_anchors(own) else parts["micr"]
        parts |= {"closer_lines": [1, *np.log1p(own.marks.sum(0))], "maps": _of_maps(read.located)}
        parts["fields"] = _of_fields(read)
    return np.concatenate([parts.get(name, np.zeros(size)) for name, size in EVIDENCE.items()]).astype(np.float32)


def _of_shape(picture: Picture, outline: Outline) -> list[float]:
    page, corners = outline.slip.page, outline.corners
    sides = np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1).clip(1)
    shape, share = (
        math.log(sides[::2].sum() / sides[1::2].sum()),
        cv2.contourArea(corners.astype(np.float32)) / page.image.size,
    )
    slant = abs(math.log(sides[0] / sides[2])) + abs(math.log(sides[1] / sides[3]))
    return [
        *(outline.source == source for source in SOURCES),
        outline.certainty,
        *(math.exp(-(((shape - usual) / 0.2) ** 2)) for usual in (0.3, 0.6, 0.85, 1.1)),
        math.sqrt(share),
        min(4 * slant, 2),
        has_shape_of_check(picture.finding.whole.page),
    ]


def _of_finder(picture: Picture, outline: Outline) -> list[float]:
    """Returns what the finder takes its nearest slip for, and how near that is."""
    found = picture.finding.parts or [picture.finding.whole]
    shared, nearest = max(
        ((overlap(outline.corners, each.page.outline), each) for each in found), key=lambda pair: pair[0]
    )
    shared *= bool(nearest.kinds)
    kinds = [nearest.kinds.get(kind, 0) * min(3 * shared, 1) for kind in KINDS]
    return [*kinds, shared, shared**4, not picture.finding.parts, math.log(len(found)) / 2]


def _of_lines(seen: LinesInView, page: Page) -> np.ndarray:
    """Returns the marks of the lines that it holds, cuts and leaves out."""
    shares, box = seen.shares_in(page.box), page.box
    is_held, is_cut = shares > 0.5, (shares > 0.1) & (shares < 0.93)
    is_near = ~is_held & (seen.shares_in(box.grown(_NEAR[0] * box.width, _NEAR[1] * box.height)) > 0.5)
    is_turned = is_held & (seen.headings < 0.7)
    counts = [
        seen.count(is_held),
        seen.count(is_turned, "legible"),
        seen.count(is_cut, "line", "legible"),
        seen.count(is_near, *_OF_A_CHECK),
        seen.count(~is_held, "legible", "micr", "words", "back", "ticket", "mail", "prose"),
    ]
    return np.log1p(np.concatenate(counts))


def _of_micr(seen: LinesInView, page: Page) -> list[float]:
    """Returns how its size and its bottom edge suit its lowest MICR line, which gives the scale."""
    box = page.box
    held = [each for each in micr_anchors(seen) if shared_share(each.box.corners, box.corners) > 0.5]
    if not held:
        return [0] * EVIDENCE["micr"]
    line, inch, _ = max(held, key=lambda anchor: anchor.box.bottom)
    sizes = np.repeat([box.bottom - line.bottom, box.height, box.width], 2) / inch
    likenesses = np.exp(-(((sizes - _USUAL_INCHES) / _SPREADS) ** 2))
    return [1, len(held) > 1, line.left < 0 or line.right > box.right, *likenesses]


def _of_maps(located: Located) -> list[float]:
    presence = located.maps[:, 0].sigmoid()
    fields = presence[[REGIONS.index(name) for name in (*_OF_FIELDS, "signature")]].amax((1, 2))
    mishaps = strongest(located.mishaps[[DETECTIONS.index(name) for name in ("poor", "second_slip", "covered")]])
    check = presence[REGIONS.index("check")].mean().item()
    return [check, *fields.tolist(), *mishaps.sigmoid().tolist(), math.exp(-located.contrast / 40)]


def _of_fields(read: ReadOutline) -> list[float]:
    fields = [read.check.fields[name] for name in _OF_FIELDS]
    figures, words, _, micr, _ = fields
    parts = split_micr(micr.best or "")
    return [
        *(1 - field.absent for field in fields),
        *(math.sqrt(field.confidence) for field in fields),
        read.check.signed,
        2 * math.sqrt(read.agreement),
        2 * math.sqrt(words.confidence) * words.spelled_out,
        bool(figures.best) and not figures.text.isdecimal(),
        bool(parts.routing),
        bool(parts.country) and parts.checksum_ok is not False,
    ]
