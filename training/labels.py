"""A dataset's labels.csv, as spreadsheets save it and people type it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from checkreader.app.errors import UsageError
from checkreader.app.micr import split_micr
from checkreader.training.label_values import PARSERS

_DELIMITERS = ",;\t|"
_MOST_PROBLEMS_SHOWN = 10


@dataclass(frozen=True)
class Example:
    dataset: Path
    path: Path
    values: dict[str, str]  # only those that are known, in the form that records have

    @property
    def mismatched(self) -> bool:
        return len({self.values[name] for name in ("courtesy_amount", "legal_amount") if name in self.values}) > 1

    @property
    def form(self) -> str:
        """Checks of one form look alike, so they say little about each other. One bank's are taken for one form."""
        return self.values.get("form") or split_micr(self.values.get("micr", "")).routing or str(self.path)


def read_labels(folder: Path) -> list[Example]:
    """Every problem is reported with its row before any image is read."""
    path = folder / "labels.csv"
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path} cannot be opened: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error

    examples: dict[Path, Example] = {}
    problems = []
    for number, row in _rows(text, path):
        try:
            example = _example(folder, row)
            if examples.setdefault(example.path, example) != example:
                raise ValueError(f"{row['file']} has other labels in an earlier row")
        except ValueError as problem:
            problems.append(f"row {number}: {problem}")
    if problems:
        more = [f"and {len(problems) - _MOST_PROBLEMS_SHOWN} more"] if len(problems) > _MOST_PROBLEMS_SHOWN else []
        raise UsageError("\n  ".join([f"{path} has problems:", *problems[:_MOST_PROBLEMS_SHOWN], *more]))
    return list(examples.values())


# In a row with more cells than the header, an unquoted 1,234.50 has shifted the rest.
_SURPLUS = "\0"


def _rows(text: str, path: Path) -> list[tuple[int, dict[str, str]]]:
    """The rows under the header, which is the first row to have a `file` cell under any of the delimiters."""
    for delimiter in _DELIMITERS:
        try:
            table = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            rows = [[cell.strip() for cell in row] for row in table]
        except csv.Error as error:
            raise UsageError(f"{path} is not a CSV file: {error}.") from error
        for start, row in enumerate(rows):
            header = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in row]
            if "file" in header and len(header) > 1:
                if doubled := [name for name in ("file", *PARSERS) if header.count(name) > 1]:
                    raise UsageError(f"{path} has two columns named {doubled[0]}.")
                return [
                    (number, dict(zip(header, cells, strict=False)) | {_SURPLUS: "".join(cells[len(header) :])})
                    for number, cells in enumerate(rows[start + 1 :], start + 2)
                    if any(cells) and cells != row
                ]
    raise UsageError(f"{path} needs a header row with a column named file, and a column of labels.")


def _example(folder: Path, row: dict[str, str]) -> Example:
    if row[_SURPLUS]:
        raise ValueError("it has more cells than the header; put quotes around a value that holds the separator")
    path = folder / row.get("file", "").replace("\\", "/")
    if not path.is_file():
        raise ValueError(f"there is no image {row.get('file', '')!r}")
    values = {name: parse(row[name]) for name, parse in PARSERS.items() if row.get(name)}
    return Example(folder, path, {"signature" if name == "signed" else name: value for name, value in values.items()})
