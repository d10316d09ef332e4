"""Muon for the hidden weight matrices and AdamW for the rest, as one optimizer."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor, nn

_SMALLEST_MATRIX_ROW = 128
_LARGEST_GRADIENT = 5.0


def _as_matrix(weight: Tensor) -> Tensor:
    """A view of a channels-last kernel with one row per filter: Muon takes matrices only."""
    return weight.permute(0, 2, 3, 1).view(len(weight), -1) if weight.dim() == 4 else weight


class Optimizer:
    def __init__(self, network: nn.Module) -> None:
        network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.network = network
        self.matrices: dict[Tensor, Tensor] = {}
        others = []
        for name, weight in network.named_parameters():
            if weight.dim() > 1 and weight[0].numel() >= _SMALLEST_MATRIX_ROW and "classes." not in name:
                self.matrices[weight] = _as_matrix(weight.detach())
            else:
                others.append(weight)
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.Muon(self.matrices.values(), weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0),
        ]

    def step(self, loss: Tensor, learning_rate: float) -> None:
        self.network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_GRADIENT, error_if_nonfinite=True)
        for weight, matrix in self.matrices.items():
            gradient = weight.grad
            if gradient is not None and gradient.dim() == 4:
                gradient = gradient.permute(0, 2, 3, 1).reshape(matrix.shape)
            matrix.grad = gradient
        for part in self.parts:
            part.param_groups[0]["lr"] = learning_rate
            part.step()

    def state(self) -> Iterator[tuple[str, Tensor]]:
        for number, part in enumerate(self.parts):
            for index, values in part.state_dict()["state"].items():
                for name, value in values.items():
                    yield f"{number}.{index}.{name}", value

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        states = [part.state_dict() for part in self.parts]
        for key, value in tensors.items():
            number, index, name = key.split(".")
            states[int(number)]["state"].setdefault(int(index), {})[name] = value
        for part, state in zip(self.parts, states, strict=True):
            part.load_state_dict(state)
