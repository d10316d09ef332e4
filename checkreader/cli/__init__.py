"""The command line. A command imports what it needs only when it is run, so that `--help` answers at once."""

import typer

from checkreader.cli.batch import read
from checkreader.cli.export import export
from checkreader.cli.plugging import plug
from checkreader.cli.pretraining import pretrain, synth
from checkreader.cli.reading import explain, ocr
from checkreader.cli.service import hash_password, serve
from checkreader.cli.training import calibrate, evaluate, train

cli = typer.Typer(
    help="Reads bank checks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # a traceback's local variables would show the images
    rich_markup_mode=None,  # help in boxes takes twice as long
)
for command in (read, explain, ocr, serve, hash_password, export, evaluate, train, calibrate, plug, synth, pretrain):
    cli.command(short_help=command.__doc__)(command)
