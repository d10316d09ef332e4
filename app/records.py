"""The record: one per check, the same from the library, the command line and HTTP."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from checkreader.app.errors import InputError

CURRENCIES = {"us": "USD", "ca": "CAD", "in": "INR"}
OtherSlip = Literal["back", "deposit_ticket", "other"]
_IF_ANY = Field(exclude_if=lambda value: value is None)


class CashLetterItem(BaseModel):
    """What a cash letter says of an item. In the MICR fields `/` is on-us, `-` a dash and `*` unreadable."""

    kind: str
    sequence: str
    amount: str | None
    routing: str
    on_us: str
    auxiliary_on_us: str
    business_date: str | None
    warnings: list[str] = []


class Source(BaseModel):
    path: str | None = None
    page: int = 1
    item: int = 1
    dpi: Annotated[float | None, _IF_ANY] = None
    x9: Annotated[CashLetterItem | None, _IF_ANY] = None

    def __str__(self) -> str:
        numbers = {"page": self.page, "item": self.item}
        return ", ".join([self.path or "the input", *(f"{name} {n}" for name, n in numbers.items() if n > 1)])


class Alternative(BaseModel):
    value: str
    confidence: float


class Amount(BaseModel):
    value: str | None = None
    confidence: float = 0
    accepted: bool = False
    alternatives: list[Alternative] = []


class FieldResult(Amount):
    text: str | None = None
    polygon: list[tuple[int, int]] | None = None


class MicrResult(FieldResult):
    routing: str | None = None
    account: str | None = None
    serial: str | None = None
    amount: str | None = None
    checksum_ok: bool | None = None
    repaired: bool = False


class NameResult(FieldResult):
    listed: bool | None = None


class SignatureResult(FieldResult):
    value: bool | None = None  # type: ignore[assignment]


class Fields(BaseModel):
    """A field that was not looked for is left out. One that is absent or blank has no value."""

    courtesy_amount: Annotated[FieldResult | None, _IF_ANY] = None
    legal_amount: Annotated[FieldResult | None, _IF_ANY] = None
    date: Annotated[FieldResult | None, _IF_ANY] = None
    micr: Annotated[MicrResult | None, _IF_ANY] = None
    check_number: Annotated[FieldResult | None, _IF_ANY] = None
    payee: Annotated[NameResult | None, _IF_ANY] = None
    payer: Annotated[NameResult | None, _IF_ANY] = None
    memo: Annotated[FieldResult | None, _IF_ANY] = None
    signature: Annotated[SignatureResult | None, _IF_ANY] = None
    digits: Annotated[FieldResult | None, _IF_ANY] = None
    text: Annotated[NameResult | None, _IF_ANY] = None


def fields_read(fields: Fields) -> dict[str, FieldResult]:
    return {name: result for name, result in fields if result is not None}


class Failure(BaseModel):
    code: str
    message: str


class Record(BaseModel):
    schema_version: int = 1
    source: Source
    status: Literal["accepted", "referred", "failed"]
    reasons: list[str] = []
    messages: list[str] = []
    flags: list[str] = []
    country: str | None = None
    amount: Amount = Amount()
    fields: Fields = Fields()
    polygon: list[tuple[int, int]] | None = None
    looks_like: Annotated[OtherSlip | None, _IF_ANY] = None
    duplicate_of: Annotated[Source | None, _IF_ANY] = None
    model: str
    error: Failure | None = None

    @property
    def currency(self) -> str | None:
        return CURRENCIES.get(self.country or "")

    @classmethod
    def failed(cls, source: Source, error: InputError, model: str) -> "Record":
        return cls(source=source, status="failed", model=model, error=Failure(code=error.code, message=error.message))


def is_loose_back(record: Record) -> bool:
    """A back that `duplex` leaves out. One that a cash letter gives as an item's front is a fault to be seen."""
    return record.looks_like == "back" and not record.source.x9


class TextLine(BaseModel):
    text: str
    confidence: float
    polygon: list[tuple[int, int]]


class TextPage(BaseModel):
    """The lines of one page, in reading order."""

    schema_version: int = 1
    source: Source
    lines: list[TextLine] = []
    model: str
    error: Failure | None = None
