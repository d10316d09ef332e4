"""From files, folders, bytes and images to grey pages."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from checkreader.app.inputs.decoder import Decoder, Item
from checkreader.app.inputs.folders import scan_files
from checkreader.app.inputs.pixels import as_input_error, grey
from checkreader.app.inputs.scans import File, scans_in
from checkreader.app.records import Source

Readable = str | os.PathLike[str] | bytes | Image.Image | np.ndarray


def items(readable: Readable, name: str | None = None) -> Iterator[Item]:
    """An item per page, decoded in this process. What cannot be read is an item too, so nothing goes missing."""
    if isinstance(readable, Image.Image | np.ndarray):
        yield _in_memory(readable, name)
        return
    files = [File(readable, name)] if isinstance(readable, bytes) else scan_files(Path(readable))
    with closing(Decoder()) as decoder:
        for file in files:
            yield from map(decoder.decode, scans_in(file, decoder.count_pages))


def _in_memory(image: Image.Image | np.ndarray, name: str | None) -> Item:
    try:
        return Item(Source(path=name), grey(Image.fromarray(image) if isinstance(image, np.ndarray) else image))
    except Exception as error:
        return Item(Source(path=name), as_input_error(error))
