"""TIFF files. Each page is opened as if it were the first, so that no page depends on another's coding."""

import io
import math
import mmap
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, NamedTuple

import cv2
import numpy as np
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from checkreader.app.inputs.pixels import (
    Decoded,
    from_deep_grey,
    grey,
    require_within_limit,
    with_dark_ink,
    with_square_pixels,
)
from checkreader.app.schema.errors import InputError

_REDUCED_OR_MASK, _REDUCED = 0b101, 2  # in NewSubfileType, and in the older SubfileType
_OLD_JPEG, _JPEG = 6, 7
_BLACK_IS_ZERO = 1

# A damaged directory gives a failed record, which says more than these warnings.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


class _Directory(NamedTuple):
    offset: int
    size: tuple[int, int]
    resolution: tuple[float, float]
    orientation: int | None
    photometric: int | None
    is_marked_no_page: bool


class Tiff:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._header = file, file.read(16)
        self._is_big = b"+" in self._header[2:4]
        found = list(self._directories())
        # Some writers mark real pages too, so a thumbnail must also be smaller than a page.
        full = max((math.prod(each.size) for each in found if each and not each.is_marked_no_page), default=0)
        self._pages = [each for each in found if not (each and each.is_marked_no_page and math.prod(each.size) < full)]

    def count(self) -> int:
        return len(self._pages)

    def page(self, number: int) -> Decoded:
        if not (directory := self._pages[number - 1]):
            raise InputError("damaged_image", "The TIFF is cut short or damaged here, so later pages may be missing.")
        require_within_limit(*directory.size)
        with self._starting_at(directory.offset) as content:
            pixels = _first_page(content, directory.photometric)
        return Decoded(with_square_pixels(pixels, directory.resolution, directory.orientation))

    def close(self) -> None:
        """Nothing but the caller's file is open."""

    def _directories(self) -> Iterator[_Directory | None]:
        """Yields None for one that is damaged, and where the chain of them breaks."""
        size = self._file.seek(0, io.SEEK_END)
        seen: set[int] = set()
        # Pillow knows a BigTIFF only by its little-endian signature.
        tags = ImageFileDirectory_v2(
            b"II+\0" + self._header[4:] if self._is_big else self._header[:8], self._header[:2]
        )
        while (offset := tags.next) not in seen and (offset or not seen):
            seen.add(offset)
            if not 0 < offset < size:
                yield None
                return
            self._file.seek(offset)
            tags.load(self._file)
            yield (directory := _directory_of(tags))
            if directory and tags.next == offset:  # Pillow could not read it to its end
                yield None

    @contextmanager
    def _starting_at(self, offset: int) -> Iterator[Any]:
        """Yields the content with a header that points at this directory. No file on disk is changed."""
        width = 8 if self._is_big else 4
        with ExitStack() as stack:
            content: Any = self._file
            if not isinstance(content, io.BytesIO):
                content = stack.enter_context(_Mapped(self._file.fileno(), 0, access=mmap.ACCESS_COPY))
            content.seek(width)
            content.write(offset.to_bytes(width, "little" if self._header[:2] == b"II" else "big"))
            content.seek(0)
            yield content


class _Mapped(mmap.mmap):
    def getvalue(self) -> "_Mapped":
        """Pillow hands this to libtiff. Without it, it would copy the whole file for every page."""
        return self


class _Page(TiffImageFile):
    def _setup(self) -> None:
        # Pillow takes all old-style JPEG for colour. libtiff, which decodes it, goes by the file's own tags.
        if self.tag_v2.get(Base.Compression) == _OLD_JPEG and self.tag_v2.get(Base.SamplesPerPixel) == 1:
            self.tag_v2.update({Base.Compression: _JPEG, Base.PhotometricInterpretation: _BLACK_IS_ZERO})
        super()._setup()


def _directory_of(tags: ImageFileDirectory_v2) -> _Directory | None:
    try:
        return _Directory(
            tags.offset,
            (int(tags[Base.ImageWidth]), int(tags[Base.ImageLength])),
            (float(tags.get(Base.XResolution, 0)), float(tags.get(Base.YResolution, 0))),
            tags.get(Base.Orientation),
            tags.get(Base.PhotometricInterpretation),
            bool(tags.get(Base.NewSubfileType, 0) & _REDUCED_OR_MASK) or tags.get(Base.SubfileType) == _REDUCED,
        )
    except (KeyError, TypeError, ValueError):
        return None


def _first_page(content: Any, photometric: int | None) -> np.ndarray:
    try:
        image = _Page(content)
    except SyntaxError:  # Pillow has no mode for some depths, which OpenCV converts
        pixels = cv2.imdecode(np.frombuffer(content.getvalue(), np.uint8), cv2.IMREAD_ANYDEPTH)
        if pixels is None or not pixels.any():  # it gives black for a coding that it lacks
            raise InputError("damaged_image", "The TIFF's page is damaged, or in an unknown coding.") from None
        return with_dark_ink(pixels) if pixels.dtype == np.uint8 else from_deep_grey(pixels, photometric)
    return grey(image)
