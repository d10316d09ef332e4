"""From UNIPEN's text format to compact arrays.

A sample file lists `.SEGMENT` entries, and includes the files that hold the pen's points. Those come in
components, one per `.PEN_DOWN` or `.PEN_UP` that has any, and a segment names them as `4-6` or `4:10-6:25`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

CHARACTER_CATEGORIES = ("1a", "1b", "1c", "1d")
WORD_CATEGORIES = ("7",)
_KEYWORD = re.compile(r"^\.([A-Z_]+)", re.MULTILINE)
_SEGMENT = re.compile(r'\s*\S+\s+(\S+)\s+(\S+)\s+"(.*)"')
_SPAN = re.compile(r"(\d+)(?::(\d+))?(?:-(\d+)(?::(\d+))?)?")


@dataclass(frozen=True)
class _Sample:
    label: str
    writer: str
    quality: str
    strokes: list[np.ndarray]


def import_unipen(root: Path, categories: tuple[str, ...], output: Path | BinaryIO) -> None:
    """`root` holds the distribution's `data` and `include` folders."""
    files = [path for category in categories for path in sorted((root / "data" / category).rglob("*.dat"))]
    samples = [sample for path in files for sample in _samples(path, root)]
    strokes = [stroke for sample in samples for stroke in sample.strokes]
    np.savez_compressed(
        output,
        dxy=np.diff(np.concatenate(strokes), axis=0, prepend=0).astype(np.int32),
        stroke_len=[len(stroke) for stroke in strokes],
        n_strokes=[len(sample.strokes) for sample in samples],
        label=[sample.label for sample in samples],
        writer=[sample.writer for sample in samples],
        quality=[sample.quality for sample in samples],
        suspect=[_is_suspect(sample) for sample in samples],
    )


def _is_suspect(sample: _Sample) -> bool:
    """One contributor's characters are fragments, and another's @ marks a ligature."""
    contributor = sample.writer.partition(":")[0]
    return len(sample.label) == 1 and (contributor == "ibm" or (contributor, sample.label) == ("kai", "@"))


def _entries(path: Path, root: Path) -> Iterator[tuple[str, str]]:
    parts = _KEYWORD.split(path.read_text("latin-1"))
    for keyword, body in zip(parts[1::2], parts[2::2], strict=True):
        if keyword == "INCLUDE":
            yield from _entries(root / "include" / body.split()[0], root)
        else:
            yield keyword, body


def _samples(path: Path, root: Path) -> Iterator[_Sample]:
    contributor = path.relative_to(root).parts[2]
    writer, axes = path.stem, ["X", "Y"]
    components: list[tuple[bool, np.ndarray]] = []
    writers, segments = [], []
    for keyword, body in _entries(path, root):
        if keyword == "WRITER_ID" and body.strip():
            writer = body.split()[0]
        elif keyword == "COORD":
            axes = body.split()
        elif keyword in ("PEN_DOWN", "PEN_UP") and body.strip():
            rows = [row for row in map(str.split, body.splitlines()) if len(row) > 1]
            points = np.array([(float(row[axes.index("X")]), -float(row[axes.index("Y")])) for row in rows])
            components.append((keyword == "PEN_DOWN", points.round().astype(np.int64).reshape(-1, 2)))
            writers.append(writer)
        elif keyword == "SEGMENT" and (match := _SEGMENT.match(body)):
            segments.append(match.groups())

    for spans, quality, label in segments:
        if pieces := [piece for span in _SPAN.finditer(spans) for piece in _strokes(span, components)]:
            corner = np.concatenate([stroke for _, stroke in pieces]).min(0)
            strokes = [stroke - corner for _, stroke in pieces]
            yield _Sample(re.sub(r"\\(.)", r"\1", label), f"{contributor}:{writers[pieces[0][0]]}", quality, strokes)


def _strokes(span: re.Match[str], components: list[tuple[bool, np.ndarray]]) -> Iterator[tuple[int, np.ndarray]]:
    """The pen-down stretches of a span, each with the number of its component."""
    first, last = int(span[1]), int(span[3] or span[1])
    for number, (pen_down, points) in enumerate(components[first : last + 1], first):
        start = int(span[2] or 0) if number == first else 0
        stop = int(span[4]) + 1 if number == last and span[4] else None
        if pen_down and len(points[start:stop]):
            yield number, points[start:stop]
