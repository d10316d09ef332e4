"""A convolutional network as ONNX Runtime runs it on a CPU. In 8-bit integers that is twice as fast as torch."""

import operator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, fx, nn
from torch.nn.functional import interpolate, pixel_shuffle
from torch.nn.utils.fusion import fuse_conv_bn_eval

from checkreader.recognizer.runtime import Runtime

_OPSET, _IR_VERSION = 17, 8
# Without VNNI a processor adds two products in 16 bits, which weights of 8 bits would overflow.
_LARGEST_WEIGHT, _LARGEST_BYTE = 63, 255
# A layer's outputs are taken to stay within this many deviations of what its batch normalization expects.
_DEVIATIONS = 10


class Compiled:
    """Stands in for a network's `forward`. With `largest_input`, it takes values from 0 to that, and works in bytes."""

    def __init__(self, network: nn.Module, largest_input: float | None = None) -> None:
        self._runtime = Runtime(_Translation(network, largest_input).model())

    def __call__(self, *inputs: Tensor) -> Tensor:
        return torch.from_numpy(self._runtime(*(each.contiguous().numpy() for each in inputs)))


class _Value(NamedTuple):
    name: str
    bounds: np.ndarray | None = None  # for each channel, if it lies between 0 and a known bound
    in_bytes: bool = False  # then 255 stands for the bound


class _Translation:
    """The few operations that our networks have. The bounds come from the weights, so any retrained model fits."""

    def __init__(self, network: nn.Module, largest_input: float | None) -> None:
        self._network, self._quantizes = network, largest_input is not None
        self._input_bounds = None if largest_input is None else np.array([largest_input])
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []
        self._value = cache(self._translated)

    def model(self) -> bytes:
        nodes = list(fx.Tracer().trace(self._network).nodes)
        names = [node.name for node in nodes if node.op == "placeholder"], [self._in_floats(nodes[-1].args[0]).name]
        ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 4) for name in part] for part in names)
        graph = helper.make_graph(self._nodes, "network", next(ends), next(ends), self._constants)
        opsets = [helper.make_opsetid("", _OPSET)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString())

    def _translated(self, node: Any) -> _Value:
        if node.op == "placeholder":
            return _Value(node.name, self._input_bounds)
        first = node.args[0]
        match self._module(node) if node.op == "call_module" else node.target:
            case nn.ReLU():
                return self._layer(self._module(first.args[0]), self._module(first), first.args[0].args[0])
            case nn.Conv2d() as convolution:
                return _Value(self._convolution(convolution, first))
            case "float":
                return self._value(first)
            case operator.add:
                one, other = map(self._in_floats, node.args)
                bounds = None if one.bounds is None or other.bounds is None else np.hypot(one.bounds, other.bounds)
                return _Value(self._add("Add", one.name, other.name), bounds)
            case operator.mul:  # by a mask
                one, mask = map(self._in_floats, node.args)
                return _Value(self._add("Mul", one.name, mask.name), one.bounds)
            case function if function is interpolate:
                scales = np.array([1, 1, *[node.kwargs["scale_factor"]] * 2], np.float32)
                nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
                return _Value(self._add("Resize", self._in_floats(first).name, "", scales, **nearest))
            case function if function is pixel_shuffle:
                return _Value(
                    self._add("DepthToSpace", self._in_floats(first).name, blocksize=node.args[1], mode="CRD")
                )
        raise NotImplementedError(node.target)

    def _layer(self, convolution: nn.Conv2d, norm: nn.BatchNorm2d, source: fx.Node) -> _Value:
        """Returns a convolution with its batch normalization and its rectifier, as one step."""
        folded = fuse_conv_bn_eval(convolution, norm)
        if not self._quantizes:
            return _Value(self._add("Relu", self._convolution(folded, source)))
        assert folded.bias is not None
        given, bounds = self._in_bytes(source), (norm.bias + _DEVIATIONS * norm.weight.abs()).clamp(min=1e-3).numpy()
        assert given.bounds is not None
        weights = folded.weight.numpy() * (given.bounds / _LARGEST_BYTE)[:, None, None]
        steps = np.maximum(np.abs(weights).max((1, 2, 3)) / _LARGEST_WEIGHT, 1e-9)
        # A byte cannot fall under 0, and that is the rectifier.
        name = self._add(
            "QLinearConv",
            *(given.name, np.float32(1), np.uint8(0)),
            np.rint(weights / steps[:, None, None, None]).astype(np.int8),
            *((steps * _LARGEST_BYTE / bounds).astype(np.float32), np.int8(0)),
            *(np.float32(1), np.uint8(0)),
            np.rint(folded.bias.numpy() / steps).clip(-(2**30), 2**30).astype(np.int32),
            **_shape_of(convolution),
        )
        return _Value(name, bounds, in_bytes=True)

    def _convolution(self, layer: nn.Conv2d, source: fx.Node) -> str:
        assert layer.bias is not None
        weights = layer.weight.numpy(), layer.bias.numpy()
        return self._add("Conv", self._in_floats(source).name, *weights, **_shape_of(layer))

    def _in_floats(self, node: Any) -> _Value:
        if not (value := self._value(node)).in_bytes:
            return value
        assert value.bounds is not None
        floats = self._add("Cast", value.name, to=TensorProto.FLOAT)
        return _Value(self._add("Mul", floats, _by_channel(value.bounds / _LARGEST_BYTE)), value.bounds)

    def _in_bytes(self, node: fx.Node) -> _Value:
        if (value := self._value(node)).in_bytes:
            return value
        assert value.bounds is not None
        scaled = self._add("Mul", value.name, _by_channel(_LARGEST_BYTE / value.bounds))
        return _Value(self._add("QuantizeLinear", scaled, np.float32(1), np.uint8(0)), value.bounds, in_bytes=True)

    def _module(self, node: fx.Node) -> Any:
        return self._network.get_submodule(str(node.target))

    def _add(self, operation: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(np.asarray(each)) for each in inputs]
        self._nodes.append(helper.make_node(operation, names, [name := f"value {len(self._nodes)}"], **attributes))
        return name

    def _constant(self, values: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(values, name := f"constant {len(self._constants)}"))
        return name


def _shape_of(layer: nn.Conv2d) -> dict[str, Any]:
    return {"strides": layer.stride, "pads": [*layer.padding, *layer.padding], "dilations": layer.dilation}


def _by_channel(factors: np.ndarray) -> np.ndarray:
    return factors.astype(np.float32)[None, :, None, None]
