"""`only` leaves fields unread, and changes no decision."""

import pytest

from checkreader import CheckReaderError
from checkreader.app import pipeline
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import fields_read

NAMES = {"payee", "payer", "memo", "bank", "payer_address"}


def test_unwanted_fields_are_not_recognized_and_the_decision_stands(reader, examples, monkeypatch):
    def noting(networks, requests, calls, recognize=pipeline.recognize):
        asked.update(request.arc.kind.name for request in requests)
        return recognize(networks, requests, calls)

    whole, asked = reader.read(examples), set()
    monkeypatch.setattr(pipeline, "recognize", noting)
    for full, record in zip(whole, reader.read(examples, only=["amount", "memo"]), strict=True):
        assert (record.status, record.amount.value, record.flags) == (full.status, full.amount.value, full.flags)
        assert fields_read(record.fields).keys() & NAMES == {"memo"}
        assert record.fields.micr.value == full.fields.micr.value
    assert asked & NAMES == {"memo"}


def test_a_check_that_comes_twice_is_still_found(reader, check, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.png").write_bytes(check[0].read_bytes())
    assert ["duplicate" in each.flags for each in reader.read(tmp_path, only=["amount"])] == [False, True]


@pytest.mark.parametrize(
    ("more", "read"),
    [({"payees": ["Ann Lee"]}, "payee"), ({"require": "bank"}, "bank"), ({"refer_on": "no_payee"}, "payee")],
)
def test_a_field_that_another_option_needs_is_read(more, read):
    assert Options.of(only="Amount, MICR", **more).unread == NAMES - {read} | {"remittance"}


def test_an_unknown_name_is_refused_with_the_choices():
    with pytest.raises(CheckReaderError, match=r"'sum'.*amount"):
        Options.of(only="sum")
