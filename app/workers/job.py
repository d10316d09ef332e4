"""What a reading worker is told, and what it does. Only the worker imports torch."""

import tempfile
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from checkreader.app.choices import Device
from checkreader.app.decision.calibration import Calibration
from checkreader.app.inputs import Item
from checkreader.app.read_options import ReadOptions
from checkreader.app.records import Record, TextPage


@dataclass(frozen=True)
class JobSettings:
    model: Path | bytes
    device: Device
    options: ReadOptions = field(default_factory=ReadOptions.of)


@dataclass(frozen=True)
class ModelInfo:
    """What a process without torch has to know of the workers' model."""

    name: str
    batch_size: int = 1
    device: str = "cpu"
    calibration: Calibration = field(default_factory=Calibration)
    is_shipped: bool = False
    lacks: str | None = None  # the warning that its file lacked parts

    def warning(self, options: ReadOptions) -> str | None:
        rate = self.calibration.warning(options.max_error, options.field or "amount") if options.max_error else None
        return " ".join(filter(None, [self.lacks, rate])) or None


class Job:
    """A warm model in a worker. A call that gives no options has those of the settings."""

    def __init__(self, settings: JobSettings, threads: int) -> None:
        import cv2
        import torch

        from checkreader.app.fused import fused
        from checkreader.app.judging import warm_up
        from checkreader.app.model import load_model
        from checkreader.app.options import Options

        torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
        self._options = Options.of(settings.options)
        if isinstance(settings.model, Path):
            model = load_model(settings.model, settings.device)
        else:
            with tempfile.TemporaryDirectory() as folder:
                (copy := Path(folder, "model.safetensors")).write_bytes(settings.model)
                model = load_model(copy, settings.device)
        self._model = fused(model)
        warm_up(self._model, self._options)

    def model_info(self) -> ModelInfo:
        from checkreader.app.reading.batching import pages_at_once

        model, batch_size = self._model, pages_at_once(self._model.device)
        return ModelInfo(model.name, batch_size, model.device.type, model.calibration, model.is_shipped, model.warning)

    def read(self, items: list[Item], options: ReadOptions | None, alone: bool) -> list[list[Record]]:
        """Returns each page's records. `alone` says that the other readers are idle."""
        from checkreader.app.judging import judge_items
        from checkreader.app.options import Options
        from checkreader.app.threads import borrowing_cores

        with borrowing_cores() if alone else nullcontext():
            pages = judge_items(self._model, items, Options.of(options) if options else self._options)
            return [[record for record, _ in page] for page in pages]

    def ocr(self, item: Item, words: list[str]) -> TextPage:
        from checkreader.app.grammars.text import lexicon_of
        from checkreader.app.ocr import read_pages

        return next(read_pages(self._model, [item], lexicon_of(words or None)))
