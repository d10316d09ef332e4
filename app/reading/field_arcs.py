"""Each field's likeliest zones and runs of rows, as the arcs that it may take in the field graph."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from checkreader.app.grammars.field_kinds import ROLES, FieldKind, LineKind
from checkreader.app.reading.zones import Zones, are_alike
from checkreader.segmentation.arrangement import shared_spans, sizes
from checkreader.segmentation.box import Box
from checkreader.segmentation.framing import CroppedRow, Row, with_margins
from checkreader.segmentation.page import Page

_LEAST_SHARE_OF_A_ROW = 0.005  # among the ways in which the rows above it go on
_LEAST_ELSEWHERE = 1e-5
# How far a row may be from the one above it: in their heights, or in widths of the page down and across.
_HEIGHTS_APART, _WIDTHS_DOWN, _WIDTHS_ACROSS = 3, 0.07, 0.2


@dataclass(frozen=True, eq=False)
class FieldArc:
    """The rows that may hold a field."""

    kind: FieldKind
    rows: tuple[Row, ...]
    quick_scores: tuple[Tensor | None, ...]  # for each row, those of the line that it lies in, if it is one
    pieces: frozenset[int] = frozenset()
    by_hand: float = 0
    detected: tuple[Box, ...] = ()  # its pieces' boxes: a row that the locator proposed may be far longer
    quick_text: str = ""

    @classmethod
    def of_crop(cls, kind: FieldKind, image: np.ndarray) -> "FieldArc":
        return cls(kind, (CroppedRow.of(image, kind.framing),), (None,))

    @cached_property
    def known_scores(self) -> list[Tensor | None]:
        """The quick scores that can serve as a first view. Handwriting may run on past the line that was detected."""
        rows = zip(self.rows, self.quick_scores, strict=True)
        return [each if each is not None and (self.by_hand < 0.5 or row.cuts_no_ink) else None for row, each in rows]

    @property
    def frames(self) -> list[Box]:
        """What the first view shows of each row."""
        known = zip(self.rows, self.known_scores, strict=True)
        return [row.frame if scores is None else with_margins(row.box) for row, scores in known]

    @property
    def polygon(self) -> np.ndarray:
        """Its corners in pixels of the input."""
        return self.rows[0].page.polygon(reduce(Box.joined, self.frames))

    @property
    def line(self) -> np.ndarray:
        """The first view of its rows, side by side."""
        return np.hstack([row.view(0) for row in self.rows])

    def is_part_of(self, other: "FieldArc") -> bool:
        own, others = (sum(row.box.width for row in arc.rows) for arc in (self, other))
        return self.shares_ink_with(other) and own + self.rows[0].box.height / 2 < others

    def shares_ink_with(self, other: "FieldArc") -> bool:
        """Two of the locator's proposals may each take an end of one piece, which is no sharing."""
        return not self.pieces.isdisjoint(other.pieces) and any(
            min(one.right, two.right) - max(one.left, two.left) > 0.2 * min(one.width, two.width)
            and min(one.bottom, two.bottom) > max(one.top, two.top)
            for one in (row.box for row in self.rows)
            for two in (row.box for row in other.rows)
        )


@dataclass(frozen=True)
class Choices:
    kind: FieldKind
    arcs: list[FieldArc]
    scores: Tensor  # log probabilities of the arcs, then that the field is elsewhere, then that there is none

    @classmethod
    def of_listed(cls, kind: FieldKind, arcs: list[FieldArc], listed: Tensor) -> "Choices":
        """`listed` has the log probabilities of the arcs, and last that there is none. The rest is "elsewhere"."""
        elsewhere = (1 - listed.exp().sum()).clamp(min=_LEAST_ELSEWHERE).log()
        return cls(kind, arcs, torch.cat([listed[:-1], elsewhere[None], listed[-1:]]))

    @classmethod
    def of_one(cls, arc: FieldArc) -> "Choices":
        return cls(arc.kind, [arc], torch.tensor([0, -math.inf, -math.inf]))

    @classmethod
    def of_none(cls, kind: FieldKind) -> "Choices":
        return cls(kind, [], torch.tensor([-math.inf, 0]))


