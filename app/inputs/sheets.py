"""The cells of an xlsx workbook, as the text that they stand for."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

_MOST_MEGABYTES = 500  # unpacked
_LAST_ROW = 1_048_576  # as in Excel

# They are about styles and extensions, which do not change a value.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def sheet_names(file: BinaryIO) -> list[str]:
    """Returns those of the sheets that are not hidden."""
    with _workbook(file) as book:
        return [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]


def sheet_rows(file: BinaryIO, name: str, width: int | None = None) -> Iterator[tuple[int, list[str]]]:
    """Yields every row with its number, up to `width` cells. A formula gives the value that was saved with it."""
    with _workbook(file) as book:
        book[name].reset_dimensions()  # some writers state too few rows
        for number, row in enumerate(book[name].iter_rows(), 1):
            if number > _LAST_ROW:  # the rows before one that claims such a number come as empty ones, without end
                raise zipfile.BadZipFile("it has a row beyond the last that a sheet can have")
            yield number, list(map(_text_of, row[:width])) if row else []


@contextmanager
def _workbook(file: BinaryIO) -> Iterator[Any]:
    """Raises BadZipFile for whatever is wrong with it."""
    import openpyxl  # it takes a while, and most calls need none of it

    if not zipfile.is_zipfile(file):
        raise zipfile.BadZipFile("it is cut short, or another kind of file")
    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MOST_MEGABYTES * 10**6:
            raise zipfile.BadZipFile(f"it unpacks to more than {_MOST_MEGABYTES} MB")
    try:
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
            yield book
    except zipfile.BadZipFile:
        raise
    except Exception as error:  # its parsers raise almost any type on damaged data
        raise zipfile.BadZipFile("it is damaged, or another kind of file") from error


def _text_of(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case datetime.datetime():
            return value.date().isoformat()
        case int() | float() if not isinstance(value, bool):
            # A spreadsheet shows 15 digits, and a format of zeros gives an account number its leading ones.
            return f"{value:.15g}".zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    return str(value).strip()
