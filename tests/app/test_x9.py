import datetime
import io

import numpy as np
import pytest
from cash_letters import CHECK, IMAGE, letter, record, reframed, view
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from checkreader.app.inputs.x9 import CashItem, cash_items
from checkreader.app.schema.errors import InputError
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
    assert not any(item.warnings for item in items)
    assert np.array_equal(Image.open(io.BytesIO(items[1].front.read(file))), image > 0)


@given(st.lists(st.tuples(st.integers(0, 1500), st.integers(0, 30), st.binary(max_size=6)), max_size=4))
def test_any_damage_gives_items_or_errors_within_the_file(edits):
    data = bytearray(letter(*[record(CHECK), view()] * 4))
    for start, length, new in edits:
        data[start : start + length] = new
    items = read(bytes(data))
    assert items
    assert all(sum(item.front) <= len(data) for item in items if isinstance(item, CashItem) and item.front)


FRAMINGS = [("ascii", b"\n"), ("ascii", b"\r\n"), ("cp037", b"\x25"), ("cp037", b"\x15"), ("cp037", b"\r\n")]


@pytest.mark.parametrize("lengths", [True, False])
@pytest.mark.parametrize(("encoding", "line_end"), FRAMINGS)
def test_line_ends_and_long_user_records_change_nothing(encoding, line_end, lengths):
    image = bytes(range(256)) + line_end
    user = record("68".ljust(38) + f"{100 * len(image):07d}", 100 * image, encoding)
    check = record(CHECK, encoding=encoding) + user + view(image, encoding=encoding)
    data = reframed(letter(check, check, encoding=encoding), line_end, lengths)
    found = [(item.amount, item.warnings, item.front.read(io.BytesIO(data))) for item in read(data)]
    assert found == [("1234.50", [], image)] * 2


@pytest.mark.parametrize(("encoding", "line_end"), FRAMINGS)
def test_without_lengths_damage_costs_only_its_item(encoding, line_end):
    check = record(CHECK, encoding=encoding) + view(encoding=encoding)
    lying = check.replace(f"{len(IMAGE):07d}".encode(encoding), "9000000".encode(encoding))
    items = read(reframed(letter(check, lying, check, encoding=encoding), line_end, lengths=False))
    assert [type(item) for item in items] == [CashItem, InputError, CashItem]


@given(
    st.integers(1, 10**9 - 1),
    st.integers(10**4, 10**12),
    st.sampled_from(["", "4417", "000000000004417"]),
    st.sampled_from(["0", " "]),
)
def test_a_credit_is_read_in_each_of_its_layouts(cents, account, auxiliary, fill):
    micr, sequence = f"{auxiliary:>15} 123456780{account:{fill}>20}", f"{99:015d}"
    for text in (
        f"61{micr}{cents:010d}{sequence}G",
        f"615{micr}{cents:010d}{sequence}G103",
        f"615{micr}{cents:014d}{sequence}G10    ",
        f"615{micr}{cents:010d}{sequence}G103".ljust(84),
        f"61{micr}{cents:010d}{sequence}G".ljust(84),
        f"61{cents:012d}{account:{fill}>17}{fill * 6}123456780{auxiliary:>15}{sequence}",
    ):
        (item,) = read(letter(record(text)))
        assert (int(item.cents), item.routing, int(item.on_us), item.warnings) == (cents, "123456780", account, [])


def test_the_full_view_goes_before_a_partial_one():
    part = view(b"the amount", part="02")
    data = letter(record(CHECK), part, view(part="00"), record(CHECK), view(), part, record(CHECK), part)
    found = [(item.front.read(io.BytesIO(data)), len(item.warnings)) for item in read(data)]
    assert found == [(IMAGE, 0), (IMAGE, 0), (b"the amount", 1)]


def test_a_return_has_its_auxiliary_field_from_the_addendum():
    returned = record("31123456780" + "55/".rjust(20) + "0000000501"), record("33" + "Bank".ljust(18) + f"{1042:>15}")
    assert read(letter(*returned))[0].auxiliary == "1042"


def controlled(credits_count=False, **wrong):
    """A file of a credit and two checks. `wrong` has what to add to a figure."""
    items, cents = (3, 370350) if credits_count else (2, 246900)
    right = {"items": items, "total": cents, "images": 2, "bundles": 1, "letters": 1, "records": 13}
    closing = {
        "bundle": "70{items:04d}{total:012d}{total:012d}{images:05d}",
        "letter": "90{bundles:06d}{items:08d}{total:014d}{images:09d}",
        "file": "99{letters:06d}{records:08d}{items:08d}{total:016d}",
    }
    controls = (
        record(form.format(**{name: value + wrong.get(f"{level}_{name}", 0) for name, value in right.items()}))
        for level, form in closing.items()
    )
    return letter(record("61" + CHECK[2:]), *[record(CHECK), view()] * 2, *controls)[:-84]


@pytest.mark.parametrize("credits_count", [False, True])
def test_right_controls_give_no_warning(credits_count):
    assert [item.warnings for item in read(controlled(credits_count) * 2)] == [[]] * 6


@pytest.mark.parametrize(
    ("figure", "said"),
    [
        ("bundle_items", "bundle's count of items is 2, and its control record says 7"),
        ("bundle_total", "bundle's total is 2469.00, and its control record says 2469.05"),
        ("bundle_images", "bundle's count of images is 2"),
        ("letter_bundles", "cash letter's count of bundles is 1"),
        ("letter_items", "cash letter's count of items is 2"),
        ("letter_total", "cash letter's total is 2469.00"),
        ("letter_images", "cash letter's count of images is 2"),
        ("file_letters", "file's count of cash letters is 1"),
        ("file_records", "file's count of records is 13"),
        ("file_items", "file's count of items is 2"),
        ("file_total", "file's total is 2469.00"),
    ],
)
def test_every_control_figure_is_checked(figure, said):
    *others, last = read(controlled(**{figure: 5}))
    assert [item.warnings for item in others] == [[], []]
    assert len(last.warnings) == 1 and said in last.warnings[0]


def test_a_bundle_that_has_lost_all_its_items_is_an_error():
    (error,) = read(letter(record("700002000000246900")))
    assert "count of items is 0, and its control record says 2" in error.message
