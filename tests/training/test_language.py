import numpy as np
import pytest

from checkreader.app.grammars.language import BACK_OFF, LETTERS, STORED, WORD_END
from checkreader.training.pretrain.language import letter_model


def follow(model, state, symbol):
    """Returns the chance of a symbol, and the state that it leads to."""
    first = model["counts"][:state].sum(dtype=int)
    arcs = {chr(model["symbols"][arc]): arc for arc in range(first, first + int(model["counts"][state]))}
    arc = arcs.get(symbol, arcs.get(BACK_OFF))
    chance, target = np.exp(float(model["scores"][arc])), int(model["targets"][arc])
    if symbol in arcs:
        return chance, target
    lower, target = follow(model, target, symbol)
    return chance * lower, target


def chance_of(model, word):
    total, state = 1, 0
    for symbol in word + WORD_END:
        chance, state = follow(model, state, symbol)
        total *= chance
    return total


@pytest.mark.parametrize("model", [letter_model({"anna": 900, "ann": 100, "hannah": 40}), dict(np.load(STORED))])
def test_every_state_shares_out_a_probability_of_one(model):
    for state in np.linspace(0, len(model["counts"]) - 1, 25, dtype=int):
        assert sum(follow(model, state, symbol)[0] for symbol in LETTERS + WORD_END) == pytest.approx(1, abs=0.01)


def test_a_word_is_likelier_the_more_it_is_used_and_none_is_ruled_out():
    model = letter_model({"anna": 900, "ann": 100, "hannah": 40})
    chances = [chance_of(model, word) for word in ("anna", "ann", "nanna", "zzq")]
    assert chances == sorted(chances, reverse=True) and chances[-1] > 0
