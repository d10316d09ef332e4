"""The decision, on checks whose networks' scores are made up so that each case is exact."""

from dataclasses import replace
from functools import cache

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from made_readings import WRITTEN, decided, field, made_check, record_of

from checkreader import CheckReaderError
from checkreader.app.decision.calibration import Calibration, Curve, Step, error_bound
from checkreader.app.grammars.field_kinds import TEXT
from checkreader.app.schema.flags import REFERRING_FLAGS
from checkreader.app.schema.options import Options


def test_a_clear_check_is_accepted_with_all_its_fields():
    record = decided()
    assert (record.status, record.flags, record.country, record.amount.value) == ("accepted", [], "us", "120.50")
    fields = record.fields
    assert (fields.date.value, fields.payee.value, fields.memo.value) == ("2026-03-04", "Acme Supply", None)
    assert (fields.micr.value, fields.micr.serial, fields.micr.repaired) == ("⑆123456780⑆ 0012345⑈ 0101", "0101", False)


@pytest.mark.parametrize("figures", ["1120.50", "170.50", "120.58"])
def test_disagreement_is_referred_and_shows_both_readings(figures):
    record = decided({"courtesy_amount": figures})
    assert record.reasons == ["amount_mismatch"] and not record.amount.accepted
    assert {figures, "120.50"} <= {record.amount.value, *(other.value for other in record.amount.alternatives)}
    assert record.messages == [f"The amounts differ: the figures say {figures}, the words say 120.50."]
    assert decided({"courtesy_amount": figures}, allow=["amount_mismatch"]).status == "referred"


def test_words_settle_doubtful_figures():
    doubtful = {"courtesy_amount": ["1", {"7": 0.55, "2": 0.45}, "0.50"]}
    record = decided(doubtful)
    assert (record.fields.courtesy_amount.value, record.amount.value, record.status) == ("170.50", "120.50", "accepted")
    assert decided(doubtful | {"legal_amount": ""}).reasons == ["low_confidence"]


@pytest.mark.parametrize(
    ("first", "status"),
    [
        ({"7": 0.7, "$": 0.3}, "referred"),
        ({"7": 0.3, "4": 0.3, "$": 0.4}, "referred"),
        ({"7": 0.2, "$": 0.8}, "accepted"),
    ],
)
def test_words_do_not_explain_away_a_digit_that_is_likely_there(first, status):
    record = decided({"courtesy_amount": [first, "120.50"]})
    assert (record.amount.value, record.status) == ("120.50", status)


@pytest.mark.parametrize(
    ("words", "by_hand", "two", "status"),
    [
        ("52/100", 1, 0.5, "referred"),
        ("52/100", 1, 0.8, "referred"),
        ("52/100", 1, 0.95, "accepted"),
        ("52/100", 0, 0.5, "accepted"),
        ("fifty-two cents", 1, 0.5, "accepted"),
    ],
)
def test_digits_of_the_same_hand_do_not_settle_doubtful_cents(words, by_hand, two, status):
    figures = ["120.5", {"2": two, "1": 1 - two}]
    check = made_check({"courtesy_amount": figures, "legal_amount": f"One hundred twenty dollars and {words}"})
    (arc,) = arcs = check.fields["legal_amount"].candidates
    arcs[0] = replace(arc, candidate=replace(arc.candidate, by_hand=by_hand))
    assert (record_of(check).amount.value, record_of(check).status) == ("120.52", status)


def test_sure_figures_need_no_words_but_illegible_words_refer_them():
    assert decided({"legal_amount": ""}).status == "accepted"
    assert decided({"legal_amount": "qzjbk wvpmk jjqq"}).reasons == ["words_unconfirmed"]


def test_a_bare_number_needs_words():
    assert decided({"courtesy_amount": "120", "legal_amount": ""}).reasons == ["low_confidence"]
    assert decided({"courtesy_amount": "$120", "legal_amount": ""}).status == "accepted"
    assert decided({"courtesy_amount": "120", "legal_amount": "One hundred twenty"}).status == "accepted"


def test_words_alone_are_not_accepted_and_a_blank_check_has_no_amount():
    record = decided({"courtesy_amount": ""})
    assert (record.amount.value, record.reasons) == ("120.50", ["low_confidence"])
    record = decided({"courtesy_amount": "", "legal_amount": ""})
    assert (record.amount.value, record.reasons) == (None, ["no_amount"])


