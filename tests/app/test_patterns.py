import re

import pytest
from spelling import swept

from checkreader import CheckReaderError
from checkreader.app.grammars.patterns import pattern_grammar

TEXTS = ["AB-12", "AB12", "A-1", "AB-123", "X", "12.50", "1250", "ABAB"]


@pytest.mark.parametrize(
    "pattern", [r"[A-Z]{2}-?\d{2}", r"^(?:AB)+$", r"X|\d+(\.\d\d)?", r"[^0-9]{1,2}-\d{,2}", r"\d*\d*"]
)
def test_a_pattern_takes_what_python_would_and_counts_each_text_once(pattern):
    for text in TEXTS:
        chance = pattern_grammar(pattern).interpret(swept(text)).probability(text)
        assert chance == pytest.approx(1 if re.fullmatch(pattern, text) else 0, abs=0.05), text


def test_a_pattern_settles_a_doubt():
    reading = pattern_grammar(r"[A-Z]\d").interpret(swept({"8": 0.6, "B": 0.4}, {"B": 0.6, "8": 0.4}))
    assert next(iter(reading.best)) == "B8"


@pytest.mark.parametrize("pattern", ["(", "", r"(a)\1", "(?i)a", "ж", r"(\d{99}){999}"])
def test_a_pattern_that_cannot_be_used_is_refused(pattern):
    with pytest.raises(CheckReaderError, match="cannot be used"):
        pattern_grammar(pattern)
