"""The reader: load it once, and give it anything."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch

from checkreader.app.decision import decide
from checkreader.app.errors import InputError
from checkreader.app.fields import FieldKind, field_kind
from checkreader.app.inputs import Item, Readable, items
from checkreader.app.model import SHIPPED_MODEL, Device, Model, load_model
from checkreader.app.pipeline import read_images
from checkreader.app.records import Failure, Record

log = logging.getLogger(__name__)

_LARGEST_BATCH = 8
_PIXELS_PER_BATCH = 30_000_000


class Reader:
    """Reads checks with the model inside the package, or the one at `model`."""

    def __init__(self, model: str | os.PathLike[str] | None = None, device: Device = "auto") -> None:
        self._model = load_model(Path(model or SHIPPED_MODEL), device)

    def read(self, source: Readable, *, field: str | None = None) -> list[Record]:
        """A record per page of a file, a folder, a file's bytes, a Pillow image or a grey or RGB array.

        With `field`, each image is the crop of one field of that kind. Unreadable input gives a failed record.
        """
        return list(read_items(self._model, items(source), field_kind(field)))


def read_items(model: Model, stream: Iterable[Item], kind: FieldKind | None) -> Iterator[Record]:
    """Records in the order of the items, as they are ready."""
    for batch in _batches(stream):
        yield from _read_batch(model, batch, kind)


def _batches(stream: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size, pixels = 1, 0  # the first record waits for no other
    for item in stream:
        batch.append(item)
        pixels += item.content.size if isinstance(item.content, np.ndarray) else 0
        if len(batch) == size or pixels >= _PIXELS_PER_BATCH:
            yield batch
            batch, size, pixels = [], _LARGEST_BATCH, 0
    if batch:
        yield batch


def _read_batch(model: Model, batch: list[Item], kind: FieldKind | None) -> list[Record]:
    try:
        with torch.no_grad():
            images = [item.content for item in batch if isinstance(item.content, np.ndarray)]
            readings = iter(read_images(model, images, kind))
            return [
                _failed(item, item.content, model)
                if isinstance(item.content, InputError)
                else decide(next(readings), item.source, model.name)
                for item in batch
            ]
    except Exception as error:  # a fault that one image sets off must cost only that image
        if len(batch) > 1:
            return [record for item in batch for record in _read_batch(model, [item], kind)]
        log.exception("Reading an image failed")
        return [_failed(batch[0], InputError("internal_error", f"Reading failed with {type(error).__name__}."), model)]


def _failed(item: Item, error: InputError, model: Model) -> Record:
    failure = Failure(code=error.code, message=error.message)
    return Record(source=item.source, status="failed", model=model.name, error=failure)