def test_an_encoded_amount_is_a_third_witness():
    doubtful = {"courtesy_amount": ["1", {"7": 0.03, "2": 0.97}, "0.50"], "legal_amount": ""}
    assert decided(doubtful).status == "referred"
    assert decided(doubtful | {"micr": WRITTEN["micr"] + "⑇0000012050⑇"}).status == "accepted"
    assert decided({"micr": WRITTEN["micr"] + "⑇0000017050⑇"}).reasons == ["amount_mismatch"]


@pytest.mark.parametrize(("odds", "routing", "repaired"), [(0.3, "123456780", True), (0.01, "123456180", False)])
def test_a_repair_is_disclosed_and_needs_support_in_the_image(odds, routing, repaired):
    record = decided({"micr": ["⑆123456", {"1": 1 - odds, "7": odds}, "80⑆  0012345⑈"]})
    micr = record.fields.micr
    assert (micr.routing, micr.repaired, micr.checksum_ok) == (routing, repaired, repaired)
    assert "123456180" in micr.text
    assert (record.flags, record.status) == ([] if repaired else ["bad_routing"], "accepted")


def test_flags_refer_or_inform_as_asked():
    assert decided(signed=0).reasons == ["unsigned"]
    assert decided(signed=0, allow=["unsigned", "duplicate"]).status == "accepted"
    late = decided(business_date="2027-01-01")
    assert (late.flags, late.status) == (["stale_date"], "accepted")
    assert decided(business_date="2026-01-01", refer_on=["Post-Dated"]).reasons == ["post_dated"]


def test_required_fields_must_be_sure():
    assert decided(require=["date", "micr,signature"]).status == "accepted"
    assert decided(require=["memo"]).reasons == ["unsure_memo"]
    assert decided({"date": ["3/", {"4": 0.6, "9": 0.4}, "/26"]}, require=["date"]).reasons == ["unsure_date"]


def test_the_country_sets_the_order_of_the_date():
    indian = decided({"micr": "⑈083654⑈  500025033⑆  31", "check_number": ""})
    assert (indian.country, indian.fields.date.value, indian.fields.check_number.value) == (
        "in",
        "2026-04-03",
        "083654",
    )
    assert decided(country="IN").fields.date.value == "2026-04-03"


def test_the_account_number_on_the_form_is_not_the_number_of_the_check():
    record = decided({"micr": "⑈083654⑈  500025033⑆  290062⑈  31", "check_number": "290062"})
    assert record.fields.check_number.value == "083654"


def test_the_address_and_the_bank_are_free_text():
    written = {"payer_address": "1 Elm St, Salem, OR 97301", "bank": "Example Bank"}
    record = decided(written, require=["bank", "payer_address"])
    assert (record.fields.payer_address.value, record.fields.bank.value) == tuple(written.values())
    assert record.status == "accepted"
    assert decided(require=["payer_address"]).messages == ["The payer's address is missing or not sure enough."]


def test_a_crowded_page_is_referred_for_that_alone():
    record = decided(dict.fromkeys(WRITTEN), signed=0, crowded=True)
    assert (record.flags, record.reasons, record.amount.value) == (["too_complex"], ["too_complex"], None)
    assert decided(dict.fromkeys(WRITTEN), crowded=True, allow=["too_complex"]).reasons == ["no_amount"]


def test_payees():
    payee = decided(payees=["ACME SUPPLY", "Other"]).fields.payee
    assert (payee.value, payee.text, payee.listed) == ("ACME SUPPLY", "Acme Supply", True)
    record = decided(payees=["Acme Supplies"])
    assert (record.fields.payee.value, record.fields.payee.listed) == ("Acme Supply", False)
    assert record.reasons == decided({"payee": ""}, payees=["Acme"]).reasons == ["unexpected_payee"]


def test_the_error_rate_moves_the_threshold():
    doubtful = {"courtesy_amount": ["1", {"7": 0.03, "2": 0.97}, "0.50"], "legal_amount": ""}
    assert [decided(doubtful, max_error=rate).status for rate in (0.01, 0.05)] == ["referred", "accepted"]


def test_a_threshold_is_the_lowest_that_kept_the_rate_and_few_checks_back_none():
    steps = [Step(threshold=t, accepted=n, wrong=w) for t, n, w in ((0.9, 990, 9), (0.97, 900, 10), (0.98, 800, 2))]
    calibration = Calibration(curves={"amount": Curve(steps=steps)})
    assert [calibration.curve("amount").step(rate).threshold for rate in (0.001, 0.01, 0.05)] == [0.999, 0.98, 0.9]
    assert calibration.warning(0.01) is None and "cannot back" in calibration.warning(0.001)
    assert error_bound(0, 100) == pytest.approx(0.0263, abs=1e-4)


