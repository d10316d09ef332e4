"""The file that holds a model. It states its networks' shapes and class names, so it outlives changes to both."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from checkreader.app.schema.errors import CheckReaderError
from checkreader.app.system.files import atomically
from checkreader.app.upgrade.model import networks_of_version_1

_FORMAT = "checkreader-model"
_FORMAT_VERSION = 2


@dataclass(frozen=True)
class Architecture:
    """What a network's tensors mean."""

    shape: dict[str, Any] = field(default_factory=dict)  # the arguments of its constructor
    classes: list[str] = field(default_factory=list)  # a name for each row of its last layer


def finder_classes(kinds: tuple[str, ...]) -> list[str]:
    return ["inside", "upside_down", *kinds, *(f"corner_{corner}.{axis}" for corner in range(4) for axis in "xy")]


def locator_classes(regions: tuple[str, ...]) -> list[str]:
    return [f"{region}.{output}" for region in regions for output in ("inside", "left", "top", "right", "bottom")]


@dataclass(frozen=True)
class ModelFile:
    tensors: dict[str, Tensor]
    networks: dict[str, Architecture]
    facts: dict[str, str]

    @classmethod
    def read(cls, path: Path) -> "ModelFile":
        try:
            with safe_open(path, "pt") as file:
                facts = file.metadata() or {}
                tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError) as error:
            raise CheckReaderError("bad_model", f"The model {path} cannot be read: {why_unreadable(path)}.") from error
        if facts.get("format") != _FORMAT:
            raise CheckReaderError("bad_model", f"{path} is not a checkreader model.")
        if (version := facts.get("format_version")) not in ("1", str(_FORMAT_VERSION)):
            message = f"The model {path} has format {version}, which needs a newer checkreader."
            raise CheckReaderError("bad_model", message)
        if facts.pop("checksum", None) != _checksum(tensors, facts):
            raise damaged(path, "its content does not match its checksum")
        try:
            stated = networks_of_version_1(facts) if version == "1" else json.loads(facts["networks"])
            if stated is None:
                raise other_alphabet(path)
            return cls(tensors, {name: Architecture(**each) for name, each in stated.items()}, facts)
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(path, "it does not state its networks") from error

    def write(self, path: Path) -> None:
        format_ = {"format": _FORMAT, "format_version": str(_FORMAT_VERSION)}
        facts = {**self.facts, **format_, "networks": networks_to_json(self.networks)}
        with atomically(path) as partial:
            partial.write_bytes(save(self.tensors, {**facts, "checksum": _checksum(self.tensors, facts)}))

    def state_of(self, network: str) -> dict[str, Tensor]:
        prefix = f"{network}."
        return {key.removeprefix(prefix): tensor for key, tensor in self.tensors.items() if key.startswith(prefix)}


def networks_to_json(networks: dict[str, Architecture]) -> str:
    return json.dumps({name: vars(architecture) for name, architecture in networks.items()})


def has_class_rows(key: str) -> bool:
    """Whether a network's tensor has a row for each class: its last layer's, and a grammar's weights."""
    return key in ("classes.weight", "classes.bias", "reads", "writes", "fit", "votes")


def with_rows(tensor: Tensor, classes: list[str], stored: Tensor, stored_classes: list[str]) -> Tensor:
    """A copy of `tensor` with the stored row of each class that both have."""
    if stored.shape != (len(stored_classes), *tensor.shape[1:]):
        raise ValueError("The stored rows have another shape.")
    stored_rows = {name: row for row, name in enumerate(stored_classes)}
    shared = [row for row, name in enumerate(classes) if name in stored_rows]
    merged = tensor.detach().clone()
    merged[shared] = stored[[stored_rows[classes[row]] for row in shared]].to(merged)
    return merged


def why_unreadable(path: Path) -> str:
    if not path.is_file():
        return "there is no such file"
    return "it is cut short, or no safetensors file" if os.access(path, os.R_OK) else "you may not open it"


def damaged(path: Path, cause: str) -> CheckReaderError:
    return CheckReaderError("bad_model", f"The model {path} is damaged: {cause}.")


def other_alphabet(path: Path) -> CheckReaderError:
    message = f"The model {path} has another alphabet than this checkreader. Use the version that wrote it."
    return CheckReaderError("bad_model", message)


def _checksum(tensors: dict[str, Tensor], facts: dict[str, str]) -> str:
    """A safetensors file has none of its own, and a changed weight would only show as wrong amounts."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode() + save(tensors)).hexdigest()
