"""What the tables of payers, issued checks and open invoices have in common."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import ClassVar, Self

from checkreader.app.inputs.table_files import Row, TableFile, read_table
from checkreader.app.schema.defaults import LONGEST_ENTRY, MOST_ROWS
from checkreader.app.schema.errors import UsageError

Cells = Sequence[str]


def numbered(*names: str) -> tuple[str, ...]:
    """Returns the headings such as `account_no` under which a number may stand."""
    return tuple(f"{name}{ending}" for name in names for ending in ("", "_number", "_no", "_num", "_nbr"))


class UserTable(ABC):
    """Rows of text, as `parse` gives them. A store keeps them, so their form must not change."""

    option: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]  # those that are read
    required: ClassVar[Sequence[Sequence[str]]]  # one of each group
    other_names: ClassVar[Mapping[str, Sequence[str]]]

    def __init__(self, rows: Sequence[Cells], name: str = "") -> None:
        self.rows, self.name = rows, name

    @classmethod
    def read(cls, file: TableFile, warn: Callable[[str], object]) -> Self:
        """Raises UsageError, with the row and the cause, for whatever is not clear."""
        given: dict[int, dict[str, str]] = {}
        rows: dict[int, Cells] = {}
        in_file = read_table(file, cls.columns, cls.required, warn, cls.other_names)
        for row in cls.listed(in_file, lambda remark: warn(f"{file}: {remark}.")):
            cells = {name: " ".join(cell.split()) for name, cell in row.cells.items() if cell}
            with _naming(file, row.number):
                if row.problem or max(map(len, cells.values()), default=0) > LONGEST_ENTRY:
                    raise ValueError(row.problem or f"a cell has over {LONGEST_ENTRY} characters")
                first = next(filter(None, map(cells.get, cls.required[0])), "")
                if not _is_footer(first, cells) and (kept := cls.gather(cells, row.unread)):
                    given[row.number] = kept
            if len(given) > MOST_ROWS:
                raise UsageError(f"{file} is too long. A table may have {MOST_ROWS:,} rows.")
        if remark := cls.harmonize(given.values()):
            warn(f"{file}: {remark}.")
        for number, cells in given.items():
            with _naming(file, number):
                rows[number] = cls.parse(defaultdict(str, cells))
        if not rows:
            raise UsageError(f"{file} has no rows under its header.")
        if clash := cls.clash(rows):
            raise UsageError(f"{file}, {clash}.")
        return cls(list(rows.values()), file.name)

    @staticmethod
    def listed(rows: Iterable[Row], warn: Callable[[str], object]) -> Iterable[Row]:
        """Returns the rows that are entries, with what the rows around them add."""
        return rows

    @staticmethod
    def gather(cells: dict[str, str], unread: Sequence[tuple[str, str]]) -> dict[str, str] | None:
        """Returns a row's cells with what its other columns add, or None to pass it over. Raises ValueError."""
        return cells

    @staticmethod
    def harmonize(rows: Collection[dict[str, str]]) -> str | None:
        """Rewrites what only all rows together make clear, and returns a remark if the user should know of it."""
        return None

    @staticmethod
    @abstractmethod
    def parse(cells: dict[str, str]) -> Cells:
        """Returns a row in its plain spelling. Raises ValueError with the cause."""

    @staticmethod
    def clash(rows: Mapping[int, Cells]) -> str | None:
        """Returns what two of the numbered rows disagree on."""
        return None

    @cached_property
    def as_json(self) -> str:
        return json.dumps(self.rows, separators=(",", ":"))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.option} {self.as_json}".encode()).hexdigest()[:32]


@contextmanager
def _naming(file: TableFile, row: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UsageError(f"{file}, row {row}: {error}.") from error


def _is_footer(first: str, cells: Mapping[str, str]) -> bool:
    """Whether the row is a report's line of totals, or has nothing in the columns that are read."""
    says_total = any(cell.lower().rstrip(":").removeprefix("grand ") in ("total", "totals") for cell in cells.values())
    return not any(cells.values()) or (says_total and (not first or "total" in first.lower()))
