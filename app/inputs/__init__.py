"""From files, folders, bytes and images to grey pages."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from checkreader.app.inputs.decoder import Decoder, Item
from checkreader.app.inputs.folders import in_feed_order, scan_files
from checkreader.app.inputs.pixels import as_input_error, grey
from checkreader.app.inputs.scans import File, Scan, scans_in
from checkreader.app.schema.errors import InputError
from checkreader.app.schema.records import Source

Readable = str | os.PathLike[str] | bytes | Image.Image | np.ndarray


def items(readable: Readable, name: str | None = None, duplex: bool = False) -> Iterator[Item]:
    """An item per page, decoded in this process. What cannot be read is an item too, so nothing goes missing."""
    if isinstance(readable, Image.Image | np.ndarray):
        yield _in_memory(readable, name)
        return
    files = [File(readable, name)] if isinstance(readable, bytes) else scan_files(Path(readable))
    with closing(Decoder()) as decoder:
        for file in in_feed_order(files) if duplex else files:
            yield from map(decoder.decode, scans_in(file, decoder.count_pages))


class Pages:
    """Decodes a page wherever it is in its file. The last file stays listed and open."""

    def __init__(self) -> None:
        self._decoder = Decoder()
        self._listed: tuple[Path, dict[tuple[int, int], Scan]] | None = None

    def item_at(self, path: Path, page: int = 1, item: int = 1) -> Item:
        """`item` is that of a cash letter."""
        scans = self.scans_of(path)
        missing = InputError("not_found", f"{path} has no {f'item {item}' if item > 1 else f'page {page}'}.")
        scan = scans.get((page, item))
        return self._decoder.decode(scan) if scan else Item(Source(path=str(path), page=page, item=item), missing)

    def scans_of(self, path: Path) -> dict[tuple[int, int], Scan]:
        if not self._listed or self._listed[0] != path:
            scans = scans_in(File(path, str(path)), self._decoder.count_pages)
            self._listed = path, {(scan.source.page, scan.source.item): scan for scan in scans}
        return self._listed[1]

    def close(self) -> None:
        self._decoder.close()


def _in_memory(image: Image.Image | np.ndarray, name: str | None) -> Item:
    try:
        return Item(Source(path=name), grey(Image.fromarray(image) if isinstance(image, np.ndarray) else image))
    except Exception as error:
        return Item(Source(path=name), as_input_error(error))
