"""The record that a person's values make of a reading, with the flags that follow from them."""

import datetime
from collections.abc import Collection, Mapping
from decimal import Decimal

from checkreader.app.choices import CHECK_FIELDS
from checkreader.app.decision.keyed import keyed_differences
from checkreader.app.decision.micr_faults import is_whole_line
from checkreader.app.decision.reasons import explained
from checkreader.app.grammars.dates import date_flags
from checkreader.app.grammars.micr_parts import split_micr
from checkreader.app.inputs.typed import folded
from checkreader.app.matching import issued
from checkreader.app.matching.accounts import accounts_of
from checkreader.app.matching.payers import Match, match_payer
from checkreader.app.matching.tables import Tables, is_matched
from checkreader.app.output.columns import main_reading
from checkreader.app.schema.countries import currency_of
from checkreader.app.schema.records import Fields, Payer, Record, fields_read
from checkreader.service.store.corrections import Values

Lists = Mapping[str, Collection[str]]  # the expected names of `payee` and `payer`, folded
_DOUBTS_OF_THE_VALUE = (
    "amount_mismatch", "not_a_check", "no_amount", "no_value", "zero_amount", "low_confidence", "words_unconfirmed",
    "obscured", "words_missing", "poor_image",
)  # fmt: skip


def corrected(record: Record, values: Values) -> Record:
    """Returns a copy with the values in their fields."""
    record, (main, _) = record.model_copy(deep=True), main_reading(record)
    if main == "amount" and values.keys() & CHECK_FIELDS - fields_read(record.fields).keys():
        record.fields = Fields.model_validate({name: {} for name in CHECK_FIELDS} | dict(fields_read(record.fields)))
    for name, reading in {"amount": record.amount, **fields_read(record.fields)}.items():
        if name in values:
            reading.value = values[name] == "yes" if name == "signature" else values[name]  # type: ignore[assignment]
            reading.confidence, reading.alternatives = 1.0, []
    if main.endswith("_amount") and main in values:
        record.amount.value = values[main]
    if "micr" in values and (micr := record.fields.micr):
        number = record.fields.check_number
        parts = split_micr(micr.value or "", number.value if number else None)
        micr.routing, micr.account, micr.serial, micr.amount = parts.routing, parts.account, parts.serial, parts.amount
        micr.checksum_ok, micr.repaired, micr.split_sure = parts.checksum_ok, False, parts.is_settled
    if values.keys() & {"country", "currency"}:
        marked = None if record.currency == currency_of(record.country) else record.currency  # as by US FUNDS
        record.country = values.get("country", record.country)
        record.currency = values.get("currency", marked) or currency_of(record.country)
    if main == "amount" and values.get(main):
        record.looks_like = None  # a person has seen a check in it
    return record


def revised(record: Record, values: Values, today: datetime.date, lists: Lists, tables: Tables) -> Record:
    """Returns a corrected copy, in which each flag of a corrected field is judged again."""
    final = corrected(record, values)
    holds = _flags_judged(record, final, values, today, lists) | _matched_again(record, final, values, tables)
    drop(final, {flag for flag in holds if not holds[flag]} | {f"unsure_{name}" for name in values})
    final.flags += [flag for flag in holds if holds[flag] and flag not in final.flags]
    for place, reason in enumerate(final.reasons[: len(final.messages)]):
        if reason in issued.FLAGS:  # it may hold for another cause now
            final.messages[place] = explained(reason, final)
    return final


def drop(record: Record, causes: Collection[str]) -> None:
    """Takes flags and reasons away, with their messages."""
    gone = {message for reason, message in zip(record.reasons, record.messages, strict=False) if reason in causes}
    record.flags = [flag for flag in record.flags if flag not in causes]
    record.reasons = [reason for reason in record.reasons if reason not in causes]
    record.messages = [message for message in record.messages if message not in gone]


def _flags_judged(read: Record, final: Record, values: Values, today: datetime.date, lists: Lists) -> dict[str, bool]:
    holds: dict[str, bool] = {}
    if values.get(main_reading(read)[0]):
        holds |= dict.fromkeys(_DOUBTS_OF_THE_VALUE, False)
    if (amount := values.get("amount")) and read.amount_limit:
        holds["over_limit"] = Decimal(amount) > Decimal(read.amount_limit)
    if values.keys() & {"amount", "micr"}:
        holds["keyed_mismatch"] = bool(keyed_differences(final))
    if "micr" in values and final.fields.micr:
        holds["bad_routing"] = final.fields.micr.checksum_ok is False
        number = final.fields.check_number
        holds["incomplete_micr"] = not is_whole_line(values["micr"] or "", number.value if number else None)
    if "payee" in values:
        holds["no_payee"] = not values["payee"]
    if "date" in values:
        raised = date_flags(datetime.date.fromisoformat(day), today, final.country) if (day := values["date"]) else []
        holds |= {flag: flag in raised for flag in ("stale_date", "post_dated")}
    if "signature" in values:
        holds["unsigned"] = values["signature"] != "yes"
    if values.get("country"):
        holds["foreign"] = False
    for name in values.keys() & lists.keys():
        holds[f"unexpected_{name}"] = folded(values[name] or "") not in lists[name]
    return dict(sorted(holds.items()))


def _matched_again(read: Record, final: Record, values: Values, tables: Tables) -> dict[str, bool]:
    """Asks the tables about the corrected values, and returns which of their flags hold."""
    holds: dict[str, bool] = {}
    if not (values and is_matched(final)):
        return holds
    if "payer_id" in values:
        payer = Payer(id=chosen, name=values.get("payer_name")) if (chosen := values["payer_id"]) else None
        Match(payer, "reviewer" if payer else None, () if payer else read.payer_offers).enter_in(final)
    elif tables.payer_table and (
        accounts_of(final)[:1] != accounts_of(read)[:1] or ("payer" in values and read.payer_matched_by != "account")
    ):
        match_payer(final, tables.payer_table).enter_in(final)
    if tables.payer_table:
        holds["unmatched_payer"] = not final.payer_id
    if tables.issued:
        final.issued, raised = tables.issued.look_up(final)
        holds |= {flag: flag == raised for flag in issued.FLAGS}
    return holds
