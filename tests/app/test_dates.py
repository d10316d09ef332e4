from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spelling import meanings

from checkreader.app.decision.date_flags import date_flags
from checkreader.app.grammars.dates import date_grammar, dates_meant
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.wording import any_date, date_text


def meant(text, country, guide=None):
    return dates_meant(meanings(date_grammar(), text)[0], country, guide)


@pytest.mark.parametrize(
    "text",
    ["3/4/26", "03-04-2026", "3.4.26", "March 4, 2026", "Mar. 4th '26", "4 Mar 2026", "04MAR26", "2026-03-04",
     "March 4 20 26", "03042026", "20260304", "3 / 4 / 2026", "2026 MAR 4", "2026-Mar-04", "4-Mar-26", "030426"],
)  # fmt: skip
def test_every_spelling(text):
    assert meant(text, "us") == {"2026-03-04": 1}


def test_the_order_comes_from_the_guide_letters_or_the_country():
    assert meant("03042026", "in") == meant("03042026", "ca", "ddmmyyyy") == {"2026-04-03": 1}
    assert meant("03042026", "ca", "mmddyyyy") == {"2026-03-04": 1}
    assert meant("0 3 0 4 2 6", "gb") == meant("030426", None, "ddmmyy") == {"2026-04-03": 1}
    assert meant("3/4/26", "ca") == {"2026-03-04": 0.5, "2026-04-03": 0.5}
    assert meant("4/4/26", "ca") == {"2026-04-04": 1}


def test_a_date_against_the_custom_is_doubtful_and_an_impossible_one_is_none():
    assert meant("25/12/2026", "us")["2026-12-25"] < 0.5
    assert meant("2/30/2026", "us") == meant("April 31, 2026", "us") == {}


def test_a_short_year_does_not_follow_today():
    assert [*meant("1/1/69", "us"), *meant("1/1/99", "us")] == ["2069-01-01", "1999-01-01"]


@given(st.integers(0, 10**6), st.sampled_from(["us", "in"]))
def test_the_grammar_reads_what_the_generator_writes(seed, country):
    rng = Rng(seed)
    day = any_date(rng)
    assert meant(date_text(day, country, rng), country) == {day.isoformat(): 1}


@pytest.mark.parametrize(
    ("today", "country", "flags"),
    [
        ("2025-08-30", "us", ["post_dated"]),
        ("2025-08-31", "us", []),
        ("2026-02-28", "us", []),
        ("2026-03-01", "us", ["stale_date"]),
        ("2025-11-30", "in", []),
        ("2025-12-01", "in", ["stale_date"]),
    ],
)
def test_flags(today, country, flags):
    assert date_flags(date(2025, 8, 31), date.fromisoformat(today), country) == flags