@dataclass(frozen=True)
class ScoredZones:
    page: Page
    zones: Zones
    scores: Tensor  # as (zone, role)

    @cached_property
    def as_first_rows(self) -> Tensor:
        """The log probabilities as (role, zone), and last that no zone has the role."""
        return pad(self.scores.T, (0, 1)).log_softmax(1)

    def arc(self, kind: FieldKind, rows: tuple[int, ...]) -> FieldArc:
        zones, reuses = self.zones, isinstance(kind, LineKind) and kind.reuses_lines
        pieces = [zones.pieces[piece] for zone in rows for piece in zones.members[zone]]
        return FieldArc(
            kind,
            tuple(Row(self.page, zones.box(zone), kind.framing, zones.walls(zone)) for zone in rows),
            tuple(zones.quick_scores(zone) if reuses else None for zone in rows),
            frozenset(piece for zone in rows for piece in zones.members[zone]),
            max(map(zones.by_hand, rows)),
            tuple(piece.box for piece in pieces),
            " ".join(piece.text for piece in pieces),
        )


def choices_of(kind: FieldKind, page: ScoredZones, least: float) -> Choices:
    """Returns the arcs that have at least that probability by their roles alone."""
    *found, (_, absent) = _continuations(kind, page, (), torch.tensor(0.0), math.log(least))
    found = sorted(found, key=lambda pair: -pair[1].item())[: kind.most_arcs]
    listed = torch.stack([*(score for _, score in found), absent])
    return Choices.of_listed(kind, [page.arc(kind, zones) for zones, _ in found], listed)


def may_follow(zones: Zones, above: Box) -> np.ndarray:
    """Returns which zones may be the next row of a field."""
    (across,), (down,) = shared_spans(np.array([above]), zones.boxes)
    heights = sizes(zones.boxes)[1]
    reach = np.maximum(_HEIGHTS_APART * np.maximum(heights, above.height), _WIDTHS_DOWN * zones.page.width)
    is_lower = (zones.boxes[:, 3] > above.bottom) & (down < 0.6 * np.minimum(heights, above.height))
    return is_lower & (-down < reach) & (-across < _WIDTHS_ACROSS * zones.page.width)


def _continuations(
    kind: FieldKind, page: ScoredZones, rows: tuple[int, ...], score: Tensor, least: float
) -> Iterator[tuple[tuple[int, ...], Tensor]]:
    """Yields the likely ways in which a field goes on after `rows`, and last that it ends there."""
    if len(rows) == kind.rows:
        yield rows, score
        return
    zones, role = page.zones, ROLES.index(kind.roles[len(rows)])
    if rows:
        least = max(least, score.item() + math.log(_LEAST_SHARE_OF_A_ROW))
        logits = page.scores[:, role].masked_fill(torch.from_numpy(~may_follow(zones, zones.box(rows[-1]))), -math.inf)
        scores = score + pad(logits, (0, 1)).log_softmax(0)
    else:
        scores = page.as_first_rows[role]
    values = scores.detach().numpy()[:-1]
    likely = np.argsort(-values)[: 2 * kind.most_arcs]
    likely = likely[values[likely] > least]
    left = np.ones(len(likely), np.bool_)
    table = are_alike(zones.boxes[likely], zones.boxes[likely]) if len(likely) > 1 else left[None].copy()
    for place, zone in enumerate(likely.tolist()):
        if left[place]:
            alike = likely[table[place] & left]
            own = scores[zone] if len(alike) == 1 else scores[alike].logsumexp(0)
            yield from _continuations(kind, page, (*rows, zone), own, least)
            left &= ~table[place]
    if not rows or scores[-1] > least:
        yield rows, scores[-1]
