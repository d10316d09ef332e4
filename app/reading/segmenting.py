"""From a slip to its field graph: lines, pieces, zones, and the zones' scores for each role."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from torch import Tensor
from torch.nn.functional import pad

from checkreader.app.grammars.field_kinds import ON_A_CHECK, FieldKind
from checkreader.app.reading.decoding import decode
from checkreader.app.reading.document_zones import FieldZones, Zone
from checkreader.app.reading.field_arcs import Choices, FieldArc, ScoredZones, choices_of
from checkreader.app.reading.field_graph import FieldGraph
from checkreader.app.reading.locating import Located
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.page_lines import lines_on_slip
from checkreader.app.reading.picture_lines import placed_lines
from checkreader.app.reading.pieces import pieces_of
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.zone_features import features_of
from checkreader.app.reading.zones import LocatorView, Zones
from checkreader.app.schema.documents import Document
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.framing import Row
from checkreader.segmentation.page import Page

_LEAST_ARC = 0.0005  # its probability by its role alone
_MOST_ROWS = 150


def segment_slip(networks: Networks, located: Located, least: float = _LEAST_ARC) -> CheckReading:
    """Returns the slip with none of its arcs read."""
    outline = located.slip.page.outline
    try:
        zones = zones_on(networks, located)
    except TooComplexError:
        graph = FieldGraph(list(map(Choices.of_none, ON_A_CHECK)))
        return decode(networks.roles, CheckReading({}, outline=outline, crowded=True, field_graph=graph), {})
    own = groupby((piece for piece in zones.pieces if piece.line.certainty), lambda piece: piece.line)
    words = {line: [word for piece in pieces for word in piece.words] for line, pieces in own}
    lines = tuple(placed_lines(located.page, list(words), words.values()))
    return replace(segment_zones(networks, located.page, zones, least), outline=outline, lines=lines)


def zones_on(networks: Networks, located: Located) -> Zones:
    """Raises TooComplexError for a crowded slip."""
    pieces = pieces_of(lines_on_slip(networks.detector, networks.text, located.page))
    return Zones.of(located.page.box, pieces, LocatorView.of(located.maps, located.page.box))


def segment_zones(networks: Networks, page: Page, zones: Zones, least: float = _LEAST_ARC) -> CheckReading:
    if zones.members:
        scored = ScoredZones(page, zones, networks.roles.pooled(features_of(zones)))
        graph = FieldGraph([choices_of(kind, scored, least) for kind in ON_A_CHECK])
    else:
        graph = FieldGraph(list(map(Choices.of_none, ON_A_CHECK)))
    lines = dict.fromkeys(piece.line for piece in zones.pieces)
    wording = tuple(line.text for line in lines if line.text and not line.is_scrap)
    check = CheckReading({}, wording=wording, field_graph=graph, join=networks.pooling.join())
    return decode(networks.roles, check, {})


def segment_document(
    networks: Networks, document: Document, page: Page, fields: Sequence[FieldZones], least: float = _LEAST_ARC
) -> CheckReading:
    """Returns a page with none of its arcs read. A field that repeats has a choice in each row that may hold it."""
    choices = []
    for kind, zones, evidence, words in fields:
        scores = networks.documents(document.key_of(kind.field), kind.about, evidence, words)
        if not kind.about.repeats:
            choices.append(_choices_among(kind, page, zones, scores, least))
        for row in sorted({zone.row for zone in zones})[:_MOST_ROWS] if kind.about.repeats else ():
            own = [number for number, zone in enumerate(zones) if zone.row == row]
            in_row = _choices_among(kind.in_row(row), page, [zones[each] for each in own], scores[own], least)
            choices += [in_row] * bool(in_row.arcs)
    # Row by row, so that the graph has to remember the ink of one row only.
    choices.sort(key=lambda each: getattr(each.kind, "row", None) or 0)
    graph = FieldGraph(choices or [Choices.of_none(fields[0].kind.in_row(0))])
    return decode(networks.roles, CheckReading({}, document=document, field_graph=graph), {})


def _choices_among(kind: FieldKind, page: Page, zones: Sequence[Zone], scores: Tensor, least: float) -> Choices:
    shares = pad(scores, (0, 1)).log_softmax(0)
    likely = [each for each in scores.argsort(descending=True)[: kind.most_arcs].tolist() if shares[each].exp() > least]
    arcs = [
        FieldArc(kind, (Row(page, zone.box, kind.framing),), (zone.scores,), zone.pieces, zone.by_hand)
        for zone in (zones[each] for each in likely)
    ]
    return Choices.of_listed(kind, arcs, shares[[*likely, -1]])


def segment_crop(networks: Networks, image: np.ndarray, kind: FieldKind) -> CheckReading:
    return segment_arc(networks, FieldArc.of_crop(kind, image))


def segment_arc(networks: Networks, arc: FieldArc) -> CheckReading:
    """Returns writing that is known to be one field, as a field graph of one arc."""
    return decode(networks.roles, CheckReading({}, crop_of=arc.kind, field_graph=FieldGraph([Choices.of_one(arc)])), {})
