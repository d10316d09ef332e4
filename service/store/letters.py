"""Cash letters. One is written once, and is then a fact of the ledger: its bytes, its maker and its checks."""

import calendar
import datetime
import time
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, insert, select, update

from checkreader.app.decision.duplicates import Traces
from checkreader.app.decision.pairing import Feed
from checkreader.app.inputs.settings import Settings
from checkreader.app.output.cash_letter import marked_as_resent
from checkreader.app.output.deposit import Deposit, LetterNumbers, bank_of, write_deposit
from checkreader.app.schema.errors import CheckReaderError, UnfitError
from checkreader.app.system.files import atomically
from checkreader.service.store.audit import note
from checkreader.service.store.awaited import require_whole
from checkreader.service.store.batches import close_batch, stored_batch
from checkreader.service.store.database import Database
from checkreader.service.store.decisions import twins_of
from checkreader.service.store.deposits import IN_THE_DEPOSIT, IS_UNSENT, deposit_of
from checkreader.service.store.duplicates import keep_as_sent, neighbours_of
from checkreader.service.store.items import items_where, not_found
from checkreader.service.store.ledger import derive, note_change
from checkreader.service.store.tables import batches, item_states, ledger, letter_pieces, letters, readings

_BYTES_A_PIECE = 1 << 22
_TRIES = 3


class Letter(BaseModel):
    id: str = Field(description="As in the letter's header")
    is_resend: bool
    business_date: datetime.date
    total: str
    item_ids: list[str]
    made_by: str
    made_at: datetime.datetime


def letters_of(connection: Connection, batch_id: str) -> list[Letter]:
    """Returns them oldest first."""
    query = (
        select(letters).where(letters.c.batch_id == stored_batch(connection, batch_id).id).order_by(letters.c.number)
    )
    return [Letter(**row._asdict()) for row in connection.execute(query)]


def export_letter(
    database: Database, path: Path, style: str, batch_id: str, day: datetime.date | None, settings: Settings, who: str
) -> tuple[Letter | None, bool]:
    """Writes the batch's latest letter, after making one of any checks that were not sent.

    Returns the letter, and whether it is new. A test file is no letter, and leaves no trace.
    """
    for _ in range(_TRIES):
        with database.reading() as connection:
            deposit, made = deposit_of(connection, batch_id, style, day), letters_of(connection, batch_id)
            if bank_of(settings).test:
                write_deposit(path, style, deposit, settings)
                return None, False
            if made and not _unsent(connection, batch_id):
                latest = [letter for letter in made if not letter.is_resend][-1]
                copy_letter(connection, path, batch_id, latest.id)
                return latest, False
        if letter := _new_letter(
            database,
            batch_id,
            who,
            partial(deposit_of, batch_id=batch_id, style=style, date=day),
            partial(write_deposit, style=style, settings=settings),
        ):
            with database.reading() as connection:
                copy_letter(connection, path, batch_id, letter.id)
            return letter, True
    raise CheckReaderError("conflict", "The batch kept changing while its cash letter was written. Try again.")


def copy_letter(connection: Connection, path: Path, batch_id: str, letter_id: str, as_resend: bool = False) -> Letter:
    if not (letter := next((each for each in letters_of(connection, batch_id) if each.id == letter_id.upper()), None)):
        raise not_found("cash letter in this batch")
    query = (
        select(letter_pieces.c.content).where(letter_pieces.c.letter_id == letter.id).order_by(letter_pieces.c.number)
    )
    with (
        atomically(path) as whole,
        whole.open("wb") as file,
        connection.execute(query.execution_options(yield_per=1)) as pieces,
    ):
        for number, (content,) in enumerate(pieces):
            file.write(marked_as_resent(content) if as_resend and not number else content)
    return letter


def resend_letter(database: Database, path: Path, batch_id: str, letter_id: str, who: str) -> Letter:
    """Writes a letter again, marked so that the bank knows it for the same."""
    with database.reading() as connection:
        letter = copy_letter(connection, path, batch_id, letter_id, as_resend=True)
    with database.writing() as connection:
        return _enter(connection, batch_id, letter.model_copy(update={"is_resend": True, "made_by": who}))


