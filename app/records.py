"""The record: one per check, the same from the library, the command line and HTTP."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field


class Source(BaseModel):
    path: str | None = None
    page: int = 1
    item: int = 1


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


_IF_READ = Field(exclude_if=lambda field: field is None)


class Fields(BaseModel):
    """A field that was not looked for is left out. One that is absent or blank has no value."""

    courtesy_amount: Annotated[FieldResult | None, _IF_READ] = None
    legal_amount: Annotated[FieldResult | None, _IF_READ] = None
    date: Annotated[FieldResult | None, _IF_READ] = None
    micr: Annotated[MicrResult | None, _IF_READ] = None
    check_number: Annotated[FieldResult | None, _IF_READ] = None
    payee: Annotated[NameResult | None, _IF_READ] = None
    payer: Annotated[NameResult | None, _IF_READ] = None
    memo: Annotated[FieldResult | None, _IF_READ] = None
    signature: Annotated[SignatureResult | None, _IF_READ] = None
    digits: Annotated[FieldResult | None, _IF_READ] = None
    text: Annotated[NameResult | None, _IF_READ] = None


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
    model: str
    error: Failure | None = None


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
