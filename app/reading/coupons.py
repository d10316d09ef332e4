"""Tells a coupon or a stub by itself from a check. It has figures and a date too, and may have a MICR line."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from checkreader.app.reading.networks import Networks
from checkreader.app.reading.page_lines import lines_on_slip
from checkreader.app.reading.readings import CheckReading
from checkreader.app.schema.wording import Wording
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.page import Page

# fmt: off
_OF_COUPONS = Wording((
    "amount enclosed", "amount due", "amount paid", "payment due", "due date", "minimum payment", "new balance",
    "balance due", "total due", "this portion", "with your payment", "with your check", "with your gift", "coupon",
    "make check payable", "make checks payable", "remit to", "remittance", "please detach", "detach and retain",
    "for your records", "retain this", "stub", "pledge", "invoice no", "invoice number", "net amount", "net pay",
    "pay period", "deductions", "earnings", "this is not a check",
))
_OF_OTHER_SLIPS = Wording((
    "pay to the", "the order of", "or bearer", "or order", "deposit ticket", "deposit slip", "net deposit", "less cash",
    "endorse", "deposit only",
))
# fmt: on
_SURE_WORDS, _SURE_MICR, _FEWEST_GLYPHS = 0.3, 0.2, 12
_LEGIBLE_LINES = 5  # with a word of the grammar of captions


def is_coupon(networks: Networks, image: np.ndarray, slip: CheckReading) -> bool:
    """A check that cannot be read must not pass for one, so it takes print that can be read."""
    if not slip.fields or slip.outline is None or _OF_OTHER_SLIPS.lines_among(slip.wording):
        return False
    words, micr = slip.fields["legal_amount"], slip.fields["micr"]
    has_line = len(micr.best or "") >= _FEWEST_GLYPHS and "⑆" in (micr.best or "")
    signs = (has_line and micr.confidence > _SURE_MICR) + (slip.signed > 0.5) + words.spelled_out
    if signs > 1 or (words.spelled_out and words.confidence >= _SURE_WORDS):
        return False
    if _OF_COUPONS.lines_among(slip.wording):
        return True
    if signs or has_line:  # without a coupon's wording, even a doubtful line keeps it a check
        return False
    # Only a check's own fields tell the finder which way up a slip is.
    turned = _wording_upside_down(networks, Page.of_slip(image, slip.outline))
    is_legible = not slip.other and sum(map(bool, slip.known_words)) >= _LEGIBLE_LINES
    return (is_legible or bool(_OF_COUPONS.lines_among(turned))) and not _OF_OTHER_SLIPS.lines_among(turned)


def _wording_upside_down(networks: Networks, page: Page) -> Sequence[str]:
    with suppress(TooComplexError):
        return [line.text for line in lines_on_slip(networks.detector, networks.text, page.turned(2))]
    return ()
