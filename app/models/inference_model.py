"""A model that only reads, and does so sooner."""

import copy
from functools import cache

import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from checkreader.app.models.gpu.batcher import Batcher
from checkreader.app.models.gpu.link import Runner
from checkreader.app.models.gpu.proxy import heavy_parts, put_proxies
from checkreader.app.models.model import Model
from checkreader.recognizer.onnx_runtime import QuantizedNetwork
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation import detector, page_network
from checkreader.segmentation.line import DARKEST_INK

_IN_BYTES = {
    Sweep: ("forward", (0, DARKEST_INK)),
    detector.Detector: ("forward", detector.RANGE_OF_VIEWS),
    page_network.PageNetwork: ("hidden", page_network.RANGE_OF_VIEWS),
}


def inference_copy(model: Model) -> Model:
    """Returns a copy that cannot learn, move to another device or be saved."""
    return for_inference(copy.deepcopy(model))


@torch.no_grad()
def for_inference(model: Model, run: Runner | None = None) -> Model:
    """Turns the model, in place, into one that only reads, and leaves it on the CPU.

    Its convolutional networks go to `run`, or stay on the GPU if it is on one, or else work in bytes.
    """
    model.eval().requires_grad_(False)
    if not run and model.device.type != "cpu":
        run = batcher_for(copy.deepcopy(model), model.device)
    if run:
        put_proxies(model.cpu(), run)
    else:
        quantize(model)
        _drop_floats(model)
    _fold_norms(model.lenet)
    for weights in model.grammars.values():
        weights.forward = cache(weights.forward)
    return model


def quantize(networks: nn.Module) -> None:
    """Replaces the convolutional part of each network with one in 8-bit integers."""
    for network in networks.children():
        for kind, (method, inputs) in _IN_BYTES.items():
            if isinstance(network, kind):
                setattr(network, method, QuantizedNetwork(network, method, inputs))


def batcher_for(model: Model, device: torch.device) -> Batcher:
    """Returns a runner of the model's networks on the device. The model is of no other use after that."""
    _fold_norms(model.eval())
    return Batcher(model, device)


def _drop_floats(model: Model) -> None:
    """Frees the convolutional layers that were translated, which every reader would keep."""
    for _, network, method in heavy_parts(model):
        for layers in network.modules() if isinstance(getattr(network, method), QuantizedNetwork) else ():
            if isinstance(layers, nn.Sequential):
                layers.to("meta")


@torch.no_grad()
def _fold_norms(network: nn.Module) -> None:
    for layers in [module for module in network.modules() if isinstance(module, nn.Sequential)]:
        for number in range(len(layers)):
            _fold_norm(layers, number)


def _fold_norm(layers: nn.Sequential, first: int) -> None:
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
