"""A check's country and currency, and the flag for a country that the reader does not know."""

import pytest
from made_readings import decided
from spelling import swept

from checkreader.app.grammars.micr_parts import split_micr
from checkreader.app.reading import segmenting
from checkreader.app.reading.page_lines import Line, lines_on_slip
from checkreader.app.schema.countries import COUNTRIES
from checkreader.app.schema.wording import Wording
from checkreader.segmentation.box import Box
from checkreader.training.synth import countries as drawn
from checkreader.training.synth.rng import Rng

AMERICAN = "⑆123456780⑆ 0012345⑈ 0101"
BAD_CHECKSUM = "⑆123456789⑆ 0012345⑈ 0101"
CANADIAN = "⑈101⑈ ⑆12345⑉678⑆ 123⑉456⑉7⑈"
INDIAN = "⑈000101⑈ 400002011⑆ 123456⑈ 31"
BRITISH = "⑈000101⑈ 20⑉1234⑆ 12345678⑈"
AUSTRALIAN = "⑈000101⑈ 062⑉123⑆ 1234⑉5678⑈"


def origin(micr, *printed, **written):
    """Returns the country or "foreign", and the currency."""
    record = decided({"micr": micr, **written}, printed=printed)
    if "foreign" in record.flags:
        assert (record.country, record.status) == (None, "referred")
    return "foreign" if "foreign" in record.flags else record.country, record.currency


@pytest.mark.parametrize(
    ("micr", "country", "currency"),
    [
        (AMERICAN, "us", "USD"),
        (BAD_CHECKSUM, None, None),
        ("⑆1234⑉5678⑆ 0012345⑈", "us", "USD"),
        (CANADIAN, "ca", "CAD"),
        (INDIAN, "in", "INR"),
        (BRITISH, "gb", "GBP"),
        (AUSTRALIAN, "foreign", None),
        (BRITISH.replace("20⑉", "90⑉"), "foreign", None),  # Ireland
        ("⑈1⑈000101⑈7171⑉001⑆0012345678⑈", "foreign", None),
        ("⑆12345678", "us", "USD"),
        ("⑈101⑈ ⑆12345⑉678", "ca", "CAD"),
        ("01⑈ 400002011⑆ 123456⑈ 31", "in", "INR"),
        ("01⑈ 20⑉1234⑆ 12345678⑈", "gb", "GBP"),
        ("⑈000101⑈ ⑆12345678⑆ 0012345⑈", None, None),  # an American line with a digit lost
        ("0012345⑈ 0101", None, None),
    ],
)
def test_the_line_alone(micr, country, currency):
    assert origin(micr) == (country, currency)


@pytest.mark.parametrize("name", drawn.COUNTRIES)
def test_no_generated_line_is_taken_for_another_countrys(name):
    country = drawn.COUNTRIES[name]
    lines = [country.micr("1".zfill(country.serial_digits or 4), "12345678", Rng(seed)) for seed in range(50)]
    assert {split_micr(line).country for line in lines} <= {country.label or None, None}
    assert country.label in ("", origin(lines[0])[0])


def test_no_country_is_a_default():
    record = decided({"micr": "", "courtesy_amount": "$120.50"}, printed=["PAY TO THE", "ORDER OF", "DOLLARS"])
    assert (record.status, record.flags, record.country, record.currency) == (
        "accepted",
        ["incomplete_micr"],
        None,
        None,
    )
    assert not record.fields.date.accepted
    assert origin("", "Rupees", courtesy_amount="1,20,000/-", legal_amount="One lakh twenty thousand") == (None, None)


@pytest.mark.parametrize(
    ("line", "place", "currency"),
    [
        ("Springfield, IL 62701-1234", "us", "USD"),
        ("Salem. Oregon 97301", "us", "USD"),
        ("Example Bank, N.A.", "us", "USD"),
        ("70-1234/711", "us", "USD"),
        ("Member FDIC", "us", "USD"),
        (AMERICAN, "us", "USD"),
        (BAD_CHECKSUM, None, None),
        ("Halifax, N.S. B3H 1A1", "ca", "CAD"),
        ("IFS CODE: EXMP0001234", "in", "INR"),
        ("Payable at par at aI1 branches", "in", "INR"),
        ("Leeds LS1 4AP", "gb", "GBP"),
        ("£120.50", "gb", "GBP"),
        ("ExampleBankofAustralia", "foreign", None),
        ("BSB 062-123", "foreign", None),
        ("Singapore Dollars", "foreign", "SGD"),
        ("€120,50", "foreign", "EUR"),
        ("AED", "foreign", "AED"),
        ("Pesos", "foreign", None),
        *((line, None, None) for line in ("Vendor ID 12345", "Bank in Indiana", "12-14/2026", "RM 210", "Europe Inc")),
    ],
)
def test_the_print_tells_where_the_line_is_unreadable(line, place, currency):
    assert origin("", line) == (place, currency)


