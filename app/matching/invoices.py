"""The open invoices, as accounting programs export them, and the ways to look one up."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import ClassVar, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from checkreader.app.inputs.table_files import Row
from checkreader.app.inputs.typed import folded, parse_money, significant
from checkreader.app.matching.name_index import NameIndex
from checkreader.app.matching.user_table import Cells, UserTable, numbered

_AMOUNTS = ("open_balance", "balance", "amount", "total")  # of those that a table has, the first is what is open
_NOT_OPEN = ("draft", "awaiting approval", "submitted", "paid", "closed", "void", "voided", "deleted")
_TOTAL = re.compile(r"(?i)(?:grand |percentage of )?totals?\b:?(?: for)? ?(.*?)(?: with sub-?customers)?")
_MINUS = re.compile(r"(?i)^(\D*?)[-−](?=.*\d)|(?<=\d) ?(?:[-−]|CR)$|^(\D*?)\((.*)\)$")
_LOOK_ALIKE = str.maketrans("oil|s", "01115")
_BEFORE_THE_NUMBER = re.compile("^(?:1nv(?:01ce)?)?(?:n0)?0*")  # "invoice no" and zeros, once the letters are changed


class Invoice(NamedTuple):
    number: str
    cents: int  # what is open; negative for a credit
    payer_id: str
    customer: str
    date: str
    currency: str = ""

    @property
    def owner(self) -> str:
        """Who owes it, if the table tells. QuickBooks writes a customer's job as `Customer:Job`."""
        return self.payer_id or self.customer.partition(":")[0]

    @property
    def account(self) -> str:
        """The heading under which its payments are kept."""
        return self.owner or self.number

    @property
    def key(self) -> str:
        """A newer table with another balance has the earlier payments in it, so they no longer count."""
        return f"{self.number} {self.cents} {self.date}"


class InvoiceTable(UserTable):
    option = "invoices"
    columns = ("invoice", *_AMOUNTS, "payer_id", "customer", "date", "type", "status", "currency")
    required = (["invoice"], ["amount", *_AMOUNTS])
    other_names: ClassVar = {
        "invoice": [*numbered("invoice", "inv", "document", "doc"), "num", "number", "no"],
        "open_balance": [
            "open", "open_amount", "amount_open", "amount_due", "invoice_amount_due", "balance_due", "due_amount",
            "outstanding", "amount_outstanding", "remaining", "amount_remaining",
        ],
        "amount": ["invoice_amount"],
        "payer_id": [f"{role}_{end}" for role in ("customer", "client") for end in ("id", "number", "no")],
        "customer": [
            "name", "customer_name", "customer_full_name", "customer_job", "contact", "contact_name", "client",
            "client_name", "payer", "payer_name",
        ],
        "date": ["invoice_date"],
        "type": ["transaction_type", "source"],
    }  # fmt: skip

    @staticmethod
    def listed(rows: Iterable[Row], warn: Callable[[str], object]) -> Iterator[Row]:
        """A report has the customers as headings, each closed by a total. A row of Xero's is one line of an invoice."""
        rows, headings, seen, unnumbered = list(rows), list[str](), set[tuple[str, ...]](), list[int]()
        column = next((name for name in _AMOUNTS if any(name in row.cells for row in rows)), "amount")
        totals = {row.number: name for row in rows if (name := _total_of(row)) is not None}
        closed = set(totals.values())
        for row in rows:
            cells, texts = row.cells, _texts_of(row)
            is_lone = len(texts) == 1 and not _is_number(cells.get("invoice", ""))
            if row.number in totals and (not is_lone or totals[row.number] in headings):
                headings = headings[: headings.index(name)] if (name := totals[row.number]) in headings else headings
            elif is_lone:
                headings = [*filter(closed.__contains__, headings), texts[0]]
            elif not (cells.get("invoice") or row.problem):
                unnumbered += [row.number] * bool(significant(cells.get(column)))
            elif row.problem or _is_open(cells, column):
                group = ":".join(each for each in headings if not each.endswith(" - Other"))
                more = {"open": cells.get(column, ""), "customer": cells.get("customer") or group}
                if (same := tuple((cells | more).values())) not in seen:
                    seen.add(same)
                    yield replace(row, cells=cells | more)
        if unnumbered:
            warn(f"rows with no invoice number are passed over: {len(unnumbered)}, from row {unnumbered[0]}")

    @staticmethod
    def parse(cells: dict[str, str]) -> Cells:
        number, cents = re.sub(r'^="(.*)"$|^(\d+)\.0$', r"\1\2", cells["invoice"]), parse_cents(cells["open"])
        if re.fullmatch(r"(?i)\d[.,]\d+e\+\d+", number):
            raise ValueError(f"a spreadsheet has rounded {number!r}; format the column as text, and enter it again")
        if cells["amount"] and not cells["open_balance"] and abs(cents) > abs(parse_cents(cells["amount"])):
            raise ValueError("its balance is above its amount, as a running total is; export the open invoices")
        cents = -abs(cents) if "credit" in cells["type"].lower() else cents
        return number, str(cents), cells["payer_id"], cells["customer"], cells["date"], cells["currency"].upper()

    @staticmethod
    def clash(rows: Mapping[int, Cells]) -> str | None:
        first: dict[tuple[object, ...], int] = {}
        for place, (number, cents, *rest) in rows.items():
            if (before := first.setdefault((number, int(cents) < 0, *rest), place)) != place:
                return f"row {place}: invoice {number} is in row {before} too; give it one row, with its open amount"
        return None

    def numbered(self, text: str) -> list[Invoice]:
        """Returns the invoices with this number, which may lack its prefix and its zeros."""
        return self._by_number.get(number_key(text), [])

    def near(self, text: str, cents: int) -> list[Invoice]:
        """Returns the invoices of this amount whose number is one slip from the text."""
        keys, invoices = self._by_amount.get(cents, ((), ()))
        slips = (process.extract(key, keys, scorer=OSA.distance, score_cutoff=1, limit=None) for key in keys_of(text))
        places, exact = sorted(at for found in slips for _, _, at in found), self.numbered(text)
        return [each for each in dict.fromkeys(invoices[at] for at in places) if each not in exact]

    def for_amount(self, cents: int) -> list[Invoice]:
        return list(dict.fromkeys(self._by_amount.get(cents, ((), ()))[1]))

    def owed_by(self, owner: str) -> list[Invoice]:
        return self._by_owner.get(owner, [])

    @cached_property
    def customers(self) -> NameIndex:
        """The owners, by their names."""
        return NameIndex((owner, each[0].customer.partition(":")[0]) for owner, each in self._by_owner.items())

    @cached_property
    def _keyed(self) -> dict[Invoice, set[str]]:
        return {Invoice(row[0], int(row[1]), *row[2:]): keys_of(row[0]) for row in self.rows if int(row[1])}

    @cached_property
    def _by_number(self) -> dict[str, list[Invoice]]:
        found = defaultdict(list)
        for invoice, keys in self._keyed.items():
            for key in keys:
                found[key].append(invoice)
        return dict(found)

    @cached_property
    def _by_amount(self) -> dict[int, tuple[list[str], list[Invoice]]]:
        found: dict[int, tuple[list[str], list[Invoice]]] = {}
        for invoice, keys in self._keyed.items():
            all_keys, invoices = found.setdefault(invoice.cents, ([], []))
            all_keys += keys
            invoices += [invoice] * len(keys)
        return found

    @cached_property
    def _by_owner(self) -> dict[str, list[Invoice]]:
        found = defaultdict(list)
        for invoice in self._keyed:
            found[invoice.owner].append(invoice)
        return {owner: invoices for owner, invoices in found.items() if owner}


