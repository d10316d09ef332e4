"""The table of output formats. A writer is named and not imported, as some take a while to load."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from checkreader.app.schema.errors import UsageError


class Format(NamedTuple):
    button: str  # its words on the batch's page, if it has one
    suffixes: tuple[str, ...]
    media_type: str
    # A "deposit" is written at once, as in output/deposit.py. The others go row by row, as in output/rows.py.
    kind: Literal["text", "records", "spreadsheet", "deposit"]
    writer: str
    obstacles: str | None = None  # what lists the items that keep a deposit from being written
    needs_file: bool = True
    needs_bank: bool = False
    needs_books: bool = False
    has_returns: bool = False


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_BYTES = "application/octet-stream"
_FOR_THE_BOOKS = "deposit:book_obstacles"
# fmt: off
FORMATS = {
    "table": Format("", (".txt", ""), "text/plain", "text", "rows:table_writer", needs_file=False),
    "xlsx": Format("Download Excel", (".xlsx",), _XLSX, "spreadsheet", "workbook:workbook_writer"),
    "csv": Format("Download CSV", (".csv",), "text/csv", "spreadsheet", "rows:csv_writer", needs_file=False),
    "jsonl": Format(
        "", (".jsonl", ".ndjson", ".json"), "application/jsonl", "records", "rows:jsonl_writer",
        needs_file=False,
    ),
    "x937": Format(
        "Cash letter", (".x937", ".x9", ".937", ".icl"), _BYTES, "deposit", "cash_letter:write_cash_letter",
        "cash_letter:cash_letter_obstacles", needs_bank=True,
    ),
    "iif": Format(
        "QuickBooks deposit", (".iif",), _BYTES, "deposit", "iif:write_iif", _FOR_THE_BOOKS, needs_books=True,
        has_returns=True,
    ),
    "pdf": Format("Listing to print", (".pdf",), "application/pdf", "deposit", "listing:write_listing"),
    # A name that ends in .csv means the format "csv", which comes first.
    "payments": Format(
        "QuickBooks payments", (".csv",), "text/csv", "deposit", "payments:write_payments", _FOR_THE_BOOKS,
    ),
    "xero": Format(
        "Xero statement", (".csv",), "text/csv", "deposit", "payments:write_xero", _FOR_THE_BOOKS, has_returns=True,
    ),
    "bai": Format(
        "Lockbox file", (".bai",), "text/plain", "deposit", "lockbox:write_lockbox", "lockbox:lockbox_obstacles",
    ),
}
# fmt: on
EXPORT_FORMATS = {name: each for name, each in FORMATS.items() if each.kind != "text"}

if TYPE_CHECKING:
    FormatName = str
    ExportFormatName = str
else:
    FormatName, ExportFormatName = Literal[tuple(FORMATS)], Literal[tuple(EXPORT_FORMATS)]


def load(function: str) -> Any:
    """Imports a function that the table names."""
    return resolve_name(f"checkreader.app.output.{function}")


def format_of(path: Path | None, among: Mapping[str, Format] = FORMATS) -> str:
    return name_by_suffix(path, {name: each.suffixes for name, each in among.items()})


def name_by_suffix(path: Path | None, suffixes: Mapping[str, tuple[str, ...]]) -> str:
    """Returns the format that an output's name calls for. Raises UsageError if it calls for none."""
    suffix = path.suffix.lower() if path else ""
    if name := next((name for name, own in suffixes.items() if suffix in own), None):
        return name
    known = ", ".join(filter(None, dict.fromkeys(own[0] for own in suffixes.values())))
    raise UsageError(f"{path and path.name} is of no kind that can be written here. End its name in one of {known}.")
