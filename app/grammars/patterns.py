"""A user's regular expression as a grammar of one line."""

import re
from collections import defaultdict
from functools import lru_cache

from checkreader import gtn
from checkreader.app.grammars.line_grammar import LineGrammar
from checkreader.app.grammars.notation import Rule, keep, write
from checkreader.app.schema.errors import UsageError
from checkreader.recognizer.alphabet import ACCENTS, ALPHABET, CENT_DIGITS, DIGITS

_TOKEN = re.compile(r"\[\^?\]?(?:\\.|[^]\\])*\]|\\.|\(\?:|\{\d*,?\d*\}|.", re.DOTALL)
_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_CHARACTERS = [each for each in ALPHABET[1:] if each not in CENT_DIGITS + ACCENTS]
_MOST_ARCS = 200_000


@lru_cache(8)
def pattern_grammar(pattern: str) -> LineGrammar:
    """It knows characters, classes, groups, `|` and counts. Raises UsageError for anything else."""
    try:
        re.compile(pattern)
        if re.search(r"\(\?(?!:)|\\[1-9bBAZxuUN]", re.sub(r"\\[^\w]", "", pattern)):
            raise re.error("flags, references, look-arounds and numbered characters are not supported")
        tokens = _TOKEN.findall(pattern.removeprefix("^"))
        graph = _deterministic(_choice((tokens[:-1] if tokens[-1:] == ["$"] else tokens)[::-1]).graph)
    except re.error as error:
        raise UsageError(f"The pattern {pattern!r} cannot be used: {error}.") from error
    used = {ALPHABET[label] for label in graph.arcs[:, 2].tolist()}
    other_case = {each: each.swapcase() for each in _CHARACTERS if each not in used and each.swapcase() in used}
    read_as = dict(zip(CENT_DIGITS, DIGITS, strict=True)) | other_case | ({} if " " in used else {" ": ""})
    return LineGrammar(Rule(graph), read_as, else_cost=4, else_cost_per_doubt=2.5, width=200, beam=18)


def _choice(tokens: list[str]) -> Rule:
    """Takes tokens from the end of the list, up to the bracket that closes the group."""
    branches = [write("")]
    while tokens and (token := tokens.pop()) != ")":
        if token == "|":
            branches.append(write(""))
            continue
        rule = _choice(tokens) if token in ("(", "(?:") else _one_of(token)
        while tokens and (counts := _counts_of(tokens[-1])):
            rule, _ = _repeated(rule, *counts), tokens.pop()
        branches[-1] += rule
    return Rule(gtn.union(*(branch.graph for branch in branches)))


def _one_of(token: str) -> Rule:
    if not (characters := "".join(each for each in _CHARACTERS if re.fullmatch(token, each, re.ASCII))):
        raise re.error(f"{token} matches no character that the reader knows")
    return keep(characters)


def _counts_of(token: str) -> tuple[int, int | None] | None:
    if found := re.fullmatch(r"\{(?=[\d,])(\d*)(,?)(\d*)\}", token):
        return int(found[1] or 0), int(found[3]) if found[3] else None if found[2] else int(found[1])
    return _COUNTS.get(token)


def _repeated(rule: Rule, least: int, most: int | None) -> Rule:
    if len(rule.graph.arcs) * (most or least) > _MOST_ARCS or (most or least) > 200:
        raise re.error("it is too large")
    counted = rule.times(least, most) if least or most else write("")
    return counted + rule.repeated() if most is None else counted


def _deterministic(graph: gtn.Graph) -> gtn.Graph:
    """Returns an acceptor with one path for each text, or a text that fits in two ways would count twice."""
    leaving = defaultdict(list)
    for start, end, label, _ in graph.arcs.tolist():
        leaving[start].append((label, end))

    def closed(states: set[int]) -> frozenset[int]:
        new = states
        while new := {end for each in new for label, end in leaving[each] if label == gtn.EPSILON} - states:
            states = states | new
        return frozenset(states)

    order = [closed({0})]
    numbers, arcs = {order[0]: 0}, []
    for number, states in enumerate(order):
        ends = defaultdict(set)
        for label, end in (arc for each in states for arc in leaving[each] if arc[0] != gtn.EPSILON):
            ends[label].add(end)
        for label, following in ((label, closed(each)) for label, each in ends.items()):
            if numbers.setdefault(following, len(order)) == len(order):
                order.append(following)
            arcs.append((number, numbers[following], label, label))
        if len(arcs) > _MOST_ARCS:
            raise re.error("it is too large")
    if not arcs:
        raise re.error("it is empty")
    return gtn.Graph.from_arcs(arcs, [number for number, states in enumerate(order) if graph.final[list(states)].any()])
