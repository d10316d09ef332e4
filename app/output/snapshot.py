"""A page as it is kept for a person to look at, to train on and to send to a bank, in about the room of its scan."""

import io
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from checkreader.app.inputs import Item
from checkreader.app.inputs.scans import Scan

_LONGEST_SIDE = 3300  # a letter page at 300 dpi
_QUALITIES = (92, 85, 75)  # below the last, a pen's thin strokes suffer
_ROOM_TO_SPARE = 1.2


class Snapshot(NamedTuple):
    image: bytes  # Group 4 TIFF, JPEG or PNG
    width: int  # of the page as it was read, which the polygons refer to
    height: int
    back: "Snapshot | None" = None  # of a cash letter's item, or of a lone front


def snapshot_of(item: Item, scan: Scan) -> Snapshot | None:
    if not isinstance(item.content, np.ndarray):
        return None
    back = None if item.back is None else _snapshot(item.back, scan.back.length if scan.back else _bytes_of(scan))
    return _snapshot(item.content, _bytes_of(scan))._replace(back=back)


def _snapshot(page: np.ndarray, file_bytes: float) -> Snapshot:
    height, width = page.shape
    if not cv2.inRange(page, np.array(1), np.array(254)).any():
        Image.fromarray(page > 0).save(fax := io.BytesIO(), "TIFF", compression="group4")
        return Snapshot(fax.getvalue(), width, height)
    if (scale := _LONGEST_SIDE / max(page.shape)) < 1:
        page = cv2.resize(page, [max(round(side * scale), 1) for side in (width, height)], interpolation=cv2.INTER_AREA)
    return Snapshot(_fitted(page, _ROOM_TO_SPARE * file_bytes), width, height)


def pixels_of(image: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(image)).convert("L"))


def jpeg_of(image: bytes) -> bytes:
    return image if image.startswith(b"\xff\xd8") else as_jpeg(pixels_of(image))


def as_jpeg(pixels: np.ndarray, quality: int = _QUALITIES[0]) -> bytes:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[1].tobytes()


def _fitted(page: np.ndarray, room: float) -> bytes:
    for quality in _QUALITIES:
        if len(jpeg := as_jpeg(page, quality)) <= room:
            return jpeg
    # A page of few greys, such as a drawn or resampled one, is smaller with no loss.
    return min(jpeg, cv2.imencode(".png", page, [cv2.IMWRITE_PNG_COMPRESSION, 6])[1].tobytes(), key=len)


def _bytes_of(scan: Scan) -> float:
    """Returns the page's share of its file."""
    if scan.span:
        return scan.span.length
    with suppress(OSError), scan.file.open() as file:
        return file.seek(0, io.SEEK_END) * scan.progress / scan.source.page
    return float("inf")
