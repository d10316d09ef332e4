"""Which check a back, a coupon or a stub belongs to: one of its own file first, by the order of scanning."""

import math
from collections.abc import Sequence
from itertools import chain, takewhile
from typing import Literal, NamedTuple

from pydantic import BaseModel

from checkreader.app.decision.remittance import adds_up, as_stub_row, remittance_of
from checkreader.app.inputs.folders import side_in
from checkreader.app.schema.records import Back, Enclosure, OtherSlip, Record, Source, is_whole_check

# A spare is the blank side of a coupon or a ticket. What is unpaired leaves its check again, and becomes an item.
Role = Literal["item", "back", "enclosure", "spare", "unpaired"]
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


class _File(BaseModel):
    """What is known of the file whose pages are coming."""

    path: str | None = None
    checks: int = 0
    lead: list[list[Scanned]] = []  # its first pages, until it shows whether it has a check of its own
    coupons_first: bool = False
    backs_first: bool = False  # then its order is no guide, as its first back may be the last file's
    first_back: Scanned | None = None


class Feed(BaseModel):
    """What the pages so far mean for the next one. The review store keeps it between uploads."""

    file: _File = _File()
    fronts: list[_Front] = []  # of the last page, that have no back yet
    is_stack: bool = False  # the page before that was of fronts too
    in_doubt: list[tuple[Scanned, _Front]] = []  # the backs that came right after such a stack
    last_check: str | None = None  # unless another item has come since
    has_check: bool = False
    last_slip: OtherSlip | None = None
    coupons_first: bool = False  # it began with one, so each coupon goes with the check after it
    waiting: list[Scanned] = []

    @property
    def open_checks(self) -> set[str | None]:
        """The keys of the checks that may yet gain or lose a slip."""
        return {self.last_check, *(front.key for front in (*self.fronts, *(front for _, front in self.in_doubt)))}

    def place(self, page: Sequence[Scanned]) -> list[Placement]:
        """Returns a place for each of the page's slips that has one yet, and for those that waited."""
        source = page[0].record.source
        is_new_file = source.path != self.file.path or (source.page == 1 and not source.x9)
        placed, self.file.path = self.end_file() if is_new_file else [], source.path
        file, checks = self.file, sum(is_whole_check(slip.record) for slip in page)
        may_wait = not (file.checks or checks or source.x9) and all(slip.record.looks_like for slip in page)
        if may_wait and len(file.lead) < _MOST_WAITING:
            file.lead.append(list(page))
            return placed
        pages, file.lead = [*file.lead, page], []
        if checks and not file.checks:
            before = [slip.record.looks_like for slip in takewhile(_is_no_check, chain.from_iterable(pages))]
            file.coupons_first, file.backs_first = "coupon" in before, before[:1] == ["back"]
            self.fronts, self.in_doubt, self.last_check = self.fronts * (not before), [], None
        file.checks += checks
        return placed + [placement for each in pages for placement in self._place_page(each)]

    def end_file(self) -> list[Placement]:
        """Places what waited for a check of its own file."""
        placed = [placement for page in self.file.lead for placement in self._place_page(page)]
        if back := self.file.first_back:
            is_pair = self.file.checks == 1 and self.fronts
            placed.append(Placement(back, "back", self.fronts.pop().key) if is_pair else Placement(back, "item"))
        self.file = _File()
        return placed

    def forget_checks(self) -> None:
        """Lets nothing that comes from now on join a check that came before."""
        self.fronts, self.in_doubt, self.last_check = [], [], None

    def _place_page(self, page: Sequence[Scanned]) -> list[Placement]:
        fronts, doubts, was_stack = self.fronts, self.in_doubt, self.is_stack
        self.fronts, self.in_doubt, self.is_stack = [], [], bool(fronts)
        if len(fronts) == len(page) and all(map(_is_back_of, page, fronts)) and not self.file.backs_first:
            pairs, self.last_slip, self.is_stack = list(zip(page, fronts, strict=True)), "back", False
            self.in_doubt = [pair for pair in pairs if was_stack and not _are_named_alike(*pair)]
            return [Placement(slip, "back", front.key) for slip, front in pairs]
        # Several fronts and then several backs are in the same order or in the reverse, which only a person can tell.
        unpaired = [Placement(slip, "unpaired", front.key) for slip, front in doubts if _may_be_back_of(page[0], front)]
        return unpaired + [placement for slip in page for placement in self._place(slip)]

    def _place(self, slip: Scanned) -> list[Placement]:
        record, last_slip, self.last_slip = slip.record, self.last_slip, slip.record.looks_like
        if record.source.x9:  # it has its own back, and whatever its front shows is an item
            return self._apart(slip)
        if is_whole_check(record):
            self.fronts.append(_Front(key=slip.key, source=record.source, shape=shape_of(record.polygon)))
            enclosed = [Placement(coupon, "enclosure", slip.key) for coupon in self.waiting]
            self.last_check, self.has_check, self.waiting = slip.key, True, []
            return [Placement(slip, "item"), *enclosed]
        is_back = record.looks_like == "back"
        if is_back and self.file.backs_first and not self.file.first_back:
            self.file.first_back = slip
            return []
        if is_back and self.fronts and not self.file.backs_first:  # both sides are on one page
            return [Placement(slip, "back", self.fronts.pop(0).key)]
        if record.looks_like == "coupon" or (
            last_slip == "coupon" and (record.looks_like == "other" or record.endorsed)
        ):
            return self._enclose(slip)
        is_spare = is_back and not record.endorsed and last_slip not in (None, "back")
        return [Placement(slip, "spare")] if is_spare else self._apart(slip)

    def _apart(self, slip: Scanned) -> list[Placement]:
        """No coupon reaches across an item, which may be its own check that could not be read."""
        orphans, self.waiting, self.last_check = self.waiting, [], None
        return [Placement(each, "item") for each in (*orphans, slip)]

    def _enclose(self, slip: Scanned) -> list[Placement]:
        self.coupons_first |= not self.has_check
        if self.fronts or not (self.file.coupons_first if self.file.checks else self.coupons_first):
            return [Placement(slip, "enclosure", self.last_check) if self.last_check else Placement(slip, "item")]
        self.waiting.append(slip)
        return [Placement(self.waiting.pop(0), "item")] if len(self.waiting) > _MOST_WAITING else []


