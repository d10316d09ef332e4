"""Every field, from the pixels of generated checks to the record."""

import numpy as np
import pytest
from frozen_inputs import frozen

from checkreader.app.reading import early_exit
from checkreader.segmentation.box import Box
from checkreader.training.data.examples import is_right
from checkreader.training.synth.checks import draw_check
from checkreader.training.synth.rng import Rng

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def read(reader, library):
    checks = [draw_check(library, Rng("whole", seed)) for seed in range(40)]
    return [(check, reader.read(check.image)[0]) for check in checks]


@pytest.mark.parametrize(
    ("name", "least"),
    [("legal_amount", 0.75), ("date", 0.7), ("micr", 0.8), ("check_number", 0.85), ("payee", 0.3), ("payer", 0.6)],
)
def test_each_field_is_mostly_right(read, name, least):
    pairs = [(check.labels[name], getattr(record.fields, name).value) for check, record in read if name in check.labels]
    assert sum(is_right(name, *pair) for pair in pairs) >= least * len(pairs) > 0


def test_the_country_and_the_signature(read):
    assert sum(record.country == check.labels["country"] for check, record in read) >= 36
    assert (
        sum(is_right("signature", check.labels["signed"], record.fields.signature.value) for check, record in read)
        >= 37
    )


def test_accepted_amounts_are_right(read):
    accepted = [(check.labels.get("amount"), record.amount.value) for check, record in read if record.amount.accepted]
    assert len(accepted) >= 22 and all(label == value for label, value in accepted)


def test_the_early_exit_changes_no_amount(reader, read, monkeypatch):
    agree, verdicts = early_exit._amounts_agree, []
    monkeypatch.setattr(early_exit, "_amounts_agree", lambda *arguments: verdicts.append(agree(*arguments)))
    for check, record in read[:16]:
        assert reader.read(check.image)[0].amount.value == record.amount.value
    assert all(4 <= sum(exits) < 16 for exits in (verdicts[1::3], verdicts[2::3]))  # after one view, and after two


def test_no_check_with_a_digit_added_or_changed_is_accepted(reader):
    checks = frozen("altered")
    assert all(labels["courtesy_amount"] != labels["legal_amount"] for _, labels in checks)
    records = [reader.read(image)[0] for image, _ in checks]
    assert not any(record.amount.accepted for record in records)
    assert sum("amount_mismatch" in record.flags for record in records) >= 25


def test_nor_is_one_whose_words_are_erased(reader):
    for image, labels in frozen("altered")[:12]:
        for corners in labels["words"]:
            left, top, right, bottom = map(round, Box.around(np.array(corners)).grown(6, 4))
            image[top:bottom, left:right] = np.median(image[top:bottom, left:right])
        assert not reader.read(image)[0].amount.accepted


def test_a_list_of_payees_helps_and_admits_no_stranger(reader, read):
    checks = [check for check, _ in read if "payee" in check.labels][:24]
    names = [check.labels["payee"] for check in checks[:12]]
    payees = [reader.read(check.image, payees=names)[0].fields.payee for check in checks]
    assert sum(payee.value == name for payee, name in zip(payees, names, strict=False)) >= 8
    assert not any(payee.listed for payee in payees[12:])


@pytest.mark.parametrize(("field", "least"), [("legal_amount", 15), ("date", 15), ("micr", 16), ("text", 8)])
def test_crops(reader, field, least):
    read = [
        (label, getattr(reader.read(crop, field=field, country="us")[0].fields, field)) for crop, label in frozen(field)
    ]
    assert sum(is_right(field, label, result.value) for label, result in read) >= least
