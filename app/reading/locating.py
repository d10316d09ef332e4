"""A slip upright and straight, with the locator's maps of its fields and the inspector's of its mishaps."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from torch import Tensor

from checkreader.app.reading.networks import Networks
from checkreader.segmentation.darkness import darkness
from checkreader.segmentation.inspector import DETECTIONS
from checkreader.segmentation.line import quantiles
from checkreader.segmentation.locator import evidence_of_fields
from checkreader.segmentation.page import Page, straighten
from checkreader.segmentation.slips import Slip

# A check is tried the other way up too if the finder is this doubtful, or the locator sees fewer fields than this.
_DOUBTFUL_WAY_UP, _PLAIN_FIELDS = 0.02, 2.5
_SHAPES_OF_SCANS = (1.9, 2.9)  # width over height
_FAINT_INK, _MOST_INK_ON_A_BLANK = 0.2, 0.001


@dataclass(frozen=True)
class Located:
    slip: Slip
    page: Page
    maps: Tensor
    mishaps: Tensor  # the logits of DETECTIONS, as (detection, row, column)

    @cached_property
    def contrast(self) -> float:
        """The grey levels between the paper and the darkest ink."""
        ink, paper = quantiles(self.page.preview[::3, ::3], 0.003, 0.7)
        return float(paper) - float(ink)


def locate(networks: Networks, slip: Slip, is_upright: bool = False) -> Located:
    """Unless it `is_upright` for sure, the locator has a say: it has learned to see no fields upside down."""
    page, maps = _mapped(networks, slip)
    if not is_upright and (slip.upside_down > _DOUBTFUL_WAY_UP or evidence_of_fields(maps) < _PLAIN_FIELDS):
        turned = replace(slip, page=slip.page.turned(2), upside_down=1 - slip.upside_down)
        other_page, other_maps = _mapped(networks, turned)
        if evidence_of_fields(other_maps) - turned.upside_down > evidence_of_fields(maps) - slip.upside_down + 0.25:
            slip, page, maps = turned, other_page, other_maps
    return Located(slip, page, maps, networks.inspector.maps([page.preview])[0, : len(DETECTIONS)])


def has_shape_of_check(page: Page) -> bool:
    return _SHAPES_OF_SCANS[0] < page.box.width / page.box.height < _SHAPES_OF_SCANS[1]


def is_blank(page: Page) -> bool:
    """Whether it is bare paper. Its rim does not count, where scanners leave shadows."""
    height, width = page.preview.shape
    inner = darkness(page.preview)[height // 20 : height - height // 20, width // 30 : width - width // 30]
    return bool(np.mean(inner > _FAINT_INK) < _MOST_INK_ON_A_BLANK)


def _mapped(networks: Networks, slip: Slip) -> tuple[Page, Tensor]:
    page = straighten(slip.page)
    return page, networks.locator.maps([page.preview])[0]