@pytest.mark.parametrize(
    ("micr", "printed", "place"),
    [
        (AMERICAN, ["Hong Kong Buffet", "Euro Motors", "Toronto, ON M5H 2N2"], "us"),
        (CANADIAN, ["Hong Kong Buffet", "Toronto, ON M5H 2N2"], "ca"),
        (CANADIAN, ["Naples, FL 34102", "Tampa, FL 33602"], "ca"),
        (CANADIAN, ["Example Bank Jamaica Limited"], "foreign"),  # the Caribbean prints Canada's line
        (BAD_CHECKSUM, ["Springfield, IL 62701"], "us"),
        (BAD_CHECKSUM, ["Toronto, ON M5H 2N2"], None),
        (BAD_CHECKSUM, ["Toronto, ON M5H 2N2", "Example Bank of Canada"], "ca"),
        (INDIAN.replace("400002011", "40000201"), ["IFSC: EXMP0001234", "CTS-2010"], "in"),
        (AUSTRALIAN, ["Springfield, IL 62701"], "foreign"),
        ("", ["Springfield, IL 62701", "Toronto, ON M5H 2N2"], None),
        ("", ["Springfield, IL 62701", "Member FDIC", "Hong Kong Buffet"], "us"),
        ("", ["Example Bank of India", "Nairobi, Kenya"], "foreign"),
        ("", ["£120.50", "DOLLARS"], None),
    ],
)
def test_clues_are_weighed_against_each_other(micr, printed, place):
    assert origin(micr, *printed)[0] == place


def test_the_amounts_money_must_fit_the_layout():
    assert origin(INDIAN, "UAE Dirhams") == ("foreign", "AED")
    assert origin(BRITISH, legal_amount="One hundred and twenty euros fifty cents") == ("foreign", "EUR")
    assert origin(BRITISH, legal_amount="One hundred and twenty dollars fifty cents") == ("foreign", None)
    assert origin(BRITISH, legal_amount="One hundred and twenty pounds 50p") == ("gb", "GBP")


def test_money_that_only_the_grammar_sees_changes_nothing():
    scrawl = ["One hundred twenty ", "euros"]  # not in the quick reading
    assert origin(AMERICAN, legal_amount=scrawl) == origin(AMERICAN, legal_amount=["INR ", "fifty"]) == ("us", "USD")


def test_the_payee_and_the_memo_may_speak_of_any_place():
    written = {"payee": "Bank of Australia", "memo": "US funds, EUR 100.00"}
    assert origin(CANADIAN, "ORDER OF Bank of Austra1ia", **written) == ("ca", "CAD")


@pytest.mark.parametrize("mark", ["US FUNDS", "U.S. DOLLARACCOUNT", "USD", "Payable in US$", "USD 120.50"])
def test_a_mark_of_the_currency_comes_before_the_country(mark):
    assert origin(CANADIAN, mark, "DOLLARS") == ("ca", "USD")


def test_other_ways_to_a_currency():
    assert origin(CANADIAN + " 45") == ("ca", "USD")
    assert origin(AMERICAN.replace("0101", "45")) == ("us", "USD")
    assert origin(CANADIAN, "Plus Funds Inc.") == ("ca", "CAD")
    assert origin(CANADIAN, "US FUNDS", "CANADIAN FUNDS") == ("ca", None)
    assert origin(BRITISH, "US Dollars") == ("gb", "USD")
    assert origin("", "US FUNDS") == (None, "USD")


def test_a_foreign_check_keeps_its_amount_and_may_be_allowed():
    record = decided({"micr": AUSTRALIAN}, business_date="2026-05-01")
    assert (record.reasons, record.amount.value, record.fields.date.value) == (["foreign"], "120.50", "2026-04-03")
    assert (record.fields.micr.routing, record.fields.micr.account) == ("062-123", "12345678")
    allowed = decided({"micr": AUSTRALIAN}, allow=["foreign"])
    assert (allowed.status, allowed.country, "foreign" in allowed.flags) == ("accepted", None, True)


@pytest.mark.parametrize("code", COUNTRIES)
def test_a_given_country_stands(code):
    record = decided({"micr": AUSTRALIAN}, country=code)
    assert (record.country, record.currency, record.reasons) == (code, COUNTRIES[code].money.code, [])


def test_a_british_check():
    written = {"micr": BRITISH, "courtesy_amount": "£120-50", "legal_amount": "One hundred and twenty pounds 50p"}
    record = decided(written, business_date="2026-09-30")
    assert (record.status, record.flags, record.amount.value) == ("accepted", [], "120.50")
    micr = record.fields.micr
    assert (micr.routing, micr.account, micr.serial, micr.checksum_ok) == ("20-1234", "12345678", "000101", None)
    assert (record.fields.date.value, record.fields.date.accepted) == ("2026-04-03", True)


def test_a_long_phrase_may_have_one_slip_and_a_short_one_must_be_whole_words():
    lines = ["NEWZEALAND", "New Zeafand", "New Zaafand", "0MAN", "Woman", "Omen"]
    assert Wording(("new zealand", "oman")).lines_among(lines) == ["NEWZEALAND", "New Zeafand", "0MAN"]


@pytest.mark.parametrize(("sharpness", "currency"), [(1, "PHP"), (0.3, "USD")])
def test_a_few_doubtful_letters_name_no_currency(reader, check, monkeypatch, sharpness, currency):
    code = Line(Box(5, 2, 35, 12), 0.8, 0, sharpness * swept("PHP"))
    monkeypatch.setattr(segmenting, "lines_on_slip", lambda *given: [code, *lines_on_slip(*given)])
    assert code.text == "PHP"
    assert reader.read(check[0])[0].currency == currency
