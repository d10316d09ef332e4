"""Which check a back, a coupon or a stub belongs to, by the order in which they were scanned."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from checkreader.app.inputs.folders import side_in
from checkreader.app.schema.records import Back, Enclosure, Record, Source, is_whole_check

Role = Literal["item", "back", "enclosure", "spare"]  # a spare is the back of no check
_MOST_WAITING = 20  # coupons in a row
_SAME_SHAPE = 0.15


class Scanned(BaseModel):
    """A slip, with the caller's own names for it and for its page."""

    record: Record
    key: str
    page: str | None = None


class Placement(NamedTuple):
    slip: Scanned
    role: Role
    check: str | None = None  # the key of the one that it belongs to


class _Front(BaseModel):
    key: str
    source: Source
    shape: float | None


class Feed(BaseModel):
    """What the pages so far mean for the next one. The review store keeps it between uploads."""

    fronts: list[_Front] = []  # of the last page, that have no back yet
    last_check: str | None = None  # unless another item has come since
    has_check: bool = False
    is_after_coupon: bool = False
    coupons_first: bool = False  # it began with one, so each coupon goes with the check after it
    waiting: list[Scanned] = []

    def place(self, page: Sequence[Scanned]) -> list[Placement]:
        """Returns a place for each of the page's slips that has one yet, and for coupons that waited."""
        fronts, self.fronts = self.fronts, []
        if len(fronts) == len(page) and all(map(_is_back_of, page, fronts)):
            return [Placement(slip, "back", front.key) for slip, front in zip(page, fronts, strict=True)]
        return [placement for slip in page for placement in self._place(slip)]

    def _place(self, slip: Scanned) -> list[Placement]:
        record, is_after_coupon = slip.record, self.is_after_coupon
        self.is_after_coupon = record.looks_like == "coupon"
        if record.source.x9:  # it has its own back, and whatever its front shows is an item
            return self._apart(slip)
        if is_whole_check(record):
            self.fronts.append(_Front(key=slip.key, source=record.source, shape=shape_of(record.polygon)))
            enclosed = [Placement(coupon, "enclosure", slip.key) for coupon in self.waiting]
            self.last_check, self.has_check, self.waiting = slip.key, True, []
            return [Placement(slip, "item"), *enclosed]
        if record.looks_like == "back" and self.fronts:  # both sides are on one page
            return [Placement(slip, "back", self.fronts.pop(0).key)]
        is_printed_back = is_after_coupon and (record.looks_like == "other" or record.endorsed)
        if record.looks_like == "coupon" or is_printed_back:
            return self._enclose(slip)
        return [Placement(slip, "spare")] if record.looks_like == "back" else self._apart(slip)

    def _apart(self, slip: Scanned) -> list[Placement]:
        """No coupon reaches across an item, which may be its own check that could not be read."""
        orphans, self.waiting, self.last_check = self.waiting, [], None
        return [Placement(each, "item") for each in (*orphans, slip)]

    def _enclose(self, slip: Scanned) -> list[Placement]:
        self.coupons_first |= not self.has_check
        if not self.coupons_first or self.fronts:
            return [Placement(slip, "enclosure", self.last_check) if self.last_check else Placement(slip, "item")]
        self.waiting.append(slip)
        return [Placement(self.waiting.pop(0), "item")] if len(self.waiting) > _MOST_WAITING else []


def attach(check: Record, slip: Record, role: Role) -> None:
    """Gives a check its back, or one more enclosure."""
    if role == "enclosure":
        check.enclosures = [*check.enclosures, Enclosure(source=slip.source, polygon=slip.polygon)]
    else:
        check.back = Back(source=slip.source, polygon=slip.polygon, endorsed=slip.endorsed)


def shape_of(polygon: Sequence[Sequence[float]] | None) -> float | None:
    """Returns a slip's width over its height."""
    if not polygon:
        return None
    top, right, bottom, left = map(math.dist, polygon, [*polygon[1:], polygon[0]])
    return (top + bottom) / max(left + right, 1)


def is_same_shape(first: float | None, second: float | None) -> bool:
    return bool(first and second and abs(math.log(first / second)) < _SAME_SHAPE)


def _is_back_of(slip: Scanned, front: _Front) -> bool:
    """A back that the reader does not know for one has at least its front's shape."""
    record, source = slip.record, slip.record.source
    fits = record.looks_like == "other" and is_same_shape(shape_of(record.polygon), front.shape)
    if source.x9 or not (fits or record.looks_like == "back"):
        return False
    if source.page > 1:
        return (source.path, source.page) == (front.source.path, front.source.page + 1)
    (stem, side), (front_stem, front_side) = side_in(source.path), side_in(front.source.path)
    return side != "back" or front_side != "front" or stem == front_stem
