"""Which invoices a check is meant for: by its stub, then its memo, then its amount. A doubtful answer is offered."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate, chain, combinations, islice, product
from math import comb
from typing import NamedTuple

from rapidfuzz.distance import OSA

from checkreader.app.inputs.typed import significant
from checkreader.app.matching.invoices import Invoice, InvoiceTable, cents_of, keys_of
from checkreader.app.matching.names import parse_name, resemble
from checkreader.app.schema.records import AppliedBy, FieldResult, Record

Shares = dict[Invoice, int]  # the cents that are meant for each
Paid = Callable[[str], Mapping[str, int]]  # from an account, to the cents that other checks paid by invoice's key
MOST_OFFERS = 3
_MOST_SETS = 4096  # all sets of 12 invoices. Among many more, one adds up by chance
_ROUND = 1000  # cents; a multiple of it may well be the amount of another invoice too
_NUMBER = re.compile(r"[^\W_]*[\d?][\w?]*")
_JOINED_NUMBER = re.compile(r"[\w?]+(?:[-/.][\w?]+)+|\b[A-Za-z]{1,3} [\d?]+")
_OF_ANOTHER_KIND = re.compile(r"(?i)\b(?:acct|account|cust|customer|apt|unit|p\.?o)\b\W*(?:no\W*)?(\w+)")


class Answer(NamedTuple):
    shares: Shares = {}  # noqa: RUF012
    by: AppliedBy | None = None
    offers: Sequence[Shares] = ()


class Payment:
    """One check, held against the open invoices."""

    def __init__(self, record: Record, table: InvoiceTable, paid: Paid) -> None:
        self._record, self._table, self._paid = record, table, cache(paid)
        self._cents = cents_of(record.amount.value)
        self._memo = (record.fields.memo and record.fields.memo.value) or ""
        self._owners = self._payers()

    def balance(self, invoice: Invoice) -> int:
        """Returns what other checks have left open of it."""
        return invoice.cents - self._paid(invoice.account).get(invoice.key, 0)

    @property
    def own(self) -> list[Invoice]:
        """The payer's invoices."""
        return [invoice for owner in sorted(self._owners) for invoice in self._table.owed_by(owner)]

    def keyed(self, number: str, cents: int | None) -> list[Invoice]:
        """Returns the invoices that a number may mean which a person has typed."""
        found = self._table.numbered(number)
        found = [each for each in found if each.number.casefold() == number.casefold()] or found
        found = [each for each in found if each.owner in self._owners] or found
        found = [each for each in found if (each.cents < 0) == ((cents or 0) < 0)] or found
        return [each for each in found if each.cents == cents] or found

    def answer(self) -> Answer:
        rows = self._stub_rows()
        numbers = [number for number, _ in rows if number]
        if (numbers or len(rows) > 1) and sum(cents for _, cents in rows) == self._cents:
            by_stub = self._by_stub(rows)
            if by_stub.shares or (numbers and by_stub.offers):
                return by_stub
        if any(map(self._table.numbered, numbers)):  # an amount is misread, or a row is missing
            return self._by_numbers(numbers, "stub")
        return self._by_numbers([*_numbers_in(self._memo), *numbers], "memo")

    def _payers(self) -> set[str]:
        """Returns who paid, as the table calls them. A name that is only alike needs an invoice to bear it out."""
        record, table = self._record, self._table
        if record.payer_id and table.owed_by(record.payer_id):
            return {record.payer_id}
        reading = FieldResult(value=record.payer_name, confidence=1) if record.payer_name else record.fields.payer
        if not (reading and reading.value):
            return set()
        if (by_name := table.customers.find(reading)).is_sure:
            found = table.owed_by(by_name.near[0].id)[:1]
        else:
            numbers = [*(row.invoice or "" for row in record.remittance), *_numbers_in(self._memo)]
            named, name = chain.from_iterable(map(table.numbered, numbers)), parse_name(reading.value)
            theirs = (table.owed_by(each.id) for each in by_name.near if self._cents % _ROUND)
            fitting = (each for owed in theirs for each in owed if each.cents == self._cents)
            found = [
                each for each in chain(named, fitting) if resemble(name, parse_name(each.customer.partition(":")[0]))
            ]
        has_id = record.payer_id not in (None, record.payer_name)  # then a namesake with another id is someone else
        owners = {each.owner for each in found if not (has_id and each.payer_id)}
        return owners if len(owners) == 1 else set()

    def _stub_rows(self) -> list[tuple[str, int]]:
        """A discount may have a row of its own, under its invoice's number."""
        rows: list[tuple[str, int]] = []
        for row in self._record.remittance:
            number, cents = row.invoice or "", cents_of(row.amount)
            is_discount = number and cents < 0 and all(each.cents > 0 for each in self._table.numbered(number))
            if is_discount and (same := [at for at, (other, _) in enumerate(rows) if other == number]):
                rows[same[0]] = number, rows[same[0]][1] + cents
            else:
                rows.append((number, cents))
        return [row for row in rows if row[1]]

    def _by_stub(self, rows: Sequence[tuple[str, int]]) -> Answer:
        # The rows that are sure tell whose the others are.
        self._owners |= {each[0].owner for each, is_sure in (self._meant(*row) for row in rows) if is_sure} - {""}
        meant = [(*self._meant(number, cents), cents) for number, cents in rows]
        times = Counter(each[0] for each, is_sure, _ in meant if is_sure)
        sure = {each[0]: cents for each, is_sure, cents in meant if is_sure and times[each[0]] == 1}
        ways = product(*([(invoice, cents) for invoice in each] for each, _, cents in meant if each))
        offers = [shares for way in islice(ways, _MOST_SETS) if len(shares := dict(way)) == len(way) > len(sure)]
        return Answer(sure, "stub", offers)

    def _meant(self, number: str, cents: int) -> tuple[list[Invoice], bool]:
        """Returns the invoices that a row may mean, and whether it surely is the first.

        Invoices are numbered in a row, so a misread number is often another's. Two of these three must agree, and
        no other invoice may fit as well: the number, the amount and the payer.
        """
        exact = [each for each in self._table.numbered(number) if (each.cents < 0) == (cents < 0)]
        own = [each for each in self.own if cents in (each.cents, self.balance(each))]
        if all_three := [each for each in exact if each in own]:
            return all_three, len(all_three) == 1
        near, own_near = self._table.near(number, cents) if number else [], _near_any([number], own)
        if fitting := [each for each in exact if each.cents == cents]:
            rivals = (own_near or near) if fitting[0].owner else []
            return fitting + rivals, len(fitting + rivals) == 1
        if named := [each for each in exact if each.owner in self._owners or not each.owner]:
            rivals = own_near if named[0].owner else near
            return named + rivals, len(named + rivals) == 1
        if found := own_near or (near if not self._owners else []):
            found = [each for each in found if significant(each.number) == significant(number)] or found
            return found, len(found) == 1 and self._is_mended(number, found[0])
        unpaid = [each for each in own if self.balance(each) == cents] or own
        return unpaid or exact, len(unpaid) == 1 and not _names_another([number], unpaid)

    def _by_numbers(self, numbers: Sequence[str], by: AppliedBy) -> Answer:
        """A memo has other numbers too, such as a year or a flat's, so the amount or the payer must bear one out."""
        named = {each: number for number in numbers for each in self._table.numbered(number)}
        own = [each for each in named if each.owner in self._owners]
        strays = [each for each in numbers if each not in _OF_ANOTHER_KIND.findall(self._memo)]
        if whole := [shares for shares in self._sets(own) if len(shares) == len(own)]:
            return Answer(whole[0], by)
        of_one = [shares for shares in self._sets([] if own else list(named)) if len({i.owner for i in shares}) == 1]
        if of_one:
            return _the_one([*of_one, *self._rivals(of_one[0], named, by)], by)
        sets = self._sets(self.own)
        if with_named := [shares for shares in sets if own and shares.keys() >= set(own)]:
            return _the_one(with_named, by)
        if own:
            shares = self._spread(own)
            is_all = by == "memo" and not _names_another((each for each in strays if not _near_any([each], own)), own)
            is_clear = is_all and not sets and (len(own) == 1 or self._cents > sum(map(self.balance, own)))
            return Answer(shares, by) if is_clear else Answer(offers=[shares, *sets])
        if not sets:
            close = [each for number in numbers for each in self._table.near(number, self._cents)]
            alike = [] if self._owners or len(alike := self._table.for_amount(self._cents)) > MOST_OFFERS else alike
            return Answer(
                offers=[{each: self._cents} for each in dict.fromkeys((*close, *named, *alike)) if each.cents > 0]
            )
        near = [(number, each) for number in numbers for each in _near_any([number], self.own)]
        mended = {each for number, each in near if self._is_mended(number, each)}
        if by_slip := [shares for shares in sets if mended >= shares.keys()]:
            return _the_one(by_slip, by)
        return Answer(offers=sets) if _names_another(strays, sets[0]) else _the_one(sets, "amount")

    def _rivals(self, shares: Shares, numbers: Mapping[Invoice, str], by: AppliedBy) -> list[Shares]:
        """Returns what fits as well as invoices whose numbers and amounts agree, but whose customer is not named."""
        (invoice, *more), memo = shares, self._record.fields.memo
        is_legible = by == "stub" or bool(memo and memo.accepted)
        near = [] if more or (is_legible and not invoice.owner) else self._table.near(numbers[invoice], self._cents)
        on_account: list[Shares] = [{}] if self._owners and not (more or self._cents % _ROUND) else []
        return self._sets(self.own) or [{each: self._cents} for each in near] or on_account

    def _sets(self, invoices: Sequence[Invoice]) -> list[Shares]:
        """Returns the sets that add up to the check, or else those that did before other checks paid them."""
        unpaid = {each: balance for each in invoices if (balance := self.balance(each))}
        whole = {each: each.cents for each in invoices}
        return _adding_up(unpaid, self._cents) or (_adding_up(whole, self._cents) if whole != unpaid else [])

    def _spread(self, invoices: Sequence[Invoice]) -> Shares:
        """Returns the check's money in the order of the invoices, credits first. The last gets what is left."""
        shares, left = {}, self._cents
        *others, last = sorted(invoices, key=lambda each: each.cents > 0)
        for each in others:
            shares[each] = min(self.balance(each), left)
            left -= shares[each]
        return {each: cents for each, cents in (shares | {last: left}).items() if cents * each.cents > 0}

    def _is_mended(self, number: str, invoice: Invoice) -> bool:
        """Whether a near number is this invoice's. A monthly bill's amount proves nothing: last month's is near too."""
        if "?" in number or significant(number) == significant(invoice.number):  # no digit says otherwise
            return True
        same = sum(each.cents == invoice.cents for each in self._table.owed_by(invoice.owner))
        return same <= 1 and invoice.cents % _ROUND != 0


