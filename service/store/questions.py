"""What a clerk is asked before a check is confirmed: likely slips of the finger, and flags that keying leaves open."""

import datetime
import re
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from checkreader.app.decision.messages import amounts_said, explained
from checkreader.app.grammars.micr_parts import is_routing_number
from checkreader.app.inputs.typed import days_meant
from checkreader.app.schema.countries import ALL_MONEY
from checkreader.app.schema.fields import KEYED_FIELDS, Values
from checkreader.app.schema.flags import FLAGS
from checkreader.app.schema.records import Record, main_reading
from checkreader.service.store.items import Item
from checkreader.service.store.ledger import assessed_with

_FIRST_LIKELY_YEAR = 1990
_TIMES_TOO_LARGE = 20


class Question(BaseModel):
    text: str
    field: str | None = Field(default=None, description="Where to look again")
    flag: str | None = Field(default=None, description="The one that it is about")
    amounts: dict[str, str] = Field(default={}, description="Amounts to choose among, each with where it stands")
    way_on: str = "Keep it"


def questions_about(
    connection: Connection,
    item: Item,
    values: Values,
    texts: Mapping[str, str],
    edited: Collection[str],
    cause: str | None,
) -> Iterator[Question]:
    main, as_read = main_reading(item.record)
    if item.state == "rejected":
        yield Question(text=f"It was left out: {item.reason or 'no reason was given'}.", way_on="Count it again")
    for name, typed in texts.items():
        if (
            (value := values.get(name))
            and (name in edited or name == main)
            and (text := _slip_in(name, typed, value, item))
        ):
            yield Question(text=text, field=name)
    if item.blind and as_read.value not in (None, values[main]):
        yield Question(text=f"You keyed {values[main]}, and the reader read {as_read.value}. Look at the check again.")
    if not item.width:
        yield Question(text="There is no picture to check this against. Keep it only if you have the paper.")
    final = assessed_with(connection, item.id, values)
    if "foreign" in final.flags and not final.currency:
        yield Question(text="With no currency, this check will be in no total.", field="currency")
    if item.group == "not checks":
        yield Question(text=explained("not_a_check", item.final))
    if "amount_mismatch" in item.final.reasons and main not in edited:
        text = f"{explained('amount_mismatch', item.final)} Which is it?"
        yield Question(text=text, amounts=_amounts_on(item.record), way_on=f"Keep {values[main]}")
    for flag in final.flags:
        is_known = item.state == "confirmed" and flag in item.flags and flag not in item.obstacles
        if FLAGS[flag].asks and (flag in final.reasons or (cause and flag in item.obstacles)) and not is_known:
            yield Question(text=f"{explained(flag, final)} Count it all the same?", field=FLAGS[flag].field, flag=flag)


def spelled(day: datetime.date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def _amounts_on(record: Record) -> dict[str, str]:
    said: dict[str, list[str]] = {}
    for source, amount in amounts_said(record).items():
        said.setdefault(amount, []).append(source)
    return {amount: ", ".join(sources) for amount, sources in said.items()}


def _slip_in(name: str, typed: str, value: str, item: Item) -> str | None:
    """Returns a question about a value that can be taken, and is probably a slip."""
    match KEYED_FIELDS[name].holds:
        case "money":
            return _slip_in_amount(typed, Decimal(value), item)
        case "date":
            return _slip_in_date(typed.strip(), item)
        case "micr":
            return _slip_in_line(value)
        case "currency" if value not in (money.code for money in ALL_MONEY):
            return f"The reader knows no currency {value}. Is that what the check says?"
    return None


def _slip_in_amount(typed: str, amount: Decimal, item: Item) -> str | None:
    if not amount:
        return "The amount is zero. Is that what the check says?"
    reading = main_reading(item.record)[1]
    seen = [reading.value, *amounts_said(item.record).values(), *(other.value for other in reading.alternatives)]
    readings = [] if item.blind else [Decimal(each) for each in seen if each]
    if re.search("[.,]", typed) or amount in readings or amount < 100:
        return None
    is_too_large = (
        amount >= _TIMES_TOO_LARGE * readings[0] if readings and readings[0] else amount >= 1000 and amount % 50
    )
    question = f"With no decimal point this is {amount:,}. Did you mean {amount / 100:,.2f}?"
    return question if amount / 100 in readings or is_too_large else None


def _slip_in_date(typed: str, item: Item) -> str | None:
    day, *others = days_meant(typed, item.date_order == "dmy")
    if not _FIRST_LIKELY_YEAR <= day.year <= datetime.date.today().year + 1:
        return f"The year is {day.year:04}. Is that what the check says?"
    is_open = others and not item.date_order
    return f"This is taken as {spelled(day)}, and could be {spelled(others[0])}." if is_open else None


def _slip_in_line(line: str) -> str | None:
    if "⑆" not in line:
        return "The MICR line has no transit symbol, so it gives no routing number. Type T for it."
    american = re.search(r"⑆(\d+)⑆", line.replace(" ", ""))  # only those have a check digit
    is_wrong = american and not is_routing_number(american[1])
    return (
        f"The routing number {american[1]} fails its checksum. Look at each digit again."
        if american and is_wrong
        else None
    )
