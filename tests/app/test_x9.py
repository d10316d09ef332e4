import datetime
import io

import numpy as np
import pytest
from cash_letters import CHECK, IMAGE, letter, record, view
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from checkreader.app.errors import InputError
from checkreader.app.inputs.x9 import CashItem, cash_items
from checkreader.training.synth.cash_letter import write_cash_letter


def read(data):
    return list(cash_items(io.BytesIO(data)))


@pytest.mark.parametrize("encoding", ["cp037", "ascii"])
def test_a_check_and_its_front(encoding):
    back, front = view(b"the back", "1", encoding=encoding), view(key="key", signature="signed", encoding=encoding)
    data = letter(record(CHECK, encoding=encoding), back, front, encoding=encoding)
    (item,) = read(data)
    assert (item.kind, item.amount, item.sequence, item.warnings) == ("check", "1234.50", "7", [])
    assert (item.micr_digits, item.letter_date) == ("12341234567800012345", datetime.date(2026, 3, 4))
    assert item.front.read(io.BytesIO(data)) == IMAGE


def test_returns_and_credits_have_their_own_layouts():
    returned = "31123456780" + "55/".rjust(20) + "0000000501"
    credit = (CHECK[:47].replace("25", "62", 1) + "00000000070000").ljust(100)
    items = read(letter(record(returned), record(credit), record("61" + CHECK[2:])))
    assert [(item.kind, item.amount) for item in items] == [
        ("return", "5.01"), ("credit", "700.00"), ("credit", "1234.50"),
    ]  # fmt: skip


def test_a_small_fault_is_a_warning_on_its_item():
    (item,) = read(letter(record(CHECK.replace("0000123450", "00001234*0").replace("780", "7*0")), view()))
    assert (item.amount, item.micr_digits, len(item.warnings)) == (None, None, 2) and item.front


@pytest.mark.parametrize("length", [0, 70, 500, 2**32 - 1])
def test_a_length_that_lies_costs_only_its_item(length):
    lying = view()[:84] + length.to_bytes(4) + view()[88:]
    items = read(letter(record(CHECK), view(), record(CHECK), lying, *[record(CHECK), view()] * 3))
    assert [type(item) for item in items] == [CashItem, InputError, CashItem, CashItem, CashItem]


def test_a_cut_file_is_told_from_a_padded_one():
    whole = letter(record(CHECK), view())
    assert [type(item) for item in read(whole + bytes(100))] == [CashItem]
    assert "ends before" in read(whole[:-84])[-1].message


def test_what_is_written_is_read():
    file, image = io.BytesIO(), np.pad(np.zeros((4, 30), np.uint8), 20, constant_values=255)
    write_cash_letter(file, [(image, {"amount": "0.75", "micr": "⑈0042⑈ ⑆123456780⑆ 55⑉6⑈"})] * 2)
    items = list(cash_items(file))
    assert [(item.amount, item.micr_digits) for item in items] == [("0.75", "0042123456780556")] * 2
    assert np.array_equal(Image.open(io.BytesIO(items[1].front.read(file))), image > 0)


@given(st.lists(st.tuples(st.integers(0, 1500), st.integers(0, 30), st.binary(max_size=6)), max_size=4))
def test_any_damage_gives_items_or_errors_within_the_file(edits):
    data = bytearray(letter(*[record(CHECK), view()] * 4))
    for start, length, new in edits:
        data[start : start + length] = new
    items = read(bytes(data))
    assert items
    assert all(sum(item.front) <= len(data) for item in items if isinstance(item, CashItem) and item.front)
