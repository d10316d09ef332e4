"""Who paid: by the account first, then by the name. A doubtful match is offered and never made."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import ClassVar, Literal, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from checkreader.app.inputs.typed import folded, parse_number
from checkreader.app.matching.accounts import Account, accounts_of
from checkreader.app.matching.name_index import ByName, NameIndex
from checkreader.app.matching.names import Grade, Name, fit_of, parse_name, resemble
from checkreader.app.matching.user_table import Cells, UserTable, numbered
from checkreader.app.schema.records import FieldResult, Payer, Record

_NAMED_ROLES = ("payer", "donor", "customer", "member", "client", "constituent")
_ROLES = (*_NAMED_ROLES, "person", "contact", "giver", "family", "household")
_MOST_OFFERS = 3
_SURE_LINE = _SURE_NAME = 0.9
_MOST_SLIPS_IN_AN_ACCOUNT, _MOST_NEAR_ACCOUNTS = 2, 50
_FEWEST_DIGITS_ALONE = 6  # a shorter account without its routing number is at many banks
_LEGIBLE = 0.3


class Match(NamedTuple):
    payer: Payer | None = None
    by: Literal["account", "name", "reviewer"] | None = None
    offers: Sequence[Payer] = ()

    def enter_in(self, record: Record) -> None:
        record.payer_id, record.payer_name = (self.payer.id, self.payer.name) if self.payer else (None, None)
        record.payer_matched_by, record.payer_offers = self.by, list(self.offers)


class Choice(NamedTuple):
    """The payer whom a reviewer chose for an earlier check of an account, and the name on that check."""

    payer: Payer
    name_read: str | None


class AccountHistory(NamedTuple):
    """What the earlier checks of an account tell."""

    choices: Sequence[Choice] = ()  # the latest first
    names: Sequence[str] = ()  # those that were legible on them

    def is_shared(self, record: Record) -> bool:
        """Whether the account has brought names that are not alike, as that of a bill-paying service does."""
        names = [parse_name(name) for name in (*self.names, legible_payer(record)) if name]
        return any(not resemble(names[0], name) for name in names[1:])


NO_HISTORY = AccountHistory()
MOST_NAMES = 10  # of an account's history


def legible_payer(record: Record) -> str | None:
    return payer.value if (payer := record.fields.payer) and payer.confidence >= _SURE_NAME else None


class PayerTable(UserTable):
    option = "payer_table"
    columns = (
        "id", "name", "routing", "account", "envelope", "first_name", "middle_name", "last_name", "suffix", "firm",
    )  # fmt: skip
    required = (["id", "envelope"], ["name", "last_name"])
    other_names: ClassVar = {
        "id": [f"{role}_{ending}" for role in _ROLES for ending in ("id", "number", "no")],
        "name": ["full_name", "display_name", *_NAMED_ROLES, *(f"{role}_name" for role in _NAMED_ROLES)],
        "envelope": numbered("envelope", "env"),
        "first_name": ["first", "given_name", "forename"],
        "middle_name": ["middle", "middle_initial"],
        "last_name": ["last", "surname", "family_name"],
        "firm": [f"{kind}{ending}" for kind in ("company", "organization", "organisation") for ending in ("", "_name")],
        "routing": numbered("routing", "aba", "transit", "bank_routing"),
        "account": numbered("account", "acct", "bank_account"),
    }

    @staticmethod
    def parse(cells: dict[str, str]) -> Cells:
        routing, account = parse_number(cells["routing"]), parse_number(cells["account"])
        person = " ".join(filter(None, (cells[f"{part}_name"] for part in ("first", "middle", "last"))))
        name = cells["name"] or (f"{person} {cells['suffix']}".strip() if person else cells["firm"])
        if not (payer_id := cells["id"] or cells["envelope"]):
            raise ValueError("it has no id")
        if not (name or account):
            raise ValueError("it has neither a name nor an account")
        return payer_id, name, routing, account

    def payer(self, payer_id: str) -> Payer | None:
        """Returns the payer under the first of its names."""
        names = self._names.get(payer_id)
        return None if names is None else Payer(id=payer_id, name=next(iter(names), None))

    def search(self, text: str, most: int) -> list[Payer]:
        """Returns the payer with this id, and those whose names have all its words."""
        words = folded(text).split()
        found = (payer_id for payer_id, name in self._folded if all(word in name for word in words))
        return self._payers([text.strip(), *islice(found, 2 * most)])[:most]

    def named(self, text: str) -> list[str]:
        """Returns the ids of those who have this very name."""
        return self._index.exactly(parse_name(text))

    def match(self, record: Record, is_shared: bool = False) -> Match:
        """`is_shared` says that the check's account has brought other names, so that it tells nobody by itself."""
        reading = record.fields.payer or FieldResult()
        read, accounts = parse_name(reading.value or ""), accounts_of(record, other_readings=True)
        holders = self._holders(accounts)
        # A name that bears the account out settles it, and most checks end here.
        named = self._resembling(read, holders)
        if len(named) == 1 and not self.is_outranked(read, named[0]):
            return Match(self.payer(named[0]), "account")
        second = self.named(record.second_payer or "")
        if len(both := set(second).intersection(holders)) == 1 and not self._index.exactly(read):
            return Match(self.payer(both.pop()), "account")
        by_name, near = self._index.find(reading), self._near_holders(accounts[:1])
        first = by_name.near[0].id if by_name.is_sure else None
        if first in (*holders, *near):
            return Match(self.payer(first or ""), "account")
        is_sure_line = bool(record.fields.micr and record.fields.micr.line_confidence >= _SURE_LINE)
        is_anothers = is_shared or self._names_another(by_name) or self._is_stranger(reading, holders)
        if len(holders) == 1 and not is_anothers and (is_sure_line or near == holders):
            return Match(self.payer(holders[0]), "account")
        if not holders and not (first or is_sure_line) and len(named := self._resembling(read, near)) == 1:
            return Match(self.payer(named[0]), "account")  # a digit is misread
        if first and not holders and not self._is_contradicted(by_name, bool(accounts) and is_sure_line):
            return Match(self.payer(first), "name")
        if len(second) == 1 and not (holders or by_name.near or (is_sure_line and second[0] in self._with_account)):
            return Match(self.payer(second[0]), "name")
        offered = [*self._index.exactly(read), *named, *holders, *second, *(each.id for each in by_name.near)]
        return Match(offers=self._payers(offered)[:_MOST_OFFERS])

    def is_outranked(self, read: Name, payer_id: str) -> bool:
        """Whether another payer has the very name that this one's only resembles."""
        is_own = any(fit_of(read, parse_name(name)) <= (0, Grade.PERSON) for name in self._names.get(payer_id, ()))
        return not is_own and bool(self._index.exactly(read))

    def _is_stranger(self, reading: FieldResult, holders: list[str]) -> bool:
        """Whether it surely names a person of another surname than the holders, who are people too."""
        theirs = {one.last for each in holders for name in self._names[each] for one in parse_name(name).people}
        mine = {person.last for person in parse_name(reading.value or "").people}
        return reading.confidence >= _SURE_NAME and bool(mine and theirs) and mine.isdisjoint(theirs)

    def _names_another(self, by_name: ByName) -> bool:
        """One account may pay for many, as that of a bill-paying service or of cashier's checks does."""
        return by_name.is_sure or any(not each.fit.slips and each.fit.grade <= Grade.PERSON for each in by_name.near)

    def _is_contradicted(self, by_name: ByName, has_account: bool) -> bool:
        """Initials or a misread name do not outweigh that the payer is known to have another account."""
        best = by_name.near[0]
        return has_account and best.id in self._with_account and (best.fit.slips > 0 or best.fit.grade > Grade.PERSON)

    def _holders(self, accounts: Iterable[Account]) -> list[str]:
        return list(dict.fromkeys(each for key in _keys_of(accounts) for each in self._by_account.get(key, ())))

    def _near_holders(self, accounts: Iterable[Account]) -> list[str]:
        how = {"score_cutoff": _MOST_SLIPS_IN_AN_ACCOUNT, "limit": _MOST_NEAR_ACCOUNTS}
        near = (
            found
            for key in _keys_of(accounts)
            for found, _, _ in process.extract(key, self._accounts[key[0] == " "], scorer=Levenshtein.distance, **how)  # type: ignore[call-overload]
        )
        return list(dict.fromkeys(each for key in near for each in self._by_account[key]))

    def _resembling(self, read: Name, ids: Iterable[str]) -> list[str]:
        return [each for each in ids if any(resemble(read, parse_name(name)) for name in self._names[each])]

    def _payers(self, ids: Iterable[str]) -> list[Payer]:
        return list(filter(None, map(self.payer, dict.fromkeys(ids))))

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for payer_id, name, _, _ in self.rows:
            if name not in (own := names.setdefault(payer_id, [])) and name:
                own.append(name)
        return names

    @cached_property
    def _by_account(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for payer_id, _, routing, account in self.rows:
            if account:
                holders[str(Account(routing, account))].append(payer_id)
        return dict(holders)

    @cached_property
    def _accounts(self) -> list[list[str]]:
        """Those with a routing number, and those without."""
        return [[key for key in self._by_account if (key[0] == " ") == is_alone] for is_alone in (False, True)]

    @cached_property
    def _with_account(self) -> set[str]:
        return {payer_id for payer_id, _, _, account in self.rows if account}

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex((payer_id, name) for payer_id, names in self._names.items() for name in names)

    @cached_property
    def _folded(self) -> list[tuple[str, str]]:
        return [(payer_id, folded(f"{name} {payer_id}")) for payer_id, names in self._names.items() for name in names]


def match_payer(record: Record, table: PayerTable | None, history: AccountHistory = NO_HISTORY) -> Match:
    """Reviewers' choices go before the table, which they correct."""
    choices, is_shared = history.choices, history.is_shared(record)
    reading = record.fields.payer or FieldResult()
    read, known = parse_name(reading.value or ""), [_as_listed(each, table) for each in choices]
    for choice, payer in zip(choices, known, strict=True):
        if any(resemble(read, parse_name(name)) for name in (choice.name_read, choice.payer.name) if name):
            is_same = choice.name_read and fit_of(read, parse_name(choice.name_read)).slips == 0
            if payer and (is_same or not (table and table.is_outranked(read, payer.id))):
                return Match(payer, "account")
            break
    match = table.match(record, is_shared) if table else Match()
    payers = list({each.id: each for each in known if each}.values())
    if len(payers) == 1 and reading.confidence < _LEGIBLE and not (match.payer or match.offers or is_shared):
        return Match(payers[0], "account")
    offers = {each.id: each for each in (*payers, *match.offers)}
    return match if match.payer else Match(offers=list(offers.values())[:_MOST_OFFERS])


def _as_listed(choice: Choice, table: PayerTable | None) -> Payer | None:
    """Returns the chosen payer, unless the table lacks the id or, as another client's may, gives it away."""
    if not table:
        return choice.payer
    listed, before = table.payer(choice.payer.id), choice.payer.name
    is_same = listed and (
        not before or before == listed.name or resemble(*map(parse_name, (before, listed.name or "")))
    )
    return listed if is_same else None


def _keys_of(accounts: Iterable[Account]) -> list[str]:
    alone = (account._replace(routing="") for account in accounts if len(account.number) >= _FEWEST_DIGITS_ALONE)
    return list(dict.fromkeys(map(str, (*(account for account in accounts if account.routing), *alone))))
