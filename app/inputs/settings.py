"""The settings file: the bank, the books, and a default for any option."""

import datetime
import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from checkreader.app.grammars.micr_parts import is_routing_number
from checkreader.app.inputs.table_files import entries_of
from checkreader.app.schema.documents import definition_in
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.options import USAGES, Options

SettingsGiven = str | os.PathLike[str] | Mapping[str, Any] | None
COMMANDS = ("read", "explain", "ocr", "serve", "export", "evaluate", "train", "calibrate")
# fmt: off
_LISTS = tuple(name for name, usage in USAGES.items() if usage.is_list_of_names)
PATH_OPTIONS = (
    "document",
    *_LISTS, "paths", "datasets", "image", "output", "images", "items", "model", "compare", "lexicon", "payer_table",
    "issued", "invoices", "database",
)
# Those of a reading, and the commands' own, to which a test holds these.
OPTIONS = (
    *USAGES, *PATH_OPTIONS, "format", "overwrite", "resume", "expect_total", "expect_count", "device", "workers", "ray",
    "timeout", "queue", "review_share", "columns", "batch", "host", "port", "allow_anonymous", "retention_days",
    "request_timeout", "page", "item", "minutes", "passes", "force", "seed", "resend", "watch", "cut_off",
)
# fmt: on


def _digits_in_quotes(value: object) -> object:
    if isinstance(value, int):
        raise ValueError("put quotes around it, so that it keeps its zeros")
    return re.sub(r"\s", "", value) if isinstance(value, str) else value


def _nine_digits(text: str) -> str:
    if not (re.fullmatch("[0-9]{9}", text) and int(text)):
        raise ValueError("it must be nine digits")
    return text


def _with_checksum(text: str) -> str:
    if not is_routing_number(text):
        raise ValueError("it is no valid routing number")
    return text


def _account(text: str) -> str:
    if not re.fullmatch("[0-9][0-9-]{0,17}", text):
        raise ValueError("it may have up to 18 digits and dashes")
    return text


def _transaction_code(text: str) -> str:
    if not re.fullmatch("[0-9]{1,6}", text):
        raise ValueError("it may have up to 6 digits")
    return text


def _lockbox_number(text: str) -> str:
    if not re.fullmatch("[0-9]{1,7}", text):
        raise ValueError("it may have up to 7 digits")
    return text


_Digits = Annotated[str, BeforeValidator(_digits_in_quotes)]
_Routing = Annotated[_Digits, AfterValidator(_with_checksum)]
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Bank(BaseModel):
    model_config = ConfigDict(extra="forbid")

    destination_routing: _Routing
    destination_name: str = ""
    origin_routing: Annotated[_Digits, AfterValidator(_nine_digits)]  # a bank may give a customer a number of its own
    origin_name: str = ""
    encoding: Annotated[Literal["ebcdic", "ascii"], _ANY_CASE] = "ebcdic"
    standard: Annotated[Literal["x9.37", "x9.100-187"], _ANY_CASE] = "x9.37"
    deposit_account: Annotated[_Digits, AfterValidator(_account)] | None = None
    deposit_routing: Annotated[_Digits, AfterValidator(_nine_digits)] | None = None
    credit_in_bundle: bool = True
    credit_code: Annotated[_Digits, AfterValidator(_transaction_code)] | None = None
    credit_is_item: bool = False
    virtual_endorsement: bool = False  # the bank endorses the images, so a blank back is no obstacle
    return_routing: _Routing | None = None
    test: bool = False

    @model_validator(mode="after")
    def _credit_fits(self) -> Self:
        if len(self.credit_on_us) > 20:
            raise ValueError("deposit_account and credit_code may have 19 characters together")
        return self

    @property
    def credit_on_us(self) -> str:
        return f"{self.deposit_account}/{self.credit_code or ''}"


class Books(BaseModel):
    model_config = ConfigDict(extra="forbid")

    deposit_account: _Name = "Checking"
    income_account: _Name = "Uncategorized Income"
    lockbox: Annotated[_Digits, AfterValidator(_lockbox_number)] = "0"  # its number in a BAI file
    funds: dict[str, _Name] = Field(default={}, description="The income account of each fund that has its own")


