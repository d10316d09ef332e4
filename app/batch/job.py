"""What a reading worker is told, and what it does. Only the worker imports torch."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checkreader.app.choices import Device
from checkreader.app.inputs import Item
from checkreader.app.records import Record


@dataclass(frozen=True)
class Settings:
    model: Path | bytes
    device: Device
    asked: dict[str, Any]  # the arguments of Options.of


@dataclass(frozen=True)
class Terms:
    """What the run has to know of the model and the options."""

    model: str
    options: str  # a hash, which is the same however they were spelled
    refers_duplicates: bool
    batch_size: int
    warning: str | None


class Job:
    def __init__(self, settings: Settings, threads: int) -> None:
        import cv2
        import torch

        from checkreader.app.fused import fused
        from checkreader.app.judging import warm_up
        from checkreader.app.model import load_model
        from checkreader.app.options import Options

        torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
        self._options = Options.of(**settings.asked)
        if isinstance(settings.model, Path):
            model = load_model(settings.model, settings.device)
        else:
            with tempfile.TemporaryDirectory() as folder:
                (copy := Path(folder, "model.safetensors")).write_bytes(settings.model)
                model = load_model(copy, settings.device)
        self._model = fused(model)
        warm_up(self._model, self._options)

    def terms(self) -> Terms:
        from checkreader.app.judging import batch_size
        from checkreader.app.reader import rate_warning

        model, options = self._model, self._options
        lists = [names and sorted(names.entries) for names in (options.payees, options.payers)]
        rules = [options.max_error or model.calibration.max_error, sorted(options.required), sorted(options.referring)]
        said = [options.kind and options.kind.name, options.country, str(options.business_date), *rules, *lists]
        digest = hashlib.sha256(repr(said).encode()).hexdigest()
        refers = "duplicate" in options.referring
        return Terms(model.name, digest, refers, batch_size(model), rate_warning(model, options))

    def read(self, items: list[Item]) -> list[list[Record]]:
        from checkreader.app.judging import judge_items

        return [[record for record, _ in page] for page in judge_items(self._model, items, self._options)]
