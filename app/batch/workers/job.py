"""What a reader and a GPU's process are told, and what they do. Only they import torch."""

import tempfile
import time
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from checkreader.app.decision.calibration import Calibration
from checkreader.app.inputs import Item
from checkreader.app.models.gpu.link import RemoteGpus, address_of, answer_at
from checkreader.app.schema.defaults import Device
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record, TextPage

if TYPE_CHECKING:
    from checkreader.app.models.model import Model


@dataclass(frozen=True)
class JobSettings:
    model: Path | bytes
    device: Device
    options: Options = field(default_factory=Options)
    gpus: tuple[str, ...] = ()  # devices to use as GPUs, in place of those that `device` finds


@dataclass(frozen=True)
class ModelInfo:
    """What a process without torch has to know of the workers' model."""

    name: str
    device: str = "cpu"
    calibration: Calibration = field(default_factory=Calibration)
    is_shipped: bool = False
    lacks: str | None = None  # the warning that its file lacked parts
    gpus: tuple[str, ...] = ()  # those that the readers expect a process for

    def warning(self, options: Options) -> str | None:
        return " ".join(filter(None, [self.lacks, self.calibration.warning_for(options)])) or None


class Job:
    """A warm model in a worker. A call that gives no options has those of the settings."""

    def __init__(self, settings: JobSettings, threads: int, cores: int = 1, sockets: Path | None = None) -> None:
        """It reaches the GPUs' processes at `sockets`. Without that, it takes a GPU itself."""
        import cv2
        import torch

        from checkreader.app.models.inference_model import for_inference
        from checkreader.app.models.model import choose_device
        from checkreader.app.pipeline import warm_up

        torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
        self._cores = cores
        self._options, device, gpus = settings.options, choose_device(settings.device).type, settings.gpus
        if sockets and device == "cuda" and not gpus:
            gpus = tuple(f"cuda:{number}" for number in range(torch.cuda.device_count()))
        model = _loaded(settings.model, "cpu" if gpus else settings.device)
        addresses = [address_of(sockets, model.name, number) for number in range(len(gpus))] if sockets else []
        self._model = for_inference(model, RemoteGpus(addresses) if addresses else None)
        self._info = ModelInfo(model.name, device, model.calibration, model.is_shipped, model.warning, gpus)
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


class GpuJob:
    """The networks on one GPU, which run there for all readers."""

    def __init__(self, settings: JobSettings, device: str, sockets: Path, number: int) -> None:
        import torch

        from checkreader.app.models.inference_model import batcher_for

        torch.set_num_threads(1)
        model = _loaded(settings.model, "cpu")
        try:
            torch.ones(2, device=device).sum().item()  # torch may have no kernels for it
            self._batcher = batcher_for(model, torch.device(device))
        except RuntimeError as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            remedy = "Pass --device cpu, or name the GPUs to use in CUDA_VISIBLE_DEVICES."
            raise UsageError(f"The GPU {device} cannot be used: {cause}. {remedy}") from error
        answer_at(address_of(sockets, model.name, number), self._batcher)

    def watch(self, seconds: float) -> None:
        """Returns after so long, unless the GPU hangs."""
        time.sleep(seconds)
        self._batcher.wait_for_batch()


def _loaded(model: Path | bytes, device: Device) -> "Model":
    from checkreader.app.models.model import load_model

    if isinstance(model, Path):
        return load_model(model, device)
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "model.safetensors")).write_bytes(model)
        return load_model(copy, device)
