"""What the pipeline found on a check, with every alternative still open."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, DATE, LEGAL_AMOUNT, FieldKind
from checkreader.app.grammars.free_text import TextInterpretation, splices
from checkreader.app.grammars.interpretation import Interpretation, Recognizer
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.grammars.words import stops_short
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.field_graph import FieldGraph
from checkreader.app.reading.inspection import Inspection
from checkreader.app.reading.picture_lines import PlacedLine
from checkreader.app.reading.pooling import UNTRAINED_JOIN
from checkreader.app.reading.recognizers import Answer
from checkreader.app.schema.documents import Document
from checkreader.app.schema.records import OtherSlip

EMPTY = ""
# A doubtful value, with its low confidence, helps a clerk more than none.
_DOUBT_OF_SOMETHING_ELSE = 0.1
_DOUBT_OF_ABSENCE = 0.6  # where every written check has the field, and the text is more than a bare number
# No one spelling of a long scrawl is likely, yet the field is plainly not blank.
_LEAST_EMPTY = 0.25
_MOST_TEXTS = 4


@dataclass(frozen=True)
class ArcReading:
    """An arc of the field graph, and the readings of it that have been asked for."""

    candidate: FieldArc
    answers: Mapping[Recognizer, Answer | None] = field(default_factory=dict)
    probability: float = 1  # that this arc is the field

    def at(self, probability: float) -> "ArcReading":
        """Returns it with another probability, and with all that is already worked out."""
        vars(other := copy.copy(self))["probability"] = probability
        return other

    @cached_property
    def too_complex(self) -> bool:
        return None in self.answers.values()

    @cached_property
    def interpretations(self) -> dict[Recognizer, Interpretation]:
        return {key: answer.interpretation for key, answer in self.answers.items() if answer and not self.too_complex}

    @cached_property
    def outputs(self) -> set[str]:
        """The best values of every recognizer and, for free text, their splices."""
        found = {output for each in self.interpretations.values() for output in each.best} - {EMPTY, SOMETHING_ELSE}
        if found and len(self.interpretations) > 2 and self.candidate.kind.is_free_text:
            best = max(sorted(found), key=self.pooled)
            likeliest = {each.likeliest or best for each in self.interpretations.values()}
            found |= set(splices(best, likeliest)) - {EMPTY, SOMETHING_ELSE}
        return found

    def pooled(self, output: str, by_ink: bool = False) -> float:
        """Returns a weighted geometric mean of the readings that were asked for, `by_ink` without a language model.

        It is not renormalized: what they disagree on is lost to every value.
        """
        return bool(self._votes) * math.prod(
            max(each.by_ink(output) if by_ink else each.probability(output), floor) ** share
            for each, share, floor in self._votes
        )

    @cached_property
    def _votes(self) -> list[tuple[Interpretation, float, float]]:
        answers = [] if self.too_complex else list(filter(None, self.answers.values()))
        total = sum(each.vote.weight for each in answers)
        return [(each.interpretation, each.vote.weight / total, each.vote.floor) for each in answers]


@dataclass(frozen=True)
class FieldReading:
    kind: FieldKind
    candidates: list[ArcReading]
    absent: float
    _shares: dict[str, list[float]] = field(default_factory=dict, init=False)

    def shares(self, output: str) -> list[float]:
        """Returns P(arc) P(output | arc) for each arc."""
        if output not in self._shares:
            self._shares[output] = [arc.probability * arc.pooled(output) for arc in self.candidates]
        return self._shares[output]

    def probability(self, output: str) -> float:
        return sum(self.shares(output)) + (self.absent if output == EMPTY else 0)

    @property
    def unread(self) -> float:
        """The probability that the field is where no recognizer has looked."""
        return max(1 - self.absent - sum(arc.probability for arc in self.candidates if arc.answers), 0)

    @property
    def unread_arc(self) -> FieldArc | None:
        """Where the field likely is, if no recognizer was asked about it."""
        return next((arc.candidate for arc in self.candidates if arc.probability > 0.5 and not arc.answers), None)

    @cached_property
    def values(self) -> dict[str, float]:
        """The probability of each recognizer's best outputs, likeliest first, without "empty" and "something else"."""
        outputs = sorted({output for arc in self.candidates for output in arc.outputs})
        if self.kind.is_free_text:
            likeliest = sorted(outputs, key=self._share_of_readings, reverse=True)[:_MOST_TEXTS]
            return {output: self._supported(output) for output in likeliest}
        return {output: self.probability(output) for output in sorted(outputs, key=self.probability, reverse=True)}

    def _supported(self, output: str) -> float:
        """The language model picks a text, but has only half a say in its confidence: it finds a name in any scrawl."""
        by_ink = sum(arc.probability * arc.pooled(output, by_ink=True) for arc in self.candidates)
        return math.sqrt(self.probability(output) * by_ink)

    def _share_of_readings(self, output: str) -> float:
        """Each arc counts in full, or a short part of a name would beat the whole for having fewer letters to doubt."""
        return sum(share / total for share, total in zip(self.shares(output), self._totals, strict=True) if total)

    @cached_property
    def _totals(self) -> list[float]:
        return [sum(map(arc.pooled, [EMPTY, *arc.outputs])) for arc in self.candidates]

    @cached_property
    def best(self) -> str | None:
        """The likeliest value. None if the field is absent or blank, or clearly holds something else."""
        if not self.values:
            return None
        output, probability = next(iter(self.values.items()))
        empty = self.probability(EMPTY)
        if self.kind in (COURTESY_AMOUNT, DATE) and not self._text_of(output).isdecimal():
            empty -= _DOUBT_OF_ABSENCE * self.absent
        rival = max(empty * (empty > _LEAST_EMPTY), _DOUBT_OF_SOMETHING_ELSE * self.probability(SOMETHING_ELSE))
        return output if probability > rival else None

    @property
    def confidence(self) -> float:
        return self.values[self.best] if self.best else 0

    @cached_property
    def text(self) -> str:
        """How its best value is written."""
        return self._text_of(self.best) if self.best else ""

    def shown(self, output: str) -> str:
        """Returns one of `values` as a record gives it."""
        return self.source(output)[1].shown(output)

    def _text_of(self, output: str) -> str:
        _, interpretation, path = self.source(output)
        return interpretation.text(path)

    @property
    def spelled_out(self) -> bool:
        """Whether its best value has letters. The grammar of words takes figures too."""
        return sum(map(str.isalpha, self.text)) >= 3

    @property
    def may_go_on(self) -> bool:
        """Whether it is words that stop short of their end, so that they may be half an amount."""
        return self.kind is LEGAL_AMOUNT and stops_short(self.text)

    def source(self, output: str) -> tuple[ArcReading, Interpretation, gtn.Path]:
        """Returns the likeliest arc that has one of `values` among its best, and the path that gives it."""
        ranked = sorted(zip(self.shares(output), self.candidates, strict=True), key=lambda pair: -pair[0])
        arc = next(arc for _, arc in ranked if output in arc.outputs)
        if not (own := next((each for each in arc.interpretations.values() if output in each.best), None)):
            likeliest = max(arc.interpretations.values(), key=lambda each: each.probability(output))
            assert isinstance(likeliest, TextInterpretation)
            own = likeliest.spelling(output)
        return arc, own, own.best[output]

    @property
    def too_complex(self) -> bool:
        return sum(arc.probability for arc in self.candidates if arc.too_complex) > 0.5


