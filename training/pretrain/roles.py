"""The role network learns apart, from where the generator put each field on pages that the reader has read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from checkreader.app.grammars.field_kinds import ON_A_CHECK, ROLES
from checkreader.app.reading.field_arcs import may_follow
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.page_lines import lines_on_slip
from checkreader.app.reading.pieces import Piece, pieces_of
from checkreader.app.reading.roles import Roles
from checkreader.app.reading.zone_features import ZoneFeatures, features_of
from checkreader.app.reading.zones import LocatorView, Zones, unread_piece
from checkreader.segmentation.arrangement import overlaps
from checkreader.segmentation.box import Box
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.page import Page, straighten
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.stream import Stream
from checkreader.training.synth.checks import CheckSample, draw_check
from checkreader.training.synth.rng import Rng

_BATCH, _VARIANTS = 24, 4
_LATER_ROWS = {"second_row": "legal_amount", "third_row": "legal_amount"}
# Zones within this of the best one's distance from the truth are all right. It is in heights of the truth.
_AS_GOOD = 0.5
_LEAST_OVERLAP = 0.3


class ReadPage(NamedTuple):
    """A generated check as the reader sees it before any role is scored."""

    page: Page
    pieces: list[Piece]
    locator: LocatorView
    rows: dict[str, Box]  # where each role truly is
    labels: dict[str, str]

    @property
    def zones(self) -> Zones:
        return Zones.of(self.page.box, self.pieces, self.locator)


class TaughtPage(NamedTuple):
    features: ZoneFeatures
    # Both as (zone, role), with a last row for "none". A role whose row is in no zone has all right.
    allowed: np.ndarray
    right: np.ndarray


def roles_task(networks: Networks, library: Library, seed: int) -> Task:
    def draw(rng: Rng) -> list[TaughtPage]:
        page = read_page(networks, library, rng)
        return [taught_page(page, rng, harder=number > 0) for number in range(_VARIANTS)]

    stream = Stream(draw, (seed, "roles"), uses=18, memory=4000)

    def loss(step: int) -> Tensor:
        rng = Rng(seed, "roles step", step)
        pages = [in_any_view(rng.choice(variants), rng) for variants in stream.batch(step, _BATCH)]
        return boxes_loss(networks.roles, pages)

    return Task(networks.roles, loss)


@torch.no_grad()
def read_page(networks: Networks, library: Library, rng: Rng) -> ReadPage:
    while True:
        style = "composed" if rng.chance(0.5) else None
        check = draw_check(
            library, rng, rng.randint(850, 1500), style, blank=rng.chance(0.05), altered=rng.chance(0.03)
        )
        page = straighten(Page.whole(check.image))
        with suppress(TooComplexError), torch.autocast(networks.device.type, enabled=False):
            pieces = pieces_of(lines_on_slip(networks.detector, networks.text, page))
            locator = LocatorView.of(networks.locator.maps([page.preview])[0], page.box)
            # A detector that has hardly been trained finds nothing, and the role network needs one piece.
            return ReadPage(page, pieces or [unread_piece(page.box)], locator, true_rows(check, page), check.labels)


def true_rows(check: CheckSample, page: Page) -> dict[str, Box]:
    fields: dict[str, list[Box]] = {}
    for writing in check.writing:
        box = Box.around(cv2.perspectiveTransform(writing.corners[None], np.linalg.inv(page.to_image))[0])
        fields.setdefault(_LATER_ROWS.get(writing.region or "", writing.region or ""), []).append(box)
    rows: dict[str, Box] = {}
    for kind in ON_A_CHECK:
        boxes = fields.get(kind.name, [])
        if kind.rows == 1 and boxes:
            boxes = [Box.around(np.concatenate([box.corners for box in boxes]))]
        rows.update(zip(kind.roles, sorted(boxes, key=lambda box: box.top + box.bottom), strict=False))
    return rows


def varied_zones(page: ReadPage, rng: Rng) -> Zones:
    """Returns the zones with some of their evidence hidden, so that the network learns to do without each."""
    lose, misread, lines = rng.choice([0, 0.1, 0.3]), rng.choice([0, 0.15, 0.5]), [each.line for each in page.pieces]
    truths = np.array(list(page.rows.values())).reshape(-1, 4)
    spare = (line for line in dict.fromkeys(lines) if not overlaps(np.array([line.box]), truths).any())
    lost = {line for line in spare if rng.chance(lose)}
    pieces = [
        replace(piece, words=tuple(word for word in piece.words if not rng.chance(misread * (1 + piece.line.by_hand))))
        for piece in page.pieces
        if piece.line not in lost
    ]
    return Zones.of(page.page.box, pieces or page.pieces, LocatorView.blank() if rng.chance(0.55) else page.locator)


def taught_page(page: ReadPage, rng: Rng, harder: bool) -> TaughtPage:
    page = _without_micr(page) if harder and rng.chance(0.08) else page
    zones = varied_zones(page, rng) if harder else page.zones
    allowed = np.ones((len(zones.boxes) + 1, len(ROLES)), np.bool_)
    right = allowed.copy()
    for kind in ON_A_CHECK:
        for above, role in zip([None, *kind.roles], kind.roles, strict=False):
            if above and above not in page.rows:
                break
            column = ROLES.index(role)
            if above:
                allowed[:-1, column] = may_follow(zones, page.rows[above])
            matches = _matches(zones.boxes, page.rows[role]) & allowed[:-1, column] if role in page.rows else None
            if matches is None or matches.any():
                right[:-1, column], right[-1, column] = False if matches is None else matches, matches is None
    return TaughtPage(features_of(zones), allowed, right & allowed)


def in_any_view(page: TaughtPage, rng: Rng) -> TaughtPage:
    if rng.chance(0.6):
        return page
    return page._replace(features=page.features.unplaced() if rng.chance(0.625) else page.features.alone())


def _without_micr(page: ReadPage) -> ReadPage:
    """Copies and specimens often have it covered."""
    rows = dict(page.rows)
    micr = rows.pop("micr", None)
    kept = [piece for piece in page.pieces if not micr or piece.box.bottom < micr.top + micr.height / 3]
    return page._replace(pieces=kept, rows=rows, locator=LocatorView.blank()) if kept else page


def boxes_loss(roles: Roles, pages: Sequence[TaughtPage]) -> Tensor:
    """Returns, for a page, minus the log of the probability that the roles take right zones."""
    losses = []
    for page, scores in zip(pages, roles([page.features for page in pages]), strict=True):
        masks = torch.from_numpy(np.stack([page.allowed, page.right]))
        every, right = pad(scores, (0, 0, 0, 1)).where(masks, -torch.inf).logsumexp(1)
        losses.append((every - right).sum())
    return torch.stack(losses).mean()


def _matches(boxes: np.ndarray, truth: Box) -> np.ndarray:
    """Returns which boxes hold a row as well as any does. To miss an end is worse than to take in more."""
    beyond = (boxes - truth) * (-1, -1, 1, 1) / truth.height
    distance = np.maximum(-beyond, beyond / 2) @ (1, 2, 1, 2)
    distance[overlaps(np.array([truth]), boxes)[0] < _LEAST_OVERLAP] = np.inf
    return distance < distance.min() + _AS_GOOD
