"""The command line. Training and the service are imported only by the commands that need them."""

import logging
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, TextIO, TypeVar

import typer
from rich.console import Console
from rich.progress import track
from typer import Argument, Option

from checkreader.app.errors import CheckReaderError, InputError, UsageError
from checkreader.app.explain import explain as explanation
from checkreader.app.fields import FIELD_KINDS, field_kind
from checkreader.app.inputs import items
from checkreader.app.model import SHIPPED_MODEL, Device, load_model
from checkreader.app.output import Format, format_of, record_writer
from checkreader.app.reader import read_items

T = TypeVar("T")
SOME_FAILED, WRONG_CALL = 1, 2

# A traceback's local variables would show the images.
cli = typer.Typer(help="Reads bank checks.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

ModelPath = Annotated[Path, Option("--model", help="A model file.", show_default="the model in the package")]
DeviceName = Annotated[Device, Option("--device", help="auto takes a GPU when there is one.")]
Field = Annotated[str | None, Option(help=f"Each image is the crop of one field: {', '.join(FIELD_KINDS)}.")]
Results = Annotated[Path | None, Option("--output", "-o", help="Write to this new file.", show_default="stdout")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]


@cli.command()
def read(
    paths: Annotated[list[Path], Argument(help="Images, and folders of them.", readable=False)],
    style: Annotated[Format | None, Option("--format", show_default="by the output's extension, or table")] = None,
    output: Results = None,
    overwrite: Overwrite = False,
    field: Field = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Read the amount on each check, and accept it or refer it."""
    statuses: Counter[str] = Counter()
    with _clear_errors():
        kind, networks = field_kind(field), load_model(model, device)
        with _results(output, overwrite) as stream:
            write = record_writer(stream, style or format_of(output))
            for record in read_items(networks, chain.from_iterable(map(items, paths)), kind):
                write(record)
                stream.flush()
                statuses[record.status] += 1
        if not statuses:
            raise UsageError("There are no scans in " + ", ".join(map(str, paths)) + ".")
    typer.echo(", ".join(f"{statuses[status]} {status}" for status in ("accepted", "referred", "failed")), err=True)
    raise typer.Exit(SOME_FAILED if statuses["failed"] else 0)


@cli.command()
def explain(
    image: Annotated[Path, Argument(help="An image; of several pages, the first.", dir_okay=False)],
    output: Annotated[Path, Option("--output", "-o", help="The HTML page to write.")],
    field: Field = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Show why: field candidates, cuts, the graph and the best paths."""
    with _clear_errors():
        item = next(items(image))
        if isinstance(item.content, InputError):
            raise item.content
        output.write_text(explanation(load_model(model, device), item.content, item.source, field_kind(field)), "utf-8")


@cli.command()
def evaluate(
    dataset: Annotated[Path, Argument(help="A folder with images and labels.csv.")],
    style: Annotated[
        Literal["table", "json", "jsonl"] | None, Option("--format", show_default="by the output's extension, or table")
    ] = None,
    output: Results = None,
    overwrite: Overwrite = False,
    field: Field = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Measure accuracy per field, and the read rate at each error rate."""
    from checkreader.training import evaluation, labels

    with _clear_errors():
        kind, networks, examples = field_kind(field), load_model(model, device), labels.read_labels(dataset)
        examples = evaluation.labelled_for(kind, examples)
        with _results(output, overwrite) as stream:
            result = evaluation.evaluate(networks, examples, kind, _progress)
            print(result.table() if (style or format_of(output)) == "table" else result.model_dump_json(), file=stream)
    for record in result.failed:
        typer.echo(f"{record.source.path}: {record.error and record.error.message}", err=True)
    raise typer.Exit(SOME_FAILED if result.failed else 0)


@cli.command()
def synth(
    output: Annotated[Path, Option("--output", "-o", help="The folder for the images and labels.csv.")],
    count: Annotated[int, Option(min=1)] = 100,
    field: Annotated[
        str | None, Option(help="Draw crops of one field: courtesy_amount, legal_amount, date, micr, digits, text.")
    ] = None,
    style: Annotated[Literal["personal", "business", "indian"] | None, Option(show_default="a mix")] = None,
    material: Annotated[
        Path | None, Option(help="A folder of training material.", show_default="the glyphs in the package")
    ] = None,
    held_out: Annotated[bool, Option("--held-out", help="Use the writers and fonts kept out of training.")] = False,
    seed: Seed = 0,
) -> None:
    """Write labelled synthetic checks."""
    from checkreader.training.material.download import fetch_material
    from checkreader.training.material.library import load_library, load_material
    from checkreader.training.synth.dataset import write_dataset

    with _clear_errors():
        library = load_material(material or fetch_material(), held_out) if material or held_out else load_library()
        write_dataset(library, output, count, seed, field, style, _progress)


@cli.command()
def pretrain(
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.", dir_okay=False)],
    material: Annotated[
        Path | None, Option(help="A folder of training material.", show_default="a download cache")
    ] = None,
    minutes: Annotated[float | None, Option(min=0.001, help="Shorten every stage to fit this time.")] = None,
    only: Annotated[list[str] | None, Option(help="Train just this network: locator, lenet or sweep.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoints beside the output.")] = False,
    seed: Seed = 0,
    device: DeviceName = "auto",
) -> None:
    """Rebuild the shipped model from public data."""
    from checkreader.training.material.download import fetch_material
    from checkreader.training.material.library import load_material
    from checkreader.training.pretrain import Run

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    with _clear_errors():
        run = Run(output, seed, minutes, device, tuple(only or ()))
        if run.started and not resume:
            raise UsageError(f"{output} or its checkpoints exist. Pass --resume to go on, or choose another output.")
        run.finish(load_material(material or fetch_material()))


@cli.command()
def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Run the REST API."""
    import uvicorn

    from checkreader.service.api import create_app

    with _clear_errors():
        app = create_app(load_model(model, device), os.environ.get("CHECKREADER_API_KEY"))
    uvicorn.run(app, host=host, port=port)


@contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader of stdout has had enough, which typer ends quietly
    except (CheckReaderError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(SOME_FAILED if isinstance(error, InputError) else WRONG_CALL) from error


def _results(output: Path | None, overwrite: bool) -> AbstractContextManager[TextIO]:
    if output is None:
        return nullcontext(sys.stdout)
    if output.suffix.lower() in (".xlsx", ".xls"):
        raise UsageError("Excel files cannot be written. Use .csv, which spreadsheets open.")
    if output.is_file() and not overwrite:
        raise UsageError(f"{output} exists. Pass --overwrite to replace it.")
    return output.open("w", encoding="utf-8", newline="")


def _progress(things: Sequence[T]) -> Iterable[T]:
    console = Console(stderr=True)
    return track(things, "", console=console, transient=True, disable=not console.is_terminal)
