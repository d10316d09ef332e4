"""From an image in any mode to dark ink on light paper, and from a decoder's fault to its cause."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import PHOTOMETRIC_INTERPRETATION

from checkreader.app.schema.errors import InputError

MAX_PIXELS = 120_000_000
_WHITE_IS_ZERO = 0
_POLARITY_SIDE = 1200
_QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations
# Reading copes with less, and no device gives more, so such tags are wrong.
_LEAST_STRETCH, _MOST_STRETCH = 1.1, 4.5
_WIDER_THAN_WRITING = np.ones((25, 25), np.uint8)

# MAX_PIXELS is the limit here, and Pillow would warn below it.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class Decoded(NamedTuple):
    pixels: np.ndarray
    dpi: float | None = None  # of a rendered page
    warnings: tuple[str, ...] = ()


def require_within_limit(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError


def grey(image: Image.Image) -> np.ndarray:
    require_within_limit(*image.size)
    if not image.width * image.height:
        raise InputError("empty_file", "The image has no pixels.")
    image.load()  # a TIFF is turned as it loads, and must not be turned again
    if image.getexif().get(Image.ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep grey, not scale it, and ignores its polarity
        return from_deep_grey(np.asarray(image), getattr(image, "tag_v2", {}).get(PHOTOMETRIC_INTERPRETATION))
    if image.mode == "La":  # Pillow converts it to nothing else
        image = image.convert("LA")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode == "LAB":
        image = image.getchannel("L")
    return with_dark_ink(np.asarray(image.convert("L")))


def from_deep_grey(levels: np.ndarray, photometric: int | None) -> np.ndarray:
    """Returns 8 bits of grey. The highest level sets the scale, since scanners put 10 or 12 bits into 16."""
    scaled = (levels.astype(np.float32).clip(0) * (255 / (float(levels.max()) or 1))).astype(np.uint8)
    return 255 - scaled if photometric == _WHITE_IS_ZERO else scaled


def with_square_pixels(page: np.ndarray, resolution: Sequence[float], orientation: int | None) -> np.ndarray:
    """Stretches the coarser direction, as a fax needs. `resolution` is across and down, before the page was turned."""
    across, down = map(float, resolution[::-1] if orientation in _QUARTER_TURNS else resolution)
    coarser, finer = sorted((across, down))
    if not _LEAST_STRETCH * coarser < finer < _MOST_STRETCH * coarser:
        return page
    width, height = round(page.shape[1] * finer / across), round(page.shape[0] * finer / down)
    require_within_limit(width, height)
    return cv2.resize(page, (width, height), interpolation=cv2.INTER_LINEAR)


def with_dark_ink(page: np.ndarray) -> np.ndarray:
    """Turns a black-and-white negative round, as polarity tags lie. White paper on a black ground is no negative."""
    step = max(max(page.shape) // _POLARITY_SIDE, 1)
    sample = page[::step, ::step]
    white = np.count_nonzero(sample > 240)
    if not 0 < 2 * white < sample.size or white + np.count_nonzero(sample < 15) < 0.9 * sample.size:
        return page
    paper = cv2.morphologyEx((sample > 240).astype(np.uint8), cv2.MORPH_OPEN, _WIDER_THAN_WRITING)
    return 255 - page if np.count_nonzero(paper) < 0.35 * white else page


def as_input_error(error: Exception) -> InputError:
    match error:
        case InputError():
            return error
        case FileNotFoundError():
            return InputError("not_found", "There is no such file or folder.")
        case Image.DecompressionBombError():
            return InputError("too_large", f"The image has more than {MAX_PIXELS // 10**6} megapixels.")
        case UnidentifiedImageError():
            return InputError("unsupported_format", "The file is not an image, a PDF or an X9 cash letter.")
        case OSError(strerror=str(cause)):
            return InputError("unreadable_file", f"The file cannot be opened: {cause}.")
    return InputError("damaged_image", "The image is cut short or damaged. Scan it or copy it again.")
