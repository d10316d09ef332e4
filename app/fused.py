"""A copy of a model that only reads, and does so sooner."""

import copy
from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from checkreader.app.compiled import put_in_bytes
from checkreader.app.model import Model
from checkreader.recognizer.sweep import Sweep


@torch.no_grad()
def fused(model: Model, half: bool | None = None) -> Model:
    """Returns a copy that cannot learn, move to another device or be saved.

    On a CPU its convolutional networks work in bytes. On a GPU the recognizers take half precision by default.
    """
    half = model.device.type == "cuda" if half is None else half
    model = copy.deepcopy(model).eval().requires_grad_(False)
    sweeps = [network for network in model.children() if isinstance(network, Sweep)]
    if model.device.type == "cpu" and not half:
        put_in_bytes(model)
    for weights in model.grammars.values():
        weights.forward = cache(weights.forward)
    for layers in [module for module in model.modules() if isinstance(module, nn.Sequential)]:
        for number in range(len(layers)):
            _fuse(layers, number)
    for network in (model.lenet, *sweeps) if half else ():
        network.forward = partial(_in_half_precision, model.device, network.forward)
    return model


def _in_half_precision(device: torch.device, forward: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
    with torch.autocast(device.type, torch.float16):
        return forward(*inputs)


def _fuse(layers: nn.Sequential, first: int) -> None:
    """Folds a batch normalization into the convolution before it."""
    match list(layers)[first:]:
        case [nn.Conv2d() as convolution, nn.BatchNorm2d() as norm, *_]:
            place = first + 1
        # A maximum may as well be taken later, unless the scaling turns it into a minimum.
        case [nn.Conv2d() as convolution, nn.MaxPool2d(), nn.BatchNorm2d() as norm, *_] if norm.weight.min() > 0:
            place = first + 2
        case _:
            return
    layers[first], layers[place] = fuse_conv_bn_eval(convolution, norm), nn.Identity()
