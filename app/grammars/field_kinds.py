"""The kinds of field. Each is a description that the one shared pipeline runs."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

from checkreader.app.grammars.dates import date_grammar, guide_grammar
from checkreader.app.grammars.figures import amount_grammar, digits_grammar
from checkreader.app.grammars.interpretation import Recognizer, Vote
from checkreader.app.grammars.line_grammar import LineGrammar
from checkreader.app.grammars.micr import micr_grammar
from checkreader.app.grammars.text import number_grammar, text_grammar
from checkreader.app.grammars.words import words_grammar
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.fields import CROP_FIELDS
from checkreader.gtn import Graph
from checkreader.segmentation.framing import Framing
from checkreader.segmentation.line import MICR_STRETCH
from checkreader.segmentation.writing import SIZE_OF_FIGURES

_PLAIN_FRAMING = Framing()
BY_CUTS = Recognizer("the cuts", Vote(weight=0.2, floor=1e-3))
BY_PLUGGED = Recognizer("the plugged-in recognizer", Vote(weight=0.5, floor=1e-4))  # if the model has one
_OF_FIGURES = (
    Recognizer("the sweep", Vote(0.4, 1e-5)),
    Recognizer("the recurrent network", Vote(0.4, 1e-5), 1, True),
    BY_CUTS,
)
_OF_A_LINE = (
    Recognizer("the sweep", Vote(0.2, 1e-6)),
    Recognizer("the recurrent network", Vote(0.3, 1e-6), 1, True),
    Recognizer("the sweep's second view", Vote(0.2, 1e-6), 1),
    Recognizer("the recurrent network's second view", Vote(0.3, 1e-6), 2, True),
)
# The kinds of one pool have the same recognizers, and share the votes that those learn.
POOLS = {
    "figures": _OF_FIGURES,
    "words": _OF_A_LINE,
    "micr": _OF_A_LINE,
    "line": _OF_A_LINE,
    # The boxes around a date's digits mislead the measure of its writing, which only the recurrent network has learned.
    "date": (Recognizer("the sweep", Vote(0.4, 1e-6)), *(each for each in _OF_A_LINE if each.by_recurrent)),
    # A long name has many letters to miss.
    "text": tuple(replace(each, untrained=Vote(each.untrained.weight, 1e-40)) for each in _OF_A_LINE),
}
_POOL_BY_GRAMMAR: dict[Callable[[], LineGrammar], str] = {
    words_grammar: "words", micr_grammar: "micr", date_grammar: "date", text_grammar: "text",
}  # fmt: skip


@dataclass(frozen=True)
class FieldKind:
    """A field that is only found, and not read."""

    name: str
    _: KW_ONLY
    framing: Framing = _PLAIN_FRAMING
    rows: int = 1  # that it may run over
    between_rows: str = " "
    most_arcs: int = 3  # in the field graph

    @property
    def pool(self) -> str:
        return ""

    @cached_property
    def recognizers(self) -> tuple[Recognizer, ...]:
        return POOLS.get(self.pool, ())

    @property
    def is_free_text(self) -> bool:
        return isinstance(self, LineKind) and self.grammar is text_grammar

    @cached_property
    def roles(self) -> list[str]:
        """The role network's name for each of its rows."""
        return [self.name, *(f"{self.name}.{row + 1}" for row in range(1, self.rows))]


@dataclass(frozen=True)
class FiguresKind(FieldKind):
    """A field that the sweep reads and, if in doubt, the recurrent network and LeNet-5 by its cuts."""

    grammar: Callable[[], Graph]

    @property
    def pool(self) -> str:
        return "figures"


@dataclass(frozen=True)
class LineKind(FieldKind):
    """A field that the text network reads and, if in doubt, the recurrent one."""

    grammar: Callable[[], LineGrammar]
    reuses_lines: bool = True  # in print, the quick reading of the page's lines serves as its first view
    doubts_print: bool = True  # print in doubt is worth further readings, as handwriting always is

    @property
    def pool(self) -> str:
        return _POOL_BY_GRAMMAR.get(self.grammar, "line")


COURTESY_AMOUNT = FiguresKind("courtesy_amount", amount_grammar, framing=Framing(size=SIZE_OF_FIGURES), most_arcs=6)
DIGITS = FiguresKind("digits", digits_grammar, framing=Framing(size=SIZE_OF_FIGURES))
LEGAL_AMOUNT = LineKind("legal_amount", words_grammar, framing=Framing(widening=5), rows=3, most_arcs=6)
DATE = LineKind("date", date_grammar, most_arcs=4)
MICR = LineKind(
    "micr", micr_grammar, framing=Framing(MICR_STRETCH, pitch=25, whole_width=True, widest_gap=64), reuses_lines=False
)
TEXT = LineKind("text", text_grammar)
SIGNATURE = FieldKind("signature")

ON_A_CHECK: tuple[FieldKind, ...] = (
    COURTESY_AMOUNT,
    LEGAL_AMOUNT,
    DATE,
    LineKind("date_guide", guide_grammar, framing=Framing(widest_gap=20), reuses_lines=False, doubts_print=False),
    MICR,
    LineKind("check_number", number_grammar),
    LineKind("payee", text_grammar),
    *(LineKind(name, text_grammar, doubts_print=False) for name in ("payer", "memo", "bank")),
    LineKind("payer_address", text_grammar, rows=3, between_rows=", ", doubts_print=False),
    SIGNATURE,
)
ROLES = tuple(role for kind in ON_A_CHECK for role in kind.roles)
FIELD_KINDS = {kind.name: kind for kind in (*ON_A_CHECK, DIGITS, TEXT) if kind.name in CROP_FIELDS}


def field_kind(name: str | None) -> FieldKind | None:
    """Returns the kind of field that a user's crops show."""
    if name is not None and name not in FIELD_KINDS:
        raise UsageError(f"The field {name!r} cannot be read. The fields are {', '.join(FIELD_KINDS)}.")
    return FIELD_KINDS[name] if name else None