def number_key(text: str) -> str:
    """Returns `1204` for "INV-001204", "1NV 12O4" and "#1204". A `?` stays, as a character that differs."""
    return _BEFORE_THE_NUMBER.sub("", re.sub(r"[^\w?]|_", "", text.lower().translate(_LOOK_ALIKE)))


def keys_of(number: str) -> set[str]:
    return {number_key(number), significant(number)} - {""}


def parse_cents(text: str) -> int:
    """Returns the cents of an amount that may be negative, as -5.00, (5.00) or 5.00 CR. Raises ValueError."""
    bare, signs = _MINUS.subn(r"\1\2\3", text.strip(), count=1)
    bare = re.sub(r"(?<=\.\d\d)00$", "", bare)  # Xero writes four decimals
    return cents_of(parse_money(bare.strip())) * (-1 if signs else 1)


def cents_of(amount: str | None) -> int:
    return int(100 * Decimal(amount or 0))


def amount_of(cents: int) -> str:
    return f"{Decimal(cents) / 100:.2f}"


def _texts_of(row: Row) -> list[str]:
    return [" ".join(cell.split()) for cell in (*(cell for _, cell in row.unread), *row.cells.values()) if cell]


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\S*\d\S*", text))


def _total_of(row: Row) -> str | None:
    """Returns the heading that the row is the total of, which is empty for the grand total."""
    if (number := row.cells.get("invoice")) and not _TOTAL.fullmatch(number):
        return None
    return next((found[1] for text in _texts_of(row) if (found := _TOTAL.fullmatch(text))), None)


def _is_open(cells: Mapping[str, str], column: str) -> bool:
    """A blank balance beside an amount is a paid invoice. With no amount at all, the row is refused later."""
    is_settled = not cells.get(column) and any(map(cells.get, _AMOUNTS))
    return not is_settled and folded(cells.get("status", "")) not in _NOT_OPEN
