"""The lines of a whole picture, whichever way each runs, and what each suggests about the paper that it stands on."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from checkreader.app.grammars.captions import CLASS_OF, known_words
from checkreader.app.reading.page_lines import LEAST_CERTAINTY, SQUEEZE_OF_PRINT, Line, detect_lines, read_lines
from checkreader.app.schema.wording import Wording
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.box import Box
from checkreader.segmentation.detector import Detector
from checkreader.segmentation.page import Page

_MOST_PIXELS, _LONGEST_SIDE, _MOST_ENLARGING = 1_150_000, 1250, 2  # of the detector's view
_MOST_LINES, _MOST_TEXT = 300, 5000  # the latter as the lines' widths, each in its own heights
_LEGIBLE, _PLAINLY_UPRIGHT, _SHORTEST_TURNED = 0.85, 0.93, 2.5  # surenesses, and a width in heights
_LEAST_SHARE_OF_GLYPHS, _LEAST_SURENESS_OF_GLYPHS = 0.75, 0.8
_EVEN_STEP = 0.3  # as a share of the usual step from character to character
# fmt: off
_CLASSES = {
    "currency": {"currency", "exactly", "bearer"}, "bank": {"bank"}, "signature": {"signature", "memo", "for"},
    "stub": {"net", "other_amount", "other_number"},
}
_WORDINGS = {
    "date": Wording(("date",), (r"\d[/-]\d\d?[/-]\d\d|\d, ?(?:19|20)\d\d",)),
    "sum": Wording((), (r"\d[.,]\d\d(?!\d)|\$ ?\**\d",)),
    "number": Wording((), (r"^\D{0,10}\d{6,}$",)),
    "prose": Wording((), (r"(?:[a-z]{2,}\W+){7}",)),
    "micr": Wording((), (r"^(?!(?:.*[^\d ⑆⑇⑈⑉]){4}).*(?:[⑆⑈]\d{4}|\d{4}[⑆⑈])",)),
    "order": Wording(
        ("pay to the", "the order of", "to the order", "or bearer", "or order"),
        (r"^\W*(?i:payto|pay(?![a-z]| (?:period|date|rate|this|from|by))|order of\W*$)",),
    ),
    "coupon": Wording((
        "amount enclosed", "amount due", "amount paid", "payment due", "due date", "minimum payment", "new balance",
        "balance due", "total due", "this portion", "with your payment", "with your check", "with your gift", "coupon",
        "make check payable", "make checks payable", "remit to", "remittance", "detach", "for your records",
        "retain this", "stub", "pledge", "invoice no", "invoice number", "net amount", "net pay", "pay period",
        "deductions", "earnings", "this is not a check",
    )),
    "ticket": Wording((
        "deposit ticket", "deposit slip", "deposits may not", "checking deposit", "savings deposit", "net deposit",
        "total deposit", "less cash", "pay in slip", "paying in slip", "coin", "cash received", "from other side",
    )),
    "back": Wording((
        "endorse", "endorsement", "deposit only", "for deposit", "mobile deposit", "credited to", "within named",
        "named payee", "below this line", "institution use",
    )),
    "mail": Wording((
        "name", "address", "offering", "tithe", "gift", "envelope", "receipt", "received from", "dear", "sincerely",
        "subject", "fax", "invoice", "memorandum", "request", "approved by", "purchase order",
    )),
}
# fmt: on
MARKS = ("line", "legible", "by_hand", "words", *_CLASSES, *_WORDINGS)


@dataclass(frozen=True, eq=False)
class PlacedLine:
    corners: np.ndarray  # in pixels of the picture, from its own top left
    text: str
    pitch: float  # from one glyph to the next, in its heights, if it may be a part of a MICR line, or else 0
    marks: np.ndarray  # how far it is each of MARKS
    view: Page  # in which it is upright
    line: Line

    def has(self, mark: str) -> bool:
        return bool(self.marks[MARKS.index(mark)] > 0.5)


@dataclass(frozen=True)
class LinesInView:
    """Lines as they lie in a view of their picture."""

    lines: Sequence[PlacedLine]
    boxes: np.ndarray
    headings: np.ndarray  # the cosine of each line's turn: 1 if it is upright, and -1 if it is upside down
    marks: np.ndarray

    @classmethod
    def of(cls, lines: Sequence[PlacedLine], view: Page) -> "LinesInView":
        if not lines:
            return cls(lines, np.zeros((0, 4)), np.zeros(0), np.zeros((0, len(MARKS))))
        corners = view.in_view(np.concatenate([line.corners for line in lines])).reshape(-1, 4, 2)
        along = corners[:, 1] - corners[:, 0]
        headings = along[:, 0] / np.linalg.norm(along, axis=1).clip(1e-6)
        # The middles of its sides give a line's box, which a slight turn then leaves as high as it was.
        middles = (corners + np.roll(corners, 1, 1)) / 2
        boxes = np.hstack([middles.min(1), middles.max(1)])
        return cls(lines, boxes, headings, np.stack([line.marks for line in lines]))

    def shares_in(self, box: Box) -> np.ndarray:
        """Returns how much of each line lies in the box."""
        spans = np.minimum(self.boxes[:, 2:], box[2:]) - np.maximum(self.boxes[:, :2], box[:2])
        return np.asarray(spans.clip(0).prod(1) / (self.boxes[:, 2:] - self.boxes[:, :2]).prod(1).clip(1e-6))

    def having(self, *marks: str) -> np.ndarray:
        return self.marks[:, list(map(MARKS.index, marks))]

    def count(self, which: np.ndarray, *marks: str) -> np.ndarray:
        """Returns how many of some lines have each of those marks, or each of all marks."""
        return np.asarray((self.having(*marks) if marks else self.marks)[which].sum(0))

    def uprightness(self, box: Box) -> float:
        """Returns the legible characters in the box that are upright, less those that are upside down."""
        lengths = np.array([len(line.text) for line in self.lines])
        return float((self.headings * lengths * self.having("legible")[:, 0]) @ self.shares_in(box))


def lines_along(detector: Detector, text: Sweep, view: Page, is_sideways: bool) -> list[PlacedLine]:
    """Returns the lines that run across a view, each read the way up in which it is more legible."""
    width, height = view.box.width, view.box.height
    scale = min(math.sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height), _MOST_ENLARGING)
    lengths = {line: line.box.width / line.box.height for line in detect_lines(detector, view, scale)}
    found = [each for each in lengths if each.certainty > LEAST_CERTAINTY and lengths[each] > is_sideways * 2]
    found = sorted(found, key=lambda each: -each.certainty)[:_MOST_LINES]
    found.sort(key=lengths.__getitem__)  # what there is no time for is prose
    found = found[: np.searchsorted(np.cumsum([lengths[each] for each in found]), _MOST_TEXT)]
    upright = dict(zip(found, read_lines(text, view, found, SQUEEZE_OF_PRINT), strict=True))
    doubtful = [
        each for each in found if lengths[each] > _SHORTEST_TURNED and _sureness(upright[each]) < _PLAINLY_UPRIGHT
    ]
    mirrored = [each._replace(box=Box.around((width, height) - each.box.corners)) for each in doubtful]
    turned = []
    for each, line in zip(doubtful, read_lines(text, view.turned(2), mirrored, SQUEEZE_OF_PRINT), strict=True):
        if _sureness(line) > max(_sureness(upright[each]) + 0.05, _LEGIBLE):
            turned.append(line)
            del upright[each]
    kept = [line for line in upright.values() if not is_sideways or _sureness(line) > _LEGIBLE]
    return _with_words(view, kept) + _with_words(view.turned(2), turned)


def placed_lines(view: Page, lines: Sequence[Line], words: Iterable[Sequence[str]]) -> list[PlacedLine]:
    """`words` has those of each line that the grammar of captions knows."""
    texts, placed = [line.text for line in lines], []
    worded = [set(wording.lines_among(texts)) for wording in _WORDINGS.values()]
    for line, own in zip(lines, words, strict=True):
        classes, sureness = {CLASS_OF[word] for word in own}, _sureness(line)
        marks = (
            1, sureness > _LEGIBLE and len(line.text) > 3, line.by_hand, _is_amount_in_words(line.text, own),
            *(bool(classes & each) for each in _CLASSES.values()), *(line.text in each for each in worded),
        )  # fmt: skip
        corners = view.in_image(line.box.corners)
        pitch = _pitch(line) if _may_be_micr(line) else 0
        placed.append(PlacedLine(corners, line.text, pitch, np.array(marks, np.float32), view, line))
    return placed


def view_with_sums(lines: Sequence[PlacedLine], or_any: bool = False) -> tuple[Page, list[Line]] | None:
    """Returns the view in which most of the lines with a sum of money are upright, and its lines."""
    views = Counter(id(line.view) for line in lines if or_any or line.has("sum"))
    if not views:
        return None
    ((commonest, _),) = views.most_common(1)
    own = [line for line in lines if id(line.view) == commonest]
    return own[0].view, [line.line for line in own]


def _with_words(view: Page, lines: Sequence[Line]) -> list[PlacedLine]:
    found = known_words([line.characters for line in lines])
    return placed_lines(view, lines, ([each.word for each in own] for own in found))


def _sureness(line: Line) -> float:
    return float(line.sureness.mean()) if line.text else 0


def _is_amount_in_words(text: str, words: Sequence[str]) -> bool:
    """Whether the line is mostly that. A letter may name a sum in the middle of a sentence."""
    classes = [CLASS_OF[word] for word in words]
    numbers = classes.count("number_word") + classes.count("magnitude")
    has_ending = "currency" in classes or "ending" in classes or "/100" in text
    return numbers + has_ending >= 2 and 2 * sum(map(len, words)) > len(re.findall("[A-Za-z]", text))


def _may_be_micr(line: Line) -> bool:
    glyphs = len(re.findall(r"[\d⑆⑇⑈⑉]", line.text))
    is_mostly_glyphs = glyphs >= max(_LEAST_SHARE_OF_GLYPHS * len(line.text.replace(" ", "")), 3)
    return is_mostly_glyphs and _sureness(line) > _LEAST_SURENESS_OF_GLYPHS


def _pitch(line: Line) -> float:
    """Returns the mean step from character to character without the gaps, in heights of the line."""
    steps = np.diff(line.frames)
    usual = np.sort(steps)[len(steps) // 2]
    even = steps[np.abs(steps - usual) <= max(_EVEN_STEP * usual, 1)]
    return (line.place_of(even.mean()) - line.place_of(0)) / line.box.height
