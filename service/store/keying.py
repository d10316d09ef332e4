"""What a clerk's typing would come to, and what to ask first. The desk has no parser or policy of its own."""

import datetime
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from checkreader.app.decision.corrections import corrected
from checkreader.app.inputs.typed import days_meant
from checkreader.app.output.deposit import Part
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.fields import Values, name_in_a_sentence
from checkreader.app.schema.flags import WAIVABLE_FLAGS
from checkreader.app.schema.records import InvoiceRow, main_reading
from checkreader.service.store.answers import Answer
from checkreader.service.store.corrections import parsed, parsed_splits, with_the_rest
from checkreader.service.store.invoice_rows import (
    MOST_ROWS,
    Application,
    application_of,
    parsed_rows,
    questions_about_rows,
)
from checkreader.service.store.items import Item
from checkreader.service.store.ledger import assessed_with
from checkreader.service.store.payers import payer_typed
from checkreader.service.store.questions import Question, questions_about, spelled

_Text = Annotated[str, Field(max_length=1000)]


class Typing(BaseModel):
    texts: dict[str, _Text] = Field(default={}, max_length=50, description="Each field to vouch for, as it is typed")
    edited: list[str] = Field([], max_length=50, description="Those of them that the clerk has changed")
    splits: list[Part] = Field([], max_length=50, description="As they are typed. One blank amount is the rest")
    applied: list[InvoiceRow] | None = Field(None, max_length=MOST_ROWS, description="As they are typed, if they are")
    cause: str | None = Field(default=None, max_length=50, description="The obstacle that the item was opened for")


class Mistake(BaseModel):
    field: str = Field(description="Or `splits` or `applied`")
    text: str


class Preview(Answer):
    values: Values = Field(default={}, description="For a decision: those that are sound, in their plain spelling")
    splits: list[Part] = Field(default=[])
    applied: list[InvoiceRow] | None = Field(default=None, description="For a decision, if they were typed")
    application: Application | None = Field(default=None, description="What the check would pay, if it has invoices")
    mistake: Mistake | None = Field(default=None, description="What keeps the item from being confirmed")
    despite: list[str] = Field(default=[], description="The flags that are waived once the questions are answered")
    questions: list[Question] = Field(default=[])
    echoes: dict[str, str] = Field(default={}, description="How the date and the MICR line are understood")


def preview(connection: Connection, item: Item, typing: Typing) -> Preview:
    """Changes nothing."""
    values, mistakes, main = dict(item.corrections), [], main_reading(item.record)[0]
    for name, text in typing.texts.items():
        try:
            values |= parsed(item.record, {name: _as_the_api_takes(name, text.strip(), item)})
            if name == "payer_id" and (payer_id := values[name]):
                payer = payer_typed(connection, item, payer_id)
                values |= {"payer_id": payer.id, "payer_name": payer.name}
        except UsageError as error:
            mistakes.append(Mistake(field=name, text=error.message))
    if not values.get(main):
        mistakes.append(Mistake(field=main, text=f"Key the {name_in_a_sentence(main)}, or leave the item out."))
    answer = Preview(values=values, echoes=_echoes(item, values))
    try:
        if not mistakes:
            answer.splits = parsed_splits(with_the_rest(typing.splits, values[main] or ""), values)
            answer.questions = list(
                questions_about(connection, item, values, typing.texts, typing.edited, typing.cause)
            )
    except UsageError as error:
        mistakes.append(Mistake(field="splits", text=error.message))
    try:
        if not mistakes and (item.applied is not None or typing.applied is not None):
            _add_application(connection, item, typing, answer)
    except UsageError as error:
        mistakes.append(Mistake(field="applied", text=error.message))
    waived = [*item.final.waived, *(each.flag for each in answer.questions)]
    answer.despite = [flag for flag in WAIVABLE_FLAGS if flag in waived]
    answer.mistake = next(iter(mistakes), None)
    return answer


def _add_application(connection: Connection, item: Item, typing: Typing, answer: Preview) -> None:
    if typing.applied is not None:
        answer.applied = parsed_rows(connection, item, answer.values, typing.applied)
    final = assessed_with(connection, item.id, answer.values, answer.applied)
    answer.application = application_of(connection, item, answer.values, final)
    if answer.applied and answer.applied != item.applied:
        answer.questions += questions_about_rows(final, item.record)


def _as_the_api_takes(name: str, text: str, item: Item) -> str:
    """A program's date has no country, so the API takes only year-month-day."""
    if name != "date" or not text:
        return text
    if not (days := days_meant(text, day_first := item.date_order == "dmy")):
        raise UsageError(f"“{text}” is not a date. Write it like {'31/12/2026' if day_first else '12/31/2026'}.")
    return days[0].isoformat()


def _echoes(item: Item, values: Values) -> dict[str, str]:
    micr = corrected(item.record, values).fields.micr
    parts = (f"{part.title()} {getattr(micr, part, None) or '–'}" for part in ("routing", "account", "serial"))
    day = values.get("date")
    return {"micr": " · ".join(parts), "date": spelled(datetime.date.fromisoformat(day)) if day else ""}
