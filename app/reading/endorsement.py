"""A back's endorsement: what is signed, written or stamped there, beyond what is printed on every back."""

from contextlib import suppress

import cv2
import numpy as np

from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.page_lines import Line, detect_lines, read_lines
from checkreader.app.reading.page_text import arc_of
from checkreader.app.schema.wording import Wording
from checkreader.segmentation.box import Box
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.detector import DetectedLine
from checkreader.segmentation.page import Page
from checkreader.segmentation.reading_order import reading_order

# fmt: off
_PREPRINTED = Wording((
    "endorse", "endorsed", "endorsement", "here", "this line", "do not", "write", "stamp", "sign", "reserved",
    "financial", "institution", "original", "document", "security", "features", "federal reserve", "regulation",
    "mobile", "remote",
))
# Narrower, as an endorsement may itself say "mobile" or name a "Financial".
_OF_THE_FORM = Wording((
    "endorse", "endorsed", "endorsement", "here", "this line", "do not", "reserved", "financial institution",
    "original document", "security features", "federal reserve",
))
# fmt: on
_ENDORSING = Wording(("deposit only", "for deposit", "pay to the", "the order of", "within named", "credited to"))
ENDORSING_WORDS = ("for", "mobile", "remote", "deposit", "only", "at", "pay", "to", "the", "order", "of", "account")
# Sizes are in shares of the slip's height, which is 2.75 to 3.67 inches.
_END = 0.62  # the payee has an inch and a half
_LOWEST_WRITING = 0.028
_HEIGHT_OF_VIEW = 400
_INK, _LEAST_INK, _RIM = 0.25, 0.001, 0.04
_GUESSED, _LEAST_LEGIBILITY = 0.65, 1  # the sureness of a character that is upside down, and a sum above that
_LEAST_SURENESS, _FEWEST_CHARACTERS, _MOST_LINES = 0.85, 5, 40


def is_endorsed(networks: Networks, image: np.ndarray, outline: np.ndarray | None = None) -> bool:
    """`outline` is the slip's corners, if it does not fill the image."""
    height = (page := _lengthwise(image, outline)).box.height
    inner = page.box.grown(-_RIM * height, -_RIM * height)
    if np.mean(darkness(page.crop(inner, _HEIGHT_OF_VIEW / height)) > _INK) < _LEAST_INK:
        return False
    return any(_is_written_on(networks, view, height) for views in _views(page) for view in views)


def endorsing_lines(networks: Networks, image: np.ndarray, outline: np.ndarray | None = None) -> list[FieldArc]:
    """Returns those across one end, or else those along the back, the way up in which they are more legible."""
    height = (page := _lengthwise(image, outline)).box.height
    for views in _views(page):
        read = [(view, read_lines(networks.text, view, _large_lines(networks, view, height))) for view in views]
        view, lines = max(read, key=lambda pair: sum(map(_legibility, pair[1])))
        own = {line.box: line for line in lines if not _OF_THE_FORM.lines_among([line.text])}
        if sum(max(_legibility(line), 0) for line in own.values()) > _LEAST_LEGIBILITY:
            return [arc_of(view, own[box]) for box in reading_order(list(own))]
    return []


def _lengthwise(image: np.ndarray, outline: np.ndarray | None) -> Page:
    page = Page.whole(image) if outline is None else Page.of_slip(image, outline)
    return page.turned(page.box.height > page.box.width)


def _views(page: Page) -> tuple[list[Page], list[Page]]:
    """Returns its two ends, and the whole of it both ways up."""
    end = Box(0, 0, page.box.height, _END * page.box.height)
    return [page.turned(quarters).within(end) for quarters in (1, 3)], [page, page.turned(2)]


def _large_lines(networks: Networks, view: Page, height: float) -> list[DetectedLine]:
    with suppress(TooComplexError, cv2.error):
        found = detect_lines(networks.detector, view, _HEIGHT_OF_VIEW / height)
        return [line for line in found if line.box.height > _LOWEST_WRITING * height][:_MOST_LINES]
    return []


def _legibility(line: Line) -> float:
    return float((line.sureness - _GUESSED).sum()) if line.text else 0


def _is_written_on(networks: Networks, view: Page, height: float) -> bool:
    large = _large_lines(networks, view, height)
    if any(line.by_hand > 0.5 and line.certainty > 0.7 and line.box.width > 0.15 * height for line in large):
        return True
    with suppress(TooComplexError, cv2.error):
        return any(map(_is_stamp, read_lines(networks.text, view, large)))
    return False


def _is_stamp(line: Line) -> bool:
    if _ENDORSING.lines_among([line.text]):
        return True
    is_legible = len(line.text) >= _FEWEST_CHARACTERS and line.sureness.mean() > _LEAST_SURENESS
    return bool(is_legible) and not _PREPRINTED.lines_among([line.text])
