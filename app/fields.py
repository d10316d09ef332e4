"""The kinds of field. Each is a description that the one shared pipeline runs."""

from collections.abc import Callable
from dataclasses import dataclass

from checkreader.app.errors import UsageError
from checkreader.app.figures import amount_grammar, digits_grammar
from checkreader.app.grammar import SOMETHING_ELSE
from checkreader.gtn import Graph


@dataclass(frozen=True)
class FieldKind:
    name: str
    grammar: Callable[[], Graph]

    def value(self, output: str) -> str | None:
        """What an output of the grammar means: None for an empty field, and for other writing."""
        return None if output in ("", SOMETHING_ELSE) else output


COURTESY_AMOUNT = FieldKind("courtesy_amount", amount_grammar)
FIELD_KINDS: dict[str, FieldKind] = {kind.name: kind for kind in (COURTESY_AMOUNT, FieldKind("digits", digits_grammar))}


def field_kind(name: str | None) -> FieldKind | None:
    if name is not None and name not in FIELD_KINDS:
        raise UsageError(f"The field {name!r} cannot be read. The fields are {' and '.join(FIELD_KINDS)}.")
    return FIELD_KINDS[name] if name else None
