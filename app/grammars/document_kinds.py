"""The fields of a document's definition, as kinds that the one pipeline runs."""

import string
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from checkreader import gtn
from checkreader.app.grammars.dates import date_grammar
from checkreader.app.grammars.field_kinds import LineKind
from checkreader.app.grammars.line_grammar import LOWER_CASE, LineGrammar
from checkreader.app.grammars.notation import Rule, drop, keep, word, write
from checkreader.app.grammars.patterns import pattern_grammar
from checkreader.app.grammars.text import text_grammar
from checkreader.app.schema.documents import Document, DocumentField, parse_document, wrong_definition
from checkreader.app.schema.errors import UsageError
from checkreader.recognizer.alphabet import CURRENCY_SIGNS, DIGITS, FILLER
from checkreader.segmentation.framing import Framing

_FRAMING = Framing(widening=0)  # what lies beside a field is other text
_COST_OF_SOMETHING_ELSE = 7
_UNLIKE_DIGITS = [letter for letter in string.ascii_lowercase if letter not in "bciloz"]


@dataclass(frozen=True)
class DocumentKind(LineKind):
    """One that repeats has a kind for each row of its table."""

    field: str = ""
    about: DocumentField = DocumentField(kind="text")  # noqa: RUF009
    row: int | None = None

    def in_row(self, row: int) -> "DocumentKind":
        return replace(self, name=f"{self.field}, row {row + 1}", row=row)


@lru_cache(16)
def kinds_of(document: Document) -> list[DocumentKind]:
    return [
        DocumentKind(
            name, _grammar_of(about), framing=_FRAMING, most_arcs=4 if about.repeats else 8, field=name, about=about
        )
        for name, about in document.fields.items()
    ]


def require_readable(text: str) -> None:
    """Raises UsageError for a definition with a pattern that no grammar can be made of."""
    for kind in kinds_of(parse_document(text)):
        try:
            kind.grammar()
        except UsageError as error:
            raise wrong_definition(text, ["fields", kind.field, "pattern"], error.message) from error


def _grammar_of(about: DocumentField) -> Callable[[], LineGrammar]:
    if about.pattern or about.kind == "digits":
        return cache(lambda: replace(pattern_grammar(about.pattern or r"\d+"), else_cost=_COST_OF_SOMETHING_ELSE))
    return {"amount": printed_amount_grammar, "date": printed_date_grammar}.get(about.kind or "", text_grammar)


@cache
def printed_amount_grammar() -> LineGrammar:
    """To the form -1234.50. A credit has a minus at either end, brackets, or CR."""
    digit, space, gap = keep(DIGITS), drop(" ").optional(), drop({" ": 1.5}).optional()
    letter = drop(dict.fromkeys(_UNLIKE_DIGITS, 0.7))
    money = (
        (drop(CURRENCY_SIGNS + "*:") | drop({"=": 1})).repeated() + letter.times(0, 3) + drop("$*").repeated() + space
    )
    first = keep(DIGITS[1:]) + digit.times(0, 2)
    plain = keep("0") | (keep(DIGITS[1:]) + digit.times(0, 9))

    def grouped(marks: dict[str, float]) -> Rule:
        return first + (drop(marks) + digit.times(3)).times(1, 3)

    cents = write(".") + gap + digit.times(2)
    number = (
        ((plain | grouped({",": 0, ".": 3}) | write("0").costing(1)) + gap + drop(".") + cents)
        | ((plain | grouped({".": 0, " ": 0, ",": 2})) + drop({",": 1, ":": 5, " ": 6}) + cents)  # 1.234,50
        | ((plain | grouped({",": 0})) + write(".00")).costing(1)
    )
    amount = money + number
    credit = (drop("-") + space + amount) | (money + drop("-") + number) | (drop("(<") + amount + drop(")>"))
    credit |= amount + space + (drop("-") | word("cr"))
    rule = (amount + space + (letter | drop({"*": 0, CURRENCY_SIGNS[0]: 1})).times(0, 2)) | (write("-") + credit)
    return LineGrammar(
        (space + rule + space).compact(),
        LOWER_CASE | {"_": "", "|": "", FILLER: "-"},
        else_cost=_COST_OF_SOMETHING_ELSE,
        else_cost_per_doubt=2,
    )


@cache
def printed_date_grammar() -> LineGrammar:
    """The dates of a check's grammar that look like one among other numbers. A time may follow without a space."""
    digit, space, letter = keep(DIGITS), drop({" ": 1}).optional(), keep(string.ascii_lowercase)
    number, loose = digit.times(1, 4), keep(DIGITS + " ,.-/'")
    marks = [space + keep(mark).costing(2 * (mark == ".")) + space for mark in "/-."]
    by_marks = Rule(gtn.union(*((number + mark + number + mark + number).graph for mark in marks)))
    by_name = (
        loose.times(0, 5) + (letter.times(2) + loose).optional() + letter.times(3, 9) + (loose | letter).times(3, 12)
    )
    time = drop(" ").optional() + (drop(DIGITS).times(1, 2) + drop(":") + drop(DIGITS + ":apm").repeated())
    shape = drop(" :(").repeated() + (by_marks | by_name | digit.times(8).costing(5)) + time.costing(2).optional()
    rule = (shape + drop(" ,.)").repeated()).compact().then(date_grammar().rule)
    return LineGrammar(rule.compact(), date_grammar().read_as, floor=1e-6, else_cost=9, else_cost_per_doubt=1.5)