def _new_letter(
    database: Database, batch_id: str, who: str, deposit_in: Callable[[Connection], Deposit], write: Callable[..., None]
) -> Letter | None:
    """Returns None if the batch changed meanwhile. Only the last, short step holds up other writers."""
    with database.writing() as connection:
        numbers = _next_numbers(connection)
    with TemporaryDirectory() as folder:
        with database.reading() as connection:
            if not (unsent := _unsent(connection, batch_id)) and letters_of(connection, batch_id):
                return None
            write(path := Path(folder, "letter"), deposit=(deposit := deposit_in(connection)._replace(numbers=numbers)))
        with path.open("rb") as file:
            for content in iter(partial(file.read, _BYTES_A_PIECE), b""):
                with database.writing() as connection:
                    piece = {
                        "batch_id": stored_batch(connection, batch_id).id,
                        "letter_id": numbers.id,
                        "content": content,
                    }
                    connection.execute(insert(letter_pieces), piece)
    with database.writing() as connection:
        if _unsent(connection, batch_id) != unsent:
            connection.execute(delete(letter_pieces).where(letter_pieces.c.letter_id == numbers.id))
            return None
        require_whole(connection, batch_id)
        total = _mark_as_sent(connection, batch_id, numbers.id)
        made = {
            "made_by": who,
            "made_at": datetime.datetime.now(),
            "business_date": deposit.date,
            "total": f"{total:.2f}",
        }
        letter = _enter(
            connection,
            batch_id,
            Letter.model_validate(
                made | {"id": numbers.id, "is_resend": False, "item_ids": [each for each, _ in unsent]}
            ),
        )
        close_batch(connection, batch_id, who)
        derive(connection, neighbours_of(connection, readings.c.batch_id == batch_id))
        return letter


def _unsent(connection: Connection, batch_id: str) -> list[tuple[str, int]]:
    """Returns the id of each item that a letter is still to hold, and the number of its last change."""
    query = select(item_states.c.id, item_states.c.sequence).where(
        item_states.c.batch_id == batch_id, IN_THE_DEPOSIT, IS_UNSENT
    )
    return [tuple(row) for row in connection.execute(query.order_by(item_states.c.number))]


def _next_numbers(connection: Connection) -> LetterNumbers:
    """They follow the clock, so that a new store repeats no old one's, and are never given twice, whatever it does."""
    number = max(calendar.timegm(time.localtime()), connection.execute(select(ledger.c.last_letter)).scalar_one() + 2)
    connection.execute(update(ledger).values(last_letter=number))
    return LetterNumbers.of(number, datetime.datetime.fromtimestamp(number, datetime.UTC))


def _mark_as_sent(connection: Connection, batch_id: str, letter_id: str) -> Decimal:
    """Returns the total. A closed batch's items gain no duplicates, so each is held against what was sent since."""
    total = Decimal(0)
    for item in items_where(connection, item_states.c.batch_id == batch_id, IN_THE_DEPOSIT, IS_UNSENT):
        if sent := [twin for twin in twins_of(connection, item, item.corrections) if twin.is_sent]:
            raise UnfitError(
                [f"{item.record.source}: It was sent as {sent[0].place}. Reopen the batch to decide on it."]
            )
        keep_as_sent(connection, item.id, Traces.of(item.final, item.record), letter_id)
        note_change(connection, item.id)
        total += Decimal(item.value or 0)
    feed = Feed.model_validate_json(stored_batch(connection, batch_id).feed or "{}")
    feed.forget_checks()
    connection.execute(
        update(batches).where(batches.c.id == batch_id).values(feed=feed.model_dump_json(), changed_at=time.time())
    )
    return total


def _enter(connection: Connection, batch_id: str, letter: Letter) -> Letter:
    row = letter.model_dump(mode="json") | {"batch_id": stored_batch(connection, batch_id).id, "made_at": time.time()}
    connection.execute(insert(letters), row)
    checks = f"{letter.id}: {len(letter.item_ids)} checks, {letter.total}"
    note(connection, letter.made_by, "resent_letter" if letter.is_resend else "wrote_letter", checks, batch_id)
    return Letter.model_validate(row)
