"""A model that only reads, and does so sooner."""

import copy
from functools import cache

import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from checkreader.app.models.model import Model
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.onnx_lstm import RuntimeLstm
from checkreader.recognizer.onnx_runtime import QuantizedNetwork
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation import detector, legibility, page_network
from checkreader.segmentation.line import DARKEST_INK

_IN_BYTES = {
    Sweep: ("forward", (0, DARKEST_INK)),
    detector.Detector: ("forward", detector.RANGE_OF_VIEWS),
    page_network.PageNetwork: ("hidden", page_network.RANGE_OF_VIEWS),
    legibility.Legibility: ("swept", legibility.RANGE_OF_VIEWS),
}
_WORTH_A_GPU = (*_IN_BYTES, LeNet5)  # the others are so small that the trip would cost more


def inference_copy(model: Model) -> Model:
    """Returns a copy that cannot learn, move to another device or be saved."""
    return for_inference(copy.deepcopy(model))


@torch.no_grad()
def for_inference(model: Model) -> Model:
    """Turns the model, in place, into one that only reads. On a CPU its convolutions work in 8-bit integers."""
    model.eval().requires_grad_(False)
    if model.device.type == "cpu":
        quantize(model)
        _fold_norms(model.lenet)
        for lstm in (model.recurrent.onwards, model.recurrent.backwards):
            setattr(lstm, "forward", RuntimeLstm(lstm))  # noqa: B010
    else:
        for network in model.children():
            if isinstance(network, _WORTH_A_GPU):
                _fold_norms(network)
            else:
                network.cpu()
    for weights in model.grammars.values():
        weights.forward = cache(weights.forward)
    setattr(model.pooling, "table", cache(model.pooling.table))  # noqa: B010
    return model


def quantize(networks: nn.Module) -> None:
    """Replaces the convolutional part of each network with one in 8-bit integers."""
    for network in networks.children():
        for kind, (method, inputs) in _IN_BYTES.items():
            if isinstance(network, kind):
                setattr(network, method, QuantizedNetwork(network, method, inputs))
                for layers in network.modules():
                    if isinstance(layers, nn.Sequential):
                        layers.to("meta")  # frees the floats, which every reader would keep
        if isinstance(network, Sweep):
            network.frames_per_step = 1  # the runtime takes any width as quickly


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
