"""The tables of one run or upload, and what they add to each check's record."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from checkreader.app.inputs.table_files import TableFile
from checkreader.app.matching.accounts import accounts_of
from checkreader.app.matching.applying import OtherPayments, apply_payment, tell_payer
from checkreader.app.matching.invoices import InvoiceTable
from checkreader.app.matching.issued import IssuedList
from checkreader.app.matching.payers import NO_HISTORY, AccountHistory, Match, PayerTable, match_payer
from checkreader.app.matching.user_table import UserTable
from checkreader.app.schema.records import InvoiceRow, Payer, Record, is_whole_check

KINDS: dict[str, type[UserTable]] = {kind.option: kind for kind in (PayerTable, IssuedList, InvoiceTable)}


class Tables(NamedTuple):
    payer_table: PayerTable | None = None
    issued: IssuedList | None = None
    invoices: InvoiceTable | None = None

    @classmethod
    def read(
        cls,
        payer_table: TableFile | None,
        issued: TableFile | None,
        invoices: TableFile | None,
        warn: Callable[[str], object],
    ) -> "Tables":
        """Raises UsageError."""
        return cls(
            PayerTable.read(payer_table, warn) if payer_table else None,
            IssuedList.read(issued, warn) if issued else None,
            InvoiceTable.read(invoices, warn) if invoices else None,
        )

    def look_up(
        self, record: Record, as_read: Record, keyed: Mapping[str, str | None], history: AccountHistory | None
    ) -> str | None:
        """Enters the payer and the issued check in the record, and returns the flag that the latter calls for."""
        if not is_matched(record):
            return None
        if "payer_id" in keyed:
            payer = Payer(id=chosen, name=keyed.get("payer_name")) if (chosen := keyed["payer_id"]) else None
            Match(payer, "reviewer" if payer else None, () if payer else as_read.payer_offers).enter_in(record)
        elif (self.payer_table or (history and history.choices)) and (
            _may_be_another_payer(record, as_read, keyed) if keyed else history
        ):
            match_payer(record, self.payer_table, history or NO_HISTORY).enter_in(record)
        if not self.issued:
            return None
        record.issued, flag = self.issued.look_up(record)
        return flag

    def apply(self, record: Record, keyed: Sequence[InvoiceRow] | None, others: OtherPayments) -> None:
        """Enters what the check pays in the record, and who paid if only its invoices tell."""
        apply_payment(record, self.invoices, keyed, others)
        tell_payer(record, self.payer_table)


def _may_be_another_payer(record: Record, as_read: Record, keyed: Collection[str]) -> bool:
    has_other_account = accounts_of(record)[:1] != accounts_of(as_read)[:1]
    return has_other_account or ("payer" in keyed and as_read.payer_matched_by != "account")


def is_matched(record: Record) -> bool:
    """Whether the tables are asked about it. A cash letter's credit has no payer, and nobody issued it."""
    return is_whole_check(record) and not (record.source.x9 and record.source.x9.kind == "credit")


NO_TABLES = Tables()