class Settings(BaseModel):
    bank: Bank | None = None
    books: Books = Books()
    options: dict[str, dict[str, Any]] = {}  # by command, and under "" for all

    @property
    def caution_for_the_books(self) -> str | None:
        if {"deposit_account", "income_account"} <= self.books.model_fields_set:
            return None
        accounts = f"{self.books.deposit_account!r} and {self.books.income_account!r}"
        return f"It names the accounts {accounts}. Give yours in Setup, or under [books] in --settings."

    def defaults(self, command: str) -> dict[str, Any]:
        return self.options.get("", {}) | self.options.get(command, {})

    def reading(self) -> dict[str, Any]:
        """Returns what the file says of the options of a reading, as `options_of` takes it."""
        said = self.defaults("read")
        return {name: Path(str(said[name])) if name in _LISTS else said[name] for name in USAGES if name in said}


def options_of(given: Mapping[str, Any]) -> Options:
    """Returns the options of a reading, whose lists may be files. Raises UsageError."""
    read = {name: entries_of(value, name) for name, value in given.items() if name in _LISTS}
    read |= {"document": definition_in(Path(given["document"]))} if given.get("document") else {}
    return Options.of(**{**given, **read})


def load_settings(given: SettingsGiven) -> Settings:
    """Returns those of a TOML file, whose paths start from its folder, or of a mapping. Raises UsageError."""
    if given is None or isinstance(given, Mapping):
        return _settings_of(given or {}, Path(), "The settings")
    try:
        return _settings_of(tomllib.loads(Path(given).read_text("utf-8-sig")), Path(given).parent, str(given))
    except RecursionError:
        raise UsageError(f"{given} is nested too deeply. A setting is one value, or a list of values.") from None
    except OSError as error:
        raise UsageError(f"{given} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{given} is not UTF-8 text. Save it as that.") from error
    except tomllib.TOMLDecodeError as error:
        remedy = "Text needs straight quotes, and a path with backslashes single ones."
        raise UsageError(f"{given} is not TOML: {error}. {remedy}") from error


def _settings_of(content: Mapping[str, Any], folder: Path, place: str) -> Settings:
    top = _with_plain_keys(content)
    tables = {name: top.pop(name) for name in ("bank", "books", *COMMANDS) if isinstance(top.get(name), Mapping)}
    tables = {name: _with_plain_keys(table) for name, table in tables.items()}
    groups = {"": top} | {name: tables.pop(name) for name in COMMANDS if name in tables}
    options = {
        command: {name: _option(name, value, folder, place) for name, value in group.items()}
        for command, group in groups.items()
    }
    try:
        return Settings.model_validate(tables | {"options": options})
    except ValidationError as error:
        first = max(error.errors(), key=lambda each: each["type"] == "extra_forbidden")
        table, key, *_ = *map(str, first["loc"]), "the credit"
        known = (Bank if table == "bank" else Books).model_fields
        causes = {"extra_forbidden": f"there is no such setting.{_hint(key, list(known))}", "missing": "it is missing."}
        cause = causes.get(first["type"], first["msg"].removeprefix("Value error, ") + ".")
        raise UsageError(f"{place}, {key} under [{table}]: {cause}") from error


def _with_plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.strip("-").lower().replace("-", "_"): value for key, value in table.items()}


def _option(name: str, value: Any, folder: Path, place: str) -> Any:
    if name not in OPTIONS:
        raise UsageError(f"{place}: there is no option {name!r}.{_hint(name, [*OPTIONS, 'bank', 'books', *COMMANDS])}")
    if isinstance(value, Mapping):
        raise UsageError(f"{place}: {name} takes a value, not a table.")
    if name == "columns" and isinstance(value, list):
        return ",".join(map(str, value))
    if isinstance(value, list):
        return [_option(name, each, folder, place) for each in value]
    if name in PATH_OPTIONS and "://" not in str(value):
        return str(folder / Path(str(value)).expanduser())
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else value


def _hint(name: str, known: list[str]) -> str:
    return "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, known, 1, 0.7))
