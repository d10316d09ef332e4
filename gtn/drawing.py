"""Any graph as an SVG picture, with no layout program needed."""

from collections import Counter
from collections.abc import Callable, Collection
from html import escape

import numpy as np

from checkreader.gtn.graph import EPSILON, TARGET, Graph

_COLUMN, _ROW, _RADIUS, _FAN = 110, 80, 12, 24
_ARROW = (
    '<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto"'
    ' markerUnits="userSpaceOnUse"><path d="M0 0L8 4L0 8z" fill="#555"/></marker>'
)


def draw(graph: Graph, name: Callable[[int], str] = str, highlight: Collection[int] = ()) -> str:
    """States run from left to right. `name` gives a label's text; `highlight` lists arcs to stand out."""
    places = _layout(graph)
    extent = [places]
    shapes = []
    earlier: Counter[tuple[int, int]] = Counter()
    for arc, ((source, target, reads, writes), weight) in enumerate(
        zip(graph.arcs.tolist(), graph.values(), strict=True)
    ):
        path, middle = _curve(places[source], places[target], earlier[source, target])
        earlier[source, target] += 1
        extent.append(middle[None])
        labels = ("ε" if label == EPSILON else name(label) for label in dict.fromkeys((reads, writes)))
        colour, width = ("#c2410c", 2.5) if arc in highlight else ("#64748b", 1)
        shapes.append(
            f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" marker-end="url(#arrow)"/>'
            f'<text x="{middle[0]:.0f}" y="{middle[1] - 4:.0f}">{escape(":".join(labels))} / {weight:.1f}</text>'
        )
    for state, (x, y) in enumerate(places):
        for radius in (_RADIUS, _RADIUS - 3)[: 1 + graph.final[state]]:
            fill = "#fff" if state else "#fde68a"
            shapes.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius}" fill="{fill}" stroke="#333"/>')
        shapes.append(f'<text x="{x:.0f}" y="{y + 4:.0f}">{state}</text>')
    points = np.concatenate(extent)
    (left, top), (width, height) = points.min(0) - 35, np.ptp(points, axis=0) + 70
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}"'
        f' width="{width:.0f}" font-family="sans-serif" font-size="12" text-anchor="middle">'
        f"{_ARROW}{''.join(shapes)}</svg>"
    )


def _layout(graph: Graph) -> np.ndarray:
    """Puts each state right of those that lead to it, leaving out the arcs that close a cycle."""
    order, begin = graph.outgoing
    targets = [graph.arcs[order[begin[state] : begin[state + 1]], TARGET].tolist() for state in range(len(begin) - 1)]
    finished: dict[int, int] = {}
    seen: set[int] = set()
    stack = [(state, False) for state in reversed(range(graph.state_count))]
    while stack:
        state, leaving = stack.pop()
        if leaving:
            finished[state] = len(finished)
        elif state not in seen:
            seen.add(state)
            stack += [(state, True), *((target, False) for target in targets[state])]

    places = np.zeros((graph.state_count, 2))
    filled: Counter[float] = Counter()
    for state in reversed(finished):
        column = places[state, 0]
        places[state, 1] = filled[column]
        filled[column] += 1
        for target in targets[state]:
            if finished[target] < finished[state]:
                places[target, 0] = max(places[target, 0], column + 1)
    return places * (_COLUMN, _ROW)


def _curve(start: np.ndarray, end: np.ndarray, earlier: int) -> tuple[str, np.ndarray]:
    """An SVG path, and its middle. Arcs between the same states fan out; long ones bend around the states between."""
    length = float(np.hypot(*(end - start)))
    if not length:
        (x, y), rise = start, 2.5 * _RADIUS + _FAN * earlier
        loop = f"M{x - 6:.0f} {y - 10:.0f}c-25 {-rise:.0f} 37 {-rise:.0f} 12 0"
        return loop, np.array([x, y - 10 - 0.75 * rise])
    along = (end - start) / length
    bend = _FAN * (earlier + (end[0] <= start[0])) + 0.3 * max(length - 1.3 * _COLUMN, 0)
    middle = (start + end) / 2 + bend * np.array([along[1], -along[0]])
    control = 2 * middle - (start + end) / 2
    first, last = (point + _RADIUS * (control - point) / np.hypot(*(control - point)) for point in (start, end))
    return "M{:.0f} {:.0f}Q{:.0f} {:.0f} {:.0f} {:.0f}".format(*first, *control, *last), middle
