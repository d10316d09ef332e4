"""A dataset's labels.csv, as spreadsheets save it and people type it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from checkreader.app.errors import UsageError

_DELIMITERS = ",;\t|"
_MOST_PROBLEMS_SHOWN = 10
_CURRENCY = re.compile(r"^(?:[$₹]|US\$|USD|CAD|INR|Rs\.?)\s*|\s*(?:[$₹]|USD|CAD|INR|/-)$", re.IGNORECASE)
# Three digits after a lone point could be thousands or a slip, so 1.234 matches neither.
_WITH_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(?:[,\s']\d{2,3})*[,\s']\d{3})(?:\.(\d{0,2}))?", re.ASCII)
_WITH_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}(?:[.\s']\d{3})+),(\d{1,2})", re.ASCII)


@dataclass(frozen=True)
class Example:
    path: Path
    values: dict[str, str]  # only those that are known, in the form that records have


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


def parse_money(text: str) -> str:
    bare = re.sub(r"\s", " ", _CURRENCY.sub("", text))
    match = _WITH_POINT.fullmatch(bare) or _WITH_COMMA.fullmatch(bare)
    if not match or not re.search(r"\d", bare):
        raise ValueError(f"{text!r} is not clearly an amount; write it like 1234.50")
    return f"{int(re.sub('[^0-9]', '', match[1]) or 0)}.{(match[2] or '').ljust(2, '0')}"


def _parse_digits(text: str) -> str:
    if not re.fullmatch("[0-9]+", text):
        raise ValueError(f"{text!r} is not digits alone")
    return text


_PARSERS = {"amount": parse_money, "courtesy_amount": parse_money, "digits": _parse_digits, "country": str.lower}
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
                if doubled := [name for name in ("file", *_PARSERS) if header.count(name) > 1]:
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
    return Example(path, {name: parse(row[name]) for name, parse in _PARSERS.items() if row.get(name)})
