"""Stand-ins for the convolutional parts of the networks, which hand their work to a GPU."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from checkreader.app.models.gpu.link import Runner
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.sweep import FRAME_WIDTH, Sweep
from checkreader.segmentation.detector import Detector
from checkreader.segmentation.page_network import PageNetwork

_METHODS = {Sweep: "forward", LeNet5: "forward", Detector: "forward", PageNetwork: "hidden"}
_FRAMES_PER_STEP = 128  # rows of lines come in few widths, so that those of several checks make one batch


def heavy_parts(networks: nn.Module) -> Iterator[tuple[str, nn.Module, str]]:
    """Yields the name of each network that is worth a GPU, the network, and the name of the method that runs there."""
    for name, network in networks.named_children():
        yield from ((name, network, method) for kind, method in _METHODS.items() if isinstance(network, kind))


def put_proxies(networks: nn.Module, run: Runner) -> None:
    for name, network, method in heavy_parts(networks):
        kind = _SweepProxy if isinstance(network, Sweep) else _Proxy
        setattr(network, method, kind(name, getattr(network, method), run))


class _Proxy:
    """It does the work on this processor when no GPU can, so that no page is lost."""

    def __init__(self, name: str, here: Callable[..., Tensor], run: Runner) -> None:
        self._name, self._here, self._run = name, here, run

    def __call__(self, *inputs: Tensor) -> Tensor:
        output = self._run(self._name, [each.movedim(1, -1).half().contiguous().numpy() for each in inputs])
        return self._here(*inputs) if output is None else torch.from_numpy(output).float().movedim(-1, 1)


class _SweepProxy(_Proxy):
    def __call__(self, *inputs: Tensor) -> Tensor:
        lines, inside = inputs
        more = -inside.shape[-1] % _FRAMES_PER_STEP
        return super().__call__(pad(lines, (0, more * FRAME_WIDTH)), pad(inside, (0, more)))[..., : inside.shape[-1]]
