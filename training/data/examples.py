"""One labelled image, and what counts as reading it right."""

import re
from dataclasses import dataclass
from pathlib import Path

from checkreader.app.grammars.field_kinds import FieldKind
from checkreader.app.grammars.micr_parts import split_micr
from checkreader.app.inputs import Item, items
from checkreader.app.inputs.x9_records import Span
from checkreader.app.schema.documents import Document
from checkreader.app.schema.fields import CHECK_FIELDS

MONEY = ("amount", "courtesy_amount", "legal_amount")
BETWEEN_ROWS = ";"  # in the label of a field that repeats


@dataclass(frozen=True, slots=True)
class Example:
    dataset: Path
    place: str  # its row in labels.csv, or its item in a cash letter
    path: Path
    values: dict[str, str]  # only those that are known, in the form that records have
    span: Span | None = None  # where the image lies in a cash letter

    def __str__(self) -> str:
        return f"{self.path} ({self.place})"

    @property
    def mismatched(self) -> bool:
        return len({self.values[name] for name in ("courtesy_amount", "legal_amount") if name in self.values}) > 1

    @property
    def form(self) -> str:
        """Checks of one form look alike, so they say little about each other. One bank's are taken for one form."""
        return self.values.get("form") or split_micr(self.values.get("micr", "")).routing or str(self)

    @property
    def fair(self) -> bool:
        """Whether it may stand for checks in general. One that was labelled because it was referred may not."""
        return self.values.get("sample") != "referred"

    def labels(self, kind: FieldKind | Document | None) -> dict[str, str]:
        """What it says about the things that are read: a whole check, the crop of one field, or a document."""
        if isinstance(kind, Document):
            return {name: self.values[name] for name in kind.fields if name in self.values}
        if not kind:
            return {name: self.values[name] for name in ("amount", *CHECK_FIELDS) if name in self.values}
        label = self.values.get(kind.name) or (self.values.get("amount") if kind.name in MONEY else None)
        return {kind.name: label} if label else {}

    def main_label(self, kind: FieldKind | Document | None) -> str:
        """The amount, or else the first label that it has."""
        return next(iter(self.labels(kind).values()))

    def item(self) -> Item:
        """Returns the labelled page, which is the first of a file with several."""
        if not self.span:
            return next(items(self.path))
        with self.path.open("rb") as file:
            return next(items(self.span.read(file), str(self)))


def is_right(name: str, label: str, value: str | bool | None) -> bool:
    """Spaces and letter case aside, and the zeros before a check number, which spreadsheets drop."""
    if isinstance(value, bool):
        return label == ("yes" if value else "no")
    if name == "micr" and value and is_keyed_micr(label):
        value = re.sub("[^0-9]", "", value.partition("⑇")[0])
    forms = {"".join(text.split()).casefold().lstrip("0" * (name == "check_number")) for text in (label, value or "")}
    return value is not None and len(forms) == 1


def is_keyed_micr(label: str) -> bool:
    """A label with no symbols stands for the line's digits before any encoded amount."""
    return "".join(label.split()).isdigit()
