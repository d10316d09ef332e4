"""The runs of words on any page that may be a field, and the text around each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from checkreader.app.reading.page_lines import Line
from checkreader.segmentation.arrangement import shared_spans, sizes
from checkreader.segmentation.box import Box

_TOKEN = re.compile(r"[^ :]*:(?!\d\d\b)|[A-Za-z]{4,}[.#]?(?=\d)|[^ ]+")  # as in Total:9.00, and TOTAL9.00
_WIDE_GAP = 1.9  # from one character to the next, in heights of the line
_LEVEL, _SLOPE = 0.45, 0.012  # the height that two lines of a row share, and how far a row may climb


@dataclass(frozen=True)
class Span:
    """Characters of one line, from `start` up to `end`."""

    line: int
    start: int
    end: int


class PageText:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = [line for line in lines if line.text.strip()]
        self.boxes = np.array([line.box for line in self.lines]).reshape(-1, 4)
        self._words = [[match.span() for match in _TOKEN.finditer(line.text)] for line in self.lines]

    def runs(self, most_words: int) -> Iterator[Span]:
        """Yields every run of up to so many words that no wide gap parts."""
        for number, words in enumerate(self._words):
            for first, (start, _) in enumerate(words):
                for last in range(first, min(first + most_words, len(words))):
                    if last > first and self._is_gap(number, last):
                        break
                    yield Span(number, start, words[last][1])

    def phrases(self, caption: re.Pattern[str]) -> Iterator[Span]:
        """Yields whole lines, and their parts between wide gaps, colons and captions."""
        for number, (line, words) in enumerate(zip(self.lines, self._words, strict=True)):
            ends = {match.end() for match in caption.finditer(line.text)}
            cuts = [
                at
                for at in range(1, len(words))
                if self._is_gap(number, at) or line.text[words[at - 1][1] - 1] == ":" or words[at - 1][1] in ends
            ]
            bounds = [0, *cuts, len(words)]
            parts = {*pairwise(bounds), *((start, len(words)) for start in bounds[:-1])}
            yield from (Span(number, words[first][0], words[last - 1][1]) for first, last in sorted(parts))

    def text(self, span: Span) -> str:
        return self.lines[span.line].text[span.start : span.end]

    def pieces(self, span: Span) -> frozenset[int]:
        """Returns a number for each of its words, which no other word of the page has."""
        starts = (start for start, _ in self._words[span.line] if span.start <= start < span.end)
        return frozenset(start * len(self.lines) + span.line for start in starts)

    def frames(self, span: Span) -> slice:
        """Between two words the frames are shared out evenly."""
        line = self.lines[span.line]
        before, after = len(line.text[: span.start].rstrip()), len(line.text) - len(line.text[span.end :].lstrip())
        first = (line.frames[before - 1] + line.frames[span.start] + 1) // 2 if before else 0
        last = (line.frames[span.end - 1] + line.frames[after] + 1) // 2 if after < len(line.text) else len(line.scores)
        return slice(int(first), int(last))

    def box(self, span: Span) -> Box:
        return self.lines[span.line].box_of(span.start, span.end)

    def before(self, span: Span) -> str:
        """Returns its row up to it."""
        others = (self.lines[each].text for each in self._level[span.line] if self._is_left_of(each, span.line))
        return " ".join([*others, self.lines[span.line].text[: span.start]])

    def after(self, span: Span) -> str:
        others = (self.lines[each].text for each in self._level[span.line] if self._is_left_of(span.line, each))
        return " ".join([self.lines[span.line].text[span.end :], *others])

    def row_beside(self, span: Span, step: int) -> str:
        """Returns the text of the row above it or, with a step of 1, below it."""
        row = self.rows[span.line] + step
        return " ".join(self.lines[each].text for each in np.flatnonzero(self.rows == row))

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of each line, counted from the top."""
        rows, count = np.full(len(self.lines), -1), 0
        for number in np.argsort(self.boxes[:, 1] + self.boxes[:, 3]).tolist():
            if rows[number] < 0:
                rows[[each for each in self._level[number] if rows[each] < 0]] = count
                count += 1
        return rows

    @cached_property
    def _level(self) -> list[list[int]]:
        """For each line, those on its level from left to right, itself among them."""
        (across, down), heights = shared_spans(self.boxes, self.boxes), sizes(self.boxes)[1]
        least = np.minimum(heights[:, None], heights)
        is_level = (down - _SLOPE * across.clip(max=0) > _LEVEL * least) & (across < least)
        order = np.argsort(self.boxes[:, 0])
        return [order[own[order]].tolist() for own in is_level | np.eye(len(heights), dtype=np.bool_)]

    def _is_left_of(self, one: int, other: int) -> bool:
        return bool(self.boxes[one, 0] < self.boxes[other, 0])

    def _is_gap(self, number: int, word: int) -> bool:
        """Whether a wide gap comes before this word."""
        line, words = self.lines[number], self._words[number]
        left, right = (line.place_of(line.frames[each]) for each in (words[word - 1][1] - 1, words[word][0]))
        return right - left > _WIDE_GAP * line.box.height