@dataclass(frozen=True)
class CheckReading:
    fields: dict[str, FieldReading]  # none if the picture shows no check
    crop_of: FieldKind | None = None
    document: Document | None = None  # if the page was read as that, and not as a check
    outline: np.ndarray | None = None
    other: OtherSlip | None = None  # what it is, if no check
    signed: float = 0
    signature: np.ndarray | None = None
    wording: tuple[str, ...] = ()  # the quick reading of every line on the slip, as written
    lines: tuple[PlacedLine, ...] = ()  # the same lines, with their places
    lines_beside: tuple[PlacedLine, ...] = ()  # a picture's first slip has those that are on no check
    crowded: bool = False  # it has too many lines to be read
    field_graph: FieldGraph | None = None
    composed: gtn.Graph | None = None  # that graph as it was decoded
    lost: Mapping[str, str] = field(default_factory=dict)  # the text of each field that has lost characters
    join: Tensor = UNTRAINED_JOIN  # how the model joins figures and words
    inspection: Inspection = field(default_factory=Inspection)
    left_unread: str | None = None  # a warning that it, or a slip beside it, was not read

    def arcs(self) -> list[ArcReading]:
        return [arc for field in self.fields.values() for arc in field.candidates]


def rounded(polygon: np.ndarray) -> list[tuple[int, int]]:
    return [(x, y) for x, y in np.rint(polygon).astype(int).tolist()]