@pytest.mark.parametrize(
    "asked",
    [{"country": "fr"}, {"max_error": 1}, {"max_error": float("nan")}, {"require": ["colour"]}, {"allow": ["x"]},
     {"business_date": "3/4/26"}, {"allow": ["unsigned"], "refer_on": ["unsigned"]}, {"payees": []}],
)  # fmt: skip
def test_wrong_options_are_refused(asked):
    with pytest.raises(CheckReaderError):
        Options.of(**asked)


def test_a_scrawled_name_is_doubtful_and_not_blank():
    reading = field(TEXT, [dict.fromkeys(letters, 0.5) for letters in ("ao", "nu", "il", "ec") * 3], absent=0.01)
    assert len(reading.best) == 12 and reading.values[reading.best] < 0.01


def test_sure_words_do_not_carry_figures_that_hardly_support_them():
    record = decided({"courtesy_amount": ["1", {"7": 0.45, "9": 0.45, "2": 0.01}, "0.50"]})
    assert (record.amount.value, record.reasons, record.amount.confidence) == ("120.50", ["low_confidence"], 0.5)


def test_a_threshold_that_is_backed_goes_before_one_that_only_kept_within_the_rate():
    loose, strict = Step(threshold=0.97, accepted=900, wrong=8), Step(threshold=0.99, accepted=800, wrong=1)
    assert (Curve(steps=[loose, strict]).step(0.01), Curve(steps=[loose]).step(0.01)) == (strict, loose)


def test_an_unproven_threshold_lies_above_the_errors_that_were_seen():
    steps = [Step(threshold=0.99, accepted=20, wrong=1), Step(threshold=0.998, accepted=0, wrong=0)]
    assert Curve(steps=steps).step(0.01).threshold == 0.998


VETOED = {
    "the words differ": {"courtesy_amount": "900.00"},
    "the encoded amount differs": {"micr": WRITTEN["micr"] + "⑇0000017050⑇"},
    "the words are illegible": {"legal_amount": "qzjbk wvpmk jjqq"},
    "the figures are missing": {"courtesy_amount": ""},
    "a digit may be added": {"courtesy_amount": [{"7": 0.7, "$": 0.3}, "120.50"]},
    "the amount is zero": {"courtesy_amount": "0.00", "legal_amount": "Zero and 00/100"},
}
STEPS = st.builds(Step, threshold=st.floats(0, 1), accepted=st.integers(0, 10**6), wrong=st.integers(0, 9))
CURVES = st.builds(
    Curve, bias=st.floats(-50, 50), weights=st.lists(st.floats(-5, 5), max_size=5), steps=st.lists(STEPS, max_size=4)
)


@cache
def vetoed(why):
    return made_check(VETOED[why])


@given(st.sampled_from(list(VETOED)), CURVES, st.floats(1e-6, 0.499), st.booleans(), st.booleans())
@example("the words differ", Curve(bias=50, steps=[Step(threshold=0.5, accepted=999, wrong=0)]), 0.125, True, True)
def test_no_error_rate_or_calibration_outvotes_a_veto(why, curve, rate, is_asked_for, allow):
    calibration = Calibration(max_error=0.01 if is_asked_for else rate, curves={"amount": curve})
    asked = {"max_error": rate if is_asked_for else None, "allow": REFERRING_FLAGS if allow else ()}
    record = record_of(vetoed(why), calibration, **asked)
    assert (record.status, record.amount.accepted) == ("referred", False)


def test_a_split_in_doubt_is_not_sure_at_any_rate_and_shows_the_other():
    lax = Calibration(curves={"micr": Curve(steps=[Step(threshold=0, accepted=999, wrong=0)])})
    written = {"micr": "⑆123456780⑆  4407  712093⑈  ⑇0000017050⑇", "check_number": ""}
    record = record_of(made_check(written), lax, max_error=0.4, require=["micr"])
    micr = record.fields.micr
    assert (micr.account, micr.serial, micr.split_sure, micr.accepted) == ("712093", "4407", False, False)
    assert (micr.alternatives[0].account, micr.alternatives[0].serial) == ("4407712093", None)
    assert 0.9 < micr.confidence + micr.alternatives[0].confidence <= 1
    assert record.reasons == ["amount_mismatch", "unsure_micr"] and not record.fields.check_number.accepted
    assert decided(written | {"check_number": "4407"}).fields.micr.accepted


def test_no_country_means_auto():
    assert Options.of(country=None) == Options.of()
