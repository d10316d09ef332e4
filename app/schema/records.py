"""The record: one per check, the same from the library, the command line and HTTP."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, create_model, model_validator

from checkreader.app.schema.countries import currency_of
from checkreader.app.schema.errors import InputError
from checkreader.app.schema.fields import FIELDS, About

Status = Literal["accepted", "referred", "failed", "confirmed", "rejected"]  # the last two by a person
OtherSlip = Literal["back", "deposit_ticket", "coupon", "other"]
AppliedBy = Literal["stub", "memo", "amount", "reviewer"]
MatchedBy = Literal["account", "name", "reviewer", "invoice"]
_IF_ANY = Field(exclude_if=lambda value: value is None)
_IF_SOME = Field(exclude_if=lambda values: not values)


class CashLetterItem(BaseModel):
    """What a cash letter says of an item. In the MICR fields `/` is on-us, `-` a dash and `*` unreadable."""

    kind: str
    sequence: str
    amount: str | None
    routing: str
    on_us: str
    auxiliary_on_us: str
    processing_code: Annotated[str, _IF_SOME, Field(repr=False)] = ""  # journals know an item by a hash of the rest
    return_reason: Annotated[str, _IF_SOME, Field(repr=False)] = ""
    business_date: str | None
    warnings: list[str] = []


class Source(BaseModel):
    path: str | None = None
    page: int = 1
    item: int = 1
    dpi: Annotated[float | None, _IF_ANY] = None
    x9: Annotated[CashLetterItem | None, _IF_ANY] = None
    warnings: Annotated[list[str], _IF_SOME] = []

    def __str__(self) -> str:
        numbers = {"page": self.page, "item": self.item}
        return ", ".join([self.path or "the input", *(f"{name} {n}" for name, n in numbers.items() if n > 1)])


def warnings_of(source: Source) -> list[str]:
    """Returns what is wrong with the file at this place, though it could be read."""
    return [*source.warnings, *(source.x9.warnings if source.x9 else [])]


class Alternative(BaseModel):
    value: str
    confidence: float
    # Of another split of the same MICR line.
    account: Annotated[str | None, _IF_ANY] = None
    serial: Annotated[str | None, _IF_ANY] = None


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
    split_sure: bool | None = None

    @property
    def line_confidence(self) -> float:
        """The probability that the glyphs are right, however they are split."""
        return self.confidence + sum(other.confidence for other in self.alternatives if other.value == self.value)


class NameResult(FieldResult):
    listed: bool | None = None


class SignatureResult(FieldResult):
    value: bool | None = None  # type: ignore[assignment]


def _result_type(about: About) -> Any:
    kind = (
        NameResult if about.has_list else {"micr": MicrResult, "answer": SignatureResult}.get(about.holds, FieldResult)
    )
    return Annotated[kind | None, _IF_ANY]


class _OwnFields(BaseModel, extra="allow"):
    """A document names its own."""

    __pydantic_extra__: dict[str, FieldResult]


if TYPE_CHECKING:

    class Fields(BaseModel):
        micr: MicrResult | None = None
        signature: SignatureResult | None = None

        def __getattr__(self, name: str) -> FieldResult | None: ...

else:
    Fields = create_model(
        "Fields",
        __doc__="A field that was not looked for is left out. One that is absent or blank has no value.",
        __module__=__name__,
        __base__=_OwnFields,
        **{name: (_result_type(about), None) for name, about in FIELDS.items()},
    )


def fields_read(fields: Fields) -> dict[str, FieldResult]:
    return {name: result for name, result in fields if result is not None}


class Fingerprint(BaseModel):
    """Hashes of a check's picture, by which a duplicate is known."""

    pixels: str  # of the page, with the check's number on it
    ink: str  # it changes little in another scan


class StubCell(BaseModel):
    """One reading of one amount in a row of a stub."""

    amount: str
    chance: float  # of this reading
    score: float  # the log probability that its column is the net one
    left: float  # in widths of the page
    right: float


class StubRow(BaseModel):
    invoice: str | None
    is_dated: bool
    cells: list[StubCell]


class Ticket(BaseModel):
    """What a deposit ticket says of its deposit."""

    total: str | None
    count: int | None


class Enclosure(BaseModel):
    """Where a picture lies that belongs to a check, such as that of a coupon or a stub."""

    source: Source
    polygon: list[tuple[int, int]] | None = None
    scan_line: Annotated[str | None, _IF_ANY] = None
    open_rows: Annotated[list[StubRow], _IF_SOME] = []  # until they add up to the check, perhaps with a later page's


class Back(Enclosure):
    endorsed: bool | None = None
    text: str | None = None
    retake: list[str] = []
    retake_messages: Annotated[list[str], _IF_SOME] = []


class Payer(BaseModel):
    id: str
    name: str | None = None


class IssuedCheck(BaseModel):
    """What the list of issued checks says of one."""

    check_number: str
    amount: str | None
    payee: str | None = None
    date: str | None = None  # as it is written there
    void: bool = False


