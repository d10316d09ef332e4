"""A deposit by phone: one front, with its back, the typed amount and the endorsement that the bank asks for."""

import cv2
import numpy as np
import phone
import pytest
from made_deposits import read_as
from PIL import Image, ImageDraw, ImageFont

from checkreader import CheckReaderError
from checkreader.app.decision.assess import Review, assess
from checkreader.app.decision.endorsements import bears
from checkreader.app.schema.flags import RETAKES
from checkreader.app.schema.options import Options
from checkreader.training.synth.rng import Rng

PHRASE = "For mobile deposit only"


def back_saying(*lines, quarters=1):
    back = Image.new("L", (550, 1200), 240)
    draw = ImageDraw.Draw(back)
    draw.text((30, 25), "ENDORSE HERE", 40, ImageFont.load_default(22))
    draw.text((30, 270), "CHECK HERE IF MOBILE DEPOSIT", 40, ImageFont.load_default(20))
    for row, line in enumerate(lines):
        draw.text((40, 90 + 60 * row), line, 20, ImageFont.load_default(36))
    return np.rot90(np.asarray(back), quarters).copy()


def photo_of(sheet, fault=None):
    rng, sheet = Rng("a photo", fault), sheet.astype(np.float32) / 255
    return phone.as_sent(
        phone.FAULTS[fault](sheet, sheet[::-1, ::-1], rng) if fault else phone.photo([sheet], rng), rng
    )


@pytest.fixture(scope="module")
def front(check):
    return cv2.imread(str(check[0]), cv2.IMREAD_GRAYSCALE)


@pytest.mark.parametrize(
    ("text", "is_borne"),
    [
        ("Ann Lee FOR MOBILE DEPOSIT ONLY 12345", True),
        ("Formobile depostt on1y", True),
        ("For deposit only", False),
        ("only deposit mobile for", False),
        ("", False),
    ],
)
def test_a_phrase_may_be_a_little_misread_but_lacks_no_word(text, is_borne):
    assert bears(text, PHRASE) == is_borne


def test_no_digit_of_the_phrase_may_differ():
    assert [bears(f"Deposit to {number}", "Deposit to 4471209") for number in (4471209, 4471208)] == [True, False]


@pytest.mark.parametrize(
    ("number", "sure", "differs"),
    [("101", 0.99, False), ("5101", 0.99, False), ("107", 0.99, True), ("107", 0.6, False)],
)
def test_the_printed_number_is_held_against_the_serial(number, sure, differs):
    record = assess(read_as(check_number=number, sure=sure), Options(), seen=[])
    assert ("number_mismatch" in record.flags, record.status) == (differs, "accepted")
    assert not assess(record, Options(), review=Review("confirmed", {"check_number": "101"})).flags


def test_a_check_without_a_back_bears_no_endorsement():
    record = assess(read_as(), Options.of(endorsement=PHRASE))
    assert (record.reasons, "no back" in record.messages[0]) == (["wrong_endorsement"], True)


@pytest.mark.slow
@pytest.mark.parametrize("quarters", range(4))
def test_the_back_is_read_in_any_turn(reader, check, front, quarters):
    back = back_saying(PHRASE, "Sample Holdings", quarters=quarters)
    (record,) = reader.read(front, back=back, keyed_amount=f"${check[1]}", endorsement=PHRASE.upper())
    assert (record.status, record.retake, record.back.retake, record.keyed_amount) == ("accepted", [], [], check[1])
    assert record.back.text.lower() == f"{PHRASE} Sample Holdings".lower()


@pytest.mark.slow
def test_another_amount_or_endorsement_refers_the_check(reader, check, front):
    back = photo_of(back_saying("For deposit only"))
    (record,) = reader.read(photo_of(front), back=back, keyed_amount="1.00", endorsement=PHRASE)
    assert (record.reasons, record.amount.value) == (["keyed_mismatch", "wrong_endorsement"], check[1])
    assert record.retake == record.back.retake == []


@pytest.mark.slow
@pytest.mark.parametrize("fault", phone.FAULTS)
def test_a_poor_photo_is_sent_back_with_its_cause(reader, check, front, fault):
    for record in reader.read(photo_of(front, fault), keyed_amount=check[1]):
        assert fault in record.retake and RETAKES[fault] in record.retake_messages
        assert (record.status, record.fields.micr.accepted) == ("referred", False)


@pytest.mark.slow
def test_sides_that_are_swapped_are_both_sent_back(reader, front):
    (record,) = reader.read(back_saying(PHRASE), back=front)
    assert record.retake == record.back.retake == ["not_a_check"]


def test_a_back_goes_with_one_front_and_a_typed_amount_is_clear(reader, examples, front):
    with pytest.raises(CheckReaderError, match="one file of one page"):
        reader.read(examples, keyed_amount="5")
    with pytest.raises(CheckReaderError, match="not clearly an amount"):
        reader.read(front, keyed_amount="five")
    assert reader.read(front, back=b"")[0].error.message == "The back: The file is empty."
