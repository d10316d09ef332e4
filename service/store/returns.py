"""Which stored check a returned one is."""

import re
from dataclasses import replace

from sqlalchemy import Connection

from checkreader.app.decision.duplicates import Traces
from checkreader.app.decision.identity import Identity, Readings
from checkreader.app.schema.records import Record
from checkreader.service.store.duplicates import candidates


def original_of(connection: Connection, record: Record, number: int) -> str | None:
    """Returns the id of the counted check that a return is of. The bank's line may stand in for a picture."""
    if not (item := record.source.x9) or item.kind != "return":
        return None
    read = Identity.of(record)
    line = re.sub(r"\D", "", item.auxiliary_on_us + item.routing + item.on_us)
    presented = replace(read, kind="check", amount=item.amount, lines=Readings((line, *read.lines.values)))
    same, alike = [], []
    for row, _, other in candidates(connection, Traces(presented, presented), number):
        if (
            row.state != "rejected"
            and not row.held
            and (other.final.kind, other.final.amount) == ("check", item.amount)
        ):
            same += [row.id] * presented.is_same_check(other.final)
            alike += [row.id] * (
                presented.lines.agree(other.final.lines) and not presented.dates.differ(other.final.dates)
            )
    return same[-1] if same else alike[0] if len(alike) == 1 else None
