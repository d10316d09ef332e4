"""The files that a deposit can be written as."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from checkreader.app.inputs.settings import Bank, Settings
from checkreader.app.output.cash_letter import cash_letter_obstacles, write_cash_letter
from checkreader.app.output.deposit import Deposit, Obstacle, require_fit
from checkreader.app.output.iif import iif_obstacles, write_iif
from checkreader.app.schema.errors import UsageError
from checkreader.app.system.files import atomically

DepositFormat = Literal["x937", "iif", "pdf"]
_FORMATS: dict[str, DepositFormat] = {
    ".x937": "x937", ".x9": "x937", ".937": "x937", ".icl": "x937", ".iif": "iif", ".pdf": "pdf",
}  # fmt: skip


def deposit_format_of(path: Path | None) -> DepositFormat | None:
    return _FORMATS.get(path.suffix.lower()) if path else None


def bank_of(settings: Settings) -> Bank:
    if not settings.bank:
        raise UsageError("A cash letter needs --settings with a table [bank]: destination_routing and origin_routing.")
    return settings.bank


def obstacles_to(deposit: Deposit, style: DepositFormat) -> Iterable[Obstacle]:
    """Returns what keeps the file from being written, as far as that shows without the pictures."""
    return {"x937": cash_letter_obstacles(deposit), "iif": iif_obstacles(deposit)}.get(style, ())


def write_deposit(path: Path, style: DepositFormat, deposit: Deposit, settings: Settings) -> None:
    """Writes the file whole or not at all. Raises UnfitError with every item that is in the way."""
    bank = bank_of(settings) if style == "x937" else None
    if style != "pdf":
        require_fit(deposit, obstacles_to(deposit, style))
    with atomically(path) as partial, partial.open("wb") as file:
        if bank:
            write_cash_letter(file, deposit, bank)
        elif style == "iif":
            write_iif(file, deposit, settings.books)
        else:
            from checkreader.app.output.listing import write_listing  # ReportLab takes a while to import

            write_listing(file, deposit, settings.bank.origin_name if settings.bank else "")
