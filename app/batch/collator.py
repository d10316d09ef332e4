"""From each page's records to the run's: backs and coupons join their checks, and each check is assessed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from checkreader.app.decision.assess import assess
from checkreader.app.decision.duplicates import EarlierChecks
from checkreader.app.decision.pairing import Feed, Placement, Scanned, attach
from checkreader.app.matching.accounts import Account, accounts_of
from checkreader.app.matching.applying import OtherPayments, payments_of
from checkreader.app.matching.payers import MOST_NAMES, NO_HISTORY, AccountHistory, legible_payer
from checkreader.app.matching.tables import NO_TABLES, Tables
from checkreader.app.output.totals import COUNTED, Totals, row_of
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record, is_whole_check


class Collator:
    def __init__(
        self,
        options: Options,
        tables: Tables = NO_TABLES,
        totals: Totals | None = None,
        stored_history: Callable[[Record], AccountHistory] = lambda _: NO_HISTORY,
        finds_copies: bool = True,
    ) -> None:
        self._stored_history, self._names = stored_history, dict[Account, list[str]]()
        self._options, self._tables, self._totals = options, tables, totals or Totals()
        self._earlier, self._feed, self._keys = (
            EarlierChecks() if finds_copies else None,
            Feed() if options.duplex else None,
            count(),
        )
        self._paid: dict[str, Counter[str]] = defaultdict(Counter)
        self._held: dict[str, Record] = {}  # from the first check that may yet get a back or a coupon

    def collate(self, pages: Iterable[list[Record]]) -> Iterator[Record]:
        for page in pages:
            yield from self.add(page)
        yield from self.close()

    def add(self, page: list[Record]) -> list[Record]:
        """Returns the records that are complete now."""
        if not (feed := self._feed):
            return list(map(self._finished, page))
        self._follow(feed.place([Scanned(record=record, key=str(next(self._keys))) for record in page]))
        still_open = feed.open_checks
        done = []
        while self._held and (first := next(iter(self._held))) not in still_open:
            done.append(self._finished(self._held.pop(first)))
        return done

    def close(self) -> list[Record]:
        """Returns the rest. A coupon whose check never came gets a record, so that someone looks for that check."""
        self._follow(self._feed.end_file() if self._feed else [])
        rest = [*self._held.values(), *(slip.record for slip in self._feed.waiting)] if self._feed else []
        self._held, self._feed = {}, self._feed and Feed()
        return list(map(self._finished, rest))

    def _follow(self, placements: list[Placement]) -> None:
        for slip, role, check in placements:
            if check:
                attach(self._held[check], slip.record, role)
            if role in ("item", "unpaired"):
                self._held[slip.key] = slip.record
            self._totals.backs += (role in ("back", "spare")) - (role == "unpaired")
            self._totals.enclosures += role == "enclosure"

    def _finished(self, record: Record) -> Record:
        if record.document:
            return record
        self._totals.without_back += self._feed is not None and is_whole_check(record) and not record.back
        copies = self._earlier.add(record) if self._earlier else None
        history, payments = self._history(record), OtherPayments(self._paid.__getitem__)
        final = assess(record, self._options, tables=self._tables, history=history, copies=copies, payments=payments)
        for account, paid in payments_of(final).items() if row_of(final).group in COUNTED else ():
            self._paid[account].update(paid)
        return final

    def _history(self, record: Record) -> AccountHistory:
        """Returns what is known of the check's account, and notes its name for the account's later checks."""
        stored, accounts = self._stored_history(record), accounts_of(record)
        if not (accounts and (self._tables.payer_table or stored.choices)):
            return stored
        history = stored._replace(names=[*stored.names, *(names := self._names.setdefault(accounts[0], []))])
        if (name := legible_payer(record)) and name not in names and len(names) < MOST_NAMES:
            names.append(name)
        return history
