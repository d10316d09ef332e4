"""From files, folders, bytes and images to grey pages."""

import io
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from checkreader.app.errors import InputError
from checkreader.app.records import Source

Readable = str | os.PathLike[str] | bytes | Image.Image | np.ndarray
MAX_PIXELS = 120_000_000
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PPM")
# What else lies in scan folders. Any other file is tried, so that no scan is passed over unnoticed.
_NOT_SCANS = {".csv", ".tsv", ".txt", ".md", ".json", ".jsonl", ".html", ".xml", ".xlsx", ".log", ".ini", ".db"}

# MAX_PIXELS is the limit here, and Pillow would warn below it.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Item:
    source: Source
    content: np.ndarray | InputError


def items(readable: Readable, name: str | None = None) -> Iterator[Item]:
    """An item per page. What cannot be read is an item too, so nothing goes missing."""
    if isinstance(readable, str | os.PathLike):
        yield from _path_items(Path(readable))
    else:
        yield from _pages(readable, name)


def _path_items(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Item]:
    # A name that is not valid Unicode could not be written to JSON.
    name = os.fsencode(path).decode(errors="replace")
    try:
        children = sorted(path.iterdir()) if path.is_dir() else None
    except OSError as error:
        yield Item(Source(path=name), _as_input_error(error))
        return
    if children is None:
        yield from _pages(path, name)
    elif path.resolve() not in above:  # a link may lead back up
        for child in children:
            if not child.name.startswith(".") and (child.suffix.lower() not in _NOT_SCANS or child.is_dir()):
                yield from _path_items(child, (*above, path.resolve()))


def _pages(readable: Path | bytes | Image.Image | np.ndarray, name: str | None) -> Iterator[Item]:
    page = 1
    try:
        if isinstance(readable, Image.Image | np.ndarray):
            yield Item(
                Source(path=name), _grey(Image.fromarray(readable) if isinstance(readable, np.ndarray) else readable)
            )
            return
        with _open(readable) as image:
            for page in count(1):
                yield Item(Source(path=name, page=page), _grey(image))
                page += 1
                # Further frames of other formats are previews or animation, not pages.
                if image.format != "TIFF" or not _seek(image, page):
                    return
    except Exception as error:  # decoders raise almost any type on damaged data
        yield Item(Source(path=name, page=page), _as_input_error(error))


def _open(file: Path | bytes) -> Image.Image:
    if not (len(file) if isinstance(file, bytes) else file.stat().st_size):
        raise InputError("empty_file", "The file is empty.")
    return Image.open(io.BytesIO(file) if isinstance(file, bytes) else file, formats=_FORMATS)


def _seek(image: Image.Image, page: int) -> bool:
    try:
        image.seek(page - 1)
    except EOFError:
        return False
    return True


def _grey(image: Image.Image) -> np.ndarray | InputError:
    try:
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if not image.width * image.height:
            raise InputError("empty_file", "The image has no pixels.")
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith(("I", "F")):  # Pillow would clip deep grey, not scale it
            levels = np.asarray(image, np.float32)
            return (levels.clip(0) * (255 / (levels.max() or 1))).astype(np.uint8)
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return np.asarray(image.convert("L"))
    except Exception as error:  # one damaged page must not cost the pages after it
        return _as_input_error(error)


def _as_input_error(error: Exception) -> InputError:
    match error:
        case InputError():
            return error
        case FileNotFoundError():
            return InputError("not_found", "There is no such file or folder.")
        case Image.DecompressionBombError():
            return InputError("too_large", f"The image has more than {MAX_PIXELS // 10**6} megapixels.")
        case UnidentifiedImageError():
            return InputError("unsupported_format", "The file is not a JPEG, PNG, TIFF, WebP, BMP, GIF or PNM image.")
        case OSError(strerror=str(cause)):
            return InputError("unreadable_file", f"The file cannot be opened: {cause}.")
    return InputError("damaged_image", f"The image is damaged: {error}.")
