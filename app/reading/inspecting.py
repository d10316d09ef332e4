"""Looks each slip over for mishaps. Where reading or geometry is more evidence, it joins the inspector's word."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from checkreader.app.grammars.field_kinds import SIGNATURE
from checkreader.app.reading.blank_places import blank_place
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.inspection import Inspection
from checkreader.app.reading.locating import Located
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.overprints import cancelling_fit, is_repeated, level_views, overprints, signature_crops
from checkreader.app.reading.readings import EMPTY, CheckReading, FieldReading
from checkreader.segmentation.inspector import DETECTIONS, strongest
from checkreader.segmentation.line import normalize_line
from checkreader.segmentation.page import Page
from checkreader.segmentation.rules import bare_before_rule
from checkreader.segmentation.writing import normalize_writing

# A cancelling word is as likely as not at this fit, if the inspector cannot tell. Its logit counts this much.
_EVEN_FIT, _WEIGHT_OF_THE_INSPECTOR, _LEAST_LOGIT = -2.7, 0.6, -1
_EVEN_FIT_OF_A_SIGNATURE, _HOPELESS_FIT = -2.8, -4.5  # a short name may look much like VOID
_PLAIN_STAMP = 1  # as a logit, above that of security paper: this one cancels, whatever pattern lies under it
_ANY_CONTRAST, _LEAST_CONTRAST, _POOR_BY_CONTRAST = 2, 30, 0.9  # a flat picture is not even a poor one of a check
_SURELY_POOR, _LEAST_SIGNATURE = 0.95, 0.03
_MARGIN, _WIDEST_GAP = 0.05, 2  # a share of the width, and heights of writing between a caption and its rule
_DOUBT_OF_PRINT = 1.0  # as a logit: signatures in a script font, or beside a printed name, are common


@torch.no_grad()
def inspect_slip(networks: Networks, located: Located, check: CheckReading) -> CheckReading:
    """Returns the slip with what is seen on it. Whether a second slip lies under it is known by then."""
    page, logits = located.page, located.mishaps
    if located.contrast < _ANY_CONTRAST:
        return check
    maps = dict(zip(DETECTIONS, logits.sigmoid().numpy(), strict=True))
    seen, signatures = dict(zip(DETECTIONS, strongest(logits), strict=True)), _signatures(check)
    seen["cancelled"], is_patterned = _cancellation(networks, page, maps, seen, signatures)
    if check.fields["legal_amount"].probability(EMPTY) >= 0.5:
        seen["blank_place"] = blank_place(page, logits[DETECTIONS.index("place_for_words")])
    by_hand = torch.tensor(signatures[0].by_hand if signatures else 0.5).logit(0.02)
    seen["printed_signature"] = seen["printed_signature"] - by_hand - _DOUBT_OF_PRINT
    anywhere = {detection: logit.sigmoid().item() for detection, logit in seen.items()} | check.inspection.anywhere
    anywhere["pantograph"] = max(anywhere["pantograph"], is_patterned)
    anywhere["broken_rule"] = _has_broken_rule(page, check.fields["legal_amount"])
    # A check that is blurred or washed out looks like a back, and would be dropped with the backs.
    is_worded = any(line.has("back") for line in (*check.lines, *check.lines_beside))
    other = None if check.other == "back" and anywhere["poor"] > _SURELY_POOR and not is_worded else check.other
    if located.contrast < _LEAST_CONTRAST:  # the network sees the ink with its contrast restored
        anywhere["poor"] = max(anywhere["poor"], _POOR_BY_CONTRAST)
    signed = min(check.signed, 1 - anywhere["printed_signature"])
    return replace(check, other=other, inspection=Inspection(page, maps["covered"], anywhere), signed=signed)


def _cancellation(
    networks: Networks, page: Page, maps: dict[str, np.ndarray], seen: dict[str, Tensor], signatures: list[FieldArc]
) -> tuple[Tensor, bool]:
    """Returns the logit that a stamp or a scrawl cancels the check, and whether one proved to be security paper's."""
    lean, is_patterned = _WEIGHT_OF_THE_INSPECTOR * seen["cancelled"].clamp(min=_LEAST_LOGIT), False
    is_plain = seen["cancelled"] - seen["pantograph"].clamp(min=0) > _PLAIN_STAMP
    best = _fit_of_signature(networks, signatures) - _EVEN_FIT_OF_A_SIGNATURE
    for points in overprints(page, np.maximum(maps["overprint"], maps["cancelled"])):
        fit = cancelling_fit(networks.text, list(level_views(page, points))) - _EVEN_FIT
        if fit + lean > 0 and not is_plain and is_repeated(page, points):
            is_patterned = True
        else:
            best = max(best, fit)
    return best + lean, is_patterned


def _fit_of_signature(networks: Networks, signatures: list[FieldArc]) -> float:
    crops = signature_crops(signatures)
    by_writing = list(map(normalize_writing, crops))
    if (fit := cancelling_fit(networks.text, by_writing)) < _HOPELESS_FIT:
        return fit
    by_box = cancelling_fit(networks.text, list(map(normalize_line, crops)))
    return max(fit, by_box, cancelling_fit(networks.recurrent, by_writing))


def _has_broken_rule(page: Page, words: FieldReading) -> bool:
    if not words.best:
        return False
    first_row = words.source(words.best)[0].candidate.rows[0].box
    return bare_before_rule(page, first_row, _MARGIN * page.box.width) > _WIDEST_GAP


def _signatures(check: CheckReading) -> list[FieldArc]:
    """Returns the arcs that may be the signature, the likeliest first."""
    if not (check.field_graph and check.composed):
        return []
    fields = zip(check.field_graph.fields, check.field_graph.probabilities(check.composed), strict=True)
    arcs = [pair for own, shares in fields if own.kind is SIGNATURE for pair in zip(own.arcs, shares, strict=False)]
    return [arc for arc, share in sorted(arcs, key=lambda pair: -pair[1]) if share > _LEAST_SIGNATURE]
