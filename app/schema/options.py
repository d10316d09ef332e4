"""What a user may ask of a reading, the same from the library, the command line and HTTP. It needs no torch."""

import datetime
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from checkreader.app.choices import (
    CHECK_FIELDS,
    COUNTRIES,
    CROP_FIELDS,
    INFORMING_FLAGS,
    LIST_HEADINGS,
    REFERRING_FLAGS,
)
from checkreader.app.inputs.table_files import read_list
from checkreader.app.schema.errors import UsageError

Names = Annotated[list[str], AfterValidator(lambda parts: [name for part in parts for name in part.splitlines()])]


class ReadOptions(BaseModel):
    """The options of a reading. `of` checks them, since a request's query and form are only right or wrong together."""

    field: str | None = Field(None, description=f"Each image is the crop of one field: {', '.join(CROP_FIELDS)}")
    country: str = Field("auto", description=", ".join(COUNTRIES))
    max_error: float | None = Field(None, description="The wanted share of wrong values among accepted ones")
    require: list[str] = Field([], description="Fields that must be sure too")
    refer_on: list[str] = Field([], description="More flags that refer a check")
    allow: list[str] = Field([], description="Flags that do not refer a check")
    business_date: str | None = Field(None, description="What dates are measured against, as YYYY-MM-DD")
    payees: Names = Field([], description="Expected names")
    payers: Names = Field([], description="Expected names")

    @staticmethod
    def of(
        field: str | None = None,
        country: str | None = "auto",
        max_error: float | None = None,
        require: Iterable[str] | None = None,
        refer_on: Iterable[str] | None = None,
        allow: Iterable[str] | None = None,
        business_date: datetime.date | str | None = None,
        payees: Iterable[str] | Path | None = None,
        payers: Iterable[str] | Path | None = None,
    ) -> "ReadOptions":
        """Returns the options in their plain spelling. Raises UsageError for a wrong value."""
        if max_error is not None and not 0 < max_error < 0.5:
            raise UsageError(f"The error rate must be a share above 0 and under 0.5, such as 0.01, not {max_error}.")
        country = "auto" if country is None else country
        if country.lower() not in COUNTRIES:
            raise UsageError(f"There is no country {country!r}. Choose from {', '.join(COUNTRIES)}.")
        if field is not None and field not in CROP_FIELDS:
            raise UsageError(f"The field {field!r} cannot be read. The fields are {', '.join(CROP_FIELDS)}.")
        required = _parse_names(require, "field", ("amount", *([field] if field else CHECK_FIELDS)))
        added, allowed = (_parse_names(each, "flag", REFERRING_FLAGS + INFORMING_FLAGS) for each in (refer_on, allow))
        if both := set(added) & set(allowed):
            raise UsageError(f"The flag {both.pop()} cannot both refer a check and be allowed.")
        return ReadOptions(
            field=field,
            country=country.lower(),
            max_error=max_error,
            require=[name for name in required if name != "amount"],
            refer_on=added,
            allow=allowed,
            business_date=_parse_date(business_date),
            payees=_parse_entries(payees, "payees"),
            payers=_parse_entries(payers, "payers"),
        )

    @staticmethod
    def with_defaults(asked: Mapping[str, Any], defaults: Mapping[str, Any]) -> "ReadOptions":
        """Returns the options that were asked for, and in place of the others those of a settings file."""
        lists = {name: Path(defaults[name]) for name in ("payees", "payers") if name in defaults}
        usual: dict[str, Any] = {name: defaults[name] for name in ReadOptions.model_fields if name in defaults} | lists
        given = {
            name: value
            for name, value in asked.items()
            if not (value is None or (isinstance(value, tuple) and not value))
        }
        return ReadOptions.of(**usual | given)

    def referring(self, by_default: Iterable[str] = REFERRING_FLAGS) -> frozenset[str]:
        """Returns the flags that refer a check."""
        return frozenset({*by_default, *self.refer_on} - set(self.allow))


def _parse_names(values: Iterable[str] | None, what: str, known: tuple[str, ...]) -> list[str]:
    text = values if isinstance(values, str) else ",".join(values or ())
    names = text.lower().replace("-", "_").replace(",", " ").split()
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f"There is no {what} {unknown[0]!r} here. Choose from {', '.join(known)}.")
    return list(dict.fromkeys(names))


def _parse_date(date: datetime.date | str | None) -> str | None:
    try:
        day = datetime.date.fromisoformat(date) if isinstance(date, str) else date
    except ValueError as error:
        raise UsageError(f"Write the business date as year-month-day, such as 2026-03-04, not {date!r}.") from error
    return None if day is None else datetime.date(day.year, day.month, day.day).isoformat()


def _parse_entries(entries: Iterable[str] | Path | None, option: str) -> list[str]:
    if entries is None:
        return []
    if isinstance(entries, Path):
        entries = read_list(entries, LIST_HEADINGS[option])
    lines = [entries] if isinstance(entries, str) else entries
    if not (plain := list(dict.fromkeys(filter(None, (" ".join(line.split()) for line in lines))))):
        raise UsageError("A list needs at least one entry in Latin letters or digits.")
    return plain
