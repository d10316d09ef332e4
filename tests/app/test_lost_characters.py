"""Figures, a date or a number that has lost a character shows a `?`, and is accepted only if more settles it."""

import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from made_readings import decided, made_check, record_of

TEXTS = {"courtesy_amount": "$1,480.25", "digits": "4803927", "date": "03/14/2026"}


def damaged(image, damage, left, right):
    image, middle = image.copy(), ((left + right) // 2, 32)
    if damage == "blot":
        return cv2.ellipse(image, middle, ((right - left) // 2 + 1, 19), 0, 0, 360, 25, -1)
    if damage == "hole":
        return cv2.circle(cv2.circle(image, middle, 19, 255, -1), middle, 19, 130, 1)
    image[:, left:right] = cv2.GaussianBlur(image, (0, 0), 6)[:, left:right]
    return image


@pytest.mark.parametrize("damage", ["blot", "hole", "smear"])
@pytest.mark.parametrize("name", TEXTS)
def test_a_lost_digit_is_marked_where_it_was(reader, name, damage):
    text, image = TEXTS[name], np.full((64, 30 * len(TEXTS[name]) + 30), 225, np.uint8)
    for place, character in enumerate(text):
        cv2.putText(image, character, (17 + 30 * place, 47), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 20, 2)
    clean, result = (
        getattr(reader.read(each, field=name)[0].fields, name) for each in (image, damaged(image, damage, 135, 165))
    )
    assert "?" not in clean.text and not result.accepted
    if result.value:
        before, *_, after = re.sub(r"[^\d?]", "", result.text).split("?")
        digits, known = (re.sub(r"\D", "", each) for each in (text, text[:4]))
        assert before == known and digits.endswith(after)


@pytest.mark.parametrize(
    ("words", "is_settled"),
    [("One hundred twenty and 50/100", True), (["One hundred twenty and ", {"5": 0.4, "6": 0.6}, "0/100"], False)],
)
def test_only_plain_words_settle_figures_with_a_lost_digit(words, is_settled):
    check = made_check({"legal_amount": words})
    record = record_of(replace(check, lost={"courtesy_amount": "120.?0"}))
    figures = record.fields.courtesy_amount
    assert record_of(check).amount.accepted
    assert (figures.text, figures.accepted, record.amount.accepted) == ("120.?0", False, is_settled)


@pytest.mark.parametrize("read", ["11", "101", "701"])
def test_the_serial_stands_in_for_a_number_with_a_lost_digit(read):
    number = record_of(replace(made_check({"check_number": read}), lost={"check_number": "?"})).fields.check_number
    assert (number.value, number.text, number.accepted) == ("0101" if read != "101" else read, "0101", True)


@pytest.mark.parametrize(("printed", "is_accepted"), [("11", False), ("1", False), ("101", True), ("207", True)])
def test_a_number_that_is_the_serial_less_a_digit_is_in_doubt(printed, is_accepted):
    number = decided({"check_number": printed}).fields.check_number
    assert (number.value, number.accepted) == (printed, is_accepted)
    assert [each.value for each in number.alternatives] == ["0101"] * (not is_accepted)
