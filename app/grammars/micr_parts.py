"""The routing number, account, serial and amount in a MICR line."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from checkreader.app.grammars.on_us import OnUs, Split, splits_of
from checkreader.app.schema.countries import COUNTRIES, money_text

UNREADABLE = "?"  # a glyph that is there and cannot be read
_ROUTING_PREFIXES = {*range(13), *range(21, 33), *range(61, 73), 80}
# Outside North America the serial comes first, and the routing number has no symbol before it.
_SERIAL_FIRST = re.compile(r"⑈?(?P<serial>\d+)⑈(?P<routing>\d[\d⑉]{4,})⑆(?:(?P<account>[\d⑉]+)⑈)?\d{0,3}")
# A serial, a bank's code with a transit symbol, and an account. An American line with a digit too few or many is none.
_WHOLE = re.compile(r"(?!.*⑆\d{8,10}⑆)(?=.+⑆)(?:[⑆⑈]?\d{1,2})?⑈\d{4,}[⑈⑆].{5,}[⑆⑈⑉]\d[\d⑉]{3,}⑈(?:\d{1,3}⑈?)?")


@dataclass(frozen=True)
class MicrParts:
    country: str | None = None
    routing: str | None = None
    account: str | None = None
    serial: str | None = None
    amount: str | None = None
    is_settled: bool = field(default=True, compare=False)  # that these are the account and the serial
    other_splits: tuple[Split, ...] = field(default=(), compare=False)

    @property
    def checksum_ok(self) -> bool | None:
        """None where the routing number has no check digit, as in the old American form 1234-5678."""
        has_checksum = self.country and COUNTRIES[self.country].routing_checksum
        return is_routing_number(self.routing) if has_checksum and self.routing and self.routing.isdigit() else None


def is_routing_number(digits: str) -> bool:
    if not re.fullmatch("[0-9]{9}", digits) or not int(digits):
        return False
    total = sum(int(digit) * weight for digit, weight in zip(digits, (3, 7, 1) * 3, strict=True))
    return total % 10 == 0 and int(digits[:2]) in _ROUTING_PREFIXES


def split_micr(line: str, check_number: str | None = None, is_number_sure: bool = True) -> MicrParts:
    """Returns the likeliest split. The printed check number settles which group is the serial."""
    if UNREADABLE in line:
        return _legible_parts(*(split_micr(line.replace(UNREADABLE, digit), check_number, False) for digit in "01"))
    amount = None
    if encoded := re.search(r"⑇((?: ?\d){10,13}) ?⑇", line):  # India has 13 digits
        amount = money_text(int(_digits(encoded[1])))
    line, glyphs = line.partition("⑇")[0], bare_line(line)
    fits = (code for code, each in COUNTRIES.items() if any(re.fullmatch(layout, glyphs) for layout in each.micr))
    country = next(fits, None)
    if transit := re.fullmatch("([^⑆]*)⑆([^⑆]+)⑆(.*)", line):
        before, routing, after = transit[1], transit[2].replace(" ", ""), transit[3]
        auxiliary = re.search("⑈(.+)⑈", before)
        on_us, may_hold_serial = OnUs.of(after), not country or COUNTRIES[country].serial_in_on_us
        (account, serial), *others = splits_of(
            on_us, _digits(auxiliary[1]) if auxiliary else "", check_number, is_number_sure, may_hold_serial
        )
        split = account or None, serial or None, amount, on_us.is_closed and not others, tuple(others)
        return MicrParts(country, routing.replace("⑉", "-"), *split)
    if parts := _SERIAL_FIRST.fullmatch(glyphs):
        account = _digits(parts["account"] or "")
        return MicrParts(country, parts["routing"].replace("⑉", "-"), account or None, parts["serial"], amount)
    return MicrParts(country, amount=amount)


def _legible_parts(one: MicrParts, other: MicrParts) -> MicrParts:
    """Returns what two guesses at the unreadable glyphs agree on, so that no payer is matched by half an account."""
    names = ("routing", "account", "serial", "amount")
    unknown: dict[str, Any] = {name: None for name in names if getattr(one, name) != getattr(other, name)}
    return replace(one, **unknown, country=one.country or other.country, other_splits=())


def is_foreign_line(line: str) -> bool:
    """Whether it is a bank's whole line, and of no known layout. One that is torn, or a specimen's, is merely odd."""
    return not split_micr(line).country and bool(_WHOLE.fullmatch(bare_line(line).replace(UNREADABLE, "0")))


def bare_line(line: str) -> str:
    """Returns the line without its spaces and an encoded amount."""
    return line.partition("⑇")[0].replace(" ", "")


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
