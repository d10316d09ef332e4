"""The slip model learns from the outlines that the reader proposes on generated pages, and from what each holds."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from checkreader.app.pipeline import read_likely_arcs
from checkreader.app.reading.locating import has_shape_of_check
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.outlines import Outline, Picture, further_outlines
from checkreader.app.reading.page_graph import read_outline, survey
from checkreader.app.reading.page_slips import TOUCHING
from checkreader.app.reading.picture_lines import LinesInView
from checkreader.app.reading.second_slips import overlap_evidence
from checkreader.app.reading.slip_evidence import ReadOutline, evidence_of
from checkreader.app.reading.slip_model import EVIDENCE, FIT, SLIP_KINDS, SlipModel
from checkreader.segmentation.slips import overlap, shared_share
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.synth.pages import PageSample, TrueSlip, draw_page
from checkreader.training.synth.rng import Rng

_PAGES, _BATCH = 2800, 32
_MOST_READ = 3  # of a page's outlines, besides a lone slip's
_LEAST_HELD, _MOST_OF_A_CHECK = 0.55, 0.45  # a share of a slip, and an overlap
_RARE = 0.15
_CUT_THAT_HALVES = 0.03  # the fit, in heights of the outline
_OTHER = SLIP_KINDS.index("other")
# How often each part of the evidence is hidden. The networks that see whole pages mislead on real ones.
_HIDDEN = {"finder": 0.25, "maps": 0.25, "micr": 0.05, "closer_lines": 0.05}
_NOISE, _DECAY, _WEIGHT_OF_FIT = 0.15, 3e-4, 3


class TaughtOutline(NamedTuple):
    evidence: np.ndarray
    kind: int
    fit: float
    weight: float


class TaughtPage(NamedTuple):
    outlines: list[TaughtOutline]
    overlaps: list[tuple[np.ndarray, bool]]  # the evidence about a check, and whether it is a double feed


def slips_task(networks: Networks, library: Library, seed: int) -> Task:
    @cache
    def taught(number: int) -> TaughtPage:
        return taught_page(networks, draw_page(library, Rng((seed, "pages"), number)), Rng(seed, "outlines", number))

    def loss(step: int) -> Tensor:
        rng, pages = Rng(seed, "slips step", step), min(step + 2, _PAGES)
        return slips_loss(networks.slips, [taught(rng.randrange(pages)) for _ in range(_BATCH)], rng)

    return Task(networks.slips, loss)


@torch.no_grad()
def taught_page(networks: Networks, page: PageSample, rng: Rng) -> TaughtPage:
    """Every outline is taught as it is before it is read, and a few as they are after."""
    read, taught = partial(read_outline, networks, partial(read_likely_arcs, networks)), TaughtPage([], [])
    with torch.autocast(networks.device.type, enabled=False):
        picture, outlines = survey(networks, page.image, read)
        outlines |= dict.fromkeys(further_outlines(networks, picture))
        unread = [each for each in outlines if not outlines[each] and (each.source != "whole" or rng.chance(0.15))]
        most = 1 if any(outlines.values()) else _MOST_READ
        outlines |= {each: read(each) for each in rng.sample(unread, min(len(unread), most))}
        for outline, reading in outlines.items():
            taught.outlines.extend(
                _taught_outline(picture, outline, each, page) for each in ([None, reading] if reading else [None])
            )
            checks = (each.corners for each in page.slips if each.kind == "check")
            if reading and any(overlap(outline.corners, each) > _MOST_OF_A_CHECK for each in checks):
                clear = [each.corners for each in page.slips if shared_share(outline.corners, each.corners) < TOUCHING]
                if (is_double := page.layout == "double_feed") or len(page.slips) - len(clear) == 1:
                    taught.overlaps.append((overlap_evidence(networks, picture, reading.located, clear), is_double))
    return taught


def _taught_outline(picture: Picture, outline: Outline, read: ReadOutline | None, page: PageSample) -> TaughtOutline:
    """A check on a page with nothing legible to tell it by counts little: real pages like that are mostly mail."""
    kind, fit = truth_about(outline, page.slips)
    seen = LinesInView.of([*picture.lines, *(read.check.lines if read else ())], outline.slip.page)
    is_told = seen.count(seen.shares_in(outline.slip.page.box) > 0.5, "micr", "words", "order").any()
    is_rare = kind == "check" and not is_told and not has_shape_of_check(picture.finding.whole.page)
    return TaughtOutline(evidence_of(picture, outline, read), SLIP_KINDS.index(kind), fit, _RARE if is_rare else 1)


def truth_about(outline: Outline, slips: Sequence[TrueSlip]) -> tuple[str, float]:
    """Returns the kind of slip that an outline holds, and how well it fits that. A scrap of a slip is none."""
    page, corners = outline.slip.page, outline.corners
    seen = [each._replace(corners=each.corners.clip(0, page.image.shape[::-1])) for each in slips]
    if not (held := [each for each in seen if _share_held(corners, each.corners) > _LEAST_HELD]):
        return "other", 0
    slip = max(held, key=lambda each: overlap(corners, each.corners) + 0.2 * (each.kind == "check"))
    ink = page.in_view(slip.ink.clip(0, page.image.shape[::-1]))
    cut = max(-ink.min(), (ink - page.box[2:]).max(), 0) / page.box.height * (slip.kind == "check")
    return slip.kind, overlap(corners, slip.corners) * (0.4 + 0.6 * 0.5 ** (cut / _CUT_THAT_HALVES))


def _share_held(outline: np.ndarray, slip: np.ndarray) -> float:
    outline, slip = outline.astype(np.float32), slip.astype(np.float32)
    return cv2.intersectConvexConvex(outline, slip)[0] / max(cv2.contourArea(slip), 1)


def slips_loss(model: SlipModel, pages: Sequence[TaughtPage], rng: Rng) -> Tensor:
    random = np.random.default_rng(rng.getrandbits(32))

    def varied(rows: Sequence[np.ndarray]) -> np.ndarray:
        """Real pages differ from generated ones in every count, so no single one may decide."""
        return np.stack(rows) * (1 + _NOISE * random.standard_normal((len(rows), len(rows[0])), np.float32))

    rows, *truths = zip(*(row for page in pages for row in page.outlines), strict=True)
    kinds, fits, weights = map(torch.tensor, truths)
    shown = random.random((len(rows), len(EVIDENCE))) > [_HIDDEN.get(name, 0) for name in EVIDENCE]
    logits = model.kinds(torch.from_numpy(varied(rows) * shown.repeat(list(EVIDENCE.values()), 1)))
    misfits = binary_cross_entropy_with_logits(logits[:, FIT], fits.float(), reduction="none") * (kinds != _OTHER)
    loss = ((cross_entropy(logits[:, :FIT], kinds, reduction="none") + _WEIGHT_OF_FIT * misfits) * weights).mean()
    if overlaps := [row for page in pages for row in page.overlaps]:
        rows, are_double = zip(*overlaps, strict=True)
        logits = model.overlaps(torch.from_numpy(varied(rows)))[:, 0]
        loss = loss + binary_cross_entropy_with_logits(logits, torch.tensor(are_double).float())
    return loss + _DECAY * sum(weight.square().sum().cpu() for weight in model.parameters() if weight.dim() > 1)
