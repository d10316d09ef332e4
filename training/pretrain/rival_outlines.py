"""The page graph learns from values: of the outlines around one check, those should win that read its amount."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from checkreader import gtn
from checkreader.app.pipeline import read_likely_arcs
from checkreader.app.reading.amount_graph import one_of
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.outlines import further_outlines
from checkreader.app.reading.page_graph import OutlineArc, factor_for, read_outline, survey
from checkreader.app.reading.segmenting import zones_on
from checkreader.app.reading.slip_evidence import evidence_of
from checkreader.app.reading.slip_model import FIT, SLIP_KINDS, SlipModel
from checkreader.app.reading.zones import Zones
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.page import Page
from checkreader.training.material.library import Library
from checkreader.training.synth.pages import draw_page
from checkreader.training.synth.rng import Rng

_RIVALS = 2
_LAYOUTS = ("voucher", "voucher", "on_letter", "photo")


class RivalOutline(NamedTuple):
    evidence: np.ndarray
    agreement: float
    page: Page
    zones: Zones


class RivalOutlines(NamedTuple):
    outlines: list[RivalOutline]
    labels: dict[str, str]  # of the page's one check


@torch.no_grad()
def rival_outlines(networks: Networks, library: Library, rng: Rng) -> RivalOutlines:
    """Returns the best outlines of a generated page. There are none unless it has one check."""
    page, rivals = draw_page(library, rng, rng.choice(_LAYOUTS)), []
    if len(checks := [slip for slip in page.slips if slip.kind == "check"]) != 1:
        return RivalOutlines([], {})
    read = partial(read_outline, networks, partial(read_likely_arcs, networks))
    with torch.autocast(networks.device.type, enabled=False), suppress(TooComplexError):
        picture, known = survey(networks, page.image, read)
        known |= dict.fromkeys(further_outlines(networks, picture))
        arcs = sorted((OutlineArc.of(networks, picture, *pair) for pair in known.items()), key=lambda arc: -arc.score)
        for arc in arcs[:_RIVALS]:
            own = arc.read or read(arc.outline)
            evidence, zones = evidence_of(picture, arc.outline, own), zones_on(networks, own.located)
            rivals.append(RivalOutline(evidence, own.agreement, own.located.page, zones))
    return RivalOutlines(rivals, checks[0].labels)


def page_loss(slips: SlipModel, outlines: Sequence[RivalOutline], losses: Sequence[Tensor]) -> Tensor:
    """`losses` are those of each outline's field graph."""
    if not outlines:
        return torch.tensor(0.0)
    logits = slips.kinds(torch.from_numpy(np.stack([each.evidence for each in outlines])))
    some_slip = 1 - logits[:, :FIT].softmax(1)[:, SLIP_KINDS.index("other")]
    scores = some_slip * logits[:, FIT].sigmoid() * torch.tensor([factor_for(each.agreement) for each in outlines])
    return gtn.crf_loss(one_of(scores.clamp(min=1e-9).log()), one_of(-torch.stack(list(losses))))
