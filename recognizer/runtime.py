"""Runs a network in ONNX on the CPU."""

import numpy as np
import onnxruntime
import torch


class Runtime:
    """It uses as many threads as torch may, so one setting limits both."""

    def __init__(self, network: bytes) -> None:
        self._network = network
        self._sessions: dict[int, onnxruntime.InferenceSession] = {}

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Runtime, (self._network,)  # a session cannot be copied

    @property
    def session(self) -> onnxruntime.InferenceSession:
        if (threads := torch.get_num_threads()) not in self._sessions:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = threads, 3
            options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # they keep the largest page's memory
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            self._sessions[threads] = onnxruntime.InferenceSession(self._network, options, ["CPUExecutionProvider"])
        return self._sessions[threads]

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        """Returns its first output."""
        names = (each.name for each in self.session.get_inputs())
        return np.asarray(self.session.run(None, dict(zip(names, inputs, strict=True)))[0])
