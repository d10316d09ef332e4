"""Users' tables and lists, in CSV or xlsx, as spreadsheets save them and people type them."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from charset_normalizer import from_bytes

from checkreader.app.inputs.sheets import sheet_names, sheet_rows
from checkreader.app.schema.countries import ALL_MONEY
from checkreader.app.schema.defaults import MOST_ENTRIES
from checkreader.app.schema.errors import UsageError

# Under which heading each list stands, if its file is a table.
LIST_HEADINGS = {
    "payees": ("payee", "payee_name", "name"), "payers": ("payer", "payer_name", "name"), "lexicon": ("word", "name"),
}  # fmt: skip
_DELIMITERS = ",;\t|"
_MOST_ROWS_ABOVE_THE_HEADER = 1000
_MARKS = "|".join(re.escape(mark) for money in ALL_MONEY for mark in money.marks.split())
_CURRENCY = re.compile(rf"(?<=\w)[\s_(\[,]+(?:in )?(?:{_MARKS})\.?[)\]]?$", re.IGNORECASE)
_UNCLOSED_QUOTE = 'a quote (") opens a cell and is not closed'

Rows = Iterator[tuple[int, list[str]]]


class SentFile(NamedTuple):
    name: str
    content: BinaryIO

    def __str__(self) -> str:
        return self.name


TableFile = Path | SentFile


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]
    problem: str | None = None  # why its cells may be under the wrong headings
    unread: Sequence[tuple[str, str]] = ()  # the names and cells of the other columns


def read_table(
    file: TableFile,
    columns: Collection[str],
    required: Sequence[Sequence[str]],
    warn: Callable[[str], object],
    other_names: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[Row]:
    """Yields the rows under the first one that has a heading of each group in `required`. Raises UsageError.

    Headings match in any letter case, spacing and punctuation, and `warn` is told of those that are not among
    `columns`. A column that is missing under its own name may have one of its `other_names`.
    """
    named, nearest = partial(_names_in, columns=columns, other_names=other_names or {}), list(required)

    def is_header(names: list[str]) -> bool:
        nonlocal nearest
        missing = [group for group in required if set(named(names)).isdisjoint(group)]
        nearest = min(nearest, missing, key=len)
        return not missing

    with _opened(file) as content:
        if not (found := _find_header(file, content, is_header)):
            needed = " and ".join(f"a column named {group[0]}" for group in nearest)
            if len(nearest) < len(required):
                raise UsageError(f"{file} lacks {needed}.")
            raise UsageError(f"{file} needs a header row with {needed}, and at least two columns.")
        header, rows = found
        names = named(list(map(_name_of, header)))
        if ignored := [repr(cell) for cell, name in zip(header, names, strict=True) if cell and name not in columns]:
            read = ", ".join(name for name in names if name in columns)
            warn(f"{file} has columns that are ignored: {', '.join(ignored)}. Those read are {read}.")
        yield from _rows_under(file, header, names, rows, columns)


def entries_of(given: Iterable[str] | Path | None, option: str) -> Iterable[str] | None:
    """Returns the entries of an option's list, which may be given as a file."""
    return read_list(given, LIST_HEADINGS[option]) if isinstance(given, Path) else given


def read_list(file: TableFile, headings: Sequence[str] = ("name",)) -> list[str]:
    """Returns a file's lines, or a table's column under the first of `headings` that it has."""
    entries: Iterator[str]
    with _opened(file) as content:
        if found := _find_header(file, content, lambda names: len(set(names) - {""}) > 1 and {*headings} & {*names}):
            (header, rows), names = found, list(map(_name_of, found[0]))
            heading = next(name for name in headings if name in names)
            entries = (_entry_in(file, row, heading) for row in _rows_under(file, header, names, rows, [heading]))
        else:
            entries = _entries_of_one_column(file, content, headings[0])
        listed = list(islice(filter(None, entries), MOST_ENTRIES + 1))
    if len(listed) > MOST_ENTRIES:
        raise UsageError(f"{file} is too long. A list may have {MOST_ENTRIES:,} entries.")
    if not listed:
        raise UsageError(f"{file} is empty. It needs one entry a line.")
    return listed


@contextmanager
def _opened(file: TableFile) -> Iterator[BinaryIO]:
    try:
        with file.open("rb") if isinstance(file, Path) else nullcontext(file.content) as content:
            data = content.read()
        yield io.BytesIO(data if _is_workbook(io.BytesIO(data)) else _as_utf_8(data))
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{file} is neither text nor xlsx. Save it as CSV UTF-8, or as xlsx.") from error
    except zipfile.BadZipFile as error:
        raise UsageError(f"{file} cannot be read as xlsx: {error}.") from error


def _as_utf_8(data: bytes) -> bytes:
    if (text := from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()) is None:
        raise UnicodeError
    return text.output()


def _is_workbook(content: BinaryIO) -> bool:
    content.seek(0)
    return content.read(4) == b"PK\3\4"


def _find_header(
    file: TableFile, content: BinaryIO, is_header: Callable[[list[str]], object]
) -> tuple[list[str], Rows] | None:
    """Returns the header and the rows after it, from the first sheet or delimiter that gives one."""
    is_workbook = _is_workbook(content)
    rows_of = partial(sheet_rows, content) if is_workbook else partial(_csv_rows, file, content)
    for way in sheet_names(content) if is_workbook else _DELIMITERS:
        for number, cells in islice(rows_of(way), _MOST_ROWS_ABOVE_THE_HEADER):
            if len(cells) > 1 and is_header(list(map(_name_of, cells))):
                return cells, islice(rows_of(way, len(cells)), number, None)
    return None


