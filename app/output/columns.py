"""A spreadsheet's columns: those that there are, those that the user chose, and a record's cells."""

import datetime
import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.fields import CHECK_FIELDS
from checkreader.app.schema.records import Fields, InvoiceRow, Record, fields_read, main_reading, warnings_of

_MICR_PARTS = ("routing", "account", "serial")
# Users' scripts count on these positions, so every field that came later has its column after all the others.
FIRST_FIELDS = CHECK_FIELDS[: CHECK_FIELDS.index("signature") + 1]
LATER_FIELDS = CHECK_FIELDS[len(FIRST_FIELDS) :]
FIRST_COLUMNS = (
    "file", "page", "item", "status", "value", "currency", "confidence", "reasons", "flags", "message", "country",
    *FIRST_FIELDS, *_MICR_PARTS, "x9_kind", "x9_sequence", "x9_amount", "error",
)  # fmt: skip
LATER_COLUMNS = (
    *LATER_FIELDS[:2], "payer_id", "payer_name", "payer_matched_by", "payer_offers", "back", "endorsed", "image",
    "model", "obstacles", "return_reason", "retake", "endorsement", *LATER_FIELDS[2:],
)  # fmt: skip
_OF_INVOICES = ("remittance", "applied", "unapplied", "invoice_offers")
COLUMNS = (*FIRST_COLUMNS, *LATER_COLUMNS, *_OF_INVOICES)
_OF_REVIEW = ("state", "reviewed_by", "reviewed_at", "value_as_read", "batch", "id")
# Those of the review store. One list of columns may serve both, so `read` knows these too, and leaves them blank.
REVIEWED_COLUMNS = (
    *FIRST_COLUMNS,
    *_OF_REVIEW,
    *LATER_COLUMNS[:2],
    "fund",
    "note",
    *LATER_COLUMNS[2:],
    "sent_in",
    "return_of",
    *_OF_INVOICES,
)
_OTHER_NAMES = {"amount": "value"}


class Link(NamedTuple):
    """A cell that names a file."""

    text: str
    target: str  # from the spreadsheet's folder

    def __str__(self) -> str:
        return self.text


class Columns(NamedTuple):
    names: Sequence[str] = COLUMNS
    headings: Sequence[str] = COLUMNS

    @classmethod
    def of(cls, given: str | Iterable[str] | None, usual: Sequence[str] = COLUMNS, images: bool = False) -> "Columns":
        """Parses such as `payer_id=Donor,amount,date`. With `images`, their column is among them. Raises UsageError."""
        if given is None:
            return cls(usual, usual)
        names, headings = [], []
        for part in filter(str.strip, given.split(",") if isinstance(given, str) else given):
            written, _, heading = map(str.strip, part.partition("="))
            name = "_".join(written.lower().replace("-", " ").split())
            if _OTHER_NAMES.get(name, name) not in REVIEWED_COLUMNS:
                choices = [*_OTHER_NAMES, *REVIEWED_COLUMNS]
                hint = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, choices, 1))
                raise UsageError(f"There is no column {written!r}.{hint} The columns are {', '.join(choices)}.")
            names.append(_OTHER_NAMES.get(name, name))
            headings.append(heading or name)
        if not names:
            raise UsageError("Name the columns like payer_id=Donor,amount,date.")
        more = ["image"] * (images and "image" not in names)
        return cls(names + more, headings + more)

    @classmethod
    def of_document(cls, fields: Iterable[str]) -> "Columns":
        names = ("file", "page", "status", *fields, "reasons", "message", "error", "model")
        return cls(names, names)

    def warning(self, statuses: Mapping[str, int]) -> str | None:
        """Returns one if a spreadsheet of these columns would pass undecided rows off as final."""
        undecided = statuses.get("referred", 0) + statuses.get("failed", 0)
        if not undecided or {"status", "state"} & set(self.names):
            return None
        return f"Rows that are referred or failed: {undecided}. Without the column status nothing shows which."

    def pick(self, cells: Mapping[str, object]) -> list[object]:
        return [cells.get(name) for name in self.names]


def cells_of(record: Record) -> dict[str, object]:
    """Returns them by column. Amounts are decimals and dates are dates; all other digits are text."""
    (name, reading), error, x9, back = main_reading(record), record.error, record.source.x9, record.back
    return {
        **{name: typed_cell(name, result.value) for name, result in fields_read(record.fields).items()},
        **{part: getattr(record.fields.micr, part, None) for part in _MICR_PARTS},
        **{key: getattr(record, key) for key in ("status", "currency", "country", "model")},
        **{key: getattr(record, key) for key in ("payer_id", "payer_name", "payer_matched_by")},
        "file": record.source.path,
        "page": record.source.page,
        "item": record.source.item,
        "value": typed_cell(name, reading.value),
        "confidence": float(reading.confidence),
        "reasons": " ".join(record.reasons),
        "flags": " ".join(record.flags),
        "message": " ".join([*record.messages, *warnings_of(record.source)]),
        "obstacles": " ".join(record.obstacles),
        "return_reason": x9 and x9.return_reason,
        "x9_kind": x9 and x9.kind,
        "x9_sequence": x9 and x9.sequence,
        "x9_amount": x9 and typed_cell("amount", x9.amount),
        "error": f"{error.code}: {error.message}" if error else "",
        "payer_offers": "; ".join(f"{offer.id} {offer.name or ''}".strip() for offer in record.payer_offers),
        "back": back and str(back.source),
        "endorsed": back and back.endorsed,
        "endorsement": back and back.text,
        "retake": " ".join(record.retake),
        "remittance": _rows_as_text(record.remittance),
        "applied": _rows_as_text(record.applied or ()),
        "unapplied": typed_cell("amount", record.unapplied),
        "invoice_offers": " or ".join(map(_rows_as_text, record.invoice_offers)),
    }


def rows_of(record: Record) -> list[dict[str, object]]:
    """Returns the cells of its row. A document has a row for each of its table's."""
    if not record.document:
        return [cells_of(record)]
    plain, own = cells_of(record.model_copy(update={"fields": Fields()})), fields_read(record.fields)
    return [
        plain | {name: _by_its_shape(each.value) for name, each in (own | row).items()} for row in record.rows or [{}]
    ]


def _by_its_shape(value: str | None) -> object:
    shapes = {"amount": r"-?\d+\.\d\d", "date": r"(19|20)\d\d-(0[1-9]|1[0-2])-[0-3]\d"}
    with suppress(ValueError):  # as for a text like 2026-02-31
        return typed_cell(next((name for name in shapes if re.fullmatch(shapes[name], value or "")), ""), value)
    return value


def _rows_as_text(rows: Iterable[InvoiceRow]) -> str:
    return "; ".join(f"{row.invoice or '?'} {row.amount}" for row in rows)


def typed_cell(name: str, value: str | None) -> object:
    if value and name.endswith("amount"):
        return Decimal(value)
    return datetime.date.fromisoformat(value) if value and name == "date" else value
