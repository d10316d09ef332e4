"""Each flag, field, option and format is said once, and every door follows that."""

import inspect
from dataclasses import replace
from pathlib import Path

import pytest
from made_deposits import read_as

from checkreader import CheckReaderError, Reader, export
from checkreader.app.decision.assess import Review, assess
from checkreader.app.decision.duplicates import EarlierCopies
from checkreader.app.schema.fields import KEYED_FIELDS
from checkreader.app.schema.flags import CAUSES, DOUBTS, FLAGS, OBSTACLES
from checkreader.app.schema.options import USAGES, Options
from checkreader.app.schema.records import Source

DOCS = Path(__file__).parents[1] / "docs"


def test_the_record_page_names_every_flag_and_obstacle():
    page = (DOCS / "record.md").read_text("utf-8")
    assert [code for code in (*FLAGS, *OBSTACLES) if f"`{code}`" not in page] == []


def test_every_cause_has_a_code_of_its_own_and_a_field_that_can_be_keyed():
    assert len(CAUSES) == len(FLAGS) + len(DOUBTS) + len(OBSTACLES)
    assert {name for cause in CAUSES.values() for name in (cause.field, cause.vetoes) if name} <= KEYED_FIELDS.keys()


def test_the_library_takes_every_option_and_sets_none_by_itself():
    parameters = inspect.signature(Reader.read).parameters
    assert {name: parameters[name].default for name in USAGES} == dict.fromkeys(USAGES)


def test_options_come_back_from_their_stored_form():
    options = Options.of(country="CA", allow="Void, unsigned", business_date="2026-03-04", payees=["A"], duplex=True)
    assert Options.of(**options.changed()) == options and Options().changed() == {}


def test_assess_changes_no_argument_and_nothing_the_second_time():
    record = read_as("5.00", "low_confidence", "unsigned", signature=False)
    before, options = record.model_copy(deep=True), Options()
    facts = {"review": Review("confirmed", {"amount": "6.00"}), "copies": EarlierCopies(same_serial=Source(path="a"))}
    final = assess(record, options, **facts)
    assert record == before and assess(final, options, **facts) == final
    assert (final.status, final.flags, final.obstacles) == (
        "confirmed",
        ["unsigned", "serial_reused"],
        ["unsigned", "no_back"],
    )
    allowed = assess(record, replace(options, allow=("duplicate",)), copies=EarlierCopies(Source(path="a")))
    assert "duplicate" in allowed.flags and "duplicate" not in allowed.reasons and "duplicate" in allowed.obstacles


@pytest.mark.parametrize(
    "arguments", ["ocr -o a.docx", "read -o a.qbo", "export -o a.qbo", "evaluate -o a.xlsx", "explain -o a.png"]
)
def test_an_output_of_no_known_kind_is_refused(run, check, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    command, *rest = arguments.split()
    result = run(command, *[check[0]] * (command != "export"), *rest)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, []) and "no kind that can be written" in result.stderr


def test_the_library_refuses_such_an_output_too(tmp_path):
    with pytest.raises(CheckReaderError, match=r"\.xlsx, \.csv"):
        export([read_as()], tmp_path / "a.txt")


@pytest.mark.parametrize(
    "text",
    ["allow = " + "[" * 5000 + "]" * 5000, "allow = " + "{a = " * 5000 + "1" + "}" * 5000],
    ids=["lists", "tables"],
)
def test_a_deeply_nested_settings_file_is_refused_in_words(run, check, tmp_path, text):
    (tmp_path / "deep.toml").write_text(text)
    result = run("read", check[0], "--settings", tmp_path / "deep.toml")
    assert result.exit_code == 2 and "nested too deeply" in result.stderr
