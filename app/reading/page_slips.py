"""Which slips of a decoded page get a record: each check, the backs and tickets beside them, or else just one."""

from dataclasses import replace
from typing import NamedTuple, cast

from checkreader.app.reading.inspection import Inspection
from checkreader.app.reading.locating import Located, has_shape_of_check, is_blank
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.page_graph import MOST_SLIPS, OutlineArc, PageGraph
from checkreader.app.reading.picture_lines import PlacedLine
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.second_slips import overlap_evidence
from checkreader.app.schema.records import OtherSlip
from checkreader.segmentation.slips import shared_share

_PAST_THE_LIMIT = f"The page has more than {MOST_SLIPS} slips, so this one was not read. Scan fewer at a time."
_PASSED_OVER = "Another slip on this page was taken for a stub and not read. If it is a check, scan it by itself."
_WORTH_A_WARNING, _FEWEST_GLYPHS = 0.1, 15  # the probability of a check, and the length of a MICR line
_LEAST_FIT = 0.4  # of a back or a ticket beside another slip
# Shares of the smaller slip. The margins of two that only touch overlap by less than the first.
TOUCHING, _OVERLAPPING = 0.12, 0.17


class PageSlip(NamedTuple):
    check: CheckReading
    located: Located | None = None  # if it was read


def slips_of(networks: Networks, graph: PageGraph, only_one: bool = False) -> list[PageSlip]:
    """`only_one` keeps the likeliest check alone."""
    kept = _worth_a_record(graph)
    chosen = [max(kept, key=lambda arc: (arc.kind == "check", arc.score))] if only_one else kept
    slips = [_slip(networks, graph, arc, [each for each in kept if each is not arc]) for arc in chosen]
    checks = [arc for arc in kept if arc.kind == "check"]
    first = replace(slips[0].check, lines_beside=_lines_off(checks, graph))
    if checks and _may_have_more(graph, kept):
        first = replace(first, left_unread=first.left_unread or _PASSED_OVER)
    return [slips[0]._replace(check=first), *slips[1:]]


def _lines_off(arcs: list[OutlineArc], graph: PageGraph) -> tuple[PlacedLine, ...]:
    outlines = [arc.outline.corners for arc in arcs]
    lines = graph.picture.lines
    return tuple(line for line in lines if not any(shared_share(line.corners, each) > 0.5 for each in outlines))


def _may_have_more(graph: PageGraph, kept: list[OutlineArc]) -> bool:
    """Whether the page has a MICR line, or a doubtful check, that none of the slips accounts for."""
    if any(line.has("micr") and len(line.text) >= _FEWEST_GLYPHS for line in _lines_off(kept, graph)):
        return True
    doubtful = (arc for arc in graph.arcs if arc.read and arc.kinds["check"] > _WORTH_A_WARNING)
    return any(not any(arc.shares_ink_with(each) for each in kept) for arc in doubtful)


def _worth_a_record(graph: PageGraph) -> list[OutlineArc]:
    """Several backs on one page stay apart, since each belongs to a check. Bare paper is no slip there."""
    sound = [arc for arc in graph.path if arc.kind in ("back", "deposit_ticket") and arc.fit > _LEAST_FIT]
    kept = [arc for arc in graph.path if arc.kind == "check" or (arc in sound and not is_blank(arc.outline.slip.page))]
    if any(arc.kind in ("check", "back") for arc in kept):
        return kept
    return [max(graph.path, key=lambda arc: arc.score, default=graph.arcs[0])]


def _slip(networks: Networks, graph: PageGraph, arc: OutlineArc, others: list[OutlineArc]) -> PageSlip:
    if not arc.read and arc.kind == "check":
        return PageSlip(CheckReading({}, outline=arc.outline.corners, crowded=True, left_unread=_PAST_THE_LIMIT))
    is_written = arc.read and any(field.best for field in arc.read.check.fields.values())
    kind = "back" if not is_written and is_blank(arc.outline.slip.page) else arc.kind
    other = None if kind == "check" else cast(OtherSlip, kind)
    if not arc.read or (other and not has_shape_of_check(arc.outline.slip.page)):
        return PageSlip(CheckReading({}, outline=arc.outline.corners, other=other))
    shares = {each: shared_share(arc.outline.corners, each.outline.corners) for each in others}
    if other:
        chance = 0.0
    elif any(share > _OVERLAPPING and each.kind == "check" for each, share in shares.items()):
        chance = 1
    else:
        clear = [each.outline.corners for each, share in shares.items() if share < TOUCHING]
        evidence = overlap_evidence(networks, graph.picture, arc.read.located, clear)
        chance = networks.slips.overlaps.score(evidence).sigmoid().item()
    check = replace(arc.read.check, other=other, inspection=Inspection(anywhere={"second_slip": chance}))
    return PageSlip(check, arc.read.located)
