"""The commands that generate checks and rebuild the shipped model."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from checkreader.app.schema.errors import UsageError
from checkreader.cli.shared import DeviceName, Minutes, ModelOutput, Resume, Seed, clear_errors, log_to_stderr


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
        write_dataset(library, output, count, seed, field, style, altered)


def pretrain(
    output: ModelOutput,
    material: Annotated[
        Path | None, Option(help="A folder of training material.", show_default="a download cache")
    ] = None,
    minutes: Minutes = None,
    only: Annotated[list[str] | None, Option(help="Train only this network, such as text or locator.")] = None,
    resume: Resume = False,
    seed: Seed = 0,
    device: DeviceName = "auto",
) -> None:
    """Rebuild the shipped model from public data."""
    from checkreader.training.material.download import fetch_material
    from checkreader.training.material.library import load_material
    from checkreader.training.pretrain.recipe import Run

    log_to_stderr()
    with clear_errors():
        run = Run(output, seed, minutes, device, tuple(only or ()))
        if run.started and not resume:
            raise UsageError(f"{output} or its checkpoints exist. Pass --resume to go on, or choose another output.")
        run.finish(load_material(material or fetch_material()))