class InvoiceRow(BaseModel):
    invoice: str | None
    amount: str  # net, and negative for a credit


class PaidInvoice(BaseModel):
    """An invoice that a check is meant for."""

    invoice: str
    open: str  # as the table has it
    paid_before: str  # by other checks, since then
    meant: str  # by this check
    applied: str
    payer_id: str | None = None
    customer: str | None = None
    date: str | None = None  # as it is written there


class Failure(BaseModel):
    code: str
    message: str


class Record(BaseModel):
    schema_version: int = 1
    source: Source
    document: Annotated[str | None, _IF_ANY] = None  # the name of its definition, if it is no check
    status: Status
    reasons: list[str] = []
    messages: list[str] = []
    flags: list[str] = []
    obstacles: list[str] = []
    retake: list[str] = []
    retake_messages: Annotated[list[str], _IF_SOME] = []
    waived: Annotated[list[str], _IF_SOME] = []  # flags despite which a person has let it go to the bank
    country: str | None = None
    currency: str | None = None
    amount: Amount = Amount()
    amount_limit: Annotated[str | None, _IF_ANY] = None  # as in NOT VALID OVER $500
    keyed_amount: Annotated[str | None, _IF_ANY] = None  # as its depositor typed it
    fields: Fields = Fields()
    rows: Annotated[list[dict[str, FieldResult]], _IF_SOME] = []  # of a document's table
    polygon: list[tuple[int, int]] | None = None
    back: Back | None = None
    enclosures: Annotated[list[Enclosure], _IF_SOME] = []
    remittance: Annotated[list[InvoiceRow], _IF_SOME] = []
    applied: Annotated[list[InvoiceRow] | None, _IF_ANY] = None
    unapplied: Annotated[str | None, _IF_ANY] = None
    applied_by: Annotated[AppliedBy | None, _IF_ANY] = None
    invoices: Annotated[list[PaidInvoice], _IF_SOME] = []
    invoice_offers: Annotated[list[list[InvoiceRow]], _IF_SOME] = []
    second_payer: Annotated[str | None, _IF_ANY] = None  # another holder's name, on a line under the payer's
    payer_id: str | None = None
    payer_matched_by: MatchedBy | None = None
    payer_name: Annotated[str | None, _IF_ANY] = None  # as the payer table has it
    payer_offers: Annotated[list[Payer], _IF_SOME] = []
    issued: Annotated[IssuedCheck | None, _IF_ANY] = None
    looks_like: Annotated[OtherSlip | None, _IF_ANY] = None
    endorsed: Annotated[bool | None, _IF_ANY] = None  # of a slip that may itself be a back
    endorsement: Annotated[str | None, _IF_ANY] = None  # what such a slip says
    open_rows: Annotated[list[StubRow], _IF_SOME] = []  # of a stub or a coupon that waits for its check
    scan_line: Annotated[str | None, _IF_ANY] = None
    ticket: Annotated[Ticket | None, _IF_ANY] = None
    duplicate_of: Annotated[Source | None, _IF_ANY] = None
    serial_used_in: Annotated[Source | None, _IF_ANY] = None
    fingerprint: Annotated[Fingerprint | None, _IF_ANY] = None
    image: Annotated[str | None, _IF_ANY] = None  # the file that `images` cut it out into
    model: str
    error: Failure | None = None

    @model_validator(mode="after")
    def _with_currency(self) -> Self:
        """A record that was stored without a currency has its country's."""
        if "currency" not in self.model_fields_set:
            self.currency = currency_of(self.country)
        return self

    @classmethod
    def failed(cls, source: Source, error: InputError, model: str) -> "Record":
        failure = Failure(code=error.code, message=error.message)
        return cls(source=source, status="failed", obstacles=["failed"], model=model, error=failure)


def is_whole_check(record: Record) -> bool:
    """Whether it is of a check, and not of a crop, a document, another slip or a failure."""
    return not (record.error or record.looks_like or record.document) and len(fields_read(record.fields)) > 1


def main_reading(record: Record) -> tuple[str, Amount]:
    """The amount of a check, or the one field of a crop."""
    fields = list(fields_read(record.fields).items())
    return fields[0] if len(fields) == 1 else ("amount", record.amount)


class TextReading(BaseModel):
    """One line, read against a pattern or a list of words. It has no value if it says something else."""

    value: str | None = None
    confidence: float = 0
    text: str | None = None
    alternatives: list[Alternative] = []


class TextWord(BaseModel):
    text: str
    polygon: list[tuple[int, int]]


class TextLine(BaseModel):
    text: str
    confidence: float
    polygon: list[tuple[int, int]]
    words: list[TextWord] = []


class TextPage(BaseModel):
    """The lines of one page, in reading order."""

    schema_version: int = 1
    source: Source
    width: int | None = None
    height: int | None = None
    turn: int = 0  # the degrees by which to turn it clockwise, so that it is upright
    lines: list[TextLine] = []
    model: str
    error: Failure | None = None
