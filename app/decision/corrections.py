"""The record that a person's values make of a reading."""

from collections.abc import Mapping

from checkreader.app.grammars.micr_parts import split_micr
from checkreader.app.schema.countries import currency_of
from checkreader.app.schema.fields import CHECK_FIELDS
from checkreader.app.schema.records import Fields, Record, fields_read, main_reading


def corrected(record: Record, values: Mapping[str, str | None]) -> Record:
    """Returns a copy with the values in their fields, where a confidence of 1 marks them as keyed."""
    record, (main, _) = record.model_copy(deep=bool(values)), main_reading(record)
    if main == "amount" and values.keys() & CHECK_FIELDS - fields_read(record.fields).keys():
        record.fields = Fields.model_validate({name: {} for name in CHECK_FIELDS} | dict(fields_read(record.fields)))
    for name, reading in {"amount": record.amount, **fields_read(record.fields)}.items():
        if name in values:
            reading.value = values[name] == "yes" if name == "signature" else values[name]  # type: ignore[assignment]
            reading.confidence, reading.accepted, reading.alternatives = 1.0, True, []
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
