"""An LSTM as ONNX Runtime runs it on a CPU. On short lines torch takes longer to set one up than to run it."""

import numpy as np
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from checkreader.recognizer.onnx_runtime import serialized
from checkreader.recognizer.runtime import Runtime

_GATES = [0, 3, 1, 2]  # torch has input, forget, cell, output. ONNX has the output gate second


class RuntimeLstm:
    """Stands in for the `forward` of an LSTM with one layer and one direction. It does not give the last state."""

    def __init__(self, lstm: nn.LSTM) -> None:
        weights, recurrence, *biases = (each.unflatten(0, (4, -1))[_GATES].flatten(0, 1) for each in lstm.parameters())
        named = {"weights": weights, "recurrence": recurrence, "biases": torch.cat(biases)}
        constants = [numpy_helper.from_array(each[None].numpy(force=True), name) for name, each in named.items()]
        node = helper.make_node("LSTM", ["frames", *named], ["states"], hidden_size=lstm.hidden_size)
        self._runtime = Runtime(serialized([node], constants, {"frames": 3, "states": 4}))

    def __call__(self, frames: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(self._runtime(np.ascontiguousarray(frames.numpy()))[:, 0]), None
