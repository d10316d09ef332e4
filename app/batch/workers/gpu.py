"""A worker takes a GPU only after it has read a check there as its processor does."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image

from checkreader.app.models.inference_model import for_inference
from checkreader.app.models.model import Model
from checkreader.app.pipeline import read_images
from checkreader.app.schema.errors import UsageError

SAMPLE_CHECK = Path(__file__).parents[2] / "models" / "sample_check.jpg"
_LEAST_FREE_BYTES = 2**30  # with less, it would start and then fail on large pages
_REMEDY = "Pass --device cpu, or name the GPUs to use in CUDA_VISIBLE_DEVICES."


def on_a_gpu(model: Model, worker: int) -> Model:
    """Moves the model from the CPU to the GPU whose turn it is. Raises UsageError if that cannot read."""
    expected, number = _figures_by(model), worker % torch.cuda.device_count()
    try:
        torch.cuda.set_device(number)
        if torch.cuda.mem_get_info()[0] < _LEAST_FREE_BYTES:
            raise UsageError(f"GPU {number} has less than 1 GB of free memory. {_REMEDY}")
        model = for_inference(model.cuda())
        figures = _figures_by(model)
    except RuntimeError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise UsageError(f"GPU {number} cannot be used. Its driver says: {cause}. {_REMEDY}") from error
    if figures != expected:
        raise UsageError(f"GPU {number} reads a sample check otherwise than the processor does. {_REMEDY}")
    return model


@torch.no_grad()
def _figures_by(model: Model) -> list[str | None]:
    (slips,) = read_images(model, [np.asarray(Image.open(SAMPLE_CHECK))])
    return [slip.fields["courtesy_amount"].best for slip in slips if slip.fields]