def attach(check: Record, slip: Record, role: Role) -> None:
    """Gives a check its back, or one more enclosure, or takes its back away."""
    if role == "unpaired":
        check.back = None
    elif role == "enclosure":
        new = Enclosure(source=slip.source, polygon=slip.polygon, scan_line=slip.scan_line, open_rows=slip.open_rows)
        check.enclosures = [*check.enclosures, new]
        _settle_remittance(check)
    else:
        check.back = Back(source=slip.source, polygon=slip.polygon, endorsed=slip.endorsed, text=slip.endorsement)


def _settle_remittance(check: Record) -> None:
    """A list of invoices may go on from the check's own page, over several others."""
    amount, rows = check.amount.value, [row for each in check.enclosures for row in each.open_rows]
    if rows and not (adds_up(check.remittance, amount) and any(row.invoice for row in check.remittance)):
        if len(check.enclosures) == 1 and any(row.invoice for row in check.remittance):
            check.enclosures[0].open_rows = rows = [*map(as_stub_row, check.remittance), *rows]
        check.remittance = remittance_of(rows, amount) or check.remittance
    if adds_up(check.remittance, amount):
        check.enclosures = [each.model_copy(update={"open_rows": []}) for each in check.enclosures]


def shape_of(polygon: Sequence[Sequence[float]] | None) -> float | None:
    """Returns a slip's width over its height."""
    if not polygon:
        return None
    top, right, bottom, left = map(math.dist, polygon, [*polygon[1:], polygon[0]])
    return (top + bottom) / max(left + right, 1)


def is_same_shape(first: float | None, second: float | None) -> bool:
    return bool(first and second and abs(math.log(first / second)) < _SAME_SHAPE)


def _is_no_check(slip: Scanned) -> bool:
    return not is_whole_check(slip.record)


def _may_be_back_of(slip: Scanned, front: _Front) -> bool:
    """A back that the reader does not know for one has at least its front's shape."""
    record = slip.record
    fits = record.looks_like == "other" and is_same_shape(shape_of(record.polygon), front.shape)
    return not record.source.x9 and (fits or record.looks_like == "back")


def _is_back_of(slip: Scanned, front: _Front) -> bool:
    source = slip.record.source
    if source.page > 1:
        follows = (source.path, source.page) == (front.source.path, front.source.page + 1)
    else:
        sides = side_in(source.path)[1], side_in(front.source.path)[1]
        follows = sides != ("back", "front") or _are_named_alike(slip, front)
    return follows and _may_be_back_of(slip, front)


def _are_named_alike(slip: Scanned, front: _Front) -> bool:
    """Whether the files are such as `7-back` and `7-front`. One of several pages may hold a whole stack."""
    (stem, side), source = side_in(slip.record.source.path), front.source
    return side == "back" and source.page == 1 and side_in(source.path) == (stem, "front")
