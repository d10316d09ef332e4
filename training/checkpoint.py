"""The state of one stage of training, as a versioned safetensors file. All of it goes by name."""

import json
import logging
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from checkreader.app.models.model import Model, class_names, never_read
from checkreader.app.models.model_file import has_class_rows, why_unreadable, with_rows
from checkreader.app.schema.errors import UsageError
from checkreader.app.system.files import atomically
from checkreader.app.upgrade.checkpoint import upgrade_checkpoint
from checkreader.recognizer.alphabet import ALPHABET

log = logging.getLogger(__name__)

_FORMAT, _FORMAT_VERSION = "checkreader-checkpoint", "2"


@dataclass
class Checkpoint:
    seed: int
    step: int = 0
    seconds: float = 0
    finished: bool = False
    network: dict[str, Tensor] = field(default_factory=dict)
    optimizer: dict[str, Tensor] = field(default_factory=dict)  # as muon.WEIGHT, or adam.WEIGHT.SLOT
    classes: dict[str, list[str]] = field(default_factory=dict)  # of each weight that has a row for each class

    def take(self, network: nn.Module, optimizer: dict[str, Tensor]) -> None:
        self.network, self.optimizer, self.classes = network.state_dict(), optimizer, _class_rows(network)

    def restore(self, network: nn.Module) -> dict[str, Tensor]:
        """Loads what was learned into a network that may have changed since, and returns the optimizer's state for it.

        The network keeps its own weights and classes where they are new, and its own parts where those did not learn.
        """
        own, classes = network.state_dict(), _class_rows(network)
        names = own.keys() & self.network.keys()
        by_class = names & classes.keys() & self.classes.keys()
        misfits = {name for name in names - by_class if own[name].shape != self.network[name].shape}
        misfits |= {name for name in by_class if own[name].shape[1:] != self.network[name].shape[1:]}
        for part in _parts(network):
            inside = {name for name in names if name.startswith(part)}
            learned = not part or any(key.startswith(f"adam.{part}") for key in self.optimizer)
            if (changed := inside & misfits) and learned:
                log.warning("%s has another shape than in the checkpoint, so its network starts anew.", min(changed))
            if changed or not learned:
                names -= inside
        names -= misfits

        def fitted(name: str, stored: Tensor, initial: Tensor) -> Tensor:
            has_rows = name in by_class and stored.dim()
            return with_rows(initial, classes[name], stored, self.classes[name]) if has_rows else stored

        for name in names & by_class:  # a lone recognizer's own rows are random
            if name.startswith("classes.") and classes[name] == list(ALPHABET):
                own[name] = never_read(name, self.network[name], self.classes[name]).to(own[name])
        network.load_state_dict(own | {name: fitted(name, self.network[name], own[name]) for name in names})
        return {
            key: fitted(name, stored, torch.zeros_like(own[name]))
            for key, stored in self.optimizer.items()
            if (name := _weight_of(key)) in names
        }

    def save(self, path: Path) -> None:
        tensors = {
            f"{part}/{name}": tensor.detach().cpu().contiguous()
            for part, state in (("network", self.network), ("optimizer", self.optimizer))
            for name, tensor in state.items()
        }
        facts = {"seed": self.seed, "step": self.step, "seconds": self.seconds, "finished": self.finished}
        stated = {"format": _FORMAT, "format_version": _FORMAT_VERSION, "classes": json.dumps(self.classes)}
        with atomically(path) as partial:
            save_file(tensors, partial, stated | {name: str(value) for name, value in facts.items()})

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        try:
            with safe_open(path, "pt") as file:
                facts = file.metadata() or {}
                tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError) as error:
            raise UsageError(f"The checkpoint {path} cannot be read: {why_unreadable(path)}.") from error
        if facts.get("format") != _FORMAT or facts.get("format_version") not in ("1", _FORMAT_VERSION):
            raise UsageError(f"{path} is not a checkpoint that this version of checkreader can resume.")
        checkpoint = cls(int(facts["seed"]), int(facts["step"]), float(facts["seconds"]), facts["finished"] == "True")
        for key, tensor in tensors.items():
            part, name = key.split("/")
            (checkpoint.network if part == "network" else checkpoint.optimizer)[name] = tensor
        if facts["format_version"] == "1":
            checkpoint.classes = upgrade_checkpoint(checkpoint.network, checkpoint.optimizer)
        else:
            checkpoint.classes = json.loads(facts["classes"])
        return checkpoint


def _weight_of(key: str) -> str:
    optimizer, _, rest = key.partition(".")
    return rest.rpartition(".")[0] if optimizer == "adam" else rest


def _parts(network: nn.Module) -> list[str]:
    """Returns the prefixes of a whole model's networks, or else the empty one of a lone network."""
    models = ((prefix, each) for prefix, each in network.named_modules() if isinstance(each, Model))
    return [f"{prefix}.{name}.".lstrip(".") for prefix, model in models for name in model.networks()] or [""]


def _class_rows(network: nn.Module) -> dict[str, list[str]]:
    return {
        f"{prefix}.{name}".lstrip("."): classes
        for prefix, module in network.named_modules()
        if (classes := class_names(module))
        for name in filter(has_class_rows, module.state_dict())
    }
