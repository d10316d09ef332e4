"""A user's own CTC line recognizer in ONNX, which a model may carry as one more recognizer."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from checkreader.recognizer.alphabet import ALPHABET, NOTHING
from checkreader.recognizer.runtime import Runtime

_USUAL_HEIGHT, _WIDEST_IN_HEIGHTS = 48, 60
_UNKNOWN = -1


class Plugged(nn.Module):
    """It takes a line as (1, channel, row, column) from -1 to 1, and gives (1, frame, class). It never learns."""

    onnx: Tensor
    labels: Tensor  # ours, for each of its classes

    def __init__(self, size: int = 0, classes: int = 0) -> None:
        super().__init__()
        self.shape = {"size": size, "classes": classes}
        self.register_buffer("onnx", torch.zeros(size, dtype=torch.uint8))
        self.register_buffer("labels", torch.zeros(classes, dtype=torch.int64))

    @classmethod
    def of(cls, onnx: bytes, characters: Sequence[str]) -> "Plugged":
        """`characters` name its classes after the blank. Raises ValueError if it has others."""
        plugged = cls(len(onnx))
        plugged.onnx = torch.frombuffer(bytearray(onnx), dtype=torch.uint8)
        classes = plugged._probabilities(np.full((40, 160), 255, np.uint8)).shape[1]
        if classes - len(characters) not in (1, 2):  # PaddleOCR's lists leave out a last class, the space
            raise ValueError(f"it has {classes} classes, but {len(characters)} characters are listed")
        forms = [unicodedata.normalize("NFKC", each) for each in (*characters, " ")][: classes - 1]
        plugged.labels = torch.tensor(
            [NOTHING, *(ALPHABET.find(each) if len(each) == 1 else _UNKNOWN for each in forms)]
        )
        plugged.shape["classes"] = classes
        return plugged

    @property
    def is_present(self) -> bool:
        return bool(len(self.onnx))

    def score(self, crop: np.ndarray, spaces: bool = True) -> Tensor:
        """Returns scores of our classes for a grey crop, as (frame, class). Its other classes are left out."""
        labels, theirs = self.labels.cpu(), self._probabilities(crop)
        labels = labels if spaces else labels.masked_fill(labels == ALPHABET.index(" "), NOTHING)
        known = labels != _UNKNOWN
        return torch.full((len(theirs), len(ALPHABET)), 1e-9).index_add(1, labels[known], theirs[:, known]).log()

    def _probabilities(self, crop: np.ndarray) -> Tensor:
        _, channels, height, width = self._runtime.session.get_inputs()[0].shape
        height = height if isinstance(height, int) else _USUAL_HEIGHT
        widest = width if isinstance(width, int) else _WIDEST_IN_HEIGHTS * height
        own = min(max(round(crop.shape[1] * height / len(crop)), height), widest)
        line = np.zeros((1, channels, height, width if isinstance(width, int) else own), np.float32)
        line[..., :own] = cv2.resize(crop, (own, height), interpolation=cv2.INTER_AREA) / np.float32(127.5) - 1
        (frames,) = torch.from_numpy(self._runtime(line)).float()
        return frames if frames.min() >= 0 and (frames.sum(1) - 1).abs().max() < 0.01 else frames.softmax(1)

    @cached_property
    def _runtime(self) -> Runtime:
        return Runtime(self.onnx.cpu().numpy().tobytes())