def _name_of(heading: str) -> str:
    """Returns `amount` for "Amount ($)", and `check_number` for "Check #"."""
    return "_".join(re.findall(r"[^\W_]+", _CURRENCY.sub("", heading).lower().replace("#", " number")))


def _names_in(names: list[str], columns: Collection[str], other_names: Mapping[str, Sequence[str]]) -> list[str]:
    """Returns the header's names with the usual one in place of another. Two for one column then show as doubled."""
    bare = [name.replace("_", "") for name in names]
    usual = {name.replace("_", ""): name for name in columns}
    for name, others in other_names.items():
        usual |= {} if name.replace("_", "") in bare else {other.replace("_", ""): name for other in others}
    return [usual.get(key, name) for key, name in zip(bare, names, strict=True)]


def _rows_under(
    file: TableFile, header: list[str], names: list[str], rows: Rows, columns: Collection[str]
) -> Iterator[Row]:
    if doubled := [name for name in columns if names.count(name) > 1]:
        raise UsageError(f"{file} has two columns named {doubled[0]}.")
    for number, cells in rows:
        if any(cells) and cells != header:
            known = {name: cell for name, cell in zip(names, cells, strict=False) if name in columns}
            unread = [(name, cell) for name, cell in zip(names, cells, strict=False) if cell and name not in columns]
            yield Row(number, known, _shift_in(cells, names), unread)


def _shift_in(cells: list[str], names: list[str]) -> str | None:
    """Returns the sign, if any, that a separator inside a value such as 1,234.50 has moved the later cells."""
    remedy = "put quotes around a value that holds the separator"
    if len(cells) > len(names):  # even an empty one, which may have been pushed out of the last column
        return f"it has more cells than the header; {remedy}, and end no row with one"
    for before, cell, name in zip(cells, cells[1:], names[1:], strict=False):
        if not name and re.fullmatch(r"\D*\d{1,3},\d{2,3}(\.\d+)?", f"{before},{cell}"):
            return f"{cell!r} stands under no heading; {remedy}"
    return None


def _lines(content: BinaryIO) -> Iterator[str]:
    content.seek(0)
    text = io.TextIOWrapper(content, "utf-8-sig")
    try:
        for line in text:
            if "\0" in line:
                raise UnicodeError
            yield line
    finally:
        if not content.closed:
            text.detach()  # or it would close the file


def _csv_rows(file: TableFile, content: BinaryIO, delimiter: str, width: int | None = None) -> Rows:
    """Yields the numbered rows. Once the table's `width` is known, a row that swallows others is refused."""
    lines: list[str] = []

    def noted(line: str) -> str:
        lines.append(line)
        return line

    number = 0
    try:
        for number, cells in enumerate(_parsed(map(noted, _lines(content)), delimiter), 1):
            if width and any("\n" in cell for cell in cells):
                _require_closed_quotes(file, number, lines, delimiter, width)
            lines.clear()
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        if width:
            raise UsageError(f"{file}, row {number + 1}: a cell is too long, or {_UNCLOSED_QUOTE}.") from error


def _require_closed_quotes(file: TableFile, number: int, lines: list[str], delimiter: str, width: int) -> None:
    """A cell may have several lines. But if each is a whole row, a stray quote was closed by another."""
    try:
        list(_parsed(lines, delimiter, strict=True))
        is_closed = any(line.count(delimiter) != width - 1 for line in lines if line.strip())
    except csv.Error:
        is_closed = False
    if not is_closed:
        raise UsageError(f"{file}, row {number}: {_UNCLOSED_QUOTE}.")


def _parsed(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _entry_in(file: TableFile, row: Row, heading: str) -> str:
    if row.problem:
        raise UsageError(f"{file}, row {row.number}: {row.problem}.")
    return row.cells.get(heading, "")


def _entries_of_one_column(file: TableFile, content: BinaryIO, heading: str) -> Iterator[str]:
    """Yields the entries, and raises UsageError if most rows prove to have several columns."""
    if _is_workbook(content):
        rows = (list(filter(None, cells)) for _, cells in sheet_rows(content, next(iter(sheet_names(content)), "")))
        entries = ((cells[0], len(cells) > 1) for cells in rows if cells)
    else:
        entries = (_entry_of_line(line) for line in _lines(content))
    count = wide = 0
    for entry, is_wide in entries:
        count, wide = count + bool(entry), wide + is_wide
        yield entry
    if 2 * wide > count:
        raise UsageError(
            f"{file} has several columns. Add a header row that calls one of them {heading},"
            " or put quotes around each entry that holds a separator."
        )


def _entry_of_line(line: str) -> tuple[str, bool]:
    """Returns the entry, and whether it looks like several cells. A name may have a comma, as in "Acme, Inc."."""
    bare = line.strip().strip(_DELIMITERS).strip()
    if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', bare):
        return quoted[1].replace('""', '"'), False
    is_row = re.search(r'[;\t|]|,\S|", |, +\d+$', bare) and re.search(r"[^\W\d]", bare)
    return bare.strip('"'), bool(is_row)
