import pytest
from hypothesis import given
from hypothesis import strategies as st

from checkreader import gtn
from checkreader.app.grammars.figures import amount_grammar, digits_grammar
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.schema.countries import money_text
from checkreader.recognizer.alphabet import decode, encode
from checkreader.training.synth.figures import CENTS_FORMS, any_cents, write_digits, write_figures
from checkreader.training.synth.hands import any_writer
from checkreader.training.synth.rng import Rng

SPELLINGS = {
    "1234.56": [
        "1,234.56", "1234.56", "1234⁵⁶", "1,234.⁵⁶", "1234⁵⁶/100", "123456/100", "1234.56/100", "1234⁵⁶⁄",
        "1234⁵⁶/xx", "1234⁵⁶/XX", "1234&56/100", "$***1,234.56", "**1,234.56**", "USD1,234.56", "1234.56—",
        "1.234,56", "1234,56", "1234-56", "Rs.1234.56", "$***1234*56",
    ],
    "1234.00": [
        "1234", "1234.", "1234.-", "1234—", "1,234", "1234xx/100", "1234no/100", "1234⁰⁰/00", "123400/00",
        "1234xx⁄", "1234⁰/100", "1234=00", "1234xx",
    ],
    "0.75": [".75", "0.75", "$.75", "⁷⁵/100"],
    "75.00": ["Rs.75", "Rs75"],
    "50.20": ["£50-20", "£50—20", "£50.20p", "GBP50.20", "A$50.20", "AUD 50.20", "€50,20", "50,20€", "50.20 EUR"],
    "50.00": ["£50—", "£50-00", "£50=", "Dhs.50/-", "HK$50"],
    "1274.50": ["$1,274.5", "1274.5"],
    "1480.25": ["1 480,25 $", "1480.25$", "***1 480,25$"],
    "1250.00": ["1,250⁰⁰"],
    "15332.90": ["*****$15,332.90"],
    "125000.00": ["1,25,000/-", "125000/—", "125,000/=", "1,25000/-", "₹1,25,000", "1,2,5,000"],
    "": ["", "$", "₹", "£", "$***"],
}  # fmt: skip


def values(text, grammar):
    """A value per path, the path for "something else" aside."""
    paths = gtn.best_paths(gtn.compose(gtn.chain(encode(text.replace(" ", ""))), grammar), 10)
    found = [decode(path.outputs) for path in paths]
    found.remove(SOMETHING_ELSE)
    return found


@pytest.mark.parametrize(("value", "text"), [(value, text) for value, texts in SPELLINGS.items() for text in texts])
def test_each_spelling_has_one_path_to_its_value(value, text):
    assert values(text, amount_grammar()) == [value]


@pytest.mark.parametrize(
    "text", ["3/4/26", "555-555-0100", "12.5.6", "007", "1,,234", "VOID", "12-3456/7890", "1²3", "5$"]
)
def test_other_writing_is_something_else(text):
    assert values(text, amount_grammar()) == []


@given(st.text("0012,,..//-=x⁰⁵⁄$", max_size=9))
def test_no_string_has_two_readings(text):
    assert len(values(text, amount_grammar())) <= 1


@pytest.mark.parametrize("form", [None, *CENTS_FORMS])
def test_the_grammar_reads_all_that_the_generator_writes(library, form):
    for seed in range(120):
        rng = Rng(seed)
        country = rng.choice(["us", "ca", "in"])
        cents = any_cents(rng, country)
        text = write_figures(cents, country, any_writer(library, rng, printed=0.4), form).text
        assert values(text, amount_grammar()) == [money_text(cents)], text


def test_among_digits_a_slash_may_be_a_one():
    assert values("365/.", digits_grammar()) == ["3651", "365"]
    assert values("500/-", digits_grammar()) == ["500"]


def test_digits_drop_separators_and_strokes(library):
    assert values("040.000.=—", digits_grammar()) == ["040000"]
    for seed in range(50):
        ink, digits = write_digits(any_writer(library, Rng(seed)))
        assert values(ink.text, digits_grammar()) == [digits]
