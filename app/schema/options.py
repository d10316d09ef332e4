"""The options of a reading. The library, the command line, HTTP and the settings file all take them from here."""

import dataclasses
import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from checkreader.app.schema.countries import COUNTRIES
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.fields import CHECK_FIELDS, CROP_FIELDS, FIELDS
from checkreader.app.schema.flags import FLAGS, INFORMING_FLAGS, REFERRING_FLAGS

if TYPE_CHECKING:
    from checkreader.app.schema.documents import Document

COUNTRY_CHOICES = ("auto", *COUNTRIES)
_ONLY_CHOICES = ("amount", *CHECK_FIELDS, "remittance")
_PHRASE = re.compile(r"(?s)(?=.*[A-Za-z0-9]).{1,200}")


class Usage(NamedTuple):
    """How users give an option."""

    type: Any
    help: str
    metavar: str | None = None
    shown_default: str | None = None
    is_list_of_names: bool = False  # which may come as a file
    is_file: bool = False  # whose text is the value


def _option(default: Any, *usage: Any, **more: Any) -> Any:
    return dataclasses.field(default=default, metadata={"usage": Usage(*usage, **more)})


_NAMES = "Expected names: one a line, or a CSV or xlsx table with a column `name`."


@dataclass(frozen=True)
class Options:
    """Checked, and in their plain spelling. `Options.of` makes them from what users give."""

    field: str | None = _option(None, str, f"Each image is the crop of one field: {', '.join(CROP_FIELDS)}.")
    country: str = _option("auto", str, "auto decides from each check.", "|".join(COUNTRY_CHOICES))
    max_error: float | None = _option(
        None, float, "The wanted share of wrong values among accepted ones.", shown_default="the model's own"
    )
    require: tuple[str, ...] = _option((), list[str], f"A field that must be sure too: {', '.join(CHECK_FIELDS)}.")
    refer_on: tuple[str, ...] = _option((), list[str], f"Refer on this flag too: {', '.join(INFORMING_FLAGS)}.")
    allow: tuple[str, ...] = _option((), list[str], f"Do not refer on this flag: {', '.join(REFERRING_FLAGS)}.")
    business_date: datetime.date | None = _option(None, str, "What dates are measured against.", "YYYY-MM-DD", "today")  # noqa: RUF009
    payees: tuple[str, ...] = _option((), list[str], _NAMES, is_list_of_names=True)
    payers: tuple[str, ...] = _option((), list[str], _NAMES, is_list_of_names=True)
    duplex: bool = _option(False, bool, "Pair the backs and coupons among the scans with their checks.")
    endorsement: str | None = _option(None, str, "A phrase that the back of each check must bear.", "TEXT")
    document: str | None = _option(
        None, str, "Read the documents that this TOML defines, and no checks.", "FILE", is_file=True
    )
    only: tuple[str, ...] = _option(
        (), list[str], f"Read only these, and what guards the amount: {', '.join(_ONLY_CHOICES)}.", shown_default="all"
    )

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Returns the options that were given, where None stands for the default. Raises UsageError."""
        raw = cls(**{name: value for name, value in given.items() if value is not None})
        if raw.max_error is not None and not (isinstance(raw.max_error, int | float) and 0 < raw.max_error < 0.5):
            raise UsageError(
                f"The error rate must be a share above 0 and under 0.5, such as 0.01, not {raw.max_error}."
            )
        if (country := str(raw.country).lower()) not in COUNTRY_CHOICES:
            raise UsageError(f"There is no country {raw.country!r}. Choose from {', '.join(COUNTRY_CHOICES)}.")
        if raw.field is not None and raw.field not in CROP_FIELDS:
            raise UsageError(f"The field {raw.field!r} cannot be read. The fields are {', '.join(CROP_FIELDS)}.")
        if not isinstance(raw.duplex, bool):
            raise UsageError(f"duplex is true or false, not {raw.duplex!r}.")
        if raw.endorsement and not (isinstance(raw.endorsement, str) and _PHRASE.fullmatch(raw.endorsement)):
            raise UsageError("The endorsement must be a phrase in Latin letters, of at most 200 characters.")
        if raw.document is not None:
            _parse_definition(str(raw.document))
            if raw.field or raw.duplex or raw.require or raw.only:
                raise UsageError(
                    "field, duplex, require and only are for checks. A document's definition says what it needs."
                )
        required = _parse_names(raw.require, "field", ("amount", *([raw.field] if raw.field else CHECK_FIELDS)))
        added, allowed = (_parse_names(each, "flag", tuple(FLAGS)) for each in (raw.refer_on, raw.allow))
        if both := set(added) & set(allowed):
            raise UsageError(f"The flag {both.pop()} cannot both refer a check and be allowed.")
        return dataclasses.replace(
            raw,
            country=country,
            endorsement=" ".join((raw.endorsement or "").split()) or None,
            require=tuple(name for name in required if name != "amount"),
            only=_parse_names(raw.only, "field", _ONLY_CHOICES),
            refer_on=added,
            allow=allowed,
            business_date=parse_business_date(raw.business_date),
            payees=_parse_entries(raw.payees),
            payers=_parse_entries(raw.payers),
        )

    @cached_property
    def referring(self) -> frozenset[str]:
        """The flags that refer a check."""
        return frozenset({*REFERRING_FLAGS, *self.refer_on} - set(self.allow))

    @cached_property
    def unread(self) -> frozenset[str]:
        """The fields of a check that `only` leaves out, and that no other option needs."""
        optional = {"remittance", *(name for name in CHECK_FIELDS if not FIELDS[name].guards)}
        needed = {"payee": self.payees or "no_payee" in self.referring, "payer": self.payers}
        wanted = {*self.only, *self.require, *(name for name, is_needed in needed.items() if is_needed)}
        return frozenset(optional - wanted if self.only and not self.field else ())

    @property
    def definition(self) -> "Document | None":
        return _parse_definition(self.document) if self.document else None

    @property
    def main_field(self) -> str:
        """The one by which a model is judged. That of a document is its first required one."""
        fields = self.definition.fields if self.definition else {}
        return max(fields, key=lambda name: fields[name].required, default=self.field or "amount")

    @property
    def known_country(self) -> str | None:
        return None if self.country == "auto" else self.country

    def changed(self) -> dict[str, Any]:
        """Returns those that differ from the defaults, as JSON has them. `Options.of` takes them back."""
        values = {name: value for name in USAGES if (value := getattr(self, name)) != getattr(Options, name)}
        return values | ({"business_date": self.business_date.isoformat()} if self.business_date else {})


USAGES: dict[str, Usage] = {each.name: each.metadata["usage"] for each in dataclasses.fields(Options)}


def parse_business_date(date: datetime.date | str | None) -> datetime.date | None:
    try:
        day = date if isinstance(date, datetime.date | None) else datetime.date.fromisoformat(str(date))
    except ValueError as error:
        raise UsageError(f"Write the business date as year-month-day, such as 2026-03-04, not {date!r}.") from error
    return day and datetime.date(day.year, day.month, day.day)


def _parse_definition(text: str) -> "Document":
    from checkreader.app.schema.documents import parse_document  # it needs pydantic, which `--help` must not wait for

    return parse_document(text)


def _parse_names(values: object, what: str, known: tuple[str, ...]) -> tuple[str, ...]:
    text = ",".join(map(str, values)) if isinstance(values, Iterable) and not isinstance(values, str) else str(values)
    names = text.lower().replace("-", "_").replace(",", " ").split()
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f"There is no {what} {unknown[0]!r} here. Choose from {', '.join(known)}.")
    return tuple(dict.fromkeys(names))


def _parse_entries(entries: Iterable[str]) -> tuple[str, ...]:
    if entries == ():
        return ()
    lines = [entries] if isinstance(entries, str) else entries
    if not (plain := tuple(dict.fromkeys(filter(None, (" ".join(line.split()) for line in lines))))):
        raise UsageError("A list needs at least one entry in Latin letters or digits.")
    return plain
