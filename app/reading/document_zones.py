"""Where on a page each field of a document may be, and what the role scorer is told of each such zone."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from rapidfuzz.fuzz import partial_ratio_alignment
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.document_kinds import DocumentKind
from checkreader.app.reading.document_roles import BUCKETS, Evidence
from checkreader.app.reading.spans import PageText, Span
from checkreader.app.schema.wording import letters_of
from checkreader.recognizer.alphabet import DIGITS, encode
from checkreader.segmentation.box import Box

_MOST_ZONES, _LEAST_FIT, _LEAST_SHARE_OF_CHARACTERS = 1500, 0.02, 0.6
_MOST_WORDS = {"amount": 3, "date": 4}
_WORDS_OF_A_PATTERN = 6
_INSIDE_A_WORD = 0.2  # how much a caption counts there, as "total" in "subtotal"
_LETTERS_TO_A_SLIP, _REACH_OF_A_CAPTION = 5, 2.5  # the latter downwards, in heights of the line


class Zone(NamedTuple):
    box: Box
    pieces: frozenset[int]
    row: int
    by_hand: float
    value: str  # by the quick reading
    scores: Tensor | None  # of that reading


class FieldZones(NamedTuple):
    kind: DocumentKind
    zones: list[Zone]
    evidence: np.ndarray  # as (zone, part of Evidence)
    words: list[list[int]]  # around each zone, hashed


@torch.no_grad()
def zones_of(kinds: Sequence[DocumentKind], page: PageText) -> list[FieldZones]:
    captions = {kind: kind.about.captions or (kind.field.replace("_", " "),) for kind in kinds}
    found: dict[DocumentKind, FieldZones] = {}
    rows = None  # that have the required columns, to which the search for the others is kept
    for kind in sorted(kinds, key=lambda each: not each.about.required):
        others = tuple(caption for other in kinds if other != kind for caption in captions[other])
        found[kind] = _field_zones(kind, page, captions[kind], others, rows if kind.about.repeats else None)
        rows = {zone.row for zone in found[kind].zones} if kind.about.repeats and kind.about.required else rows
    return [found[kind] for kind in kinds]


def _field_zones(
    kind: DocumentKind, page: PageText, own: tuple[str, ...], others: tuple[str, ...], rows: Container[int] | None
) -> FieldZones:
    found = _phrases(page, own) if kind.is_free_text else _fitting(kind, page, rows)
    if not found:
        return FieldZones(kind, [], np.zeros((0, len(Evidence._fields)), np.float32), [])
    counts, whole = Counter(value for value, _ in found.values()), Box.around(page.boxes.reshape(-1, 2))
    sizes = sorted({float(value) for value in counts}) if kind.about.kind == "amount" else []
    usual, above = np.median(page.boxes[:, 3] - page.boxes[:, 1]), _CaptionsAbove(page, own, others, kind.about.repeats)
    zones, evidence, words = [], [], []
    for span, (value, fit) in found.items():
        line, box, text, before = page.lines[span.line], page.box(span), page.text(span), page.before(span)
        beside, rival = _caption_in(before, own), _caption_in(before, others)
        zones.append(
            Zone(box, page.pieces(span), int(page.rows[span.line]), line.by_hand, value, line.scores[page.frames(span)])
        )
        over = above.of(box)
        evidence.append(
            Evidence(
                one=1,
                fit=math.log(fit),
                caption_beside=beside.likeness,
                caption_alone=beside.likeness * beside.share,
                caption_of_words=beside.likeness * (beside.letters > 7),
                digits_between=beside.likeness * beside.digits_after,
                caption_above=max(over, 0),
                others_caption=max(rival.likeness * rival.outranks(beside), -over * (not beside.likeness)),
                is_a_caption=_caption_in(text, own + others).share,
                has_cents=bool(re.search(r"[.,] ?\d\d(?!\d)", text)),
                copies=math.log(counts[value]),
                size=sizes.index(float(value)) / len(sizes) if sizes else 0,
                is_zero=value == "0.00",
                across=(box.right - whole.left) / whole.width,
                down=(box.top - whole.top) / whole.height,
                height=math.log(box.height / usual),
                by_hand=line.by_hand,
                share_of_line=len(text) / len(line.text),
                length=math.log(len(text)),
                digits=sum(map(str.isdecimal, text)) / len(text),
                is_parted=" " in text,
            )
        )
        around = {
            "<": before,
            ">": page.after(span),
            "=": text,
            "^": page.row_beside(span, -1),
            "v": page.row_beside(span, 1),
        }
        words.append(sorted({_hashed(side, word) for side, each in around.items() for word in _words_in(each)}))
    return FieldZones(kind, zones, np.array(evidence, np.float32), words)


def _phrases(page: PageText, captions: tuple[str, ...]) -> dict[Span, tuple[str, float]]:
    caption = re.compile("|".join(rf"\b{re.escape(each)}\b[.#]?" for each in captions), re.IGNORECASE)
    spans = [span for span in page.phrases(caption) if sum(map(str.isalnum, page.text(span))) > 1][:_MOST_ZONES]
    return {
        span: (page.text(span), float(page.lines[span.line].sureness[span.start : span.end].mean())) for span in spans
    }


def _fitting(kind: DocumentKind, page: PageText, rows: Container[int] | None) -> dict[Span, tuple[str, float]]:
    """Returns the runs that the field's grammar reads, each with its value and that value's probability."""
    grammar, found = kind.grammar(), dict[Span, tuple[str, float]]()
    is_known = np.isin(grammar.folding, [0, *np.unique(grammar.rule.graph.arcs[:, 2])])
    pattern = re.compile(kind.about.pattern, re.IGNORECASE) if kind.about.pattern else None
    needs_digit, seen = (
        bool(kind.about.kind) or not _has_value_without_digits(grammar.rule.graph),
        set[tuple[int, str]](),
    )

    def may_fit(text: str) -> bool:
        if pattern and " " in text:  # so many runs would pass the looser test that it would take seconds
            return bool(pattern.fullmatch(text) or pattern.fullmatch(text.replace(" ", "")))
        digits = sum(map(str.isdecimal, text))
        is_number = digits >= (3 if kind.about.kind == "date" else 1) and (pattern or len(text) <= 3 * digits + 6)
        return bool(is_number or not needs_digit) and is_known[encode(text)].mean() >= _LEAST_SHARE_OF_CHARACTERS

    runs = page.runs(_MOST_WORDS.get(kind.about.kind or "", _WORDS_OF_A_PATTERN))
    runs = (each for each in runs if rows is None or page.rows[each.line] in rows)
    for span in sorted((each for each in runs if may_fit(page.text(each))), key=lambda s: s.end - s.start)[
        :_MOST_ZONES
    ]:
        reading = grammar.interpret(page.lines[span.line].scores[page.frames(span)])
        if (value := reading.likeliest) and (fit := reading.probability(value)) > _LEAST_FIT:
            own = {(piece, value) for piece in page.pieces(span)}
            if seen.isdisjoint(own):  # or it only adds a sign or a word to a shorter run
                found[span], seen = (value, fit), seen | own
    return found


def _has_value_without_digits(graph: gtn.Graph) -> bool:
    is_kept = ~np.isin(graph.arcs[:, 2], encode(DIGITS))
    reached, count = np.arange(graph.state_count) == 0, 0
    while count < (count := reached.sum()):
        reached[graph.arcs[is_kept & reached[graph.arcs[:, 0]], 1]] = True
    return bool((reached & graph.final).any())


class _Caption(NamedTuple):
    likeness: float = 0
    letters: int = 0
    share: float = 0  # of the text's letters
    digits_after: bool = False
    start: int = -1
    end: int = -1

    def outranks(self, other: "_Caption") -> bool:
        """Whether it is nearer to the value, or is a longer caption in the same place."""
        return self.start >= other.end or (self.end > other.start and self.letters > other.letters)


@lru_cache(4096)
def _caption_in(text: str, captions: tuple[str, ...]) -> _Caption:
    """Returns the longest of the captions that the text has, though a letter or two may be misread."""
    places = [at for at, character in enumerate(text) if letters_of(character)]
    letters, best = "".join(letters_of(text[at]) for at in places), _Caption()
    for caption in sorted(map(letters_of, captions), key=len):
        right = len(caption) - len(caption) // _LETTERS_TO_A_SLIP
        match = partial_ratio_alignment(caption, letters, score_cutoff=99 * right / len(caption))
        if match and len(letters) >= right and match.dest_end > match.dest_start:
            start, end = places[match.dest_start], places[match.dest_end - 1] + 1
            is_word = not (text[start - 1 : start].isalpha() or text[end : end + 1].isalpha())
            if is_word or len(caption) > 4:
                share = min(len(caption) / max(sum(map(str.isalpha, text)), 1), 1)
                digits = bool(re.search(r"\d[.,]?\d", text[end:]))
                best = _Caption(
                    match.score / 100 * (1 if is_word else _INSIDE_A_WORD), len(caption), share, digits, start, end
                )
    return best


class _CaptionsAbove:
    """A caption heads what stands right under it or, in a table, its whole column."""

    def __init__(self, page: PageText, own: tuple[str, ...], others: tuple[str, ...], of_columns: bool) -> None:
        self._of_columns, self._found = of_columns, list[tuple[Box, float]]()
        for span in page.phrases(re.compile("(?!)")):
            mine, theirs = (_caption_in(page.text(span), each) for each in (own, others))
            caption, sign = (mine, 1) if mine.letters >= theirs.letters else (theirs, -1)
            if caption.likeness and not re.search(r"\d\d", page.text(span)):
                box = page.lines[span.line].box_of(span.start + caption.start, span.start + caption.end)
                self._found.append((box.grown(box.height, 0), sign * caption.likeness * (1 + caption.share) / 2))

    def of(self, box: Box) -> float:
        """Returns how like one of the field's captions the nearest is, or minus that for another field's."""
        reach = math.inf if self._of_columns else _REACH_OF_A_CAPTION * box.height
        over = (
            (round((box.top - own.bottom) / box.height), -min(own.right, box.right) + max(own.left, box.left), likeness)
            for own, likeness in self._found
            if own.left < box.right and box.left < own.right and -box.height / 3 < box.top - own.bottom < reach
        )
        return min(over, default=(0, 0, 0))[2]


def _words_in(text: str) -> Iterator[str]:
    """Yields the beginnings and ends of its words, which outlast a misread letter, and the shapes of its numbers."""
    for word in re.findall(r"[a-z]{2,}|\d+\W?", text.lower())[-8:]:
        yield from (word[:4], f"-{word[-4:]}") if word.isalpha() else [re.sub(r"\d", "9", word)]


def _hashed(side: str, word: str) -> int:
    return zlib.crc32(f"{side}{word}".encode()) % BUCKETS
