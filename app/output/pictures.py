"""Each check's own picture: cut out of its page and upright, from the page's file or from the review store."""

import hashlib
import math
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

import cv2
import numpy as np

from checkreader.app.decision.fingerprints import is_of_page
from checkreader.app.decision.pairing import is_same_shape, shape_of
from checkreader.app.inputs import Pages
from checkreader.app.output.columns import Link
from checkreader.app.output.snapshot import as_jpeg
from checkreader.app.schema.errors import InputError
from checkreader.app.schema.records import Record
from checkreader.app.system.files import atomically
from checkreader.segmentation.box import Box

_LONGEST_STEM = 60
_AS_IT_IS = 0.03  # a picture that is this near the wanted size is not worth resampling


class Slip(NamedTuple):
    """A page, and the corners of a slip on it, clockwise from its top left."""

    page: np.ndarray
    corners: np.ndarray

    @classmethod
    def on(cls, page: np.ndarray, polygon: list[tuple[int, int]] | None, width: int | None = None) -> "Slip":
        """`width` is that of the page in the polygon's pixels, if the page has been reduced since."""
        whole = Box(0, 0, *page.shape[::-1]).corners
        return cls(page, np.array(polygon, float) * page.shape[1] / (width or page.shape[1]) if polygon else whole)

    @property
    def size(self) -> tuple[float, float]:
        top, right, bottom, left = map(math.dist, self.corners, np.roll(self.corners, -1, 0))
        return max((top + bottom) / 2, 1), max((left + right) / 2, 1)

    def cut_out(self, width: float | None = None, height: float | None = None) -> np.ndarray:
        """Returns it flat and upright, by default in the page's own scale."""
        own = np.array(self.size)
        wanted = own if width is None else np.array([width, height or width * own[1] / own[0]])
        if height is None and abs(wanted[0] / own[0] - 1) < _AS_IT_IS:
            wanted = own
        size = np.rint(own).astype(int).tolist()
        flat = (Box(0, 0, *size).corners - 0.5).astype(np.float32)
        view = cv2.getPerspectiveTransform((self.corners - 0.5).astype(np.float32), flat)
        pixels = cv2.warpPerspective(self.page, view, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        how = cv2.INTER_AREA if wanted[0] < own[0] else cv2.INTER_CUBIC
        return cv2.resize(pixels, np.rint(wanted).clip(1).astype(int).tolist(), interpolation=how)

    def behind(self, front: "Slip") -> "Slip | None":
        """Returns this back the same way up as its front, or None if no part of its page can be that."""
        mirrored = ((front.page.shape[1], 0) + front.corners * (-1, 1))[[1, 0, 3, 2]]
        if not is_same_shape(shape_of(self.corners.tolist()), shape_of(front.corners.tolist())):
            # Bare paper shows no edges, but a feeder puts both sides in the same place.
            is_same_sheet = np.allclose(self.page.shape, front.page.shape, rtol=_AS_IT_IS)
            return Slip(self.page, mirrored) if is_same_sheet else None
        is_turned = np.dot(self.corners[1] - self.corners[0], mirrored[1] - mirrored[0]) < 0
        return Slip(self.page, np.roll(self.corners, 2 * int(is_turned), 0))


Loader = Callable[[], Slip]  # raises InputError


class ScanPictures:
    """Finds the pictures of records in the files that they were read from."""

    def __init__(self, pages: Pages) -> None:
        self._item_at = lru_cache(2)(pages.item_at)

    def front(self, record: Record) -> Slip:
        page = self._page(record, record.source.path, record.source.page)
        if record.fingerprint and not is_of_page(record.fingerprint, page):
            raise InputError("no_image", "Its file has changed since it was read.")
        return Slip.on(page, record.polygon)

    def back(self, record: Record) -> Slip:
        if not (back := record.back):
            raise InputError("no_image", "It has no back.")
        return Slip.on(self._page(record, back.source.path, back.source.page, is_back=True), back.polygon)

    def _page(self, record: Record, path: str | None, page: int, is_back: bool = False) -> np.ndarray:
        if not path:
            raise InputError("no_image", "It was not read from a file, so there is no picture of it.")
        item = self._item_at(Path(path), page, record.source.item if record.source.x9 else 1)
        if isinstance(item.content, InputError):
            raise item.content
        pixels = item.back if is_back and record.source.x9 else item.content
        if pixels is None:
            raise InputError("no_image", "Its file has changed since it was read.")
        return pixels


@dataclass(frozen=True)
class ImageFolder:
    folder: Path
    sheet_folder: Path  # where the spreadsheet is, whose links start from there
    relative: bool = False  # its cells too, though `folder` is an absolute path

    def add(self, record: Record, front: Loader, key: str = "") -> Link | None:
        """Writes the picture, unless it is there already. None for a record without one."""
        if record.error or not (name := self._name(record, key)):
            return None
        if not (path := self.folder / name).exists():
            with suppress(InputError):
                content = as_jpeg(front().cut_out())
                with atomically(path) as partial:
                    partial.write_bytes(content)
        target = path.resolve().as_posix()
        with suppress(ValueError):  # on another drive
            target = PurePath(os.path.relpath(path, self.sheet_folder)).as_posix()
        return (
            Link(str(path) if path.is_absolute() and not self.relative else target, target) if path.exists() else None
        )

    @staticmethod
    def _name(record: Record, key: str) -> str:
        """Returns a name that no other picture has, though a scanner reuses the names of its files."""
        source = record.source
        stem = re.sub(r"[^\w]+", "-", PurePath(source.path or "").stem, flags=re.ASCII).strip("-")[:_LONGEST_STEM]
        facts = repr((key, source.path, source.page, source.item, record.fingerprint, record.polygon))
        numbers = "".join(f"-{number}" for number in (source.page, source.item) if (source.page, source.item) != (1, 1))
        return f"{stem or 'check'}{numbers}-{hashlib.sha256(facts.encode()).hexdigest()[:8]}.jpg"
