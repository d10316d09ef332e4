"""From a slip to its field graph: lines, pieces, zones, and the zones' scores for each role."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from checkreader.app.grammars.field_kinds import ON_A_CHECK, FieldKind
from checkreader.app.reading.decoding import decode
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
from checkreader.segmentation.cuts import TooComplexError
from checkreader.segmentation.page import Page

_LEAST_ARC = 0.0005  # its probability by its role alone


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
    wording = tuple(line.text for line in dict.fromkeys(piece.line for piece in zones.pieces) if line.text)
    check = CheckReading({}, wording=wording, field_graph=graph)
    return decode(networks.roles, check, {})


def segment_crop(networks: Networks, image: np.ndarray, kind: FieldKind) -> CheckReading:
    return segment_arc(networks, FieldArc.of_crop(kind, image))


def segment_arc(networks: Networks, arc: FieldArc) -> CheckReading:
    """Returns writing that is known to be one field, as a field graph of one arc."""
    return decode(networks.roles, CheckReading({}, crop_of=arc.kind, field_graph=FieldGraph([Choices.of_one(arc)])), {})
