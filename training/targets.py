"""From a label to the outputs of a field's grammar that would make it right."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from checkreader import gtn
from checkreader.app.grammars.document_kinds import DocumentKind
from checkreader.app.grammars.field_kinds import FieldKind
from checkreader.app.grammars.notation import Rule, any_of, drop, word
from checkreader.app.reading.readings import EMPTY, CheckReading
from checkreader.recognizer.alphabet import ACCENTS, ALPHABET, DIGITS, MICR_SYMBOLS
from checkreader.training.data.examples import BETWEEN_ROWS, MONEY, Example, is_keyed_micr, is_right


def field_labels(example: Example) -> dict[str, str]:
    """The amount labels both the figures and the words, unless they have labels of their own."""
    amount = example.values.get("amount")
    return (dict.fromkeys(MONEY[1:], amount) if amount else {}) | example.values


def target(name: str, label: str) -> gtn.Graph:
    """An acceptor with one path for each such output."""
    if name == "date":
        return any_of((output, []) for output in _date_outputs(label)).graph
    if name == "check_number":
        return (drop("0").repeated() + word(label.lstrip("0"))).graph
    if name == "micr":
        return _micr(label).graph
    return (word(label) if name in (*MONEY, "digits") else _text(label)).graph


def target_of(kind: FieldKind, label: str) -> gtn.Graph:
    if not isinstance(kind, DocumentKind):
        return target(kind.name, label)
    if kind.about.order == "ymd":
        year, month, day = label.split("-")
        return any_of((output, []) for output in {*_date_outputs(label), f"n {year[2:]} {month} {day}"}).graph
    return target({"amount": "amount", "date": "date"}.get(kind.about.kind or "", "text"), label)


def labels_by_row(
    reading: CheckReading, values: Mapping[str, str], quick: Mapping[str, Collection[str]]
) -> dict[str, str]:
    """Returns a document's labels by the fields of its graph. `quick` has what each of those may say.

    The values of a column go, in their order, to the rows that read so. If all are placed, the other rows are blank.
    """
    labels = {name: values[name] for name in reading.fields if name in values}
    kinds = [
        each.kind
        for each in reading.fields.values()
        if isinstance(each.kind, DocumentKind) and each.kind.row is not None
    ]
    for column in {kind.field for kind in kinds}.intersection(values):
        left, rows = values[column].split(BETWEEN_ROWS), [kind.name for kind in kinds if kind.field == column]
        for name in rows:
            if said := next((each for each in left if _may_say(quick[name], each)), None):
                labels[name] = said
                left.remove(said)
        labels |= {} if left else {name: labels.get(name, EMPTY) for name in rows}
    return labels


def _may_say(outputs: Collection[str], label: str) -> bool:
    dates = _date_outputs(label) if re.fullmatch(r"\d{4}-\d\d-\d\d", label) else []
    return any(output in dates or is_right("", label, output) for output in outputs)


def _date_outputs(label: str) -> list[str]:
    year, month, day = label.split("-")
    starts = (f"n {month} {day}", f"n {day} {month}", f"m {month} {day}", f"d {day} {month}")
    return sorted({f"y {year} {month} {day}", *(f"{start} {form}" for start in starts for form in (year, year[2:]))})


def _micr(label: str) -> Rule:
    glyphs = "".join(label.split())
    if not is_keyed_micr(label):
        return word(glyphs)
    symbols = drop(MICR_SYMBOLS.replace("⑇", "")).repeated()
    return _apart(list(map(drop, glyphs)), symbols) + (word("⑇") + drop(DIGITS + "⑇").repeated()).optional()


def _text(label: str) -> Rule:
    """In any letter case and with any spaces. The grammars pass over accents, so they are left out."""
    letters = [each for each in unicodedata.normalize("NFKD", label) if each in ALPHABET[2:] and each not in ACCENTS]
    return _apart([drop(each.lower() + each.upper()) for each in letters], drop(" ").repeated())


def _apart(parts: list[Rule], between: Rule) -> Rule:
    return Rule(gtn.concatenate(between.graph, *(graph for part in parts for graph in (part.graph, between.graph))))
