import csv
import datetime
import json
import sqlite3
from contextlib import closing

import openpyxl
import pytest
from made_records import made

from checkreader.app.batch.destination import Destination, opened_results
from checkreader.app.batch.journal import ReadPage
from checkreader.app.batch.workers.job import ModelInfo
from checkreader.app.inputs.scans import File, Scan
from checkreader.app.output.totals import Totals
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.flags import REFERRING_FLAGS
from checkreader.app.schema.formats import format_of
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import FieldResult, Record

MODEL, OPTIONS = ModelInfo("made"), Options.of()


def write(path, *records, model=MODEL, options=OPTIONS, warn=pytest.fail, **how):
    to, totals = Destination(path, format_of(path), **how), Totals(finished=True)
    with opened_results(to, model, options, totals, pytest.fail, warn) as results:
        for record in records:
            scan = Scan(File(path.parent / record.source.path, record.source.path), record.source)
            results.add(ReadPage(scan, "digest", [record]))
    return totals


def test_a_workbook_keeps_zeros_and_runs_no_formula(tmp_path):
    write(tmp_path / "out.XLSX", made("=A1.png", "1234.50", payee="=1+1"), made("b", "0.25", payee="http://a"))
    book = openpyxl.load_workbook(tmp_path / "out.XLSX")
    header, first, second = book["Checks"].rows
    cells = {name.value: (cell.value, cell.data_type) for name, cell in zip(header, first, strict=True)}
    assert [cells[name] for name in ("file", "payee", "routing", "account", "serial", "value", "date")] == [
        ("=A1.png", "s"), ("=1+1", "s"), ("012345672", "s"), ("0012345", "s"), ("0101", "s"),
        (1234.5, "n"), (datetime.datetime(2026, 3, 4), "d"),
    ]  # fmt: skip
    assert not any(cell.hyperlink for cell in second)
    assert ("USD", "all checks", 2, 1234.75, 0) in book["Summary"].values


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "\t=1"])
def test_csv_runs_no_formula(tmp_path, text):
    write(tmp_path / "out.csv", made(text, "1.00", payee=text))
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert row["file"] == row["payee"] == f"'{text}"


def test_later_fields_come_after_the_released_columns_and_stay_text(tmp_path):
    record = made("a", "1.00", country="ca", currency="USD")
    record.fields.payer_address, record.fields.bank = FieldResult(value="1 Elm St, Salem"), FieldResult(value="=1+1")
    write(tmp_path / "out.csv", record)
    header, row = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (header.index("error"), header[27:29], row[27:29]) == (
        26,
        ["payer_address", "bank"],
        ["1 Elm St, Salem", "'=1+1"],
    )
    assert (row[5], row[10]) == ("USD", "ca")


@pytest.mark.parametrize(("country", "currency"), [("us", "USD"), ("ca", "CAD"), ("in", "INR"), (None, None)])
def test_a_record_stored_without_a_currency_has_its_countrys(country, currency):
    old = made("a", "1.00", country=country).model_dump_json(exclude={"currency"})
    assert Record.model_validate_json(old).currency == currency
    untold = made("a", "1.00", country=country, currency=None).model_dump_json()
    assert Record.model_validate_json(untold).currency is None


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.txt"])
def test_a_resumed_file_is_what_one_run_would_have_written(tmp_path, name):
    def checks():
        return [made(file, "1.00", micr="⑆012345672⑆ 1⑈") for file in "abc"]

    whole = write(tmp_path / f"whole-{name}", *checks())
    write(tmp_path / name, checks()[0])
    assert write(tmp_path / name, *checks()[1:], resume=True).lines() == whole.lines()
    assert (tmp_path / name).read_bytes() == (tmp_path / f"whole-{name}").read_bytes()


def test_a_file_that_someone_edited_is_kept_on_resuming(tmp_path):
    path, warnings = tmp_path / "out.jsonl", []
    write(path, made("a", "1.00"))
    path.write_text("my corrections")
    write(path, resume=True, warn=warnings.append)
    assert json.loads(path.read_text())["amount"]["value"] == "1.00"
    assert (tmp_path / "out.before-resume-1.jsonl").read_text() == "my corrections" and "before-resume-1" in warnings[0]


def test_what_cannot_be_resumed_is_left_alone(tmp_path):
    def refused(cause, **how):
        with pytest.raises(UsageError, match=cause):
            write(path, resume=True, **how)
        assert path.read_bytes() == before

    write(path := tmp_path / "out.csv", made("a", "1.00"))
    before, journal = path.read_bytes(), tmp_path / ".out.csv.journal"
    refused("other options", options=Options.of(allow="unsigned"))
    refused("other options", queue=True)
    refused("the model made", model=ModelInfo("newer", is_shipped=True))
    with closing(sqlite3.connect(journal)) as database:
        database.execute("PRAGMA user_version = 4")
    refused("newer checkreader")
    journal.write_bytes(b"something else" * 100)
    refused("damaged")
    journal.unlink()
    refused("no journal")


def test_a_run_goes_on_under_new_defaults_but_not_with_another_choice(tmp_path, monkeypatch):
    path, warnings, later = tmp_path / "out.csv", [], ModelInfo("later", is_shipped=True)
    given = Options.of(allow="unsigned", payees=["Ann", "Bo"])
    write(path, made("a", "1.00"), model=ModelInfo("first", is_shipped=True), options=given)
    monkeypatch.setattr("checkreader.app.schema.options.REFERRING_FLAGS", (*REFERRING_FLAGS, "stale_date"))
    later.calibration.max_error = 0.02
    respelled = Options.of(allow=["Unsigned"], refer_on="stale-date", payees=["Bo", " Ann"], max_error=0.02)
    for options in (given, respelled):
        totals = write(path, model=later, options=options, resume=True, warn=warnings.append)
        assert totals.statuses["accepted"] == 1 and "first and goes on with later" in warnings.pop()
    with pytest.raises(UsageError, match="the model first"):
        write(path, model=ModelInfo("mine"), options=given, resume=True)


def test_two_runs_cannot_write_one_file(tmp_path):
    path = tmp_path / "out.csv"
    first = opened_results(Destination(path, "csv"), MODEL, OPTIONS, Totals(), print, print)
    with first, pytest.raises(UsageError, match="Another run"):
        write(path, resume=True)
