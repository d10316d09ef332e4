"""From an image in any mode to dark ink on light paper, and from a decoder's fault to its cause."""

import warnings

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import PHOTOMETRIC_INTERPRETATION

from checkreader.app.errors import InputError

MAX_PIXELS = 120_000_000
_WHITE_IS_ZERO = 0
_POLARITY_SIDE = 1200
_WIDER_THAN_WRITING = np.ones((25, 25), np.uint8)

# MAX_PIXELS is the limit here, and Pillow would warn below it.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def require_within_limit(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError


def grey(image: Image.Image) -> np.ndarray:
    require_within_limit(*image.size)
    if not image.width * image.height:
        raise InputError("empty_file", "The image has no pixels.")
    white_is_zero = getattr(image, "tag_v2", {}).get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
    image.load()  # a TIFF is turned as it loads, and must not be turned again
    if image.getexif().get(Image.ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep grey, not scale it, and ignores its polarity
        levels = np.asarray(image, np.float32)
        scaled = (levels.clip(0) * (255 / (levels.max() or 1))).astype(np.uint8)
        return 255 - scaled if white_is_zero else scaled
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode == "LAB":
        image = image.getchannel("L")
    return with_dark_ink(np.asarray(image.convert("L")))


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
    return InputError("damaged_image", f"The image is damaged: {str(error).rstrip('.') or type(error).__name__}.")
