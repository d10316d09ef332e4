"""The networks with their name and calibration, as a file holds them."""

import hashlib
import json
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from checkreader.app.decision.calibration import Calibration
from checkreader.app.models.model_file import (
    Architecture,
    ModelFile,
    damaged,
    finder_classes,
    has_class_rows,
    locator_classes,
    other_alphabet,
    with_rows,
)
from checkreader.app.reading.networks import Networks
from checkreader.app.schema.defaults import SHIPPED_MODEL, Device
from checkreader.app.schema.errors import UsageError
from checkreader.app.upgrade.model import NEVER_BORROWED
from checkreader.recognizer.alphabet import ALPHABET, NOTHING
from checkreader.recognizer.grammar_weights import GrammarWeights
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.finder import KINDS, Finder
from checkreader.segmentation.locator import REGIONS, Locator

# A character that no file has learned scores this far under "no character", so adding one changes no reading.
# A fixed low score would not do: scores are not normalized, and on blank paper all of them are very low.
_NEVER = 16


class Model(Networks):
    def __init__(self, title: str = "untrained", file_hash: str = "") -> None:
        super().__init__()
        self.title = title
        self.name = f"{title}-{file_hash}" if file_hash else title
        self.calibration = Calibration()
        self.history: dict[str, Any] = {}  # how the model came about
        self.warning: str | None = None  # that its file lacked parts
        self.is_shipped = False  # a run that began with the default model may go on with a later default
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def networks(self) -> dict[str, nn.Module]:
        """The parts that a file may have or lack, by the prefix of their tensors."""
        found: dict[str, nn.Module] = {}
        for name, child in self.named_children():
            is_group = isinstance(child, nn.ModuleDict)
            found |= {f"{name}.{key}": each for key, each in child.named_children()} if is_group else {name: child}
        return found

    def architectures(self) -> dict[str, Architecture]:
        """A network states its constructor's arguments in `shape`, and may name its rows in `class_names`."""
        return {
            name: Architecture(getattr(network, "shape", {}), class_names(network))
            for name, network in self.networks().items()
        }

    def save(self, path: Path) -> None:
        """Half precision halves the file and reads the same."""
        tensors = {
            key: (tensor.half() if tensor.dim() > 1 else tensor).cpu().contiguous()
            for key, tensor in self.state_dict().items()
        }
        calibration = self.calibration.model_dump_json()
        facts = {"name": self.title, "training": json.dumps(self.history), "calibration": calibration}
        ModelFile(tensors, self.architectures(), facts).write(path)


def load_model(path: Path = SHIPPED_MODEL, device: Device = "auto") -> Model:
    """Networks and classes that the file lacks come from the shipped model, and then `Model.warning` says so."""
    target, file = choose_device(device), ModelFile.read(path)
    try:
        with torch.random.fork_rng(devices=[]):  # what no file has starts alike in every worker
            torch.default_generator.manual_seed(0)
            model = Model(file.facts.get("name", path.stem), _hash_of(path))
            if not all(_fits_alphabet(file, *each) for each in model.architectures().items()):
                raise other_alphabet(path)
            model.is_shipped = path == SHIPPED_MODEL or _hash_of(path) == _hash_of(SHIPPED_MODEL)
            lacks = not model.is_shipped and any(_lacks(file, *each) for each in model.architectures().items())
            shipped = ModelFile.read(SHIPPED_MODEL) if lacks else file
            borrowed = [name for name in model.networks() if _load_network(model, name, file, shipped)]
        model.history = json.loads(file.facts.get("training", "{}"))
        model.calibration = Calibration.model_validate_json(file.facts.get("calibration", "{}"))
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        raise damaged(path, "its parts do not fit") from error
    if borrowed:
        model.warning = (
            f"The model {model.name} is older than this checkreader, so the shipped model fills in what it lacks of:"
            f" {', '.join(borrowed)}. Calibrate it again, with checkreader calibrate."
        )
    return model.to(target, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]


def _hash_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def _fits_alphabet(file: ModelFile, name: str, architecture: Architecture) -> bool:
    """Whether each of a stored recognizer's rows is one of our characters. Any other would be misread as one."""
    stored = file.networks.get(name, architecture).classes
    return architecture.classes != list(ALPHABET) or len(set(stored) & set(ALPHABET)) == len(stored)


def _lacks(file: ModelFile, name: str, architecture: Architecture) -> bool:
    return name not in file.networks or not set(architecture.classes) <= set(file.networks[name].classes)


def _load_network(model: Model, name: str, file: ModelFile, shipped: ModelFile) -> bool:
    """Rebuilds a network in its stored shape, and returns whether the shipped model has more of it than the file."""
    source = file if name in file.networks or name in NEVER_BORROWED else shipped
    if name not in source.networks:
        return False
    stored, network = source.networks[name], model.get_submodule(name)
    if stored.shape != getattr(network, "shape", {}):
        model.set_submodule(name, network := type(network)(**stored.shape))
    classes, state, initial = class_names(network), source.state_of(name), network.state_dict()
    spare_classes = shipped.networks.get(name, stored).classes
    borrows_rows = bool(set(classes) & set(spare_classes) - set(stored.classes))
    for key in filter(has_class_rows, initial) if classes else ():
        rows = initial[key]
        if key.startswith("classes.") and isinstance(network, LeNet5 | Sweep):
            rows = never_read(key, state[key], stored.classes).to(rows)
        if borrows_rows and (spare := shipped.state_of(name)[key]).shape[1:] == rows.shape[1:]:
            rows = with_rows(rows, classes, spare, spare_classes)
        state[key] = with_rows(rows, classes, state[key], stored.classes)
    network.load_state_dict(state)
    return borrows_rows or source is not file


def never_read(key: str, stored: Tensor, stored_classes: list[str]) -> Tensor:
    """Returns rows of a recognizer's last layer for the whole alphabet, with which no character is ever read."""
    rows = stored[stored_classes.index(ALPHABET[NOTHING])].expand(len(ALPHABET), *stored.shape[1:])
    return rows - _NEVER if key.endswith("bias") else rows


def class_names(network: nn.Module) -> list[str]:
    """Returns a name for each row of a network's last layer, or none."""
    match network:
        case Finder():
            return finder_classes(KINDS)
        case Locator():
            return locator_classes(REGIONS)
        case LeNet5() | Sweep() | GrammarWeights():
            return list(ALPHABET)
    return list(getattr(network, "class_names", ()))


def choose_device(device: Device) -> torch.device:
    if device not in ("auto", "cpu", "cuda"):
        raise UsageError(f"The device must be auto, cpu or cuda, not {device!r}.")
    if device == "cuda" and not torch.cuda.is_available():
        raise UsageError("The device is cuda, but torch finds no CUDA GPU. Use auto or cpu.")
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")
