import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words
from spelling import meanings, swept

from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.grammars.words import words_grammar
from checkreader.app.schema.countries import money_text
from checkreader.training.synth.figures import any_cents
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.wording import imprint_text, legal_text

SPELLINGS = {
    "1234.56": [
        "One thousand two hundred thirty-four and 56/100", "twelve hundred thirty four & ⁵⁶⁄",
        "ONE THOUSAND TWO HUNDRED AND THIRTY FOUR + 56/xx", "onethousandtwohundredthirtyfour56/100 dollars",
        "One thousand two hundred thirty-four dollars and fifty-six cents", "Twelve hundred thirty-four and 56 cents",
        "PAY EXACTLY ***1,234 DOLLARS AND 56 CENTS", "THE SUM OF 1234 DOLS 56 CTS",
        "Rupees one thousand two hundred thirty four and paise fifty six only",
        "Twelve hundred thirty-four dollars and ——— 56", "a thousand two hundred thirty-four and 56/100",
    ],
    "100.00": [
        "a hundred", "One hundred and No cents", "one hundred only", "One hundred dollars even", "one hundred exactly",
        "One hundred and no/100", "One hundred and xx/100", "One hundred and 0/100", "One hundred 00/100 ———",
    ],
    "100.02": ["One hundred and 2 cents", "One hundred dollars and two cents"],
    "100.25": ["one hundred and twenty five cents", "ONE HUNDRED AND 25/100 DOLLARS /100 DOLLARS"],
    "7500.00": ["seventy five hundred"],
    "0.75": ["Zero and 75/100", "only 75/100", "seventy-five cents"],
    "50.20": [
        "Fifty pounds 20p", "Fifty pounds and 20 pence", "Fifty pounds — twenty pence only", "Fifty pounds 20",
        "Fifty euros and 20 cents", "UAE Dirhams fifty and fils twenty only", "Fifty naira twenty kobo",
        "AUD fifty and 20/100", "***50.20***", "£50.20", "50 AND 20/100",
    ],
    "50.00": ["Fifty pounds only", "Fifty pounds sterling", "INR fifty only", "Rs fifty", "Fifty shillings only"],
    "0.62": ["sixty-two cents", "exactly sixty-two cents", "Only 62 cents", "sixty-two hundredths"],
    "0.06": ["six cents"],
    "2638.47": [
        "Two Thousand Six Hundred Thirty-Eight And Forty-Seven", "The sum of twenty-six hundred thirty-eight and 47c",
        "Two thousand six hundred thirty-eight dollar(s) and forty-seven", "PAY ONLY 2,638 DOLS 47 CTS",
    ],
    "11572.00": ["EXACTLY 11,572 AND 00 CTS"],
    "1480.25": [
        "Mille quatre cent quatre-vingts et 25/100", "mille-quatre-cent-quatre-vingt 25/100 dollars",
        "Quatorze cent quatre vingt dollars et vingt-cinq cents", "MIL QUATRE CENT QUATRE-VINGTS ET 25 SOUS",
        "La somme de mille quatre cent quatre-vingts ——— ²⁵⁄",
    ],
    "600.00": ["Six cents et 00/100", "six cents dollars et xx/100"],
    "18000.00": ["THE SUM 18,000 DOLS 00 CTS", "THE SUM OF 18,000 DOLS 00 CTS", "18,000dols00cts"],
    "135.00": ["one thirty five", "One thirty-five and 00/100"],
    "49.00": ["fourty nine"],
    "94.00": ["Ninty four"],
    "125000.00": [f"One {lakh} twenty five thousands" for lakh in ("lakh", "lakhs", "lac", "lacs", "lack", "lacks")],
    "51000000.00": ["five Crores Ten lakhs rupees only"],
    "10200500.50": ["One crore two lakh five hundred and fifty paise"],
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), [(text, value) for value in SPELLINGS for text in SPELLINGS[value]])
def test_every_spelling(text, value):
    assert meanings(words_grammar(), text)[0] == value


@settings(max_examples=400)
@given(st.lists(st.sampled_from("00001123456789"), min_size=1, max_size=9), st.sampled_from(["en", "en_IN"]))
def test_against_num2words(digits, language):
    number = int("".join(digits))
    found = meanings(words_grammar(), num2words(number, lang=language))
    assert found[0] == f"{number}.00" and found.count(found[0]) == 1


@settings(max_examples=200)
@given(st.lists(st.sampled_from("00001123456789"), min_size=1, max_size=8))
def test_french_against_num2words(digits):
    number = int("".join(digits))
    found = meanings(words_grammar(), f"{num2words(number, lang='fr').replace('é', 'e')} et 25/100")
    assert set(found) == {f"{number}.25"}


def test_and_after_hundred_continues_the_number():
    assert meanings(words_grammar(), "Two thousand six hundred and forty-seven") == ["2647.00"]


@given(st.integers(0, 10**6), st.sampled_from(["us", "in"]))
def test_the_grammar_reads_what_the_generator_writes(seed, country):
    rng = Rng(seed)
    cents = any_cents(rng, country)
    assert meanings(words_grammar(), legal_text(cents, country, rng))[0] == money_text(cents)
    cents = any_cents(rng, "us")
    assert meanings(words_grammar(), imprint_text(cents, rng))[0] == money_text(cents)


@pytest.mark.parametrize("text", ["hundred", "twenty thirty", "one thousand two thousand", "five lakh one crore"])
def test_words_that_make_no_number(text):
    assert not meanings(words_grammar(), text)


def test_a_misspelling_is_read_at_a_cost():
    clean, misspelled = (words_grammar().interpret(swept(f"Ninety {word}")) for word in ("thousand", "thounsand"))
    assert 0.5 < misspelled.probability("90000.00") < clean.probability("90000.00")
    assert clean.text(clean.best["90000.00"]) == "Ninety thousand"


def test_an_imprints_first_digit_is_not_taken_for_a_word():
    reading = words_grammar().interpret(swept("THE SUM ", {"1": 0.7, "f": 0.3}, "8,000 DOLS 00 CTS"))
    assert reading.probability("18000.00") > 0.8 and reading.probability("8000.00") < 0.01


def test_a_scrawled_number_is_not_cheaply_taken_for_a_code():
    scrawl = ({"O": 0.4, "I": 0.6}, "n", {"e": 0.4, "r": 0.6})
    reading = words_grammar().interpret(swept(*scrawl, " thirty five and 00/100"))
    assert reading.probability("135.00") > reading.probability("35.00")


def test_an_unreadable_word_is_not_skipped():
    reading = words_grammar().interpret(swept("fifty qzjbk thousand eight hundred"))
    assert reading.probability("50800.00") < 0.01 and reading.probability(SOMETHING_ELSE) > 0.9
