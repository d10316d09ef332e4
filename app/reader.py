"""The reader: load it once, and give it anything."""

import datetime
import logging
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch

from checkreader.app.decision import decide
from checkreader.app.errors import InputError
from checkreader.app.inputs import Item, Readable, items
from checkreader.app.model import SHIPPED_MODEL, Device, Model, load_model
from checkreader.app.ocr import read_pages
from checkreader.app.options import Options
from checkreader.app.pipeline import read_images
from checkreader.app.readings import CheckReading
from checkreader.app.records import Failure, Record, TextPage
from checkreader.app.text import lexicon_of
from checkreader.app.threads import in_lanes

log = logging.getLogger(__name__)

_LARGEST_BATCH = 4
_PIXELS_PER_BATCH = 30_000_000

Judged = tuple[Record, CheckReading | None]


class Reader:
    """Reads checks with the model inside the package, or the one at `model`."""

    def __init__(self, model: str | os.PathLike[str] | None = None, device: Device = "auto") -> None:
        self._model = load_model(Path(model or SHIPPED_MODEL), device)

    def read(
        self,
        source: Readable,
        *,
        field: str | None = None,
        country: str = "auto",
        max_error: float | None = None,
        require: Iterable[str] = (),
        refer_on: Iterable[str] = (),
        allow: Iterable[str] = (),
        business_date: datetime.date | str | None = None,
        payees: Iterable[str] | Path | None = None,
        payers: Iterable[str] | Path | None = None,
    ) -> list[Record]:
        """A record per page of a file, a folder, a file's bytes, a Pillow image or a grey or RGB array.

        The arguments mean what the command's options do. Unreadable input gives a failed record.
        """
        options = Options.of(field, country, max_error, require, refer_on, allow, business_date, payees, payers)
        if warning := rate_warning(self._model, options):
            warnings.warn(warning, stacklevel=2)
        return list(read_items(self._model, items(source), options))

    def ocr(self, source: Readable, *, lexicon: Iterable[str] | Path | None = None) -> list[TextPage]:
        """The lines of text on each page. `lexicon` has words to expect."""
        return list(read_pages(self._model, items(source), lexicon_of(lexicon)))


def rate_warning(model: Model, options: Options) -> str | None:
    if options.max_error is None:
        return None
    return model.calibration.warning(options.max_error, options.kind.name if options.kind else "amount")


def read_items(model: Model, stream: Iterable[Item], options: Options, lanes: int = 1) -> Iterator[Record]:
    """Records in the order of the items, as they are ready."""
    return (record for record, _ in judge_items(model, stream, options, lanes))


def judge_items(model: Model, stream: Iterable[Item], options: Options, lanes: int = 1) -> Iterator[Judged]:
    """Each record with the reading that it was decided from, unless it failed."""
    batches = _batches(stream)
    yield from _read_batch(model, next(batches, []), options)  # alone, as it builds the grammars
    for records in in_lanes(lambda batch: _read_batch(model, batch, options), batches, lanes):
        yield from records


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


def _read_batch(model: Model, batch: list[Item], options: Options) -> list[Judged]:
    try:
        with torch.no_grad():
            images = [item.content for item in batch if isinstance(item.content, np.ndarray)]
            readings = iter(read_images(model, images, options.kind))
            return [
                _failed(item, item.content, model)
                if isinstance(item.content, InputError)
                else _decided(next(readings), item, model, options)
                for item in batch
            ]
    except Exception as error:  # a fault that one image sets off must cost only that image
        if len(batch) > 1:
            return [record for item in batch for record in _read_batch(model, [item], options)]
        log.exception("Reading an image failed")
        return [_failed(batch[0], InputError("internal_error", f"Reading failed with {type(error).__name__}."), model)]


def _decided(check: CheckReading, item: Item, model: Model, options: Options) -> Judged:
    return decide(check, item.source, model.name, model.calibration, options), check


def _failed(item: Item, error: InputError, model: Model) -> Judged:
    failure = Failure(code=error.code, message=error.message)
    return Record(source=item.source, status="failed", model=model.name, error=failure), None
