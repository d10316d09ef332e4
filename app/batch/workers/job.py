"""What a reader is told, and what it does. Only its process imports torch."""

import tempfile
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from checkreader.app.decision.calibration import Calibration
from checkreader.app.inputs import Item
from checkreader.app.schema.defaults import Device
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record, TextPage

if TYPE_CHECKING:
    from checkreader.app.models.model import Model


@dataclass(frozen=True)
class JobSettings:
    model: Path | bytes
    device: Device
    options: Options = field(default_factory=Options)


@dataclass(frozen=True)
class ModelInfo:
    """What a process without torch has to know of the workers' model."""

    name: str
    device: str = "cpu"
    calibration: Calibration = field(default_factory=Calibration)
    is_shipped: bool = False
    lacks: str | None = None  # the warning that its file lacked parts

    def warning(self, options: Options) -> str | None:
        return " ".join(filter(None, [self.lacks, self.calibration.warning_for(options)])) or None


class Job:
    """A warm model in a worker. A call that gives no options has those of the settings."""

    def __init__(self, settings: JobSettings, threads: int, cores: int = 1, number: int = 0) -> None:
        """The workers of one machine take its GPUs in turn, by their `number`."""
        import cv2
        import torch

        from checkreader.app.batch.workers.gpu import on_a_gpu
        from checkreader.app.models.inference_model import for_inference
        from checkreader.app.models.model import choose_device
        from checkreader.app.pipeline import warm_up

        torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
        self._cores, self._options, device = cores, settings.options, choose_device(settings.device).type
        model = _loaded(settings.model)
        self._model = on_a_gpu(model, number) if device == "cuda" else for_inference(model)
        self._info = ModelInfo(model.name, device, model.calibration, model.is_shipped, model.warning)
        warm_up(self._model, self._options)

    def model_info(self) -> ModelInfo:
        return self._info

    def read(self, item: Item, options: Options | None, alone: bool) -> list[Record]:
        """`alone` says that the other readers are idle."""
        from checkreader.app.pipeline import read_item
        from checkreader.app.system.threads import borrowing_cores

        with borrowing_cores(self._cores) if alone else nullcontext():
            page = read_item(self._model, item, options or self._options)
        return [record for record, _ in page]

    def ocr(self, item: Item, words: list[str]) -> TextPage:
        from checkreader.app.grammars.text import lexicon_of
        from checkreader.app.pipeline import read_text

        return read_text(self._model, item, lexicon_of(words or None))


def _loaded(model: Path | bytes) -> "Model":
    from checkreader.app.models.model import load_model

    if isinstance(model, Path):
        return load_model(model, "cpu")
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "model.safetensors")).write_bytes(model)
        return load_model(copy, "cpu")
