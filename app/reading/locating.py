"""The checks in each picture, upright and straight, each with the locator's maps of its fields."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from checkreader.app.reading.networks import Networks
from checkreader.app.system.threads import in_threads
from checkreader.segmentation.line import darkness
from checkreader.segmentation.locator import evidence_of_fields, shows_check
from checkreader.segmentation.page import Page, straighten
from checkreader.segmentation.slips import Finding, Slip, find_slips

# A check is tried the other way up too if the finder is this doubtful, or the locator sees fewer fields than this.
_DOUBTFUL_WAY_UP, _PLAIN_FIELDS = 0.02, 2.5
_FIELDS_OF_A_CHECK, _FIELDS_A_PART_MAY_LACK = 5, 0.5
_HARMLESS_LOSS = 0.1  # of the finder's chance that a slip is a check
_SURELY_A_CHECK = 0.9
_SHAPES_OF_SCANS = (1.9, 2.9)  # width over height
_FAINT_INK, _MOST_INK_ON_A_BLANK = 0.2, 0.001


@dataclass(frozen=True)
class Located:
    slip: Slip
    page: Page
    maps: Tensor

    @property
    def may_be_check(self) -> bool:
        return shows_check(self.maps) or self.slip.kinds.get("check", 0) > _SURELY_A_CHECK

    @property
    def looks_like_check(self) -> bool:
        """Whether the finder and the locator are both sure, before anything is read."""
        return self.slip.kinds.get("check", 0) > _SURELY_A_CHECK and evidence_of_fields(self.maps) > _PLAIN_FIELDS

    @property
    def is_blank(self) -> bool:
        """Whether it is bare paper. Its rim does not count, where scanners leave shadows."""
        height, width = self.page.preview.shape
        inner = darkness(self.page.preview)[height // 20 : height - height // 20, width // 30 : width - width // 30]
        return bool(np.mean(inner > _FAINT_INK) < _MOST_INK_ON_A_BLANK)

    @property
    def likeness(self) -> float:
        """How much it is like a check, for choosing among views and slips."""
        return evidence_of_fields(self.maps) + self.slip.kinds.get("check", 0) - self.slip.upside_down


def locate_checks(networks: Networks, images: Sequence[np.ndarray]) -> list[list[Located]]:
    """Returns at least one slip for each image."""
    if not images:
        return []
    findings = find_slips(networks.finder, images)
    located = iter(_locate(networks, [slip for each in findings for slip in each.parts or [each.whole]]))
    found = [[_right_way_up(networks, next(located)) for _ in each.parts or [each.whole]] for each in findings]
    return [
        _parts_or_whole_picture(networks, each, _without_bare_paper(slips))
        for each, slips in zip(findings, found, strict=True)
    ]


def likeliest_check(located: Sequence[Located]) -> Located:
    """Returns the check of an image that is known to show one."""
    return max(located, key=lambda each: each.likeness)


def has_shape_of_check(page: Page) -> bool:
    return _SHAPES_OF_SCANS[0] < page.box.width / page.box.height < _SHAPES_OF_SCANS[1]


def _locate(networks: Networks, slips: Sequence[Slip]) -> list[Located]:
    pages = in_threads(straighten, [slip.page for slip in slips])
    maps = networks.locator.maps([page.preview for page in pages])
    return [Located(*parts) for parts in zip(slips, pages, maps, strict=True)]


def _without_bare_paper(parts: list[Located]) -> list[Located]:
    """The finder may take the empty part of a page for the back of a check."""
    return [part for part in parts if part.may_be_check or not part.is_blank] or parts[:1]


def _parts_or_whole_picture(networks: Networks, finding: Finding, parts: list[Located]) -> list[Located]:
    """A picture in the shape of a check is one slip, unless a part of it shows the fields as well."""
    if not finding.parts or not has_shape_of_check(finding.whole.page):
        return parts
    plain = [part for part in parts if evidence_of_fields(part.maps) > _PLAIN_FIELDS]
    whole = _right_way_up(networks, _locate(networks, [finding.whole])[0])
    if len(plain) > 1 or (plain and _is_as_good_a_view(plain[0], whole)):
        return parts
    return [whole]


def _is_as_good_a_view(part: Located, whole: Located) -> bool:
    """Returns whether a part shows nearly as many fields as the whole picture.

    A part that looks less like a check may have lost an edge. The less it does, the more fields it must show.
    """
    loss = whole.slip.kinds.get("check", 0) - part.slip.kinds.get("check", 0)
    penalty = _FIELDS_OF_A_CHECK * max(loss - _HARMLESS_LOSS, 0)
    return evidence_of_fields(part.maps) - penalty > evidence_of_fields(whole.maps) - _FIELDS_A_PART_MAY_LACK


def _right_way_up(networks: Networks, located: Located) -> Located:
    """The locator has learned to see no fields upside down, so it is more evidence."""
    slip = located.slip
    if slip.upside_down < _DOUBTFUL_WAY_UP and evidence_of_fields(located.maps) > _PLAIN_FIELDS:
        return located
    (turned,) = _locate(networks, [replace(slip, page=slip.page.turned(2), upside_down=1 - slip.upside_down)])
    return turned if turned.likeness > located.likeness + 0.25 else located
