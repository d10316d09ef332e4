"""Looks each slip over for mishaps. Where reading or geometry is more evidence, it joins the inspector's word."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from checkreader.app.grammars.field_kinds import SIGNATURE
from checkreader.app.reading.blank_places import blank_place
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.inspection import Inspection
from checkreader.app.reading.locating import Located, has_shape_of_check
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.overprints import cancelling_fit, is_repeated, level_views, overprints, signature_views
from checkreader.app.reading.readings import EMPTY, CheckReading
from checkreader.app.reading.second_slips import second_slip_around
from checkreader.segmentation.inspector import DETECTIONS, strongest
from checkreader.segmentation.line import quantiles
from checkreader.segmentation.page import Page
from checkreader.segmentation.slips import shared_share

_OVERLAP = 0.17  # of the smaller slip: the margins of two that only touch overlap by less
# A cancelling word is as likely as not at this fit, if the inspector cannot tell. Its logit counts this much.
_EVEN_FIT, _WEIGHT_OF_THE_INSPECTOR, _LEAST_LOGIT = -2.7, 0.6, -1
_EVEN_FIT_OF_A_SIGNATURE, _HOPELESS_FIT = -2.8, -4  # a short name may look much like VOID
_PLAIN_STAMP = 1  # as a logit, above that of security paper: this one cancels, whatever pattern lies under it
_ANY_CONTRAST, _LEAST_CONTRAST, _POOR_BY_CONTRAST = 2, 30, 0.9  # a flat picture is not even a poor one of a check
_DOUBT_OF_A_SECOND_SLIP = 1.4  # as a logit, within the outline: a band or a border may look like an edge
_LEAST_SIGNATURE = 0.03
_DOUBT_OF_PRINT = 1.0  # as a logit: signatures in a script font, or beside a printed name, are common


@torch.no_grad()
def inspect_slips(networks: Networks, slips: Sequence[Located], checks: Sequence[CheckReading]) -> list[CheckReading]:
    """Returns one picture's slips with what is seen on each."""
    outlines = [slip.page.polygon(slip.page.box) for slip in slips]
    checks = [_inspected(networks, slip.page, check, outlines) for slip, check in zip(slips, checks, strict=False)]
    # What shows of a lower check may be so little that it is taken for a back.
    sides = [pair for pair in zip(slips, checks, strict=False) if pair[0].slip.kind in ("check", "back")]
    is_double = sum(slip.slip.kind == "check" and bool(check.fields) for slip, check in sides) <= 2
    for pair in combinations(sides, 2):
        shared = shared_share(*(slip.page.polygon(slip.page.box) for slip, _ in pair))
        is_plain = shared > _OVERLAP and all(slip.slip.kind == "check" and check.fields for slip, check in pair)
        if is_plain or (shared and is_double):
            chance = 1 if is_plain else max(check.inspection.chance_of("second_slip") for _, check in pair)
            for _, check in pair:
                check.inspection.anywhere["second_slip"] = chance
    return checks


def _inspected(networks: Networks, page: Page, check: CheckReading, outlines: list[np.ndarray]) -> CheckReading:
    if not (check.fields or (has_shape_of_check(page) and _contrast(page) >= _ANY_CONTRAST)):
        return check
    logits = networks.inspector.maps([page.preview])[0, : len(DETECTIONS)]
    maps = dict(zip(DETECTIONS, logits.sigmoid().numpy(), strict=True))
    seen, signatures = dict(zip(DETECTIONS, strongest(logits), strict=True)), _signatures(check)
    seen["second_slip"] = seen["second_slip"] - _DOUBT_OF_A_SECOND_SLIP
    if check.fields:
        seen["second_slip"] = max(seen["second_slip"], second_slip_around(networks, page, outlines))
    seen["cancelled"], is_patterned = _cancellation(networks, page, maps, seen, signatures)
    if check.fields and check.fields["legal_amount"].probability(EMPTY) >= 0.5:
        seen["blank_place"] = blank_place(page, logits[DETECTIONS.index("place_for_words")])
    by_hand = torch.tensor(signatures[0].by_hand if signatures else 0.5).logit(0.02)
    seen["printed_signature"] = seen["printed_signature"] - by_hand - _DOUBT_OF_PRINT
    anywhere = {detection: logit.sigmoid().item() for detection, logit in seen.items()}
    anywhere["pantograph"] = max(anywhere["pantograph"], is_patterned)
    if check.fields and _contrast(page) < _LEAST_CONTRAST:  # the network sees the ink with its contrast restored
        anywhere["poor"] = max(anywhere["poor"], _POOR_BY_CONTRAST)
    signed = min(check.signed, 1 - anywhere["printed_signature"])
    return replace(check, inspection=Inspection(page, maps["covered"], anywhere), signed=signed)


def _cancellation(
    networks: Networks, page: Page, maps: dict[str, np.ndarray], seen: dict[str, Tensor], signatures: list[FieldArc]
) -> tuple[Tensor, bool]:
    """Returns the logit that a stamp or a scrawl cancels the check, and whether one proved to be security paper's."""
    lean, is_patterned = _WEIGHT_OF_THE_INSPECTOR * seen["cancelled"].clamp(min=_LEAST_LOGIT), False
    is_plain = seen["cancelled"] - seen["pantograph"].clamp(min=0) > _PLAIN_STAMP
    best = cancelling_fit(networks.text, signature_views(signatures, again=False))
    if best > _HOPELESS_FIT:
        best = max(best, cancelling_fit(networks.text, signature_views(signatures, again=True)))
    best -= _EVEN_FIT_OF_A_SIGNATURE
    for points in overprints(page, np.maximum(maps["overprint"], maps["cancelled"])):
        fit = cancelling_fit(networks.text, list(level_views(page, points))) - _EVEN_FIT
        if fit + lean > 0 and not is_plain and is_repeated(page, points):
            is_patterned = True
        else:
            best = max(best, fit)
    return best + lean, is_patterned


def _contrast(page: Page) -> float:
    """Returns the grey levels between the paper and the darkest ink."""
    ink, paper = quantiles(page.preview[::3, ::3], 0.003, 0.7)
    return float(paper) - float(ink)


def _signatures(check: CheckReading) -> list[FieldArc]:
    """Returns the arcs that may be the signature, the likeliest first."""
    if not (check.field_graph and check.composed):
        return []
    fields = zip(check.field_graph.fields, check.field_graph.probabilities(check.composed), strict=True)
    arcs = [pair for own, shares in fields if own.kind is SIGNATURE for pair in zip(own.arcs, shares, strict=False)]
    return [arc for arc, share in sorted(arcs, key=lambda pair: -pair[1]) if share > _LEAST_SIGNATURE]
