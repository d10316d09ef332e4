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


_IfRead = Annotated[FieldResult | None, Field(exclude_if=lambda field: field is None)]


class Fields(BaseModel):
    """A field that was not looked for is left out. One that is absent or blank has no value."""

    courtesy_amount: _IfRead = None
    digits: _IfRead = None


class Failure(BaseModel):
    code: str
    message: str


class Record(BaseModel):
    schema_version: int = 1
    source: Source
    status: Literal["accepted", "referred", "failed"]
    reasons: list[str] = []
    flags: list[str] = []
    country: str | None = None
    amount: Amount = Amount()
    fields: Fields = Fields()
    model: str
    error: Failure | None = None
