"""The command that adds a user's line recognizer to a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.app.schema.errors import UsageError
from checkreader.cli.shared import ModelOutput, ModelPath, clear_errors, warn


def plug(
    folder: Annotated[Path, Argument(help="A CTC line recognizer as .onnx, and perhaps its characters as .txt.")],
    output: ModelOutput,
    model: ModelPath = SHIPPED_MODEL,
) -> None:
    """Write a model that also asks your own recognizer about fields in doubt."""
    from checkreader.app.models import plugging

    with clear_errors():
        if output.exists():
            raise UsageError(f"{output} exists. Choose another output.")
        plugging.plug(folder, model, output)
    warn(f"{output} is not calibrated. Calibrate it on your checks, with checkreader calibrate.")