def _the_one(answers: Sequence[Shares], by: AppliedBy) -> Answer:
    return Answer(answers[0], by) if len(answers) == 1 else Answer(offers=answers)


def _adding_up(amounts: Shares, cents: int) -> list[Shares]:
    """Returns the sets with this sum, the smallest first. Of many invoices, it tries small sets and the first ones."""
    invoices, values, tried = list(amounts), list(amounts.values()), 0
    found: list[Sequence[Invoice]] = []
    size = 0
    while size < len(values) and ((tried := tried + comb(len(values), size + 1)) <= _MOST_SETS or not size):
        size += 1
        sums = zip(map(sum, combinations(values, size)), combinations(invoices, size), strict=True)
        found += [chosen for total, chosen in sums if total == cents]
    totals = enumerate(accumulate(values), 1)
    found += [invoices[:count] for count, total in totals if count > size and total == cents]
    return [{each: amounts[each] for each in chosen} for chosen in found]


def _numbers_in(memo: str) -> list[str]:
    """Returns such as INV-7 whole, and also its parts."""
    return [each for each in (*_JOINED_NUMBER.findall(memo), *_NUMBER.findall(memo)) if significant(each)]


def _near_any(numbers: Iterable[str], invoices: Iterable[Invoice]) -> list[Invoice]:
    keys = [key for number in numbers for key in keys_of(number)]
    return [each for each in invoices if any(OSA.distance(a, b) <= 1 for a in keys for b in keys_of(each.number))]


def _names_another(numbers: Iterable[str], invoices: Iterable[Invoice]) -> bool:
    """Whether one has as many digits as these have and is no year, and so may be an invoice that is no longer open."""
    lengths = {len(significant(each.number)) for each in invoices}
    return any(len(significant(each)) in lengths and not re.fullmatch(r"20\d\d", each) for each in numbers if each)
