"""The tables of one run or upload, and what they add to each check's record."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from checkreader.app.decision.reasons import raise_flag
from checkreader.app.inputs.table_files import TableFile
from checkreader.app.matching.issued import IssuedList
from checkreader.app.matching.payers import Choice, PayerTable, match_payer
from checkreader.app.schema.records import Record, is_whole_check


class Tables(NamedTuple):
    payer_table: PayerTable | None = None
    issued: IssuedList | None = None

    @classmethod
    def read(cls, payer_table: TableFile | None, issued: TableFile | None, warn: Callable[[str], object]) -> "Tables":
        """Raises UsageError."""
        return cls(
            PayerTable.read(payer_table, warn) if payer_table else None,
            IssuedList.read(issued, warn) if issued else None,
        )

    def apply(self, record: Record, referring: Collection[str], choices: Sequence[Choice] = ()) -> Record:
        """Adds the payer and the flags. No value of the record changes."""
        if not is_matched(record):
            return record
        flags: list[str | None] = []
        if self.payer_table or choices:
            match_payer(record, self.payer_table, choices).enter_in(record)
            flags.append("unmatched_payer" if self.payer_table and not record.payer_id else None)
        if self.issued:
            record.issued, flag = self.issued.look_up(record)
            flags.append(flag)
        for flag in filter(None, flags):
            raise_flag(record, flag, flag in referring)
        return record


def is_matched(record: Record) -> bool:
    """Whether the tables are asked about it. A cash letter's credit has no payer, and nobody issued it."""
    return is_whole_check(record) and not (record.source.x9 and record.source.x9.kind == "credit")


NO_TABLES = Tables()
