"""A convolutional network as ONNX Runtime runs it on a CPU, in 8-bit integers, two or three times as fast as torch."""

import copy
import inspect
import operator
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, fx, nn
from torch.nn.functional import interpolate
from torch.nn.utils.fusion import fuse_conv_bn_eval

from checkreader.recognizer.runtime import Runtime

# Without VNNI a processor adds two products in 16 bits, which weights of 8 bits would overflow.
_LARGEST_WEIGHT, _MIDDLE_BYTE, _LARGEST_BYTE = 63, 128, 255
# A layer's outputs are taken to stay within this many deviations of what its batch normalization expects.
_DEVIATIONS = 10
# The runtime is ten times slower on fewer channels, so a first layer takes neighbouring columns for channels.
_FEWEST_CHANNELS, _COLUMNS_OF_A_BLOCK = 4, 4
_OPSET, _IR_VERSION = 17, 8


class QuantizedNetwork:
    """Stands in for a network's method. Its first input must lie within `inputs`, and any other is a mask."""

    def __init__(self, network: nn.Module, method: str, inputs: tuple[float, float]) -> None:
        self._runtime = Runtime(_Translation(network, inputs).model(method))

    def __call__(self, *inputs: Tensor) -> Tensor:
        channels_last = (np.ascontiguousarray(each.numpy().transpose(0, 2, 3, 1)) for each in inputs)
        return torch.from_numpy(self._runtime(*channels_last).transpose(0, 3, 1, 2))


def serialized(nodes: list[NodeProto], constants: list[TensorProto], dimensions: dict[str, int]) -> bytes:
    """`dimensions` has how many each input has, and last the output."""
    *inputs, output = (helper.make_tensor_value_info(x, TensorProto.FLOAT, [None] * n) for x, n in dimensions.items())
    graph, opset = helper.make_graph(nodes, "network", inputs, [output], constants), helper.make_opsetid("", _OPSET)
    return helper.make_model(graph, ir_version=_IR_VERSION, opset_imports=[opset]).SerializeToString()


class _Value(NamedTuple):
    name: str
    bounds: np.ndarray  # of each channel's magnitude
    zero: int = 0  # the byte that stands for 0. It is above 0 for what may be negative
    in_bytes: bool = False  # then 255 stands for the bound

    @property
    def steps(self) -> np.ndarray:
        return self.bounds / (_LARGEST_BYTE - self.zero)


