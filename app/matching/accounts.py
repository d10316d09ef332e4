"""The accounts that a check's MICR line may name."""

from typing import NamedTuple

from checkreader.app.grammars.micr_parts import split_micr
from checkreader.app.inputs.typed import significant
from checkreader.app.schema.records import Record

_PLAUSIBLE = 0.05


class Account(NamedTuple):
    """Both numbers have only their significant digits. A table may give no routing number."""

    routing: str
    number: str

    def __str__(self) -> str:
        return f"{self.routing} {self.number}"


def accounts_of(record: Record, other_readings: bool = False) -> list[Account]:
    """Returns one for each way to split the line, the likeliest first, and perhaps for its other readings."""
    if not (micr := record.fields.micr):
        return []
    found = [(micr.routing, micr.account)]
    for other in micr.alternatives:
        if other.value == micr.value:
            found.append((micr.routing, other.account))
        elif other_readings and other.confidence >= _PLAUSIBLE:
            parts = split_micr(other.value, micr.serial)
            found.append((parts.routing, parts.account))
    accounts = (Account(significant(routing), significant(number)) for routing, number in found)
    return list(dict.fromkeys(account for account in accounts if account.number))
