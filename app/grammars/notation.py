"""A small notation for grammars: transducers from the characters read to one string per value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from checkreader import gtn
from checkreader.recognizer.alphabet import ALPHABET, DIGITS, encode

SOMETHING_ELSE = "?"
_COST_OF_SOMETHING_ELSE = 6.0


@dataclass(frozen=True)
class Rule:
    """`a + b` is one after the other, and `a | b` is either. A cost is minus the log of how usual a spelling is."""

    graph: gtn.Graph

    def __add__(self, other: "Rule") -> "Rule":
        return Rule(gtn.concatenate(self.graph, other.graph))

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(gtn.union(self.graph, other.graph))

    def then(self, other: "Rule") -> "Rule":
        """What this rule writes is read by the other."""
        return Rule(gtn.compose(self.graph, other.graph))

    def compact(self) -> "Rule":
        """The same rule, quicker to search."""
        return Rule(gtn.without_empty_arcs(self.graph))

    def costing(self, cost: float) -> "Rule":
        return Rule(gtn.chain([], weight=-cost)) + self

    def optional(self) -> "Rule":
        return self | write("")

    def repeated(self) -> "Rule":
        return Rule(gtn.closure(self.graph))

    def times(self, least: int, most: int | None = None) -> "Rule":
        rule = write("")
        for _ in range((most or least) - least):
            rule = (self + rule).optional()
        return Rule(gtn.concatenate(*[self.graph] * least, rule.graph))


def keep(characters: str, written_as: str | None = None) -> Rule:
    """Any one of the characters, written as itself or as its counterpart."""
    pairs = zip(encode(characters), encode(written_as or characters), strict=True)
    return Rule(gtn.Graph.from_arcs([(0, 1, *pair) for pair in pairs], [1]))


def drop(characters: str | Mapping[str, float]) -> Rule:
    """Any one of the characters, each perhaps at a cost, leaving no trace in the value."""
    costs = dict.fromkeys(characters, 0.0) if isinstance(characters, str) else characters
    arcs = [(0, 1, label, gtn.EPSILON) for label in encode("".join(costs))]
    return Rule(gtn.Graph.from_arcs(arcs, [1], [-cost for cost in costs.values()]))


def word(text: str) -> Rule:
    """These characters in a row, leaving no trace in the value."""
    return Rule(gtn.chain(encode(text), []))


def any_of(spellings: Iterable[tuple[str, Sequence[int]]]) -> Rule:
    """Any one of the spellings, writing the labels paired with it. Spellings that start alike share their states."""
    end, states = 1, 2
    following: dict[tuple[int, int], int] = {}
    arcs = []
    for spelling, labels in spellings:
        state = 0
        for label in encode(spelling):
            if (state, label) not in following:
                arcs.append((state, states, label, gtn.EPSILON))
                following[state, label], states = states, states + 1
            state = following[state, label]
        for label in labels[:-1]:
            arcs.append((state, states, gtn.EPSILON, label))
            state, states = states, states + 1
        arcs.append((state, end, gtn.EPSILON, labels[-1] if labels else gtn.EPSILON))
    return Rule(gtn.Graph.from_arcs(arcs, [end]))


def write(text: str) -> Rule:
    """Adds to the value without reading anything."""
    return Rule(gtn.chain([], encode(text)))


def without_leading_zeros(number: Rule) -> Rule:
    """The rule for a number above zero, whose groups of digits are written at their full width."""
    return number.then(drop("0").repeated() + keep(DIGITS[1:]) + keep(DIGITS).repeated())


def or_something_else(rule: Rule) -> gtn.Graph:
    """Lets any writing at all mean SOMETHING_ELSE. Without that, a grammar finds a value even in a signature."""
    anything = drop(ALPHABET[1:]).repeated() + write(SOMETHING_ELSE)
    return (rule | anything.costing(_COST_OF_SOMETHING_ELSE)).graph