class _Translation:
    """The few operations that our networks have. The bounds come from the weights, so any retrained model fits."""

    def __init__(self, network: nn.Module, inputs: tuple[float, float]) -> None:
        self._network, (self._least_input, self._largest_input) = network, inputs
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._value = cache(self._translated)

    def model(self, method: str) -> bytes:
        """Bytes are convolved with their channels last, so the runtime drops the transpositions at both ends."""
        inputs, last = _traced(self._network, method)
        output = self._add("Transpose", self._in_floats(last).name, perm=(0, 2, 3, 1))
        return serialized(self._nodes, self._constants, dict.fromkeys((*inputs, output), 4))

    def _add(self, operation: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        """Adds a node that takes named values and constants, and returns the name of its output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operation, names, [output := f"value {len(self._nodes)}"], **attributes))
        return output

    def _constant(self, values: np.ndarray | np.generic) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(values), name := f"constant {len(self._constants)}"))
        return name

    def _translated(self, node: Any) -> _Value:
        if node.op == "placeholder":
            zero = round(_LARGEST_BYTE * self._least_input / (self._least_input - self._largest_input))
            return _Value(self._add("Transpose", node.name, perm=(0, 3, 1, 2)), np.array([self._largest_input]), zero)
        first = node.args[0]
        match self._module(node) if node.op == "call_module" else node.target:
            case nn.ReLU():
                return self._layer(self._module(first.args[0]), self._module(first), first.args[0].args[0])
            case nn.Conv2d() as convolution:
                return self._linear(convolution, first)
            case "float":
                return self._value(first)
            case operator.add:
                one, other = map(self._in_floats, node.args)
                bounds, zero = np.hypot(one.bounds, other.bounds), max(one.zero, other.zero)
                return _Value(self._add("Add", one.name, other.name), bounds, zero)
            case operator.mul:  # by a mask
                one, mask = map(self._in_floats, node.args)
                return one._replace(name=self._add("Mul", one.name, mask.name))
            case nn.Upsample(scale_factor=factor):
                return self._enlarged(first, factor)
            case function if function is interpolate:
                return self._enlarged(first, node.kwargs["scale_factor"])
        raise NotImplementedError(node.target)

    def _layer(self, convolution: nn.Conv2d, norm: nn.BatchNorm2d, source: fx.Node) -> _Value:
        """Returns a convolution with its batch normalization and its rectifier, as one step."""
        folded = fuse_conv_bn_eval(convolution, norm)
        assert folded.bias is not None
        given, bounds = self._in_bytes(source), (norm.bias + _DEVIATIONS * norm.weight.abs()).clamp(min=1e-3).numpy()
        weights = folded.weight.numpy() * given.steps[:, None, None]
        steps = np.maximum(np.abs(weights).max((1, 2, 3)) / _LARGEST_WEIGHT, 1e-9)
        whole = np.rint(weights / steps[:, None, None, None]).astype(np.int8)
        factors = (steps * _LARGEST_BYTE / bounds).astype(np.float32)
        bias = np.rint(folded.bias.numpy() / steps).clip(-(2**30), 2**30).astype(np.int32)
        (down, across), (above, beside) = folded.stride, cast(tuple[int, int], folded.padding)

        def convolved(name: str, weights: np.ndarray, repeats: int, across: int, left: int, right: int) -> str:
            """A byte cannot fall under 0, and that is the rectifier."""
            inputs = name, np.float32(1), np.uint8(given.zero), weights, np.tile(factors, repeats), np.int8(0)
            shape = {"strides": (down, across), "pads": [above, left, above, right], "dilations": folded.dilation}
            return self._add("QLinearConv", *inputs, np.float32(1), np.uint8(0), np.tile(bias, repeats), **shape)

        if folded.in_channels >= _FEWEST_CHANNELS:
            return _Value(convolved(given.name, whole, 1, across, beside, beside), bounds, in_bytes=True)
        blocks = self._regrouped(given.name, _COLUMNS_OF_A_BLOCK * folded.in_channels)
        by_block = _for_blocks(whole, _COLUMNS_OF_A_BLOCK, across, beside)
        sees_next = int(by_block[..., 2].any())
        name = convolved(blocks, by_block[..., : 2 + sees_next], _COLUMNS_OF_A_BLOCK // across, 1, 1, sees_next)
        return _Value(self._regrouped(name, folded.out_channels), bounds, in_bytes=True)

    def _regrouped(self, name: str, channels: int) -> str:
        """Returns the same rows, cut into pixels of that many channels."""
        rows = self._add("Transpose", name, perm=(0, 2, 3, 1))
        return self._add("Transpose", self._add("Reshape", rows, np.array([0, 0, -1, channels])), perm=(0, 3, 1, 2))

    def _linear(self, layer: nn.Conv2d, source: fx.Node) -> _Value:
        """Returns a convolution of one pixel, in floats."""
        assert layer.bias is not None
        given, weights, bias = self._value(source), layer.weight.numpy().squeeze((2, 3)), layer.bias.numpy()
        floats = self._add("Cast", given.name, to=TensorProto.FLOAT) if given.in_bytes else given.name
        factors = (weights * given.steps if given.in_bytes else weights).T.astype(np.float32)
        product = self._add("MatMul", self._add("Transpose", floats, perm=(0, 2, 3, 1)), factors)
        name = self._add("Transpose", self._add("Add", product, bias), perm=(0, 3, 1, 2))
        return _Value(name, np.abs(bias) + np.linalg.norm(weights * given.bounds, axis=1), _MIDDLE_BYTE)

    def _enlarged(self, source: fx.Node, factor: Any) -> _Value:
        given, scales = self._in_floats(source), np.array([1, 1, factor, factor], np.float32)
        nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return given._replace(name=self._add("Resize", given.name, "", scales, **nearest))

    def _in_floats(self, node: Any) -> _Value:
        if not (value := self._value(node)).in_bytes:
            return value
        floats = self._add("Cast", value.name, to=TensorProto.FLOAT)
        return _Value(self._add("Mul", floats, _by_channel(value.steps)), value.bounds)

    def _in_bytes(self, node: fx.Node) -> _Value:
        if (value := self._value(node)).in_bytes:
            return value
        is_even = len(value.steps) == 1
        scaled = value.name if is_even else self._add("Mul", value.name, _by_channel(1 / value.steps))
        name = self._add("QuantizeLinear", scaled, np.float32(value.steps[0] if is_even else 1), np.uint8(value.zero))
        return value._replace(name=name, in_bytes=True)

    def _module(self, node: fx.Node) -> Any:
        return self._network.get_submodule(str(node.target))


def _traced(network: nn.Module, method: str) -> tuple[list[str], fx.Node]:
    """Returns the names of a method's inputs, and its last step.

    Torch's own tracer patches every module of the process while it works, which breaks a reader in another thread.
    """
    tracer = fx.proxy.GraphAppendingTracer(fx.Graph())

    def stand_in(module: nn.Module, name: str) -> nn.Module:
        other = copy.copy(module)
        other._modules = {key: stand_in(each, f"{name}.{key}".lstrip(".")) for key, each in module.named_children()}
        if not other._modules:
            other.forward = lambda *given: tracer.create_proxy("call_module", name, given, {})
        return other

    names = list(inspect.signature(run := getattr(stand_in(network, ""), method)).parameters)
    inputs = [tracer.create_proxy("placeholder", name, (), {}) for name in names]
    return [each.node.name for each in inputs], run(*inputs).node


def _for_blocks(weights: np.ndarray, columns: int, stride: int, padding: int) -> np.ndarray:
    """Returns the same convolution for pixels that each hold some columns, as input and as output."""
    outputs, inputs, height, width = weights.shape
    spread = np.zeros((columns // stride, outputs, inputs, height, 3 * columns), weights.dtype)
    for place, own in enumerate(spread):
        own[..., columns + place * stride - padding :][..., :width] = weights
    by_block = spread.reshape(-1, inputs, height, 3, columns).transpose(0, 4, 1, 2, 3)
    return by_block.reshape(-1, columns * inputs, height, 3)


def _by_channel(factors: np.ndarray) -> np.ndarray:
    return factors.astype(np.float32)[None, :, None, None]
