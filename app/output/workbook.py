"""Records as an Excel workbook. Every cell has its type, so zeros stay and no text is taken for a formula."""

import datetime
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import count
from pathlib import Path
from urllib.parse import quote

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from checkreader.app.output.columns import Columns, Link
from checkreader.app.output.rows import Target, Write
from checkreader.app.output.totals import Totals
from checkreader.app.schema.fields import FIELDS
from checkreader.app.system.files import atomically

_ROWS_PER_SHEET, _LINKS_PER_SHEET = 1_048_575, 65_530
_WIDTHS = {"file": 36, "message": 40, "micr": 38, "error": 40, "page": 6, "item": 6, "image": 36, "payer_name": 26}
_WIDTHS |= {name: 26 for name, about in FIELDS.items() if about.holds == "text"}
_NUMBER_FORMATS = {Decimal: "#,##0.00", datetime.date: "yyyy-mm-dd", float: "0.000", str: "@"}


class _Book:
    def __init__(self, book: Workbook, columns: Columns) -> None:
        self._book, self._columns, self._numbers = book, columns, count()
        self._formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _NUMBER_FORMATS.items()}
        self._sheets = [self._sheet("Checks", columns)]

    def add(self, cells: Sequence[object]) -> None:
        sheet, row = divmod(next(self._numbers), _ROWS_PER_SHEET)
        if sheet == len(self._sheets):
            self._sheets.append(self._sheet(f"Checks {sheet + 1}", self._columns))
        self._write(self._sheets[sheet], row + 1, cells)
        self._sheets[sheet].autofilter(0, 0, row + 1, len(self._columns.names) - 1)

    def add_summary(self, totals: Totals) -> None:
        headings = ("currency", "group", "items", "total", "with no amount")
        sheet = self._sheet("Summary", Columns(headings, headings))
        funds = ([each.currency, f"fund: {each.fund}", None, Decimal(each.total)] for each in totals.funds)
        remarks = ([line] for line in (totals.headline(), *totals.remarks()))
        for row, cells in enumerate([*totals.rows(), *funds, [], *remarks], 1):
            self._write(sheet, row, cells)

    def _sheet(self, name: str, columns: Columns) -> Worksheet:
        sheet = self._book.add_worksheet(name)
        bold = self._book.add_format({"bold": True})
        for number, (column, heading) in enumerate(zip(*columns, strict=True)):
            sheet.set_column(number, number, _WIDTHS.get(column, 16))
            sheet.write_string(0, number, heading, bold)
        sheet.freeze_panes(1, 0)
        sheet.ignore_errors({"number_stored_as_text": "A:XFD"})
        return sheet

    def _write(self, sheet: Worksheet, row: int, cells: Sequence[object]) -> None:
        for column, cell in enumerate(cells):
            # Excel has no earlier dates.
            cell = str(cell) if isinstance(cell, datetime.date) and cell.year < 1900 else cell
            if isinstance(cell, Link) and row <= _LINKS_PER_SHEET:
                sheet.write_url(row, column, f"file:///{quote(cell.target)}", string=cell.text)
            elif isinstance(cell, Link):
                sheet.write_string(row, column, cell.text)
            elif cell not in (None, ""):
                write = sheet.write_string if isinstance(cell, str) else sheet.write
                write(row, column, cell, self._formats.get(type(cell)))


@contextmanager
def workbook_writer(target: Target) -> Iterator[Write]:
    """A workbook cannot be added to, so the file appears when the run ends or is interrupted."""
    assert isinstance(target.to, Path)
    with tempfile.TemporaryDirectory() as folder:
        workbook = Workbook(None, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book = _Book(workbook, target.columns)
        try:
            yield lambda result: list(map(book.add, result.rows))
        finally:
            book.add_summary(target.totals)
            with atomically(target.to) as partial:
                workbook.filename = str(partial)
                try:
                    workbook.close()
                except FileCreateError as error:
                    raise error.args[0] from None
