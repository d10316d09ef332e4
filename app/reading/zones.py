"""The zones of a page: every piece of a line, every run of pieces along a row, and the locator's proposals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import torch
from torch import Tensor

from checkreader.app.reading.page_lines import Line
from checkreader.app.reading.pieces import Piece
from checkreader.recognizer.alphabet import ALPHABET
from checkreader.segmentation.arrangement import neighbours, overlaps, runs, shared_spans, sizes
from checkreader.segmentation.box import Box
from checkreader.segmentation.locator import REGIONS, Proposal, propose, propose_rows

PROPOSED_REGIONS = REGIONS[1:]
_UNBROKEN_REGIONS = ("courtesy_amount", "check_number", "signature")
_MOST_PROPOSALS = 2
_SAME_HEIGHT, _SAME_END = 0.6, 0.6  # as an overlap, and in heights


@dataclass(frozen=True)
class LocatorView:
    """What the locator says of a page. It is evidence, and no gate."""

    presence: np.ndarray  # as (region, row, column)
    proposals: list[tuple[int, Proposal]]  # each with the number of its region

    @classmethod
    def of(cls, maps: Tensor, page: Box) -> "LocatorView":
        maps = maps.detach()
        proposals = [
            (number, proposal)
            for number, region in enumerate(PROPOSED_REGIONS)
            for proposal in (propose if region in _UNBROKEN_REGIONS else propose_rows)(
                maps, region, page, _MOST_PROPOSALS
            )
        ]
        return cls(maps[1:, 0].sigmoid().numpy(), proposals)

    @classmethod
    def blank(cls) -> "LocatorView":
        return cls(np.zeros((len(PROPOSED_REGIONS), 1, 1), np.float32), [])


@dataclass(frozen=True)
class Zones:
    page: Box
    pieces: list[Piece]
    locator: LocatorView
    members: list[list[int]]  # the pieces of each zone, from left to right
    boxes: np.ndarray
    runs: int  # the zones after these are proposals that no run matches

    @classmethod
    def of(cls, page: Box, pieces: Sequence[Piece], locator: LocatorView) -> "Zones":
        pieces, own = list(pieces), boxes_of(pieces)
        members = runs(own)
        boxes = [reduce(Box.joined, (pieces[each].box for each in run)) for run in members]
        count, table = len(members), np.array(boxes).reshape(-1, 4)
        for _, (box, _) in locator.proposals:
            if not are_alike(np.array([box]), table).any():
                members.append(_pieces_in(box, own) or [len(pieces)])
                table = np.vstack([table, box])
                if members[-1] == [len(pieces)]:  # ink that the detector missed
                    pieces.append(unread_piece(box))
                    own = np.vstack([own, box])
        return cls(page, pieces, locator, members, table, count)

    @cached_property
    def piece_boxes(self) -> np.ndarray:
        return boxes_of(self.pieces)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Each piece's nearest to the left, to the right, above and below, and its nearest caption."""
        return neighbours(self.piece_boxes, np.array([piece.is_caption for piece in self.pieces], np.bool_))

    def box(self, zone: int) -> Box:
        return Box(*self.boxes[zone].tolist())

    def walls(self, zone: int) -> tuple[float, float]:
        """Returns where printed captions end a zone's room. All other ink beside it may be part of it."""
        box, first, last = self.box(zone), self.members[zone][0], self.members[zone][-1]
        left, right = (self._printed_caption(self.neighbours[end, side]) for side, end in enumerate((first, last)))
        return (
            min(left.right, box.left - box.height / 10) if left else -math.inf,
            max(right.left, box.right + box.height / 10) if right else math.inf,
        )

    def quick_scores(self, zone: int) -> Tensor | None:
        """Returns the scores that a zone already has, if it lies within one line."""
        first, last = (self.pieces[self.members[zone][end]] for end in (0, -1))
        if zone >= self.runs or first.line is not last.line:
            return None
        return first.line.scores[first.frames.start : last.frames.stop]

    def by_hand(self, zone: int) -> float:
        return max(self.pieces[piece].line.by_hand for piece in self.members[zone])

    def _printed_caption(self, number: int) -> Box | None:
        piece = self.pieces[number]
        return piece.box if number >= 0 and piece.is_caption and piece.line.by_hand < 0.5 else None


def boxes_of(pieces: Sequence[Piece]) -> np.ndarray:
    return np.array([piece.box for piece in pieces]).reshape(-1, 4)


def are_alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns which of the first boxes would be read just as which of the second."""
    ends = np.abs(first[:, None, ::2] - second[:, ::2]).max(2)
    return (overlaps(first, second) > _SAME_HEIGHT) & (ends < _SAME_END * sizes(first)[1][:, None])


def _pieces_in(box: Box, pieces: np.ndarray) -> list[int]:
    ((across,), (down,)), (widths, heights) = shared_spans(np.array([box]), pieces), sizes(pieces)
    inside = np.flatnonzero((across > np.minimum(widths, box.width) / 2) & (down > np.minimum(heights, box.height) / 2))
    return list(inside[np.argsort(pieces[inside, 0])].tolist())


def unread_piece(box: Box) -> Piece:
    return Piece(Line(box, 0, 0.5, torch.zeros(0, len(ALPHABET))), slice(0, 0), slice(0, 0), box, ())
