"""What the stubs, coupons and deposit tickets of the package's definitions say, as a record keeps it."""

import math

from checkreader.app.decision.documents import document_results, passes_check_digit, result_of, rows_of
from checkreader.app.reading.readings import CheckReading, FieldReading
from checkreader.app.schema.records import FieldResult, StubCell, StubRow, Ticket

_LEAST_VALUE, _LEAST_ARC = 0.001, 0.02  # a column is the net one if it adds up, whatever its heading
_LIKELY, _SURE = 0.5, 0.8


def stub_rows(stub: CheckReading) -> list[StubRow]:
    found = []
    for row in (each for each in rows_of(stub) if "amount" in each):
        invoice, date = (result_of(row[name]).value if name in row else None for name in ("invoice", "date"))
        found.append(StubRow(invoice=invoice and invoice.lstrip("#"), is_dated=bool(date), cells=_cells(row["amount"])))
    return [row for row in found if row.cells]


def coupon_row(coupon: CheckReading) -> tuple[list[StubRow], str | None]:
    """Returns its one row, if it has an account and an amount, and its scan line if that passes its check digit."""
    fields = document_results(coupon)[0]
    line = fields["scan_line"].value
    line = line if line and passes_check_digit(line, "luhn") else None
    account = _borne_out(fields["account"], line or "")
    amounts = (coupon.fields[name] for name in ("amount_enclosed", "amount_due") if fields[name].confidence > _LIKELY)
    cells = [cell.model_copy(update={"left": 0, "right": 1}) for field in amounts for cell in _cells(field, _LIKELY)]
    return [StubRow(invoice=account, is_dated=True, cells=cells)] if account and cells else [], line


def ticket_of(reading: CheckReading) -> Ticket | None:
    total, count = (each.value if each.confidence > _SURE else None for each in document_results(reading)[0].values())
    total = total if total and float(total) > 0 else None
    return Ticket(total=total, count=int(count) if count else None) if total or count else None


def _borne_out(account: FieldResult, scan_line: str) -> str | None:
    """Returns the reading whose digits the scan line has, or else a likely one."""
    for value in filter(None, [account.value, *(other.value for other in account.alternatives)]):
        if len(digits := "".join(filter(str.isdecimal, value))) > 4 and digits in scan_line:
            return value.lstrip("#")
    return account.value.lstrip("#") if account.value and account.confidence > _LIKELY else None


def _cells(field: FieldReading, least_arc: float = 0) -> list[StubCell]:
    cells = []
    for arc in (each for each in field.candidates if each.probability > least_arc):
        (row,), place = arc.candidate.rows, math.log(max(arc.probability, _LEAST_ARC))
        left, right = (round(edge / row.page.box.width, 3) for edge in (row.box.left, row.box.right))
        cells += [
            StubCell(amount=value, chance=round(chance, 4), score=round(place, 2), left=left, right=right)
            for value in sorted(arc.outputs)
            if (chance := arc.pooled(value)) > _LEAST_VALUE and float(value)
        ]
    return cells
