"""The state of one stage of training, as a versioned safetensors file."""

from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from checkreader.app.errors import UsageError
from checkreader.app.files import atomically

_FORMAT = {"format": "checkreader-checkpoint", "format_version": "1"}


@dataclass
class Checkpoint:
    seed: int
    step: int = 0
    seconds: float = 0
    finished: bool = False
    network: dict[str, Tensor] = field(default_factory=dict)
    optimizer: dict[str, Tensor] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        tensors = {
            f"{part}/{name}": tensor.detach().cpu().contiguous()
            for part, state in (("network", self.network), ("optimizer", self.optimizer))
            for name, tensor in state.items()
        }
        facts = {"seed": self.seed, "step": self.step, "seconds": self.seconds, "finished": self.finished}
        with atomically(path) as partial:
            save_file(tensors, partial, _FORMAT | {name: str(value) for name, value in facts.items()})

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        try:
            with safe_open(path, "pt") as file:
                facts = file.metadata() or {}
                tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError) as error:
            raise UsageError(f"The checkpoint {path} cannot be read: {error}") from error
        if not _FORMAT.items() <= facts.items():
            raise UsageError(f"{path} is not a checkpoint that this version of checkreader can resume.")
        checkpoint = cls(int(facts["seed"]), int(facts["step"]), float(facts["seconds"]), facts["finished"] == "True")
        for key, tensor in tensors.items():
            part, name = key.split("/")
            (checkpoint.network if part == "network" else checkpoint.optimizer)[name] = tensor
        return checkpoint
