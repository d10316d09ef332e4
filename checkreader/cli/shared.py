"""The options that several commands take, and how every command reports."""

import io
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer
from typer import Argument, Option

from checkreader.app.schema.defaults import MODEL_VARIABLE, MOST_WORKERS, Device
from checkreader.app.schema.errors import CheckReaderError, InputError, UnfitError, UsageError
from checkreader.app.schema.options import USAGES, Options

if TYPE_CHECKING:
    from checkreader.app.models.model import Model

SOME_FAILED, WRONG_CALL, INTERRUPTED = 1, 2, 130

OF_ONE_PAGE = tuple(name for name in USAGES if name != "duplex")

Paths = Annotated[list[Path], Argument(help="Images, PDFs, X9 cash letters, and folders of them.", readable=False)]
ModelPath = Annotated[
    Path, Option("--model", envvar=MODEL_VARIABLE, help="A model file.", show_default="the model in the package")
]
DeviceName = Annotated[Device, Option("--device", help="auto takes a GPU when there is one.")]
Results = Annotated[Path | None, Option("--output", "-o", help="Write to this new file.", show_default="stdout")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
ModelOutput = Annotated[Path, Option("--output", "-o", help="The new model file to write.", dir_okay=False)]
Minutes = Annotated[float | None, Option(min=0.001, help="A time budget.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the checkpoints beside the output.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Workers = Annotated[int | None, Option(min=1, max=MOST_WORKERS, show_default="one for each core")]
PageSeconds = Annotated[float, Option(min=0.001, max=1e6, help="The seconds that one page may take.")]
DatabasePlace = Annotated[
    str | None,
    Option(
        metavar="PATH|URL",
        envvar="CHECKREADER_DATABASE",
        help="The review store: an SQLite file, or a PostgreSQL URL.",
        show_default="in the user's data folder",
    ),
]
ReviewShare = Annotated[
    float,
    Option(min=0, max=1, envvar="CHECKREADER_REVIEW_SHARE", help="The random share of queued checks to review too."),
]
PayerTableFile = Annotated[
    Path | None, Option(help="Who may pay: a CSV or xlsx table with id and name, and perhaps routing and account.")
]
IssuedFile = Annotated[
    Path | None,
    Option(help="Positive pay: a table with check_number and amount, and perhaps account, payee, date and void."),
]
InvoicesFile = Annotated[
    Path | None,
    Option(help="Apply payments: a table with invoice and the open amount, and perhaps payer_id, customer and date."),
]
ColumnList = Annotated[
    str | None, Option(metavar="LIST", help="Of CSV and xlsx, in order, as payer_id=Donor,amount,date.")
]
ImagesFolder = Annotated[
    Path | None, Option(file_okay=False, help="A folder for each check's picture, which the column image names.")
]


def _take_defaults(context: typer.Context, path: Path | None) -> Path | None:
    """Gives the command's other parameters their defaults from the file. They are parsed after this one."""
    if path is None:
        return None
    from checkreader.app.inputs.settings import load_settings

    with clear_errors():
        given = load_settings(path).defaults(context.command.name or "")
    defaults = {}
    for parameter in context.command.params:
        if (name := max(parameter.opts, key=len).lstrip("-").replace("-", "_").lower()) in given:
            values = given[name] if isinstance(given[name], list) else [given[name]]
            texts = [value if isinstance(value, bool) else str(value) for value in values]
            is_list = parameter.multiple or parameter.nargs < 0
            if not is_list and len(texts) != 1:
                raise typer.BadParameter(f"{name} takes one value, not a list.")
            defaults[parameter.name or name] = texts if is_list else texts[0]
    context.default_map = defaults
    return path


SettingsFile = Annotated[
    Path | None,
    Option(
        "--settings",
        envvar="CHECKREADER_SETTINGS",
        is_eager=True,
        callback=_take_defaults,
        help="A TOML file with the bank, the books, and a default for any option.",
    ),
]


def takes_options(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command a parameter for each of these options, in place of its parameter `options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_options(**arguments: Any) -> None:
            from checkreader.app.inputs.settings import options_of

            with clear_errors():
                options = options_of({name: arguments.pop(name) for name in names})
            command(**arguments, options=options)

        own = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in signature(command).parameters.values()]
        parameters = [new for each in own for new in (map(_parameter, names) if each.name == "options" else [each])]
        with_options.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_options

    return decorate


def _parameter(name: str) -> Parameter:
    usage, default = USAGES[name], getattr(Options, name)
    spelling = [f"--{name}/--no-{name}"] if usage.type is bool else []
    option = Option(*spelling, help=usage.help, metavar=usage.metavar, show_default=usage.shown_default or True)
    hint: Any = Annotated[(Path if usage.is_list_of_names or usage.is_file else usage.type) | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None if default == () else default, annotation=hint)


def warn(warning: str | None) -> None:
    if warning:
        typer.echo(f"Warning: {warning}", err=True)


def load_and_warn(path: Path, device: Device) -> "Model":
    from checkreader.app.models.model import load_model
    from checkreader.app.system.first_run import tell_of_compiling

    tell_of_compiling()
    model = load_model(path, device)
    warn(model.warning)
    return model


@contextmanager
def clear_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader of stdout has had enough, which typer ends quietly
    except (CheckReaderError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(SOME_FAILED if isinstance(error, InputError | UnfitError) else WRONG_CALL) from error


def results(output: Path | None, overwrite: bool) -> AbstractContextManager[TextIO]:
    if output is None:
        return nullcontext(stdout_in_utf8())
    require_free(output, overwrite)
    return output.open("w", encoding="utf-8", newline="")


def stdout_in_utf8() -> TextIO:
    """Windows would write a redirected stream in its code page, which lacks ₹ and the MICR symbols."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    return sys.stdout


def require_free(output: Path, overwrite: bool) -> None:
    if output.is_file() and not overwrite:
        raise UsageError(f"{output} exists. Pass --overwrite to replace it.")


def log_to_stderr() -> None:
    log = logging.getLogger("checkreader")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
