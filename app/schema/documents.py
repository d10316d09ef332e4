"""A kind of document, as a TOML file defines it: its fields, and how each is known."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from checkreader.app.schema.errors import UsageError

OF_THE_PACKAGE = Path(__file__).parents[1] / "documents"
MOST_CHARACTERS = 20_000
# Results and datasets have columns of these names, and a check's record has its own shape for the last two.
_TAKEN = (
    "file",
    "page",
    "item",
    "status",
    "reasons",
    "message",
    "error",
    "model",
    "form",
    "sample",
    "micr",
    "signature",
)


def _field_name(name: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9_]{0,39}", name):
        raise ValueError("a field's name is of small letters, digits and _, and begins with a letter")
    if name in _TAKEN:
        raise ValueError(f"the name {name} is taken. Choose another")
    return name


def _caption(text: str) -> str:
    if not re.search("[A-Za-z]", text):
        raise ValueError("a caption needs Latin letters")
    return text


def _pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise ValueError(f"it is no regular expression: {error}") from error


_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class DocumentField(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Annotated[Literal["amount", "date", "digits", "text"] | None, _ANY_CASE] = None
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    captions: Annotated[tuple[Annotated[str, AfterValidator(_caption)], ...], _ONE_OR_MORE] = ()
    required: bool = False
    order: Annotated[Literal["dmy", "mdy", "ymd"] | None, _ANY_CASE] = None
    repeats: bool = False  # it is a column of a table
    check_digit: Annotated[Literal["luhn", "731"] | None, _ANY_CASE] = None

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if bool(self.kind) == bool(self.pattern):
            raise ValueError("give it either a kind or a pattern")
        if self.order and self.kind != "date":
            raise ValueError("only a date has an order")
        if self.check_digit and self.kind not in ("digits", None):
            raise ValueError("only digits or a pattern can have a check digit")
        return self


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format_version: Literal[1] = 1
    name: Annotated[str, Field(min_length=1, max_length=60)]
    fields: Annotated[
        dict[Annotated[str, AfterValidator(_field_name)], DocumentField], Field(min_length=1, max_length=30)
    ]

    def __hash__(self) -> int:
        return hash((self.name, *self.fields.items()))

    def key_of(self, field: str) -> str:
        """Returns the name under which a model keeps what it has learned of a field."""
        return f"{self.name}.{field}"


def definition_in(path: Path) -> str:
    """Returns the text of a definition, or of the package's one of that name. Raises UsageError."""
    own = OF_THE_PACKAGE / f"{path.name}.toml"
    try:
        text = (own if own.is_file() and not path.is_file() else path).read_text("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as that.") from error
    parse_document(text, str(path))
    return text


@lru_cache
def own_document(name: str) -> Document:
    return parse_document((OF_THE_PACKAGE / f"{name}.toml").read_text("utf-8"))


@lru_cache(16)
def parse_document(text: str, title: str = "The document") -> Document:
    """Raises UsageError with the line and the cause."""
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"{title} has more than {MOST_CHARACTERS:,} characters.")
    try:
        return Document.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{title} is not TOML: {error}. A pattern needs single quotes, as in 'A\\d+'.") from error
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        keys = [key for key in first["loc"] if isinstance(key, str) and re.fullmatch(r"[^\[\]]+", key)]
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            known = list((DocumentField if keys[1:] else Document).model_fields)
            cause = f"there is no such key. Did you mean {difflib.get_close_matches(keys[-1], known, 1, 0)[0]}?"
        raise wrong_definition(text, keys, "it is missing" if first["type"] == "missing" else cause, title) from error


def wrong_definition(text: str, keys: Sequence[str], cause: str, title: str = "The document") -> UsageError:
    lines, number = text.splitlines(), 0
    for key in keys:
        own = re.compile(rf"""[^#]*?(?<![\w-])["']?{re.escape(key)}["']?\s*[]=.]""")
        number = next((at for at in range(number, len(lines)) if own.match(lines[at])), number)
    return UsageError(
        f"{title}, line {number + 1}, {'.'.join(keys)}: {cause[0].lower()}{cause[1:]}{'.' * (cause[-1] not in '.?')}"
    )
