"""What the table of payers and the list of issued checks have in common."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, Self

from checkreader.app.inputs.table_files import TableFile, read_table
from checkreader.app.schema.defaults import LONGEST_ENTRY, MOST_ROWS
from checkreader.app.schema.errors import UsageError

Cells = Sequence[str]


def numbered(*names: str) -> tuple[str, ...]:
    """Returns the headings such as `account_no` under which a number may stand."""
    return tuple(f"{name}{ending}" for name in names for ending in ("", "_number", "_no", "_num", "_nbr"))


class UserTable(ABC):
    """Rows of text, each with a cell for each of `columns`. A store keeps them, so their form must not change."""

    option: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]  # the first two are required
    other_names: ClassVar[Mapping[str, Sequence[str]]]

    def __init__(self, rows: Sequence[Cells], name: str = "") -> None:
        self.rows, self.name = rows, name

    @classmethod
    def read(cls, file: TableFile, warn: Callable[[str], object]) -> Self:
        """Raises UsageError, with the row and the cause, for whatever is not clear."""
        rows: dict[int, Cells] = {}
        for row in read_table(file, cls.columns, cls.columns[:2], warn, cls.other_names):
            try:
                cells = {name: " ".join(row.cells.get(name, "").split()) for name in cls.columns}
                if row.problem or max(map(len, cells.values())) > LONGEST_ENTRY:
                    raise ValueError(row.problem or f"a cell has over {LONGEST_ENTRY} characters")
                if not _is_footer(cells[cls.columns[0]], row.cells) and (parsed := cls.parse(cells)):
                    rows[row.number] = parsed
            except ValueError as error:
                raise UsageError(f"{file}, row {row.number}: {error}.") from error
            if len(rows) > MOST_ROWS:
                raise UsageError(f"{file} is too long. A table may have {MOST_ROWS:,} rows.")
        if not rows:
            raise UsageError(f"{file} has no rows under its header.")
        if clash := cls.clash(rows):
            raise UsageError(f"{file}, {clash}.")
        return cls(list(rows.values()), file.name)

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


def _is_footer(first: str, cells: Mapping[str, str]) -> bool:
    """Whether the row is a report's line of totals, or has nothing in the columns that are read."""
    says_total = any(cell.lower().rstrip(":").removeprefix("grand ") in ("total", "totals") for cell in cells.values())
    return not any(cells.values()) or (says_total and (not first or "total" in first.lower()))
