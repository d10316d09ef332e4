"""Writes the few parts of ONNX that our networks need. Importing the onnx package would add a sixth to every start."""

from collections.abc import Sequence

import numpy as np

FLOAT = 1
_TYPES = {"float32": FLOAT, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
_OPSET, _IR_VERSION = 17, 8

Attribute = int | str | Sequence[int]


class OnnxGraph:
    """Each message is a list of pairs of a field's number, as in onnx.proto, and its value."""

    def __init__(self) -> None:
        self._parts: list[tuple[int, bytes]] = []

    def add(self, operation: str, *inputs: str | np.ndarray | np.generic, **attributes: Attribute) -> str:
        """Adds a node that takes named values and constants, and returns the name of its output."""
        names = [(1, each if isinstance(each, str) else self._constant(np.asarray(each))) for each in inputs]
        name, stated = f"value {len(self._parts)}", [(5, _attribute(*pair)) for pair in attributes.items()]
        self._parts.append((1, _message(*names, (2, name), (4, operation), *stated)))
        return name

    def model(self, inputs: Sequence[str], output: str) -> bytes:
        """Its inputs and its output are floats in four dimensions."""
        floats = _message((1, _message((1, FLOAT), (2, _message(*[(1, b"")] * 4)))))
        named = [*((11, name) for name in inputs), (12, output)]
        ends = [(field, _message((1, name), (2, floats))) for field, name in named]
        return _message(
            (1, _IR_VERSION), (7, _message(*self._parts, (2, "network"), *ends)), (8, _message((2, _OPSET)))
        )

    def _constant(self, values: np.ndarray) -> str:
        name, sizes = f"constant {len(self._parts)}", [(1, size) for size in values.shape]
        self._parts.append((5, _message(*sizes, (2, _TYPES[values.dtype.name]), (8, name), (9, values.tobytes()))))
        return name


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, int):
        return _message((1, name), (3, value), (20, 2))
    if isinstance(value, str):
        return _message((1, name), (4, value), (20, 3))
    return _message((1, name), *((8, each) for each in value), (20, 7))


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    parts: list[bytes] = []
    for number, value in fields:
        if isinstance(value, int):
            parts += _varint(8 * number), _varint(value)
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += _varint(8 * number + 2), _varint(len(content)), content
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
