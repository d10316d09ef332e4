"""The command line."""

import typer

from checkreader.cli.reading import explain, ocr, read, serve
from checkreader.cli.training import calibrate, evaluate, pretrain, synth

# A traceback's local variables would show the images.
cli = typer.Typer(help="Reads bank checks.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (read, explain, ocr, serve, evaluate, calibrate, synth, pretrain):
    cli.command()(command)
