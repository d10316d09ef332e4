"""Legible spellings that the grammars lack are never sure of a wrong value."""

import numpy as np
import pytest
from made_readings import decided
from spelling import swept

from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.grammars.words import words_grammar
from checkreader.training.synth.hands import any_printer
from checkreader.training.synth.rng import Rng

# Each with what its writer meant. Most are a letter or a sign away from another amount.
IN_WORDS = {
    "Forty-one and seven only": "41.07", "Ninety dollars and seven": "90.07", "One billion dollars": "1000000000.00",
    "Twenty and 5/10": "20.50", "Twelve and 1/2 dollars": "12.50", "Sixty and 125/1000": "60.13",
    "12,50 DOLLARS": "12.50", "PAY 1234*56 DOLLARS": "1234.56", "THE SUM 274.5 DOLLARS": "274.50",
    "Two thousand 500 dollars": "2500.00", "One hundred 25 dollars": "125.00", "5 hundred dollars": "500.00",
    "Four and a half dollars": "4.50", "Ten dollars and a quarter": "10.25", "Two grand only": "2000.00",
    "Five K only": "5000.00", "FIVE SIX DOLLARS": "56.00", "Two oh five dollars": "205.00",
    "One hundred twenty five cents": "1.25", "Nineteen point five dollars": "19.50", "Thirty forty only": "30.40",
    "Once y 00/100": "11.00", "Dos mil y 00/100": "2000.00", "Seis cientos 00/100": "600.00",
    "Septante et 00/100": "70.00", "Cent nonante dollars": "190.00", "Un milliard de dollars": "1000000000.00",
    "Hundred ten dollars": "110.00", "Thousand fifty only": "1050.00", "One dozen dollars": "12.00",
}  # fmt: skip
IN_FIGURES = {
    "$12k": "12000.00", "$1.5M": "1500000.00", "$25 1/2": "25.50", "75c": "0.75", "500 $": "500.00",
    "1'274.50": "1274.50", "$48,5": "48.50", "$20 5/10": "20.50", "12$50": "12.50", "$3.4567": "3.46",
    "$7 3/4": "7.75", "$120 1/4": "120.25",
}  # fmt: skip


def drawn(text, library, seed):
    ink = any_printer(library, Rng(text, seed), plain=True).write(text)
    bounds = ink.bounds.grown(0.5, 0.25)
    ink = ink.moved(-bounds.left, -bounds.top).moved(scale=32)
    return (245 - 220 * ink.render(round(32 * bounds.width), round(32 * bounds.height))).astype(np.uint8)


def misread(reader, library, field, spellings):
    read = {text: reader.read(drawn(text, library, 0), field=field)[0].amount for text in spellings}
    return {text: amount for text, amount in read.items() if amount.value not in (None, spellings[text])}


@pytest.mark.slow
def test_no_drawn_words_are_sure_of_a_wrong_value(reader, library):
    wrong = misread(reader, library, "legal_amount", IN_WORDS)
    assert not {text: amount.value for text, amount in wrong.items() if amount.confidence > 0.6}


@pytest.mark.slow
def test_no_drawn_figures_are_accepted_with_a_wrong_value(reader, library):
    wrong = misread(reader, library, "courtesy_amount", IN_FIGURES)
    assert not {text: amount.value for text, amount in wrong.items() if amount.accepted}


@pytest.mark.parametrize("text", IN_WORDS)
def test_no_clear_spelling_is_likely_a_wrong_value(text):
    reading = words_grammar().interpret(swept(text))
    assert all(reading.probability(value) < 0.6 for value in reading.best.keys() - {IN_WORDS[text]})


def test_doubtful_letters_are_still_mended_by_the_grammar():
    reading = words_grammar().interpret(swept("Twenty ", {"t": 0.6, "f": 0.4}, {"l": 0.5, "i": 0.45}, "ve only"))
    assert reading.probability("25.00") > 0.5 > reading.probability(SOMETHING_ELSE)


def test_figures_do_not_confirm_the_value_that_is_nearest_to_such_words():
    record = decided({"courtesy_amount": "90.00", "legal_amount": "Ninety dollars and seven"}, max_error=0.4)
    assert record.reasons == ["words_unconfirmed"]
