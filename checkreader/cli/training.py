"""The commands that measure and adapt a model."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer
from typer import Argument, Option

from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.formats import name_by_suffix
from checkreader.app.schema.options import Options
from checkreader.cli.shared import (
    OF_ONE_PAGE,
    SOME_FAILED,
    DeviceName,
    Minutes,
    ModelOutput,
    ModelPath,
    Overwrite,
    Results,
    Resume,
    Seed,
    SettingsFile,
    clear_errors,
    load_and_warn,
    log_to_stderr,
    results,
    takes_options,
    warn,
)

if TYPE_CHECKING:
    from checkreader.app.schema.records import Record
    from checkreader.training.data.datasets import Dataset

_SUFFIXES = {"table": (".txt", ""), "json": (".json", ".jsonl", ".ndjson"), "html": (".html", ".htm"), "csv": (".csv",)}
Datasets = Annotated[list[Path], Argument(help="Folders with images and a labels.csv, and X9 cash letters.")]


@takes_options(*OF_ONE_PAGE)
def evaluate(
    datasets: Datasets,
    style: Annotated[
        Literal["table", "json", "jsonl", "html", "csv"] | None,
        Option("--format", show_default="by the output's extension, or table"),
    ] = None,
    output: Results = None,
    overwrite: Overwrite = False,
    compare: Annotated[
        Path | None, Option(help="A second model. Shows where it differs, and whether by more than chance.")
    ] = None,
    items: Annotated[Path | None, Option(help="Also write a row for each image to this CSV file.")] = None,
    *,
    options: Options,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
    settings: SettingsFile = None,
) -> None:
    """Measure accuracy per field, and the read rate at each error rate."""
    from checkreader.training.evaluation.item_rows import write_item_rows
    from checkreader.training.evaluation.lineage import training_on
    from checkreader.training.evaluation.outcomes import observe
    from checkreader.training.evaluation.summary import evaluation_of

    with clear_errors():
        chosen = style or name_by_suffix(output, _SUFFIXES)
        name_by_suffix(items, {"csv": (".csv", ".txt", "")})
        models = [load_and_warn(path, device) for path in (model, compare) if path]
        dataset = _dataset(datasets, options)
        for each in models:
            warn(each.calibration.warning_for(options))
            if training_on(each, dataset):
                warn(f"{each.name} learned from this data, so these figures flatter it.")
        with results(items, overwrite) as rows, results(output, overwrite) as stream:
            outcomes = [observe(each, dataset, options) for each in models]
            if items:
                write_item_rows(rows, outcomes)
            if chosen == "csv":
                write_item_rows(stream, outcomes)
            elif chosen == "html":
                from checkreader.training.evaluation.report import report

                print(report(outcomes), file=stream)
            else:
                result = evaluation_of(*outcomes)
                print(result.table() if chosen == "table" else result.model_dump_json(), file=stream)
    _exit_after(outcomes[0].failed)


@takes_options("field", "document", "max_error")
def train(
    datasets: Datasets,
    output: ModelOutput,
    *,
    options: Options,
    minutes: Minutes = None,
    passes: Annotated[
        float | None, Option(min=0.001, help="The most passes over the data.", show_default="2 to 20, by its size")
    ] = None,
    resume: Resume = False,
    force: Annotated[bool, Option("--force", help="Write the new model even if it is worse.")] = False,
    seed: Seed = 0,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
    settings: SettingsFile = None,
) -> None:
    """Retrain a model on labelled checks, calibrate it, and keep it if it is no worse."""
    started = time.monotonic()
    from checkreader.app.models.model import choose_device
    from checkreader.training import ranks
    from checkreader.training.retrain.run import Retraining

    log_to_stderr()
    with clear_errors():
        retraining = Retraining(output, minutes, passes, options.max_error, seed, resume, force)
        with ranks.joined(on_gpu=choose_device(device).type == "cuda"):
            parent = load_and_warn(model, device)
            result = retraining.run(parent, _dataset(datasets, options, quietly=ranks.rank() > 0), started)
    if result:
        typer.echo(result.summary)
        raise typer.Exit(0 if result.written else SOME_FAILED)


@takes_options("field", "document", "max_error")
def calibrate(
    datasets: Datasets,
    output: ModelOutput,
    *,
    options: Options,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
    settings: SettingsFile = None,
) -> None:
    """Fit the confidences and thresholds to a fair sample of labelled checks."""
    from checkreader.training.evaluation.recalibrate import recalibrate

    log_to_stderr()
    with clear_errors():
        if output.exists():
            raise UsageError(f"{output} exists. Choose another output.")
        output.parent.mkdir(parents=True, exist_ok=True)
        summary, outcomes = recalibrate(
            load_and_warn(model, device), _dataset(datasets, options), output, options.max_error
        )
    typer.echo(summary)
    _exit_after(outcomes.failed)


def _dataset(paths: list[Path], options: Options, quietly: bool = False) -> "Dataset":
    from checkreader.app.grammars.field_kinds import field_kind
    from checkreader.training.data.datasets import Dataset

    dataset = Dataset(paths, field_kind(options.field), options.document)
    for line in [] if quietly else dataset.warnings.lines():
        warn(line)
    return dataset


def _exit_after(failed: list["Record"]) -> NoReturn:
    for record in failed:
        typer.echo(f"{record.source.path}: {record.error and record.error.message}", err=True)
    raise typer.Exit(SOME_FAILED if failed else 0)
