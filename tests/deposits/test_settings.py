import pytest
import typer

from checkreader.app.inputs.settings import COMMANDS, OPTIONS, load_settings
from checkreader.app.schema.errors import UsageError
from checkreader.cli import cli

BANK = '[bank]\ndestination_routing = "123456780"\n'


@pytest.fixture
def load(tmp_path):
    def load_text(text):
        (tmp_path / "office.toml").write_text(text, "utf-8")
        return load_settings(tmp_path / "office.toml")

    return load_text


def test_a_commands_table_goes_before_the_top_and_paths_start_at_the_file(load, tmp_path):
    settings = load(
        '\ufeffPayer-Table = "a.csv"\nbusiness_date = 2026-03-04\n'
        'columns = ["file", "amount"]\n[export]\ncolumns = "id"'
    )
    expected = {"payer_table": str(tmp_path / "a.csv"), "business_date": "2026-03-04", "columns": "file,amount"}
    assert (settings.defaults("read"), settings.defaults("export")) == (expected, expected | {"columns": "id"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("duplx = true", "no option 'duplx'. Did you mean duplex"),
        (BANK, r"origin_routing under \[bank\]: it is missing"),
        (BANK + "origin_routing = 123456780", "put quotes around it"),
        (BANK.replace("780", "781") + 'origin_routing = "123456780"', "no valid routing number"),
        ('[books]\nincome = "Gifts"', "no such setting"),
        ('images = "C:\\Users\\scans"', "backslashes"),
    ],
)
def test_a_mistake_is_named(load, text, cause):
    with pytest.raises(UsageError, match=cause):
        load(text)


def test_every_option_of_the_commands_can_be_set():
    commands = typer.main.get_command(cli).commands
    names = {
        max(each.opts, key=len).lstrip("-").replace("-", "_") for name in COMMANDS for each in commands[name].params
    }
    assert names - {"settings"} == set(OPTIONS)
