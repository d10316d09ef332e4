"""Labelled checks from folders and cash letters. Their index is on disk, so memory does not grow with their number."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from checkreader.app.grammars.field_kinds import FieldKind
from checkreader.app.inputs.x9 import cash_items
from checkreader.app.inputs.x9_records import Span, encoding_of
from checkreader.app.schema.errors import InputError, UsageError
from checkreader.app.schema.options import Options
from checkreader.training.data.examples import Example
from checkreader.training.data.label_values import PARSERS, parsers_of
from checkreader.training.data.labels import label_rows, labels_file, parse_row

_MOST_LINES_SHOWN = 20
_TABLE = """
CREATE TABLE examples (name BLOB UNIQUE, digest BLOB, labels TEXT, fair INTEGER, example TEXT);
CREATE INDEX by_digest ON examples (digest, labels);
"""


class Remarks:
    """The first few of any number of lines."""

    def __init__(self) -> None:
        self.count = 0
        self._first: list[str] = []

    def add(self, line: str) -> None:
        self.count += 1
        self._first += [line] if self.count <= _MOST_LINES_SHOWN else []

    def lines(self) -> list[str]:
        more = self.count - len(self._first)
        return [*self._first, f"and {more} more"] if more else self._first


class Dataset:
    """The examples that have a label for `kind`, `document` or a whole check. Every problem is reported at once."""

    def __init__(self, paths: Iterable[Path], kind: FieldKind | None = None, document: str | None = None) -> None:
        """`document` is the text of a definition."""
        self.kind, self.field = kind, kind.name if kind else None
        self.options = Options(self.field, document=document)  # with which to read them
        self.document = self.options.definition
        self.subject = self.document or kind
        self.warnings = Remarks()
        self._index = sqlite3.connect("", check_same_thread=False)  # a temporary file, gone with the process
        self._index.executescript(_TABLE)
        self._lock = threading.Lock()
        self._count = 0
        for path in paths:
            labels = labels_file(path)
            if not (self._add_labels(labels) if labels else self._add_letters(path)):
                hint = ". For crops, pass their --field" if labels else ""
                what = (
                    ", ".join(self.document.fields)
                    if self.document
                    else kind.name
                    if kind
                    else f"a check's fields{hint}"
                )
                raise UsageError("\n  ".join([f"{path} has no image with labels for {what}.", *self.warnings.lines()]))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> Example:
        with self._lock:
            row = self._index.execute("SELECT example FROM examples WHERE rowid = ?", (int(number) + 1,)).fetchone()
        if not row:
            raise IndexError(number)
        dataset, place, path, values, span = json.loads(row[0])
        return Example(Path(dataset), place, Path(path), values, span and Span(*span))

    def __iter__(self) -> Iterator[Example]:
        return (self[number] for number in range(len(self)))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the images and their labels, whatever their names and order."""
        total = hashlib.sha256()
        for digest, labels in self._index.execute("SELECT DISTINCT digest, labels FROM examples ORDER BY 1, 2"):
            total.update(digest + labels.encode())
        return total.hexdigest()

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the fair examples and of the others, one for each image, in the order of the images' hashes.

        That order is as good as random, and needs no seed. An image that has two sets of labels is left out.
        """
        rows = self._index.execute(
            "SELECT min(rowid) - 1, max(fair) FROM examples GROUP BY digest HAVING min(labels) = max(labels)"
            " ORDER BY digest"
        )
        numbers, fair = np.fromiter(rows, np.dtype((np.int32, 2))).reshape(-1, 2).T
        return numbers[fair == 1], numbers[fair == 0]

    def _add_labels(self, path: Path) -> int:
        problems, labelled = Remarks(), 0
        parsers = parsers_of(self.document) if self.document else PARSERS
        for row in label_rows(path, self.warnings.add, parsers):
            try:
                example = Example(path.parent, f"row {row.number}", *parse_row(path.parent, row, parsers))
                with example.path.open("rb") as file:
                    labelled += self._add(example, hashlib.file_digest(file, "sha256").digest())
            except (ValueError, OSError) as problem:
                problems.add(f"row {row.number}: {problem}")
        if problems.count:
            raise UsageError("\n  ".join([f"{path} has problems:", *problems.lines()]))
        return labelled

    def _add_letters(self, path: Path) -> int:
        if not path.exists():
            raise UsageError(f"There is no file or folder {path}.")
        files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
        if not (letters := list(filter(_is_cash_letter, files))):
            raise UsageError(f"{path} is not a dataset: neither a folder with a labels.csv nor X9 cash letters.")
        if self.subject:
            raise UsageError(f"{path} holds whole checks, not crops or documents. Leave --field and --document out.")
        return sum(self._add_letter(path, letter) for letter in letters)

    def _add_letter(self, dataset: Path, path: Path) -> int:
        """A bank's file cannot be mended by hand, so what is wrong with an item is only a warning."""
        labelled = 0
        with path.open("rb") as file:
            for number, item in enumerate(cash_items(file), 1):
                if isinstance(item, InputError):
                    self.warnings.add(f"{path} (item {number}): {item.message}")
                elif item.kind != "credit":
                    for warning in [*item.warnings, *([] if item.front else ["It has no image of the front."])]:
                        self.warnings.add(f"{path} (item {number}): {warning}")
                    # Zero is what an item has before its amount is keyed.
                    keyed = {"amount": item.amount, "micr": item.micr_digits, "form": item.routing}
                    values = {name: value for name, value in keyed.items() if value and value != "0.00"}
                    if item.front:
                        example = Example(dataset, f"item {number}", path, values, item.front)
                        labelled += self._add(example, hashlib.sha256(item.front.read(file)).digest())
        return labelled

    def _add(self, example: Example, digest: bytes) -> bool:
        """Whether it has labels. Raises ValueError if its file has been given others."""
        if not example.labels(self.subject):
            return False
        name, labels = repr((example.path.absolute(), example.span)), json.dumps(example.labels(self.subject))
        if same := self._index.execute("SELECT rowid, labels FROM examples WHERE name = ?", (name,)).fetchone():
            if same[1] != labels:
                raise ValueError(f"{example.path.name} has other labels in {self[same[0] - 1].place}")
            return True
        copy = self._index.execute("SELECT rowid, labels FROM examples WHERE digest = ? LIMIT 1", (digest,)).fetchone()
        if copy and copy[1] != labels:
            self.warnings.add(f"{example} is the same image as {self[copy[0] - 1]}, with other labels.")
        stored = json.dumps([str(example.dataset), example.place, str(example.path), example.values, example.span])
        self._index.execute("INSERT INTO examples VALUES (?, ?, ?, ?, ?)", (name, digest, labels, example.fair, stored))
        self._count += 1
        return True


def _is_cash_letter(path: Path) -> bool:
    with path.open("rb") as file:
        return encoding_of(file) is not None
