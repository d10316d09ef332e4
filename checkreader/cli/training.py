"""The commands that measure and make models. They import training only when run, so that reading starts sooner."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from checkreader.app.errors import UsageError
from checkreader.app.fields import field_kind
from checkreader.app.model import SHIPPED_MODEL, load_model
from checkreader.app.options import Options
from checkreader.app.output import format_of
from checkreader.cli.shared import (
    SOME_FAILED,
    Allow,
    BusinessDate,
    Country,
    DeviceName,
    Field,
    MaxError,
    ModelPath,
    Names,
    Overwrite,
    ReferOn,
    Require,
    Results,
    Seed,
    clear_errors,
    progress,
    results,
    warn_of_rate,
)


def evaluate(
    dataset: Annotated[Path, Argument(help="A folder with images and labels.csv.")],
    style: Annotated[
        Literal["table", "json", "jsonl"] | None, Option("--format", show_default="by the output's extension, or table")
    ] = None,
    output: Results = None,
    overwrite: Overwrite = False,
    field: Field = None,
    country: Country = "auto",
    max_error: MaxError = None,
    require: Require = None,
    refer_on: ReferOn = None,
    allow: Allow = None,
    business_date: BusinessDate = None,
    payees: Names = None,
    payers: Names = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Measure accuracy per field, and the read rate at each error rate."""
    from checkreader.training import evaluation, labels

    with clear_errors():
        options = Options.of(field, country, max_error, require, refer_on, allow, business_date, payees, payers)
        networks, examples = (
            load_model(model, device),
            evaluation.labelled_for(options.kind, labels.read_labels(dataset)),
        )
        warn_of_rate(networks, options)
        with results(output, overwrite) as stream:
            result = evaluation.evaluate(networks, examples, options, progress)
            print(result.table() if (style or format_of(output)) == "table" else result.model_dump_json(), file=stream)
    for record in result.failed:
        typer.echo(f"{record.source.path}: {record.error and record.error.message}", err=True)
    raise typer.Exit(SOME_FAILED if result.failed else 0)


def calibrate(
    datasets: Annotated[list[Path], Argument(help="Folders with images and labels.csv.")],
    output: Annotated[Path, Option("--output", "-o", help="The new model file to write.", dir_okay=False)],
    field: Field = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Fit the confidences and thresholds to labelled checks."""
    from checkreader.training import calibration, evaluation, labels

    with clear_errors():
        if output.exists():
            raise UsageError(f"{output} exists. Choose another output.")
        kind, networks = field_kind(field), load_model(model, device)
        examples = [
            example for dataset in datasets for example in evaluation.labelled_for(kind, labels.read_labels(dataset))
        ]
        typer.echo(calibration.calibrate(networks, examples, kind, progress))
        networks.save(output)


def synth(
    output: Annotated[Path, Option("--output", "-o", help="The folder for the images and labels.csv.")],
    count: Annotated[int, Option(min=1)] = 100,
    field: Annotated[
        str | None, Option(help="Draw crops of one field: courtesy_amount, legal_amount, date, micr, digits, text.")
    ] = None,
    style: Annotated[Literal["personal", "business", "indian"] | None, Option(show_default="a mix")] = None,
    altered: Annotated[
        float, Option(min=0, max=1, help="The share of checks whose figures differ from their words.")
    ] = 0,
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

    with clear_errors():
        library = load_material(material or fetch_material(), held_out) if material or held_out else load_library()
        write_dataset(library, output, count, seed, field, style, altered, progress)


def pretrain(
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.", dir_okay=False)],
    material: Annotated[
        Path | None, Option(help="A folder of training material.", show_default="a download cache")
    ] = None,
    minutes: Annotated[float | None, Option(min=0.001, help="Shorten every stage to fit this time.")] = None,
    only: Annotated[list[str] | None, Option(help="Train just this network: locator, lenet, sweep or text.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoints beside the output.")] = False,
    seed: Seed = 0,
    device: DeviceName = "auto",
) -> None:
    """Rebuild the shipped model from public data."""
    from checkreader.training.material.download import fetch_material
    from checkreader.training.material.library import load_material
    from checkreader.training.pretrain import Run

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    with clear_errors():
        run = Run(output, seed, minutes, device, tuple(only or ()))
        if run.started and not resume:
            raise UsageError(f"{output} or its checkpoints exist. Pass --resume to go on, or choose another output.")
        run.finish(load_material(material or fetch_material()))
