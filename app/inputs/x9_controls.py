"""The counts and totals with which a bundle, a cash letter and a file close, against what they hold."""

import re
from collections import Counter

from checkreader.app.schema.countries import money_text

_ITEMS, _TOTAL, _IMAGES, _BUNDLES, _LETTERS, _RECORDS = (
    "count of items", "total", "count of images", "count of bundles", "count of cash letters", "count of records",
)  # fmt: skip
# By closing record: the opening one, what they enclose, and each figure's first and last position, counted from 1.
_LEVELS = {
    "70": ("20", "bundle", {_ITEMS: (3, 6), _TOTAL: (7, 18), _IMAGES: (31, 35)}),
    "90": ("10", "cash letter", {_BUNDLES: (3, 8), _ITEMS: (9, 16), _TOTAL: (17, 30), _IMAGES: (31, 39)}),
    "99": ("01", "file", {_LETTERS: (3, 8), _RECORDS: (9, 16), _ITEMS: (17, 24), _TOTAL: (25, 40)}),
}
_COUNTED = {"10": _LETTERS, "20": _BUNDLES, "50": _IMAGES}
_UNKEYED = "items without an amount"


class Controls:
    """Banks differ in whether credits count, so each level is tallied both without and with them."""

    def __init__(self) -> None:
        self._tallies: dict[str, tuple[Counter[str], Counter[str]]] = {end: (Counter(), Counter()) for end in _LEVELS}
        self._in_credit = False

    def add_item(self, cents: str, is_credit: bool) -> None:
        self._in_credit = is_credit
        self._count(
            {_ITEMS: 1, **({_TOTAL: int(cents)} if re.fullmatch("[0-9]+", cents) else {_UNKEYED: 1})}, is_credit
        )

    def add_record(self, text: str) -> list[str]:
        """Returns a sentence for each figure that it states and that is not right."""
        kind = text[:2]
        for end, (opening, _, _) in _LEVELS.items():
            if kind == opening:
                self._tallies[end] = Counter(), Counter()
        self._count({_RECORDS: 1})
        if kind in _COUNTED:
            self._count({_COUNTED[kind]: 1}, self._in_credit and kind == "50")
        if kind not in _LEVELS:
            return []
        (_, level, places), (debits, every) = _LEVELS[kind], self._tallies[kind]
        self._tallies[kind], differences = (Counter(), Counter()), []
        for what, (first, last) in places.items():
            stated = text[first - 1 : last].strip()
            if not re.fullmatch("[0-9]+", stated) or (what == _TOTAL and debits[_UNKEYED]):
                continue
            is_left_out = not int(stated) and what not in (_ITEMS, _TOTAL)
            if not is_left_out and int(stated) not in (
                each[what] % 10 ** (last - first + 1) for each in (debits, every)
            ):
                said, held = (money_text(n) if what == _TOTAL else n for n in (int(stated), debits[what]))
                differences.append(f"The {level}'s {what} is {held}, and its control record says {said}.")
        return differences

    def _count(self, more: dict[str, int], of_credit: bool = False) -> None:
        for debits, every in self._tallies.values():
            every.update(more)
            debits.update({} if of_credit else more)
