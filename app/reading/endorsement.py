"""Whether a check's back is endorsed: signed, written on or stamped, beyond what is printed on every back."""

from contextlib import suppress

import cv2
import numpy as np

from checkreader.app.reading.networks import Networks
from checkreader.app.reading.page_lines import Line, detect_lines, read_lines
from checkreader.app.schema.wording import Wording
from checkreader.segmentation.box import Box
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.line import darkness
from checkreader.segmentation.page import Page

# fmt: off
_PREPRINTED = Wording((
    "endorse", "endorsed", "endorsement", "here", "this line", "do not", "write", "stamp", "sign", "reserved",
    "financial", "institution", "original", "document", "security", "features", "federal reserve", "regulation",
    "mobile", "remote",
))
# fmt: on
_ENDORSING = Wording(("deposit only", "for deposit", "pay to the", "the order of", "within named", "credited to"))
# Sizes are in shares of the slip's height, which is 2.75 to 3.67 inches.
_END = 0.62  # the payee has an inch and a half
_LOWEST_WRITING = 0.028
_HEIGHT_OF_VIEW = 400
_INK, _LEAST_INK, _RIM = 0.25, 0.001, 0.04
_LEAST_SURENESS, _FEWEST_CHARACTERS, _MOST_LINES = 0.85, 5, 40


def is_endorsed(networks: Networks, image: np.ndarray, outline: np.ndarray | None = None) -> bool:
    """`outline` is the slip's corners, if it does not fill the image."""
    page = Page.whole(image) if outline is None else Page.of_slip(image, outline)
    page = page.turned(page.box.height > page.box.width)
    height = page.box.height
    inner = page.box.grown(-_RIM * height, -_RIM * height)
    if np.mean(darkness(page.crop(inner, _HEIGHT_OF_VIEW / height)) > _INK) < _LEAST_INK:
        return False
    ends = (page.turned(quarters).within(Box(0, 0, height, _END * height)) for quarters in (1, 3))
    along = (page.turned(quarters) for quarters in (0, 2))
    return any(_is_written_on(networks, view, height) for view in (*ends, *along))


def _is_written_on(networks: Networks, view: Page, height: float) -> bool:
    with suppress(TooComplexError, cv2.error):
        found = detect_lines(networks.detector, view, _HEIGHT_OF_VIEW / height)
        large = [line for line in found if line.box.height > _LOWEST_WRITING * height][:_MOST_LINES]
        if any(line.by_hand > 0.5 and line.certainty > 0.7 and line.box.width > 0.15 * height for line in large):
            return True
        return any(map(_is_stamp, read_lines(networks.text, view, large)))
    return False


def _is_stamp(line: Line) -> bool:
    if _ENDORSING.lines_among([line.text]):
        return True
    is_legible = len(line.text) >= _FEWEST_CHARACTERS and line.sureness.mean() > _LEAST_SURENESS
    return bool(is_legible) and not _PREPRINTED.lines_among([line.text])
